"""Works out a site's bounds, and the first pages to visit, from the address given."""

from collections.abc import Sequence
from dataclasses import replace

from askbook.crawling import sitemaps
from askbook.crawling.files import Crawl
from askbook.crawling.pages import Links
from askbook.crawling.site import AGENT, Download, Site
from askbook.crawling.urls import folder_of, normalise, origin_of, path_of, secured, within
from askbook.errors import SourceError, Unavailable
from askbook.ports import Fetcher, Ports
from askbook.reading.formats.html.tree import Document
from askbook.reading.sources.kinds import ARCHIVES, MIB, format_of, suffix_of
from askbook.reading.sources.limits import Budget
from askbook.settings import Settings

_ROBOTS_BYTES = 5 * MIB


def require_address(source: str) -> str:
    url = normalise(source)
    if url is None:
        raise SourceError(
            "The site's address is malformed, or holds a user name. Give a public one, such as https://book.example/."
        )
    return url


def require_reachable(fetcher: Fetcher, source: str, settings: Settings) -> None:
    """Try the host once, so that a mistyped address fails at the terminal at once and not after every retry."""
    url = require_address(source)
    try:
        fetcher.get(f"{origin_of(url)}robots.txt", {"User-Agent": AGENT}, 0, settings.crawl_timeout)
    except Unavailable as error:
        raise SourceError(f"{url} cannot be reached. {error}") from None


def open_start(ports: Ports, source: str) -> tuple[Site, Download]:
    """Download the address given. Of the redirects that leave its folder, only the one to HTTPS is followed."""
    url, settings = require_address(source), ports.settings
    robots = Site(ports, origin_of(url)).host_file(f"{origin_of(url)}robots.txt", _ROBOTS_BYTES)
    site = Site(ports, folder_of(url), (robots.body or b"").decode("utf-8-sig", "replace") if robots else "")
    if not site.allows(url):
        raise _forbidden(url)
    limit = settings.max_file_mb if is_document(url) else max(settings.max_page_mb, sitemaps.MAX_BYTES // MIB)
    start = site.page(url, limit * MIB)
    if start.moved_to:
        if within(site.top, start.moved_to):
            raise _forbidden(start.moved_to)
        if url != secured(url) and within(secured(site.top), start.moved_to):
            return open_start(ports, secured(url))
        raise SourceError(f"{url} redirects to {start.moved_to}, outside the site given. If that is the book, give it.")
    if start.status != 200:
        raise SourceError(f"{url} answered {start.status}. Give the public address of the book or of its sitemap.")
    if start.body is None:
        raise SourceError(f"{url} is larger than {limit} MiB. Download it, and publish the file.")
    return site, start


def is_document(url: str) -> bool:
    """Whether the address names a book that is one file."""
    path = path_of(url)
    return format_of(path) not in (None, "html") or suffix_of(path) in ARCHIVES


def plan_visits(site: Site, source: str, start: Download) -> Crawl:
    """A sitemap says which pages there are. Without one that lists any, links are followed."""
    if sitemap := sitemaps.parse_sitemap(start):
        return _from_given_sitemap(site, sitemap)
    if not start.is_html:
        raise SourceError(f"{start.url} is neither a web page nor a whole sitemap. Give the address of one.")
    links = Links(Document(start.text(), Budget(site.ports.settings)), start.url)
    leads = (*links.pages, *links.parts)
    site = replace(site, top=_top(require_address(source), start.url, leads))
    for found in sitemaps.find_sitemaps(site):
        crawl = _from_sitemaps(site, found)
        # Ignore a sitemap of one page. Some hosts' sitemaps list only the front page of each version.
        if len(crawl.urls) > 1:
            return crawl.model_copy(update={"urls": list(dict.fromkeys([start.url, *crawl.urls]))})
    crawl = Crawl(top=site.top, robots_txt=site.robots_txt, follows_links=True, urls=[start.url])
    nearby = [url for url in leads if url != start.url and within(origin_of(site.top), url)]
    if nearby and not any(within(site.top, url) for url in nearby):
        crawl.warnings.append(f"{start.url} leads to no other page under {site.top}. Give the book's top folder.")
    return crawl


def _top(given: str, reached: str, leads: Sequence[str]) -> str:
    """`/book` is a folder if it leads to pages under `/book/`, and otherwise a page of the folder that holds it."""
    path = path_of(given)
    as_folder = origin_of(reached) + f"{path.removesuffix('/')}/".removeprefix("/")
    is_folder = path.endswith("/") or any(url.startswith(as_folder) for url in (reached, *leads))
    return as_folder if is_folder and within(as_folder, reached) else folder_of(reached)


def _from_given_sitemap(site: Site, sitemap: sitemaps.Sitemap) -> Crawl:
    """The site is the sitemap's folder, or its whole host if it lists nothing there."""
    for top in dict.fromkeys([site.top, origin_of(site.top)]):
        crawl = _from_sitemaps(replace(site, top=top), [sitemap])
        if crawl.urls:
            return crawl
    raise SourceError(f"{sitemap.url} lists no page of its site. Give the site's own address instead.")


def _from_sitemaps(site: Site, found: Sequence[sitemaps.Sitemap]) -> Crawl:
    listed = sitemaps.listed_pages(site, found)
    alias = sitemaps.find_alias(site, found[0].url, listed)
    warnings = []
    if alias:
        listed = [alias.apply(url) for url in listed]
        warnings.append(
            f"The sitemap names {alias.named}, so its pages were read from {alias.served} instead. "
            "If the book is public there, correct the site's URL in its configuration."
        )
    if elsewhere := [url for url in listed if not within(origin_of(site.top), url)]:
        warnings.append(f"Addresses on other hosts were not read: {len(elsewhere)} in the sitemap, as {elsewhere[0]}.")
    urls = list(dict.fromkeys(inside for url in listed if (inside := within(site.top, url))))
    return Crawl(top=site.top, robots_txt=site.robots_txt, alias=alias, urls=urls, warnings=warnings)


def _forbidden(url: str) -> SourceError:
    return SourceError(f"The site's robots.txt forbids {url}. Allow `User-agent: {AGENT}` there, or publish the files.")
