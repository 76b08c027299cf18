"""A publish on this machine: the stages in turn, as the state machine runs them on AWS.

The stages are imported where they are called, since that takes longer than all that an unchanged source needs.
"""

from contextlib import suppress
from functools import partial
from os import PathLike, fspath

from askbook.crawling.urls import is_url
from askbook.editions.books import book_to_publish
from askbook.editions.files import is_intact
from askbook.editions.pointer import commit, live_edition
from askbook.errors import EditionError, SourceError
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.publishing.config import read_config_file, require_no_config_beside
from askbook.publishing.history import Report, read_report, reading_of, write_notes
from askbook.publishing.local_source import OpenSource, Snapshot, open_path, source_name
from askbook.publishing.run import Gate, Job, ProgressListener, Request, Run, ignore
from askbook.publishing.start import begin_check, begin_now
from askbook.publishing.steps import end_run, recording_failure, run_stage, with_retries
from askbook.reading.routes import checked_base_url

_MOST_READINGS = 3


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
    progress: ProgressListener | None = None,
) -> Report:
    """Publish a folder, file, zip, site or sitemap. With `check`, do everything but make it live.

    `gate` is `askbook.evaluation.gate.check_edition`; without it a question file is ignored.
    """
    request = Request(
        source=source_name(source),
        base_url=checked_base_url(base_url),
        config=read_config_file(config),
        force=force,
        reveal=reveal,
    )
    require_no_config_beside(fspath(source), config)
    job = Job(book_to_publish(ports, book), gate=gate, tell=progress or ignore)
    if is_url(request.source):
        from askbook.crawling.discovery import require_reachable

        require_reachable(job.ports.fetcher, request.source, job.ports.settings)
        run = finish(job, _begin(job, request, check), partial(open_path, settings=job.ports.settings))
    else:
        run = _publish_files(job, request, check, Snapshot(fspath(source), job.ports.settings))
    report = with_retries(partial(read_report, job.ports, run.id), job.tell)
    assert report is not None, "every run is recorded as it begins"
    return report


def finish(job: Job, run: Run, open_source: OpenSource) -> Run:
    """Take a run that has begun through every stage."""
    with recording_failure(job.ports, run):
        return _build(job, _read(job, run, open_source))


def _publish_files(job: Job, request: Request, check: bool, snapshot: Snapshot) -> Run:
    ports, same = job.ports, None
    if not (check or request.force):
        same = with_retries(partial(_live_if_made_from, ports, snapshot.version(request)), job.tell)
    if not same:
        from askbook.publishing.stages.clean import require_book

        require_book(snapshot.files, request, ports.settings)
    # Even a publish that changes nothing takes a ticket, which stops older runs and ends a pause.
    run = _begin(job, request, check)
    with recording_failure(ports, run):
        if same and (kept := with_retries(partial(_keep_live, ports, run, same), job.tell)):
            return kept
        # If a page changes while the source is read, it is read again, so that an edition is of one version.
        for _ in range(_MOST_READINGS):
            run = _read(job, run.but(source_version=snapshot.version(request)), snapshot.open)
            before, snapshot = snapshot, Snapshot(snapshot.path, ports.settings)
            if not (changed := snapshot.pages_changed_since(before)):
                return _build(job, run)
        raise SourceError(f"{changed[0]} keeps changing while it is read. Publish again when the book is built.")


def _begin(job: Job, request: Request, check: bool) -> Run:
    return with_retries(partial(begin_check if check else begin_now, job.ports, request), job.tell)


def _read(job: Job, run: Run, open_source: OpenSource) -> Run:
    from askbook.publishing.stages import clean

    run = run_stage(partial(clean.plan, open_source=open_source), job, run)
    for batch in range(run.batches):
        with_retries(partial(clean.read, job, run, batch, open_source), job.tell)
    return run


def _build(job: Job, run: Run) -> Run:
    from askbook.publishing.stages import chunk, embed, transcribe, upsert

    for stage in (transcribe.transcribe, chunk.chunk, embed.embed, upsert.upsert):
        run = run_stage(stage, job, run)
    return run


def _live_if_made_from(ports: Ports, source_version: str) -> Edition | None:
    """The live edition, if publishing that version of the source would only make it again."""
    live = live_edition(ports.state)
    with suppress(EditionError):
        if live and reading_of(ports.blobs, live).source_version == source_version:
            embedder = ports.for_language(live.language, live.multilingual).embedder_spec.name
            return live if embedder == live.embedder and is_intact(ports, live) else None
    return None


def _keep_live(ports: Ports, run: Run, live: Edition) -> Run | None:
    """None if the edition stopped being live before the run took its ticket, since it may have been swept."""
    if live_edition(ports.state) != live:
        return None
    write_notes(ports, run, reading_of(ports.blobs, live))
    commit(ports.state, run.ticket, live)
    return end_run(ports, run.but(pages=live.pages, chunks=live.chunks, embedder=live.embedder), "unchanged", live.id)
