"""What a publish would index, with nothing embedded and nothing stored."""

from collections.abc import Sequence
from dataclasses import replace

from askbook.crawling.discovery import require_reachable
from askbook.crawling.urls import is_url
from askbook.ports import Ports
from askbook.publishing.config import ConfigPath, read_config_file, require_no_config_beside
from askbook.publishing.local_source import open_path, source_name
from askbook.publishing.run import Job, Progress, ProgressListener, Request, Run, ignore
from askbook.publishing.stages import clean
from askbook.publishing.stages.chunk import EditionDraft, draft_edition
from askbook.publishing.steps import run_stage
from askbook.reading.book import assemble, read_batch
from askbook.reading.summary import require_pages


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
    source: str,
    ports: Ports,
    base_url: str | None = None,
    tell: ProgressListener = ignore,
    config: ConfigPath | None = None,
) -> EditionDraft:
    require_no_config_beside(source, config)
    request = Request(source=source_name(source), base_url=base_url, config=read_config_file(config))
    if is_url(source):
        require_reachable(ports.fetcher, source, ports.settings)
    job = Job(ports.replace(blobs=_Memory()), tell=tell)
    run = run_stage(clean.crawl_site, job, Run(id="inspection", ticket=0, collection="", request=request, check=True))
    opened = clean.source_of(job.ports, run, lambda _: open_path(source, ports.settings))
    tell(Progress("read"))
    loaded, plan = opened.survey(request, ports.settings)
    settings = ports.settings.with_config(loaded.config)
    book = assemble(plan, [read_batch(opened.files, plan, 0, len(plan.entries), settings)], settings)
    draft = draft_edition(book, plan, loaded, ports)
    require_pages(source, len(draft.chunks), book.skipped)
    warnings = (*(f"This stops a publish. {doubt}" for doubt in draft.doubts), *draft.book.warnings)
    return replace(draft, book=draft.book.model_copy(update={"warnings": warnings}))
