"""A crawl so far. It is stored between calls, so that a crawl can outlast a Lambda."""

from pydantic import BaseModel

from askbook.crawling.urls import Alias
from askbook.models.base import Frozen
from askbook.models.book import Skipped


class Saved(Frozen):
    """A download. Its bytes are in Blobs, under their digest."""

    url: str
    digest: str
    size: int
    canonical: str | None = None


class Crawl(BaseModel):
    """`urls` holds every address found, of which the first `visited` are done.

    `pages` and `others` are by file name. The others are not web pages: a question file, askbook.toml, or a book that
    is one file. `style_sheets` are by address, and a missing one is empty. `skipped` has whole addresses.
    """

    top: str
    robots_txt: str = ""
    alias: Alias | None = None
    follows_links: bool = False
    urls: list[str] = []
    visited: int = 0
    pages: dict[str, Saved] = {}
    others: dict[str, Saved] = {}
    style_sheets: dict[str, Saved] = {}
    skipped: list[Skipped] = []
    warnings: list[str] = []
    seconds: float = 0
    size: int = 0
