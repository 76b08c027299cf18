from askbook.settings.base import Group


class InsightSettings(Group):
    """Question log"""
