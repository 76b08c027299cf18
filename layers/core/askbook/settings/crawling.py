from pydantic import Field

from askbook.settings.base import Group


class CrawlingSettings(Group):
    """Crawling"""

    crawl_max_pages: int = Field(20_000, ge=1, description="The most addresses that one crawl may visit.")
    crawl_max_mb: int = Field(1024, ge=1, description="The most that one crawl's pages may add up to, in MiB.")
    crawl_max_seconds: float = Field(3600, gt=0, description="The most time that one crawl may spend downloading.")
    crawl_concurrency: int = Field(4, ge=1, le=16, description="How many pages are downloaded at once.")
    crawl_timeout: float = Field(30, gt=0, le=60, description="Seconds to wait for one page, with its redirects.")
