"""Downloads the pictures that a crawled page shows. They may be anywhere on the book's host, and nowhere else."""

import threading
from collections.abc import Callable
from urllib.parse import unquote

from askbook.crawling.downloads import Downloader
from askbook.crawling.site import Site
from askbook.crawling.state import Crawl
from askbook.crawling.urls import normalise, origin_of, within, without_query
from askbook.errors import RateLimited, SourceError, Unavailable
from askbook.ports import Ports
from askbook.reading.figures.finding import ELSEWHERE, EXCLUDED, MISSING, TOO_LONG
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB
from askbook.reading.sources.selection import excluded
from askbook.settings import Settings


class SitePictures:
    def __init__(
        self, crawl: Crawl, ports: Ports, settings: Settings, note: Callable[[str, bytes | None], None]
    ) -> None:
        """`note` is told each picture's path, as `exclude` would name it, and its bytes unless it is excluded."""
        self._crawl, self._settings, self._note = crawl, settings, note
        downloader = Downloader(ports.fetcher, ports.blobs, settings.crawl_timeout)
        self._host = Site(downloader, origin_of(crawl.top), crawl.robots_txt)
        self._turns = threading.Semaphore(1 if self._host.delay else settings.crawl_concurrency)

    def download(self, page: str, link: str) -> bytes:
        crawl = self._crawl
        address = normalise(link, crawl.pages[page].url if page in crawl.pages else crawl.top)
        url = address and within(self._host.top, crawl.alias.apply(address) if crawl.alias else address)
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
