"""A site's sitemaps, and the pages they list, even when they name the wrong host."""

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lxml import etree

from askbook.crawling.site import Download, Site
from askbook.crawling.urls import Alias, folder_of, normalise, origin_of, path_of, within
from askbook.errors import SourceError
from askbook.reading.sources.kinds import MIB

MAX_BYTES = 50 << 20  # The protocol's own limit.

_USUAL_NAMES = ("sitemap.xml", "sitemap.xml.gz", "sitemap-index.xml", "sitemap_index.xml")
_MOST_SITEMAPS = 200
# Tags and attributes in one sitemap, and addresses in all: more would not fit in memory.
_MOST_MARKUP = 1_000_000
_MOST_ADDRESSES = 500_000
_PROBES = 8


@dataclass(frozen=True)
class Sitemap:
    url: str
    is_index: bool
    locations: tuple[str, ...]


def parse_sitemap(download: Download) -> Sitemap | None:
    """None unless it is a whole sitemap."""
    data = download.body or b""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES)
        if data.count(b"<") + data.count(b"=") > _MOST_MARKUP:
            raise _too_large(download.url)
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except (zlib.error, etree.XMLSyntaxError):
        return None
    kind = etree.QName(root).localname
    if kind not in ("urlset", "sitemapindex"):
        return None
    found = (normalise(place.text, download.url) for place in root.iterfind("*/{*}loc") if place.text)
    return Sitemap(download.url, kind == "sitemapindex", tuple(url for url in found if url))


def _too_large(url: str) -> SourceError:
    return SourceError(f"{url} lists far more than a book has. Give the book's own sitemap, or publish its files.")


def find_sitemaps(site: Site) -> Iterator[list[Sitemap]]:
    """The sitemaps that the site may have meant, likeliest first. Those that robots.txt names count together."""
    origin = origin_of(site.top)
    declared = [_on_host(origin, url) for line in site.robots.sitemaps if (url := normalise(line, origin))]
    usual = [*(site.top + name for name in _USUAL_NAMES), origin + _USUAL_NAMES[0]]
    for urls in (declared[:_MOST_SITEMAPS], *([url] for url in dict.fromkeys(usual) if url not in declared)):
        if sitemaps := [sitemap for url in urls if (sitemap := _download(site, url))]:
            yield sitemaps


def listed_pages(site: Site, sitemaps: Sequence[Sitemap]) -> list[str]:
    """Every address in the sitemaps and in those that they index, as written."""
    seen = {sitemap.url for sitemap in sitemaps}
    pages: list[str] = []

    def add(sitemap: Sitemap) -> None:
        if len(seen) > _MOST_SITEMAPS or len(pages) + len(sitemap.locations) > _MOST_ADDRESSES:
            raise _too_large(sitemaps[0].url)
        for url in sitemap.locations:
            if not sitemap.is_index:
                pages.append(url)
            elif url not in seen:
                seen.add(url)
                add(_child(site, sitemap, url))

    for sitemap in sitemaps:
        add(sitemap)
    return list(dict.fromkeys(pages))


def find_alias(site: Site, sitemap_url: str, pages: Sequence[str]) -> Alias | None:
    """How to read a sitemap that names only another host: a placeholder, or production seen from a preview.

    The book may also have been built for another base path, so each reading is tried against the site.
    """
    origin = origin_of(site.top)
    if not pages or any(within(origin, url) for url in pages):
        return None
    named = Counter(map(origin_of, pages)).most_common(1)[0][0]
    pages = [url for url in pages if url.startswith(named)]
    shared = os.path.commonprefix([url.removesuffix("/") + "/" for url in pages])  # noqa: RUF071 (not file paths)
    bases = [shared[: end + 1] for end in range(len(named) - 1, len(shared)) if shared[end] == "/"]
    readings = list(dict.fromkeys([Alias(named, origin), *(Alias(base, folder_of(sitemap_url)) for base in bases)]))
    return next((alias for alias in readings if _serves(site, alias, pages)), readings[0])


def _serves(site: Site, alias: Alias, pages: Sequence[str]) -> bool:
    """Whether the site has the pages under the alias. Two must differ, as some hosts give one page for any address."""
    urls = [url for page in pages if (url := site.admit(alias.apply(page)))]
    bodies: set[bytes | None] = set()
    for url in urls[:: max(1, len(urls) // _PROBES)]:
        if (found := site.page(url, site.ports.settings.max_page_mb * MIB)).status == 200:
            bodies.add(found.body)
        if len(bodies) >= min(2, len(urls)):
            return True
    return False


def _child(site: Site, index: Sitemap, url: str) -> Sitemap:
    beside = folder_of(index.url) + path_of(url).rpartition("/")[2]
    for place in dict.fromkeys([_on_host(origin_of(site.top), url), beside]):
        if sitemap := _download(site, place):
            return sitemap
    raise SourceError(f"{index.url} lists {url}, which is missing or is not a sitemap. Repair the sitemap.")


def _download(site: Site, url: str) -> Sitemap | None:
    download = site.host_file(url, MAX_BYTES)
    return parse_sitemap(download) if download else None


def _on_host(origin: str, url: str) -> str:
    return Alias(origin_of(url), origin).apply(url)
