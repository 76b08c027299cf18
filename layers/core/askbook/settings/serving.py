from askbook.settings.base import Group


class ServingSettings(Group):
    """Sessions, limits and origins"""
