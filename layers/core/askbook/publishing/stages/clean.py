"""The first stage: find the book's files, then read them into pages, a batch at a time."""

from collections.abc import Iterator

from askbook.crawling.crawler import Crawler
from askbook.crawling.pictures import SitePictures
from askbook.crawling.state import Crawl
from askbook.crawling.urls import is_url
from askbook.editions import stored
from askbook.editions.pointer import read_pointer
from askbook.errors import SourceError
from askbook.models.config import LoadedConfig
from askbook.models.figures import Figure
from askbook.publishing.checks.reveals import earlier_omissions
from askbook.publishing.config import config_of
from askbook.publishing.figures import stored_names
from askbook.publishing.omissions import DigestingFiles, digests_of_hidden
from askbook.publishing.pages import keep_pdfs
from askbook.publishing.runs.job import Job, Progress
from askbook.publishing.runs.run import Run
from askbook.publishing.sources import OpenSource, Source, crawled_source, with_site_config
from askbook.publishing.stages.steps import at_stage, take_steps, while_newest
from askbook.reading.assembling.holding_back import held_back
from askbook.reading.book import read_batch, read_book, survey
from askbook.reading.figures.keeping import PictureStore
from askbook.reading.plan import Batch, Plan
from askbook.reading.sources.files import Files
from askbook.settings import Settings


def plan(job: Job, run: Run, open_source: OpenSource) -> Run:
    """Call again while the result has `more`. Then `read` each of its `batches`."""
    ports = job.ports
    with at_stage(job, run, "clean"):
        if run.request.notes_only:
            return run
        warnings: list[str] = []
        if is_url(run.request.source):
            run, warnings = _crawl(job, run)
            if run.more:
                return run
        source = _open(job, run, open_source)
        loaded = config_of(source.files, ports.settings, run.request.config)
        settings = ports.settings.with_config(loaded.config)
        earlier = earlier_omissions(ports.blobs, read_pointer(ports.state))
        found = survey(source.files, settings, run.request.base_url, source.urls, earlier.rules)
        hidden = digests_of_hidden(source.files, found.skipped, settings, earlier, read_book)
        stored.save(ports.blobs, run.key("digests/hidden"), [hidden])
        stored.save(ports.blobs, run.config_key, [loaded])
        stored.save(ports.blobs, run.plan_key, [found.model_copy(update={"warnings": (*warnings, *found.warnings)})])
        if found.questions:
            _keep_question_file(job, run, source.files, found.questions)
        return run.but(batches=len(found.batches))


def read(job: Job, run: Run, batch: int, open_source: OpenSource) -> None:
    """Batches may be read in any order, and side by side."""
    ports = job.ports
    with while_newest(job, run):
        found = stored.load(ports.blobs, run.plan_key, Plan)
        start, stop = found.batches[batch]
        job.tell(Progress("read", start, len(found.entries)))
        settings = ports.settings.with_config(stored.load(ports.blobs, run.config_key, LoadedConfig).config)
        files = DigestingFiles(_open(job, run, open_source).files)
        pages = read_batch(files, found, start, stop, settings, _picture_store(job, run, settings))
        held = held_back(pages.pages, {entry.path for entry in found.entries if entry.loose}, settings)
        for page in pages.pages:
            if page.path in held:
                files.sample(held[page.path].path, page.blocks)
        if scans := _scans(pages, found, settings):
            stored.save(ports.blobs, run.key(f"scans/{batch:04}"), scans)
        keep_pdfs(ports.blobs, run, pages.pages, files)
        stored.save(ports.blobs, run.key(f"digests/{batch}"), [files.digests])
        stored.save(ports.blobs, run.batch_key(batch), [pages])
        job.tell(Progress("read", stop, len(found.entries)))


def _picture_store(job: Job, run: Run, settings: Settings) -> PictureStore:
    ports = job.ports
    crawl = stored.load(ports.blobs, run.key("crawl.json.gz"), Crawl) if is_url(run.request.source) else None
    return PictureStore(
        lambda name, data: ports.blobs.put(run.picture_key(name), data),
        stored_names(ports, run),
        SitePictures(crawl, ports, settings).download if crawl and crawl.pages else None,
        job.out_of_time,
    )


def _scans(batch: Batch, found: Plan, settings: Settings) -> list[Figure]:
    """The pages to transcribe. A file that looks private is not sent to a model."""
    scanned = [page for page in batch.pages if any(block.scan for block in page.blocks)]
    held = held_back(scanned, {entry.path for entry in found.entries if entry.loose}, settings)
    blocks = (block for page in scanned if page.path not in held for block in page.blocks if block.scan)
    return [figure for block in blocks for figure in block.figures]


def _crawl(job: Job, run: Run) -> tuple[Run, list[str]]:
    ports = job.ports
    crawler = Crawler(ports.fetcher, ports.blobs, run.key("site/"), ports.settings)
    crawl = stored.load_if_there(ports.blobs, run.key("crawl.json.gz"), Crawl) or crawler.start(run.request.source)
    crawler = with_site_config(crawler, crawl, run.request.config)

    def steps() -> Iterator[Run]:
        for _ in crawler.visit(crawl):
            job.tell(Progress("crawl", crawl.visited, len(crawl.urls)))
            yield run

    try:
        return take_steps(job, run, steps()), crawl.warnings
    finally:
        stored.save(ports.blobs, run.key("crawl.json.gz"), [crawl])


def _open(job: Job, run: Run, open_source: OpenSource) -> Source:
    if not is_url(run.request.source):
        return Source(open_source(run.request.source))
    crawl = stored.load(job.ports.blobs, run.key("crawl.json.gz"), Crawl)
    return crawled_source(crawl, job.ports.blobs, run.key("site/"), job.ports.settings, run.request.base_url)


def _keep_question_file(job: Job, run: Run, files: Files, path: str) -> None:
    try:
        data = files.read(path)
    except SourceError as error:
        raise SourceError(f"The question file {path} cannot be read: {error}. Repair or remove it.") from None
    job.ports.blobs.put(run.questions_prefix + path.rpartition("/")[2], data)
