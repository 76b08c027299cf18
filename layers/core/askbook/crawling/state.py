"""A crawl so far. It is stored between calls, so that a crawl can outlast a Lambda."""

from pydantic import BaseModel

from askbook.crawling.urls import Alias
from askbook.models.base import Frozen
from askbook.models.book import Skipped


class Saved(Frozen):
    """A download. Its bytes are in Blobs, under their digest. `styles` is a page's key in `Crawl.hiding`."""

    url: str
    digest: str
    size: int
    canonical: str | None = None
    styles: str = ""


class Crawl(BaseModel):
    """`urls` holds every address found, of which the first `visited` are done.

    `pages` and `others` are by file name. The others are not web pages: a question file, askbook.toml, or a book
    that is one file.
    The `path` of each of `skipped` is a whole address. `hiding` has the selectors that each set of style sheets hides.
    """

    top: str
    robots_txt: str = ""
    alias: Alias | None = None
    follows_links: bool = False
    urls: list[str] = []
    visited: int = 0
    pages: dict[str, Saved] = {}
    others: dict[str, Saved] = {}
    hiding: dict[str, str] = {}
    skipped: list[Skipped] = []
    warnings: list[str] = []
    seconds: float = 0
    size: int = 0
