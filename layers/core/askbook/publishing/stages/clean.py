"""The first stage: `plan` finds the book's files, and `read` turns one batch of them into pages."""

from collections.abc import Iterator
from dataclasses import dataclass

from askbook.crawling.crawler import Crawler
from askbook.crawling.files import Crawl, CrawledFiles, SitePictures
from askbook.crawling.urls import is_url
from askbook.editions import stored
from askbook.editions.files import pdf_name
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import SourceError
from askbook.models.book import Rules
from askbook.models.config import CONFIG_FILE, LoadedConfig
from askbook.models.figures import figure_key
from askbook.ports import Ports
from askbook.publishing.config import config_of
from askbook.publishing.local_source import OpenSource
from askbook.publishing.omissions import RecordingFiles, earlier_omissions, hidden_files
from askbook.publishing.run import Job, Progress, Request, Run, is_material
from askbook.publishing.steps import at_stage, take_steps
from askbook.reading.assembling.holding_back import held_back
from askbook.reading.book import read_batch, read_book, survey
from askbook.reading.figures.keeping import PictureStore
from askbook.reading.plan import Plan
from askbook.reading.routes import shown_path
from askbook.reading.sources.files import Files, zip_files
from askbook.reading.sources.kinds import ARCHIVES, suffix_of
from askbook.reading.sources.selection import matched_patterns
from askbook.reading.summary import require_pages
from askbook.settings import Settings


@dataclass(frozen=True)
class Source:
    """For a site, `crawl` is how its files were found, and `urls` says where each is read on the web."""

    files: Files
    crawl: Crawl | None = None
    urls: dict[str, str] | None = None

    def survey(self, request: Request, settings: Settings, former: Rules | None = None) -> tuple[LoadedConfig, Plan]:
        """The book's own settings, and the files to read under them."""
        loaded = config_of(self.files, settings, request.config)
        found = survey(self.files, settings.with_config(loaded.config), request.base_url, self.urls, former)
        warnings = (*(self.crawl.warnings if self.crawl else ()), *found.warnings)
        return loaded, found.model_copy(update={"warnings": warnings})


def require_book(files: Files, request: Request, settings: Settings) -> None:
    """Check the source before a run begins, since even a run on a mistyped path would stop one that is under way."""
    _, found = Source(files).survey(request, settings)
    require_pages(request.source, len(found.entries), found.skipped)


def plan(job: Job, run: Run, open_source: OpenSource) -> Run:
    blobs, settings = job.ports.blobs, job.ports.settings
    with at_stage(job, run, "clean"):
        if run.request.notes_only or (run := crawl_site(job, run)).more:
            return run
        source = source_of(job.ports, run, open_source)
        earlier = earlier_omissions(blobs, read_pointer(job.ports.state))
        loaded, found = source.survey(run.request, settings, earlier.rules)
        hidden = hidden_files(source.files, found.skipped, settings.with_config(loaded.config), earlier, read_book)
        stored.save(blobs, run.key("omissions/hidden"), [hidden])
        stored.save(blobs, run.key("config"), [loaded])
        stored.save(blobs, run.key("plan"), [found])
        if path := found.questions:
            try:
                data = source.files.read(path)
            except SourceError as error:
                raise SourceError(f"The question file {path} cannot be read: {error}. Repair or remove it.") from None
            blobs.put(run.key("questions/" + path.rpartition("/")[2]), data)
        return run.but(batches=len(found.batches))


def read(job: Job, run: Run, number: int, open_source: OpenSource) -> None:
    """Batches may be read in any order, and side by side. Pictures and PDFs wait with the run's own files."""
    ports, blobs = job.ports, job.ports.blobs
    with at_stage(job, run):
        found = stored.load(blobs, run.key("plan"), Plan)
        start, stop = found.batches[number]
        job.tell(Progress("read", start, len(found.entries)))
        settings = ports.settings.with_config(stored.load(blobs, run.key("config"), LoadedConfig).config)
        source = source_of(ports, run, open_source)
        files, crawl = RecordingFiles(source.files), source.crawl
        store = PictureStore(
            lambda name, data: blobs.put(run.key(f"pictures/{name}"), data),
            _stored_pictures(ports, run),
            SitePictures(crawl, ports, settings, files.note_picture).download if crawl and crawl.pages else None,
            job.out_of_time,
        )
        batch = read_batch(files, found, start, stop, settings, store)
        # Only now is it known which of a site's pictures `exclude` matches.
        matched = (*batch.matched, *matched_patterns(list(files.record.files), settings))
        held = held_back(batch.pages, {entry.path for entry in found.entries if entry.loose}, settings)
        scans = []
        for page in batch.pages:
            if page.path in held:
                files.sample(held[page.path].path, page.blocks)
            else:  # A file that looks private is not sent to a model.
                scans += [figure for block in page.blocks if block.scan for figure in block.figures]
            if page.format == "pdf":
                blobs.put(run.key(pdf_name(shown_path(page.path, page.url))), files.read(page.path))
        if scans:
            stored.save(blobs, run.key(f"scans/{number:04}"), scans)
        stored.save(blobs, run.key(f"omissions/{number}"), [files.record])
        stored.save(blobs, run.key(f"batches/{number}"), [batch.model_copy(update={"matched": matched})])
        job.tell(Progress("read", stop, len(found.entries)))


def crawl_site(job: Job, run: Run) -> Run:
    """If the source is a site, copy its pages to the run's own files."""
    if not is_url(run.request.source):
        return run
    ports, folder = job.ports, run.key("site/")
    crawl = stored.load_if_there(ports.blobs, run.key("crawl"), Crawl)
    crawl = crawl or Crawler(ports, folder, ports.settings).start(run.request.source)
    # The start has fetched the site's askbook.toml, and the rest of the crawl keeps to it.
    loaded = config_of(CrawledFiles(crawl, ports.blobs, folder, None), ports.settings, run.request.config)
    crawler = Crawler(ports, folder, ports.settings.with_config(loaded.config))

    def steps() -> Iterator[Run]:
        for _ in crawler.visit(crawl):
            job.tell(Progress("crawl", crawl.visited, len(crawl.urls)))
            yield run

    try:
        return take_steps(job, run, steps())
    finally:
        stored.save(ports.blobs, run.key("crawl"), [crawl])


def source_of(ports: Ports, run: Run, open_source: OpenSource) -> Source:
    """A site must have been crawled first."""
    if not is_url(run.request.source):
        return Source(open_source(run.request.source))
    crawl = stored.load(ports.blobs, run.key("crawl"), Crawl)
    files = CrawledFiles(crawl, ports.blobs, run.key("site/"), run.request.base_url)
    if archive := next((name for name in crawl.others if suffix_of(name) in ARCHIVES), None):
        return Source(zip_files(files.read(archive), ports.settings, archive), crawl)
    # A file with an address is read as a web page, whatever its name.
    return Source(files, crawl, {name: url for name, url in files.urls.items() if name != CONFIG_FILE})


def _stored_pictures(ports: Ports, run: Run) -> set[str]:
    """The names of those that need not be reduced again, since this run or the live edition has them."""
    # --force reads every picture again, which mends a damaged one. The instructor's page forces only to hide a page.
    live = None if run.request.force and not is_material(run.request.source) else live_edition(ports.state)
    folders = [run.key("pictures/"), *([figure_key(live.id)] if live else [])]
    return {key.removeprefix(folder) for folder in folders for key in ports.blobs.sizes(folder)}
