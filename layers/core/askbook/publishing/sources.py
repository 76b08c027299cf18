"""A source, whether files or a crawled site, in the form that the readers take."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from askbook.crawling.crawler import Crawler
from askbook.crawling.files import CrawledFiles
from askbook.crawling.state import Crawl
from askbook.models.config import CONFIG_FILE, ConfigFile
from askbook.ports import Blobs
from askbook.publishing.checks.contents import require_pages
from askbook.publishing.config import config_of
from askbook.publishing.runs.run import Request
from askbook.reading.sources.files import Files, zip_files
from askbook.reading.sources.kinds import ARCHIVES, suffix_of
from askbook.reading.sources.survey import survey
from askbook.settings import Settings

# Opens a source that is not a URL: a path on a laptop, a key or a prefix on AWS.
OpenSource = Callable[[str], Files]


@dataclass(frozen=True)
class Source:
    """`urls` says where each file of a site is read on the web."""

    files: Files
    urls: dict[str, str] | None = None


def require_book(files: Files, request: Request, settings: Settings) -> None:
    """Check the source before a run begins, since even a run on a mistyped path would stop one that is under way."""
    found = survey(files, settings.with_config(config_of(files, settings, request.config).config), request.base_url)
    require_pages(request.source, len(found.entries), found.skipped)


def with_site_config(crawler: Crawler, crawl: Crawl, given: ConfigFile | None) -> Crawler:
    """A crawler that keeps to the site's askbook.toml, which the start of the crawl has fetched."""
    files = CrawledFiles(crawl, crawler.blobs, crawler.prefix, None)
    return replace(crawler, settings=crawler.settings.with_config(config_of(files, crawler.settings, given).config))


def crawled_source(crawl: Crawl, blobs: Blobs, prefix: str, settings: Settings, base_url: str | None) -> Source:
    files = CrawledFiles(crawl, blobs, prefix, base_url)
    if archive := next((name for name in crawl.others if suffix_of(name) in ARCHIVES), None):
        return Source(zip_files(files.read(archive), settings, archive))
    # A file with an address is read as a web page, whatever its name.
    return Source(files, {name: url for name, url in files.urls.items() if name != CONFIG_FILE})
