"""What became of each run, for `askbook status` and for whoever follows one."""

import time
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from askbook.editions import stored
from askbook.editions.pointer import kept_editions, read_pointer
from askbook.models.base import Frozen, Stored
from askbook.models.book import LeftOut, Skipped
from askbook.models.editions import DEFAULT_BOOK, Edition, reading_key
from askbook.models.gate import GateReport
from askbook.ports import Blobs, Ports
from askbook.publishing.losses import Changes
from askbook.publishing.run import Request, Run, RunStatus, Stage

NOTES = "notes.json.gz"
Latest = Literal["last", "last-rebuild"]

_GROUP = "publishes"
_LAST_REQUEST = (_GROUP, "last-request")
_KEPT_SECONDS = 366 * 24 * 3600
_LONGEST_ERROR = 16_000


class Notes(Frozen):
    """A run's warnings and lists for the author. They can be long, so they are kept in Blobs and not in State."""

    skipped: tuple[Skipped, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()
    gate: GateReport | None = None
    changes: Changes | None = None


class Reading(Notes):
    """An edition's own copy of the notes on reading its source, and the version of the source that gave them."""

    source_version: str


class Report(Notes, Stored):
    """One run. `edition` is the one that it left live; `embedded` and `reused` add up to `chunks`.

    `unembedded` counts the chunks that still lack a vector, while embedding goes on or after it has failed.
    """

    status: RunStatus = "running"
    book: str = DEFAULT_BOOK
    edition: str | None = None
    pages: int = 0
    chunks: int = 0
    embedded: int = 0
    reused: int = 0
    unembedded: int = 0
    run: str
    ticket: int
    source: str
    stage: Stage | None = None
    error: str | None = None
    started_at: datetime
    ended_at: datetime | None = None


def record_start(ports: Ports, run: Run, latest: Latest | None = None) -> Run:
    """Record the run, and point the record `latest` at it unless that names a newer one."""
    source, book = run.request.source, run.request.book
    _write(ports, Report(run=run.id, ticket=run.ticket, source=source, book=book, started_at=datetime.now(UTC)))
    value = {**Stored().model_dump(), "ticket": run.ticket, "run": run.id}
    while latest:
        last = ports.state.get(key := (_GROUP, latest))
        is_outdated = last and last.value["ticket"] > run.ticket
        if is_outdated or ports.state.replace(key, value, last.revision if last else None):
            break
    return run


def record(ports: Ports, run: Run, **changes: Any) -> None:
    """Put the run's counts and these `changes` in its report, unless it has ended."""
    report = _read(ports, run.id)
    if report and report.status == "running":
        reused = run.chunks - run.embedded if run.embedder else 0
        counts = {"pages": run.pages, "chunks": run.chunks, "embedded": run.embedded, "reused": reused}
        _write(ports, report.model_copy(update=counts | changes))


def record_end(ports: Ports, run: Run, status: RunStatus, edition: str | None) -> Run:
    record(ports, run, status=status, edition=edition, stage=None, ended_at=datetime.now(UTC))
    return run.but(status=status, more=False)


def record_failure(ports: Ports, run: Run, message: str) -> bool:
    """Record why a run stopped. False if it was superseded, which is no failure."""
    pointer = read_pointer(ports.state)
    if has_failed := run.check or pointer is None or pointer.ticket == run.ticket:
        record(ports, run, status="failed", error=message[:_LONGEST_ERROR], ended_at=datetime.now(UTC))
    return has_failed


def remember_request(ports: Ports, run: Run) -> None:
    request = run.request.model_dump(mode="json", include={"source", "book", "base_url", "config"})
    ports.state.put(_LAST_REQUEST, request | {"ticket": run.ticket})


def last_request(ports: Ports, since: int = 0) -> Request | None:
    """The last request that succeeded, without --force or --reveal. None if it is older than the ticket `since`."""
    found = ports.state.get(_LAST_REQUEST)
    return Request.model_validate(found.value) if found and found.value.get("ticket", since) >= since else None


def forget_runs(ports: Ports) -> None:
    for key in (_LAST_REQUEST, *((_GROUP, latest) for latest in get_args(Latest))):
        ports.state.delete(key)


def read_notes(ports: Ports, run_id: str) -> Notes:
    return stored.load_if_there(ports.blobs, f"runs/{run_id}/{NOTES}", Notes) or Notes()


def write_notes(ports: Ports, run: Run, notes: Notes) -> None:
    stored.save(ports.blobs, run.key(NOTES), [notes])


def reading_of(blobs: Blobs, edition: Edition) -> Reading:
    return stored.load(blobs, reading_key(edition.id), Reading)


def read_report(ports: Ports, run_id: str, notes: bool = True) -> Report | None:
    """Without `notes` it needs only State, which is all that the trigger may read."""
    # The pointer is read first: a run that ends between the two reads must not look superseded.
    pointer = read_pointer(ports.state)
    report = _read(ports, run_id)
    if report is None:
        return None
    # A process can die before it records its end, so trust the pointer over the record.
    if report.status in ("running", "failed") and any(edition.id == run_id for edition in kept_editions(pointer)):
        report = report.model_copy(update={"status": "published", "edition": run_id, "stage": None, "error": None})
    elif report.status == "running" and pointer and pointer.ticket > report.ticket:
        report = report.model_copy(update={"status": "superseded"})
    return report.model_copy(update=dict(read_notes(ports, run_id))) if notes else report


def last_report(ports: Ports, latest: Latest = "last", notes: bool = True) -> Report | None:
    """The newest publish, or the newest rebuild."""
    last = ports.state.get((_GROUP, latest))
    return read_report(ports, last.value["run"], notes) if last else None


def _read(ports: Ports, run_id: str) -> Report | None:
    found = ports.state.get((_GROUP, run_id))
    return Report.model_validate(found.value) if found else None


def _write(ports: Ports, report: Report) -> None:
    value = report.model_dump(mode="json", exclude=set(Notes.model_fields))
    ports.state.put((_GROUP, report.run), value, time.time() + _KEPT_SECONDS)
