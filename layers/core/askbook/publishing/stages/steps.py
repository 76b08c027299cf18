"""What every stage does: stop when superseded, record where the run is, work in steps, and end the run."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from askbook.editions.pointer import read_pointer, require_newest
from askbook.editions.sweep import sweep, sweep_vectors
from askbook.errors import AskbookError, BadReply, RateLimited, ServiceError, Superseded, Unavailable
from askbook.models.editions import edition_prefix
from askbook.ports import Ports
from askbook.publishing.runs.history import NOTES, record_end, record_stage, remember_request
from askbook.publishing.runs.job import Job
from askbook.publishing.runs.run import Run, Stage, Status

PASSING_FAULTS = (Unavailable, BadReply, RateLimited)


def stop_if_superseded(job: Job, run: Run) -> None:
    if not run.check:
        require_newest(read_pointer(job.ports.state), run.ticket)


@contextmanager
def while_newest(job: Job, run: Run) -> Iterator[None]:
    stop_if_superseded(job, run)
    try:
        yield
    except Superseded:
        raise
    except AskbookError:
        # The error may come from a newer run having deleted this run's files. If so, report that instead.
        stop_if_superseded(job, run)
        raise


@contextmanager
def at_stage(job: Job, run: Run, stage: Stage) -> Iterator[None]:
    with while_newest(job, run):
        record_stage(job.ports, run, stage)
        yield


def take_steps(job: Job, run: Run, steps: Iterator[Run]) -> Run:
    """Exhaust `steps`, each of which saves its work and yields the run so far, or stop early with `more` set.

    A passing fault after some progress also stops early. The next call meets it again if it lasts, with a whole
    allowance of retries, so a long book is not failed by many short waits.
    """
    stepped = False
    try:
        for run in steps:
            stepped = True
            if job.out_of_time():
                return run.but(more=True)
            stop_if_superseded(job, run)
    except PASSING_FAULTS:
        if not stepped:
            raise
        return run.but(more=True)
    return run.but(more=False)


def end_run(ports: Ports, run: Run, status: Status, edition: str | None) -> Run:
    if status in ("published", "unchanged") and not run.request.notes_only:
        remember_request(ports, run)
    run = record_end(ports, run, status, edition)
    try:
        clear_work(ports, run)
        sweep(ports)
        if status == "published":
            sweep_vectors(ports)
    except ServiceError as error:
        logging.getLogger(__name__).warning("Old editions were not removed; the next publish will try again. %s", error)
    return run


def clear_work(ports: Ports, run: Run) -> None:
    """Delete what an ended run no longer needs. Its notes stay for its report."""
    keys = [key for key in ports.blobs.sizes(run.key("")) if key != run.key(NOTES)]
    if run.check or run.status == "unchanged":
        keys += ports.blobs.sizes(edition_prefix(run.id))
    ports.blobs.delete(keys)
    if run.check:
        ports.index.drop(run.collection)
