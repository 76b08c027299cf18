"""Visits a site's pages, a few at a time."""

import hashlib
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from urllib.parse import unquote

from askbook.crawling import discovery
from askbook.crawling.downloads import Download, Downloader, Moved, Refused
from askbook.crawling.error_pages import stand_in
from askbook.crawling.links import Links, links_of
from askbook.crawling.site import Site
from askbook.crawling.state import Crawl, Saved
from askbook.crawling.urls import file_name, origin_of, page_key, path_of, within, without_query
from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.models.config import CONFIG_FILE
from askbook.models.gate import QUESTION_FILES
from askbook.ports import Blobs, Fetcher
from askbook.reading.formats.html.hidden import hiding_selectors
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.kinds import MIB, is_media, is_unsupported_document, suffix_of
from askbook.reading.sources.selection import excluded
from askbook.settings import Settings

_PARSING = threading.Lock()
_MOST_STYLE_SHEETS = 10
_ASSET_SUFFIXES = frozenset({".css", ".json", ".xml", ".rss", ".atom", ".yaml", ".yml", ".csv", ".py", ".tgz", ".bz2"})


@dataclass(frozen=True)
class _Visited:
    saved: Saved
    links: Links


@dataclass(frozen=True)
class Crawler:
    """Keeps what it downloads in `blobs`, under `prefix`."""

    fetcher: Fetcher
    blobs: Blobs
    prefix: str
    settings: Settings

    def start(self, source: str) -> Crawl:
        began = time.monotonic()
        site, first = discovery.open_start(self._downloader(), source, self.settings)
        if discovery.is_document(first.url) and not first.is_html:
            name = unquote(path_of(first.url)).rpartition("/")[2]
            return Crawl(top=site.top, others={name: self._save(first.url, first.body or b"")})
        crawl = discovery.plan_visits(site, source, first, self.settings)
        site = self._site(crawl)
        crawl.others = self._first_found(site, QUESTION_FILES) | self._first_found(site, [CONFIG_FILE])
        crawl.seconds = time.monotonic() - began
        return crawl

    def visit(self, crawl: Crawl) -> Iterator[None]:
        """Advance `crawl` to its end, pausing after each wave of pages. A wave that fails does not change it."""
        site = self._site(crawl)
        width = 1 if site.delay else self.settings.crawl_concurrency
        known, digests = set(crawl.urls), {page.digest for page in crawl.pages.values()}
        style_sheet = cache(partial(_style_sheet, site))
        with ThreadPoolExecutor(width) as pool:
            while wave := crawl.urls[crawl.visited : crawl.visited + width]:
                self._require_within_bounds(crawl)
                began = time.monotonic()
                results = list(pool.map(partial(self._visit, site), wave))
                for styles in {each.saved.styles for each in results if isinstance(each, _Visited)} - set(crawl.hiding):
                    crawl.hiding[styles] = ",".join(hiding_selectors("".join(map(style_sheet, styles.split()))))
                for result in results:
                    if isinstance(result, Skipped):
                        crawl.skipped.append(result)
                    else:
                        _take(crawl, result, known, digests)
                crawl.visited += len(wave)
                crawl.seconds += time.monotonic() - began
                yield
        self._require_within_bounds(crawl)

    def _visit(self, site: Site, url: str) -> _Visited | Skipped:
        if reason := self._reason_to_skip(site, url):
            return Skipped(path=url, reason=reason)
        outcome = site.page(url, self.settings.max_page_mb * MIB)
        if isinstance(outcome, Moved):
            if within(site.top, outcome.to):
                return Skipped(path=url, reason=f"it redirects to {outcome.to}, which robots.txt forbids", suspect=True)
            return Skipped(path=url, reason=f"it redirects out of the site, to {outcome.to}", failed=True)
        if isinstance(outcome, Refused):
            if outcome.is_gone:
                return Skipped(path=url, reason=f"the site answered {outcome.status}")
            raise SourceError(
                f"{url} answered {outcome.status}, and only 404 and 410 mean that a page was removed. "
                "Repair it, or leave it out with ASKBOOK_EXCLUDE."
            )
        if page_key(outcome.url) == page_key(site.top) != page_key(url):
            return Skipped(path=url, reason="it redirects to the front page", suspect=True)
        try:
            # Pages are parsed one at a time, since a parsed page takes many times its size in memory.
            with _PARSING:
                found = self._examine(url, outcome)
        except SourceError as error:
            return Skipped(path=outcome.url, reason=str(error), failed=True)
        if isinstance(found, Skipped):
            return found
        data, links = found
        own = [link for link in links.styles if within(origin_of(site.top), link) and site.allows(link)]
        about = {"canonical": links.canonical, "styles": " ".join(own[:_MOST_STYLE_SHEETS])}
        return _Visited(self._save(outcome.url, data).model_copy(update=about), links)

    def _reason_to_skip(self, site: Site, url: str) -> str | None:
        if not site.allows(url):
            return "robots.txt forbids it"
        if not _may_be_page(url):
            return "it is not a web page"
        # Only `exclude` stops a visit: the front page, or a page outside `include`, may link to pages that are wanted.
        below = unquote(without_query(url)[len(site.top) :])
        return (excluded(below, self.settings) or excluded(file_name(site.top, url), self.settings)) if below else None

    def _examine(self, url: str, download: Download) -> tuple[bytes, Links] | Skipped:
        """What to store of the reply to `url`, and where it leads."""
        if not download.is_html:
            return Skipped(path=url, reason="it is not a web page", suspect=True)
        if download.body is None:
            raise SourceError(f"it is larger than {self.settings.max_page_mb} MiB; raise ASKBOOK_MAX_PAGE_MB")
        html = decode_text(download.body, download.charset)
        if reason := stand_in(html, url, download.url, self.settings):
            return Skipped(path=url, reason=reason, suspect=True)
        return html.encode(), links_of(html, download.url)

    def _first_found(self, site: Site, names: Iterable[str]) -> dict[str, Saved]:
        for name in names:
            url = site.top + name
            found = site.host_file(url, self.settings.max_page_mb * MIB) if site.allows(url) else None
            if found and found.body and not found.is_html:
                return {name: self._save(url, found.body)}
        return {}

    def _save(self, url: str, data: bytes) -> Saved:
        digest = hashlib.sha256(data).hexdigest()
        self.blobs.put(self.prefix + digest, data)
        return Saved(url=url, digest=digest, size=len(data))

    def _require_within_bounds(self, crawl: Crawl) -> None:
        """Passing a limit fails the crawl, so that part of a book is never published as the whole."""
        settings = self.settings
        for used, most, unit, variable in (
            (len(crawl.urls), settings.crawl_max_pages, "pages", "ASKBOOK_CRAWL_MAX_PAGES"),
            (crawl.size / MIB, settings.crawl_max_mb, "MiB", "ASKBOOK_CRAWL_MAX_MB"),
            (crawl.seconds, settings.crawl_max_seconds, "seconds", "ASKBOOK_CRAWL_MAX_SECONDS"),
        ):
            if used > most:
                raise SourceError(
                    f"The crawl of {crawl.top} passed its limit of {most:g} {unit}. "
                    f"Give the address of the book's own folder, set ASKBOOK_EXCLUDE, or raise {variable}."
                )

    def _downloader(self) -> Downloader:
        return Downloader(self.fetcher, self.blobs, self.settings.crawl_timeout)

    def _site(self, crawl: Crawl) -> Site:
        return Site(self._downloader(), crawl.top, crawl.robots_txt)


def _style_sheet(site: Site, url: str) -> str:
    """Only its selectors matter, so its encoding does not."""
    found = site.host_file(url, 2 * MIB)
    return (found.body or b"").decode(errors="ignore") if found else ""


def _take(crawl: Crawl, visited: _Visited, known: set[str], digests: set[str]) -> None:
    saved, links = visited.saved, visited.links
    crawl.pages.setdefault(file_name(crawl.top, saved.url), saved)
    crawl.size += saved.size
    known.add(saved.url)
    # Don't follow the links of a page seen before. Some hosts answer every address with one page, whose relative links
    # would give new addresses for ever.
    if saved.digest in digests:
        return
    digests.add(saved.digest)
    for link in (*links.parts, *(links.pages if crawl.follows_links else ())):
        url = within(crawl.top, link)
        if url and url not in known and _may_be_page(url):
            known.add(url)
            crawl.urls.append(url)


def _may_be_page(url: str) -> bool:
    path = path_of(url)
    is_file = is_media(path) or is_unsupported_document(path) or discovery.is_document(url)
    return path.endswith("/") or not (is_file or suffix_of(path) in _ASSET_SUFFIXES)
