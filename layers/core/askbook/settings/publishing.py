from askbook.settings.base import Group


class PublishingSettings(Group):
    """Publishing"""
