from askbook.settings.base import Group


class CrawlingSettings(Group):
    """Crawling"""
