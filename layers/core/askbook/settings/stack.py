from askbook.settings.base import Group


class StackSettings(Group):
    """AWS"""
