"""What a crawl has downloaded, and how the readers get at it."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

from pydantic import BaseModel

from askbook.crawling.site import Site
from askbook.crawling.urls import Alias, normalise, origin_of, page_key, path_of, within, without_query
from askbook.errors import RateLimited, SourceError, Unavailable
from askbook.models.base import Frozen
from askbook.models.book import Skipped
from askbook.ports import Blobs, Ports
from askbook.reading.figures.finding import ELSEWHERE, EXCLUDED, MISSING, TOO_LONG
from askbook.reading.formats.html.styles import file_of_sheet
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB
from askbook.reading.sources.selection import excluded
from askbook.settings import Settings

# If this many different pages name one page as canonical, the site's template is at fault, and all of them are kept.
_FALSE_CLAIMS = 3


class Saved(Frozen):
    """A download. Its bytes are in Blobs, under their digest."""

    url: str
    digest: str
    size: int
    canonical: str | None = None


class Crawl(BaseModel):
    """A crawl so far. It is stored between calls, so that it can outlast a Lambda.

    `urls` holds every address found, of which the first `visited` are done. `pages` and `others` are by file name. The
    others are not web pages: a question file, askbook.toml, or a book that is one file. `style_sheets` are by address,
    and a missing one is empty. `skipped` has whole addresses.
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
    # These are not stored, so that the reader knows that they went unread.
    oversized_sheets: list[str] = []
    skipped: list[Skipped] = []
    warnings: list[str] = []
    seconds: float = 0
    size: int = 0

    def served(self, url: str) -> str:
        """Where the site has what a page or its sitemap links to."""
        return self.alias.apply(url) if self.alias else url


class CrawledFiles:
    """`urls` says where readers find each file: where it was downloaded, or else under `base_url`."""

    def __init__(self, crawl: Crawl, blobs: Blobs, prefix: str, base_url: str | None) -> None:
        self._blobs, self._prefix = blobs, prefix
        copies = _copies(crawl)
        self._saved = {name: page for name, page in crawl.pages.items() if page.url not in copies} | crawl.others
        public = Alias(crawl.top, f"{base_url.rstrip('/')}/" if base_url else crawl.top)
        self.urls = {name: public.apply(saved.url) for name, saved in self._saved.items()}
        for url, sheet in crawl.style_sheets.items():
            self._saved[file_of_sheet(url.removeprefix(crawl.top)).lstrip("/")] = sheet
        self.sizes = {name: saved.size for name, saved in self._saved.items()}
        # An exact copy is suspect, since some hosts answer for a missing page with their front page. A page that
        # names another as canonical is not, since the author wrote that link.
        digests = {page.url: page.digest for page in crawl.pages.values()}
        identical = {
            url for url, kept in copies.items() if digests[url] == digests[kept] and page_key(url) != page_key(kept)
        }
        copied = [
            Skipped(path=url, reason=f"it is a copy of {path_of(kept)}", suspect=url in identical)
            for url, kept in copies.items()
        ]
        self.skipped = tuple(
            skip.model_copy(update={"path": path_of(public.apply(skip.path))}) for skip in (*crawl.skipped, *copied)
        )

    def read(self, path: str) -> bytes:
        data = self._blobs.get(self._prefix + self._saved[path].digest)
        if data is None:
            raise SourceError("its downloaded copy is gone; publish again")
        return data


def _copies(crawl: Crawl) -> dict[str, str]:
    """Maps the address of each copy to the address of the page that is kept."""
    distinct: dict[str, Saved] = {}
    for page in sorted(crawl.pages.values(), key=partial(_preference, crawl)):
        distinct.setdefault(page.digest, page)
    copies = {page.url: distinct[page.digest].url for page in crawl.pages.values() if distinct[page.digest] != page}
    originals = {page_key(page.url): page for page in distinct.values() if _is_canonical(crawl, page)}
    claims: defaultdict[str, list[Saved]] = defaultdict(list)
    for page in distinct.values():
        if not _is_canonical(crawl, page):
            claims[_canonical_key(crawl, page)].append(page)
    for key, pages in claims.items():
        if key in originals and len(pages) < _FALSE_CLAIMS:
            copies.update((page.url, originals[key].url) for page in pages)
    return copies


def _preference(crawl: Crawl, page: Saved) -> tuple[bool, bool]:
    """Among equal pages, the canonical one; then one with a name of its own, which is what a book's menu lists."""
    name = path_of(page.url).rpartition("/")[2]
    return not _is_canonical(crawl, page), name == "index.html" or not name.endswith(".html")


def _is_canonical(crawl: Crawl, page: Saved) -> bool:
    return _canonical_key(crawl, page) == page_key(page.url)


def _canonical_key(crawl: Crawl, page: Saved) -> str:
    return page_key(crawl.served(page.canonical or page.url))


class SitePictures:
    """Downloads the pictures that a crawled page shows. They may be anywhere on the book's host, and nowhere else.

    `note` is told each picture's path, as `exclude` would name it, and its bytes unless it is excluded.
    """

    def __init__(
        self, crawl: Crawl, ports: Ports, settings: Settings, note: Callable[[str, bytes | None], None]
    ) -> None:
        self._crawl, self._settings, self._note = crawl, settings, note
        self._host = Site(ports, origin_of(crawl.top), crawl.robots_txt)
        self._turns = threading.Semaphore(1 if self._host.delay else settings.crawl_concurrency)

    def download(self, page: str, link: str) -> bytes:
        crawl = self._crawl
        address = normalise(link, crawl.pages[page].url if page in crawl.pages else crawl.top)
        url = address and within(self._host.top, crawl.served(address))
        if not url:
            raise SourceError(ELSEWHERE)
        if not self._host.allows(url):
            raise SourceError("picture that robots.txt forbids")
        path = unquote(without_query(url).removeprefix(crawl.top).removeprefix(self._host.top))
        if excluded(path, self._settings):
            self._note(path, None)
            raise SourceError(EXCLUDED)
        try:
            with self._turns:
                found = self._host.page(url, MAX_PICTURE_MB * MIB)
        except (Unavailable, RateLimited, SourceError):
            raise SourceError("picture that the site failed to send (publish again)") from None
        if found.status != 200:
            raise SourceError(ELSEWHERE if found.moved_to else MISSING)
        if found.body is None:
            raise SourceError(TOO_LONG)
        self._note(path, found.body)
        return found.body
