"""What the stages share: stopping when superseded, working in steps, retrying, and ending the run."""

import logging
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from askbook.editions.pointer import read_pointer, require_newest
from askbook.editions.sweep import sweep, sweep_vectors
from askbook.errors import AskbookError, BadReply, RateLimited, ServiceError, Unavailable
from askbook.models.editions import edition_prefix
from askbook.ports import Ports
from askbook.publishing.history import NOTES, record, record_end, record_failure, remember_request
from askbook.publishing.run import Job, ProgressListener, Run, RunStatus, Stage, Waiting

T = TypeVar("T")

PASSING_FAULTS = (Unavailable, BadReply, RateLimited)
# In seconds, as in the state machine. Together the waits for a rate limit outlast a provider's minute several times.
_FAULT_WAITS = (1, 2, 4, 8, 16)
_RATE_LIMIT_WAITS = (15, 30, 60, 60, 60, 60, 60, 60)


@contextmanager
def at_stage(job: Job, run: Run, stage: Stage | None = None) -> Iterator[None]:
    """Do a stage's work unless a newer run has taken over, and record the `stage` for `askbook status`."""
    _stop_if_superseded(job, run)
    try:
        if stage:
            record(job.ports, run, stage=stage)
        yield
    except AskbookError:
        # The error may come from a newer run having deleted this run's files. If so, report that instead.
        _stop_if_superseded(job, run)
        raise


def take_steps(job: Job, run: Run, steps: Iterable[Run]) -> Run:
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
            _stop_if_superseded(job, run)
    except PASSING_FAULTS:
        if not stepped:
            raise
        return run.but(more=True)
    return run.but(more=False)


def _stop_if_superseded(job: Job, run: Run) -> None:
    if not run.check:
        require_newest(read_pointer(job.ports.state), run.ticket)


def run_stage(stage: Callable[[Job, Run], Run], job: Job, run: Run) -> Run:
    """Repeat and retry a stage on a laptop, as the state machine does on AWS."""
    while (run := with_retries(partial(stage, job, run), job.tell)).more:
        pass
    return run


def with_retries(call: Callable[[], T], tell: ProgressListener) -> T:
    fault_waits, rate_limit_waits = iter(_FAULT_WAITS), iter(_RATE_LIMIT_WAITS)
    while True:
        try:
            return call()
        except PASSING_FAULTS as error:
            scheduled = next(rate_limit_waits if isinstance(error, RateLimited) else fault_waits, None)
            if scheduled is None:
                raise
            asked = error.retry_after if isinstance(error, RateLimited) else None
            seconds = min(max(scheduled * random.uniform(0.75, 1), asked or 0), max(_RATE_LIMIT_WAITS))
            tell(Waiting(str(error), seconds))
            time.sleep(seconds)


@contextmanager
def recording_failure(ports: Ports, run: Run) -> Iterator[None]:
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        with suppress(AskbookError):  # The first failure is the one to report.
            record_failure(ports, run, _describe(error))
            if run.check:
                _clear_work(ports, run)
        raise


def _describe(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "It was interrupted. Publish again; what was embedded is kept."
    return str(error) if isinstance(error, AskbookError) else f"An unexpected {type(error).__name__}. Please report it."


def end_run(ports: Ports, run: Run, status: RunStatus, edition: str | None) -> Run:
    if status in ("published", "unchanged") and not run.request.notes_only:
        remember_request(ports, run)
    run = record_end(ports, run, status, edition)
    try:
        _clear_work(ports, run)
        sweep(ports)
        if status == "published":
            sweep_vectors(ports)
    except ServiceError as error:
        logging.getLogger(__name__).warning("Old editions were not removed; the next publish will try again. %s", error)
    return run


def _clear_work(ports: Ports, run: Run) -> None:
    """Delete what an ended run no longer needs. Its notes stay for its report."""
    keys = [key for key in ports.blobs.sizes(run.key("")) if key != run.key(NOTES)]
    if run.check or run.status == "unchanged":
        keys += ports.blobs.sizes(edition_prefix(run.id))
    ports.blobs.delete(keys)
    if run.check:
        ports.index.drop(run.collection)
