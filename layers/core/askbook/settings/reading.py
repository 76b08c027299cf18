from askbook.settings.base import Group


class ReadingSettings(Group):
    """Reading"""
