"""The stages in a loop, as a laptop runs them."""

from functools import partial

from askbook.crawling.discovery import require_reachable
from askbook.errors import SourceError
from askbook.publishing.local_source import Snapshot, open_path, take_snapshot
from askbook.publishing.runs.job import Job
from askbook.publishing.runs.retries import recording_failure, run_stage, with_retries
from askbook.publishing.runs.run import Request, Run
from askbook.publishing.runs.start import begin_check, begin_now
from askbook.publishing.sources import OpenSource, require_book
from askbook.publishing.stages import clean
from askbook.publishing.stages.chunk import chunk
from askbook.publishing.stages.embed import embed
from askbook.publishing.stages.transcribe import transcribe
from askbook.publishing.stages.upsert import upsert
from askbook.publishing.unchanged import source_version

_MOST_READINGS = 3


def publish_site(job: Job, request: Request, check: bool) -> Run:
    require_reachable(job.ports.fetcher, request.source, job.ports.settings)
    return finish(job, _begin(job, request, check), partial(open_path, settings=job.ports.settings))


def finish(job: Job, run: Run, open_source: OpenSource) -> Run:
    """Take a run that has begun through every stage."""
    with recording_failure(job.ports, run):
        return _build(job, _read(job, run, open_source))


def publish_files(job: Job, request: Request, check: bool, snapshot: Snapshot) -> Run:
    """If a page changes while the source is read, it is read again, so that an edition is of one version."""
    require_book(snapshot.files, request, job.ports.settings)
    run = _begin(job, request, check)
    with recording_failure(job.ports, run):
        for _ in range(_MOST_READINGS):
            run = _read(job, run, snapshot.open)
            before, snapshot = snapshot, take_snapshot(snapshot.path, job.ports.settings)
            if not (changed := snapshot.pages_changed_since(before)):
                return _build(job, run.but(source_version=source_version(before.digests, request, job.ports)))
        raise SourceError(f"{changed[0]} keeps changing while it is read. Publish again when the book is built.")


def _begin(job: Job, request: Request, check: bool) -> Run:
    return with_retries(partial(begin_check if check else begin_now, job.ports, request), job.tell)


def _read(job: Job, run: Run, open_source: OpenSource) -> Run:
    run = run_stage(partial(clean.plan, open_source=open_source), job, run)
    for batch in range(run.batches):
        with_retries(partial(clean.read, job, run, batch, open_source), job.tell)
    return run


def _build(job: Job, run: Run) -> Run:
    for stage in (transcribe, chunk, embed, upsert):
        run = run_stage(stage, job, run)
    return run
