"""A publish on this machine."""

from functools import partial
from os import PathLike, fsencode, fspath

from askbook.crawling.urls import is_url
from askbook.editions.books import book_to_publish
from askbook.editions.pointer import commit, live_edition
from askbook.models.config import ConfigFile
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.publishing.local_source import require_no_config_beside, take_snapshot
from askbook.publishing.runs.history import Notes, Report, read_report, write_notes
from askbook.publishing.runs.job import Gate, Job, Listener, ignore
from askbook.publishing.runs.retries import recording_failure, with_retries
from askbook.publishing.runs.run import Request, Run
from askbook.publishing.runs.start import begin_now
from askbook.publishing.stages.steps import end_run
from askbook.publishing.unchanged import if_unchanged, source_version
from askbook.reading.routes import checked_base_url


def publish(
    source: str | PathLike[str],
    ports: Ports,
    *,
    book: str | None = None,
    config: str | PathLike[str] | None = None,
    base_url: str | None = None,
    force: bool = False,
    reveal: bool = False,
    check: bool = False,
    gate: Gate | None = None,
    progress: Listener | None = None,
) -> Report:
    """Publish a folder, file, zip, site or sitemap. With `check`, do everything but make it live.

    `gate` is `askbook.evaluation.gate.check_edition`; without it a question file is ignored.
    """
    request = Request(
        source=fsencode(source).decode(errors="replace"),  # A path need not be UTF-8, but what is stored must be.
        base_url=checked_base_url(base_url),
        config=None if config is None else _config_file(config),
        force=force,
        reveal=reveal,
    )
    require_no_config_beside(fspath(source), config)
    job = Job(book_to_publish(ports, book), gate=gate, tell=progress or ignore)
    run = _run(job, request, check, fspath(source))
    report = with_retries(partial(read_report, job.ports, run.id), job.tell)
    assert report is not None, "every run is recorded as it begins"
    return report


def _config_file(path: str | PathLike[str]) -> ConfigFile | None:
    from askbook.publishing.config import read_config_file  # Slow to import, like the stages below.

    return read_config_file(path)


def _run(job: Job, request: Request, check: bool, path: str) -> Run:
    snapshot = None if is_url(request.source) else take_snapshot(path, job.ports.settings)
    if snapshot and not (check or request.force):
        version = source_version(snapshot.digests, request, job.ports)
        found = with_retries(partial(if_unchanged, job.ports, version), job.tell)
        if found and (run := _keep_live(job, request, *found)):
            return run
    # Importing the readers takes longer than all that an unchanged source needs.
    from askbook.publishing.local_run import publish_files, publish_site

    return publish_files(job, request, check, snapshot) if snapshot else publish_site(job, request, check)


def _keep_live(job: Job, request: Request, live: Edition, notes: Notes) -> Run | None:
    """Record a publish that changes nothing. It still takes a ticket, which stops older runs and ends a pause.

    None if the edition stopped being live before this took its ticket, since it may have been swept.
    """
    run = with_retries(partial(begin_now, job.ports, request), job.tell)
    run = run.but(pages=live.pages, chunks=live.chunks, embedder=live.embedder)

    def keep() -> Run | None:
        if live_edition(job.ports.state) != live:
            return None
        write_notes(job.ports, run, notes)
        commit(job.ports.state, run.ticket, live)
        return end_run(job.ports, run, "unchanged", live.id)

    with recording_failure(job.ports, run):
        return with_retries(keep, job.tell)
