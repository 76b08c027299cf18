"""A site's bounds and its robots.txt, which every request of a crawl goes through."""

import time
from dataclasses import dataclass, field

from protego import Protego

from askbook.crawling.downloads import AGENT, Download, Downloader, Outcome
from askbook.crawling.urls import origin_of, within

_ROBOTS_BYTES = 5 << 20
_LONGEST_DELAY = 20


@dataclass(frozen=True)
class Site:
    """Pages come from under the folder `top`. Sitemaps and robots.txt may be anywhere on its host."""

    downloader: Downloader
    top: str
    robots_txt: str = ""
    robots: Protego = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "robots", Protego.parse(self.robots_txt))

    @property
    def delay(self) -> float:
        """Seconds that robots.txt asks for between pages."""
        return min(self.robots.crawl_delay(AGENT) or 0, _LONGEST_DELAY)

    def allows(self, url: str) -> bool:
        return self.robots.can_fetch(url, AGENT)

    def admit(self, url: str) -> str | None:
        inside = within(self.top, url)
        return inside if inside and self.allows(inside) else None

    def page(self, url: str, max_bytes: int) -> Outcome:
        if self.delay:
            time.sleep(self.delay)
        return self.downloader.get(url, max_bytes, self.admit)

    def host_file(self, url: str, max_bytes: int) -> Download | None:
        """A file such as robots.txt, or None if it is missing. Hosts may answer that with 403 or their home page."""
        outcome = self.downloader.get(url, max_bytes, lambda target: within(origin_of(self.top), target))
        return outcome if isinstance(outcome, Download) and not _is_web_page(outcome) else None


def read_robots(downloader: Downloader, url: str) -> str:
    origin = origin_of(url)
    found = Site(downloader, origin).host_file(f"{origin}robots.txt", _ROBOTS_BYTES)
    return (found.body or b"").decode("utf-8-sig", "replace") if found else ""


def _is_web_page(download: Download) -> bool:
    """Whether the body is HTML, judged by its bytes, since servers often give any file that content type."""
    return Download(download.url, "", download.body).is_html
