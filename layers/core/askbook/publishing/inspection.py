"""What a publish would index, with nothing embedded and nothing stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from askbook.crawling.crawler import Crawler
from askbook.crawling.discovery import require_reachable
from askbook.crawling.urls import is_url
from askbook.models.book import Book, Chunk
from askbook.models.config import ConfigFile
from askbook.ports import Ports
from askbook.publishing.checks.contents import require_pages
from askbook.publishing.config import ConfigPath, config_of, read_config_file
from askbook.publishing.draft import draft_edition
from askbook.publishing.local_source import open_path, require_no_config_beside
from askbook.publishing.runs.job import Listener, Progress, ignore
from askbook.publishing.runs.retries import with_retries
from askbook.publishing.sources import Source, crawled_source, with_site_config
from askbook.reading.book import assemble, read_batch, survey


@dataclass(frozen=True)
class Inspection:
    book: Book
    chunks: Sequence[Chunk]


class _Memory(dict[str, bytes]):
    """Blobs that end with the process."""

    def put(self, key: str, data: bytes) -> None:
        self[key] = data

    def delete(self, keys: Sequence[str]) -> None:
        for key in keys:
            self.pop(key, None)

    def sizes(self, prefix: str) -> dict[str, int]:
        return {key: len(data) for key, data in sorted(self.items()) if key.startswith(prefix)}


def inspect(
    source: str, ports: Ports, base_url: str | None = None, tell: Listener = ignore, config: ConfigPath | None = None
) -> Inspection:
    require_no_config_beside(source, config)
    given = read_config_file(config)
    if is_url(source):
        opened, warnings = _crawl(source, ports, base_url, given, tell)
    else:
        opened, warnings = Source(open_path(source, ports.settings)), []
    tell(Progress("read"))
    loaded = config_of(opened.files, ports.settings, given)
    settings = ports.settings.with_config(loaded.config)
    plan = survey(opened.files, settings, base_url, opened.urls)
    book = assemble(plan, [read_batch(opened.files, plan, 0, len(plan.entries), settings)], settings)
    draft = draft_edition(book.model_copy(update={"warnings": (*warnings, *book.warnings)}), plan, loaded, ports)
    require_pages(source, len(draft.chunks), book.skipped)
    warnings = [*(f"This stops a publish. {doubt}" for doubt in draft.doubts), *draft.book.warnings]
    return Inspection(draft.book.model_copy(update={"warnings": tuple(warnings)}), draft.chunks)


def _crawl(
    source: str, ports: Ports, base_url: str | None, config: ConfigFile | None, tell: Listener
) -> tuple[Source, list[str]]:
    require_reachable(ports.fetcher, source, ports.settings)
    memory = _Memory()
    crawler = Crawler(ports.fetcher, memory, "site/", ports.settings)
    crawl = with_retries(partial(crawler.start, source), tell)
    crawler = with_site_config(crawler, crawl, config)

    def visit_the_rest() -> None:
        for _ in crawler.visit(crawl):
            tell(Progress("crawl", crawl.visited, len(crawl.urls)))

    with_retries(visit_the_rest, tell)
    return crawled_source(crawl, memory, "site/", ports.settings, base_url), crawl.warnings
