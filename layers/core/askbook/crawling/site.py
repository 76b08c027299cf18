"""A site's bounds and its robots.txt, which every request of a crawl goes through."""

import time
from dataclasses import dataclass
from functools import cached_property

from protego import Protego

from askbook.crawling.downloads import AGENT, Download, Downloader
from askbook.crawling.urls import origin_of, within

_ROBOTS_BYTES = 5 << 20
_LONGEST_DELAY = 20


@dataclass(frozen=True)
class Site:
    """Pages come from under the folder `top`. Sitemaps and robots.txt may be anywhere on its host."""

    downloader: Downloader
    top: str
    robots_txt: str = ""

    @cached_property
    def robots(self) -> Protego:
        return Protego.parse(self.robots_txt)

    @property
    def delay(self) -> float:
        """Seconds that robots.txt asks for between pages."""
        return min(self.robots.crawl_delay(AGENT) or 0, _LONGEST_DELAY)

    def allows(self, url: str) -> bool:
        return self.robots.can_fetch(url, AGENT)

    def admit(self, url: str) -> str | None:
        inside = within(self.top, url)
        return inside if inside and self.allows(inside) else None

    def page(self, url: str, max_bytes: int) -> Download:
        if self.delay:
            time.sleep(self.delay)
        return self.downloader.get(url, max_bytes, self.admit)

    def host_file(self, url: str, max_bytes: int) -> Download | None:
        """A file such as robots.txt, or None if it is missing. Hosts may answer that with 403 or their home page."""
        found = self.downloader.get(url, max_bytes, lambda target: within(origin_of(self.top), target))
        # By its bytes, since servers often give any file the content type of HTML.
        return found if found.status == 200 and not found.looks_like_html else None


def read_robots(downloader: Downloader, url: str) -> str:
    origin = origin_of(url)
    found = Site(downloader, origin).host_file(f"{origin}robots.txt", _ROBOTS_BYTES)
    return (found.body or b"").decode("utf-8-sig", "replace") if found else ""
