"""Visits a site's pages, a few at a time."""

import hashlib
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import unquote

from askbook.crawling import discovery
from askbook.crawling.files import Crawl, Saved
from askbook.crawling.pages import Links, addresses, stand_in
from askbook.crawling.site import Download, Site
from askbook.crawling.urls import file_name, origin_of, page_key, path_of, within, without_query
from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.models.config import CONFIG_FILE
from askbook.models.gate import QUESTION_FILES
from askbook.ports import Ports
from askbook.reading.formats.html.styles import MAX_CSS_BYTES, imports_of
from askbook.reading.formats.html.tree import Document
from askbook.reading.sources.kinds import MIB, is_media, is_unsupported_document, suffix_of
from askbook.reading.sources.limits import Budget
from askbook.reading.sources.selection import excluded
from askbook.settings import Settings

_PARSING = threading.Lock()
_MOST_STYLE_SHEETS = 1000
_ASSET_SUFFIXES = frozenset({".css", ".json", ".xml", ".rss", ".atom", ".yaml", ".yml", ".csv", ".py", ".tgz", ".bz2"})


class Crawler:
    """Keeps what it downloads among the blobs, under `prefix`. `settings` include the site's askbook.toml."""

    def __init__(self, ports: Ports, prefix: str, settings: Settings) -> None:
        self.ports, self.prefix, self.settings = ports, prefix, settings

    def start(self, source: str) -> Crawl:
        began = time.monotonic()
        site, first = discovery.open_start(self.ports, source)
        if discovery.is_document(first.url) and not first.is_html:
            name = unquote(path_of(first.url)).rpartition("/")[2]
            return Crawl(top=site.top, others={name: self._save(first.url, first.body or b"")})
        crawl = discovery.plan_visits(site, source, first)
        site = Site(self.ports, crawl.top, crawl.robots_txt)
        crawl.others = self._first_found(site, QUESTION_FILES) | self._first_found(site, [CONFIG_FILE])
        crawl.seconds = time.monotonic() - began
        return crawl

    def visit(self, crawl: Crawl) -> Iterator[None]:
        """Advance `crawl` to its end, pausing after each wave of pages. A wave that fails does not change it."""
        site = Site(self.ports, crawl.top, crawl.robots_txt)
        width = 1 if site.delay else self.settings.crawl_concurrency
        known, digests = set(crawl.urls), {page.digest for page in crawl.pages.values()}
        with ThreadPoolExecutor(width) as pool:
            while wave := crawl.urls[crawl.visited : crawl.visited + width]:
                self._require_within_bounds(crawl)
                began = time.monotonic()
                results = list(pool.map(partial(self._visit, site), wave))
                sheets = [url for result in results if not isinstance(result, Skipped) for url in result[1].styles]
                crawl.style_sheets = self._with_style_sheets(site, crawl, sheets)
                for result in results:
                    if isinstance(result, Skipped):
                        crawl.skipped.append(result)
                    else:
                        _take(crawl, *result, known, digests)
                crawl.visited += len(wave)
                crawl.seconds += time.monotonic() - began
                yield
        self._require_within_bounds(crawl)

    def _visit(self, site: Site, url: str) -> tuple[Saved, Links] | Skipped:
        if reason := self._reason_to_skip(site, url):
            return Skipped(path=url, reason=reason)
        found = site.page(url, self.settings.max_page_mb * MIB)
        if skipped := _not_the_page(site, url, found):
            return skipped
        try:
            if found.body is None:
                raise SourceError(f"it is larger than {self.settings.max_page_mb} MiB; raise ASKBOOK_MAX_PAGE_MB")
            # Pages are parsed one at a time, since a parsed page takes many times its size in memory.
            with _PARSING:
                html = found.text()
                document = Document(html, Budget(self.settings))
                links, reason = Links(document, found.url), stand_in(document, url, found.url)
                del document
        except SourceError as error:
            return Skipped(path=found.url, reason=str(error), failed=True)
        if reason:
            return Skipped(path=url, reason=reason, suspect=True)
        return self._save(found.url, html.encode(), links.canonical), links

    def _reason_to_skip(self, site: Site, url: str) -> str | None:
        if not site.allows(url):
            return "robots.txt forbids it"
        if not _may_be_page(url):
            return "it is not a web page"
        # Only `exclude` stops a visit: the front page, or a page outside `include`, may link to pages that are wanted.
        below = unquote(without_query(url)[len(site.top) :])
        return (excluded(below, self.settings) or excluded(file_name(site.top, url), self.settings)) if below else None

    def _with_style_sheets(self, site: Site, crawl: Crawl, links: list[str]) -> dict[str, Saved]:
        """The crawl's style sheets, with those of `links` that are on its host, and those that they import."""
        sheets, waiting = dict(crawl.style_sheets), list(links)
        while waiting and len(sheets) < _MOST_STYLE_SHEETS:
            link = waiting.pop()
            url = within(origin_of(site.top), crawl.served(link))
            if url and url not in sheets and url not in crawl.oversized_sheets and site.allows(url):
                found = site.host_file(url, MAX_CSS_BYTES)
                if (css := found.body if found else b"") is None:
                    crawl.oversized_sheets.append(url)
                    continue
                sheets[url] = self._save(url, css)
                waiting += addresses(imports_of(css.decode(errors="ignore")), url)
        return sheets

    def _first_found(self, site: Site, names: Iterable[str]) -> dict[str, Saved]:
        for name in names:
            url = site.top + name
            found = site.host_file(url, self.settings.max_page_mb * MIB) if site.allows(url) else None
            if found and found.body and not found.is_html:
                return {name: self._save(url, found.body)}
        return {}

    def _save(self, url: str, data: bytes, canonical: str | None = None) -> Saved:
        digest = hashlib.sha256(data).hexdigest()
        self.ports.blobs.put(self.prefix + digest, data)
        return Saved(url=url, digest=digest, size=len(data), canonical=canonical)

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


def _not_the_page(site: Site, url: str, found: Download) -> Skipped | None:
    if found.moved_to and within(site.top, found.moved_to):
        return Skipped(path=url, reason=f"it redirects to {found.moved_to}, which robots.txt forbids", suspect=True)
    if found.moved_to:
        return Skipped(path=url, reason=f"it redirects out of the site, to {found.moved_to}", failed=True)
    if found.status in (404, 410):
        return Skipped(path=url, reason=f"the site answered {found.status}")
    if found.status != 200:
        raise SourceError(
            f"{url} answered {found.status}, and only 404 and 410 mean that a page was removed. "
            "Repair it, or leave it out with ASKBOOK_EXCLUDE."
        )
    if page_key(found.url) == page_key(site.top) != page_key(url):
        return Skipped(path=url, reason="it redirects to the front page", suspect=True)
    return None if found.is_html else Skipped(path=url, reason="it is not a web page", suspect=True)


def _take(crawl: Crawl, saved: Saved, links: Links, known: set[str], digests: set[str]) -> None:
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
