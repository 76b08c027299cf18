"""How a publish or a check begins. The newest request wins by the time that it was made, not when it arrives."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from askbook.editions.books import book_of, register
from askbook.editions.pointer import change_pointer, read_pointer
from askbook.models.editions import Pointer, Requested
from askbook.ports import Ports
from askbook.publishing.history import last_report, record_start
from askbook.publishing.run import Request, Run

_EVENTS_KEPT = 50
# The stack's queue gives up on an event after five tries in 16 minutes. An older one is a dead letter, sent back.
_LONGEST_DELIVERY = 20 * 60
# The state machine's time limit.
_LONGEST_RUN = 12 * 3600


@dataclass(frozen=True)
class TimedRequest:
    """`at` is in epoch seconds. `event` is the same each time that one event is delivered."""

    request: Request
    at: float
    event: str


def begin_now(ports: Ports, request: Request) -> Run:
    """Begin a run that the author has just asked for. Unlike an event, it is never ignored."""
    explicit = request.model_copy(update={"explicit": True})
    run = begin_newest(ports, [TimedRequest(explicit, time.time(), secrets.token_hex(8))])
    assert run is not None
    return run


def begin_asked(ports: Ports, request: Request) -> Run | None:
    """As `begin_now`, but new notes yield to a publish of the source, which would otherwise be lost."""
    if request.notes_only:
        return begin_scheduled(ports, time.time(), lambda: request, while_paused=True)
    return begin_now(ports, request)


def begin_newest(ports: Ports, requests: Sequence[TimedRequest]) -> Run | None:
    """Take the next ticket for the newest of a book's requests, which supersedes every run under way.

    None if a newer request was accepted before. After a rollback, only an explicit request is accepted.
    """
    chosen: Request | None = None

    def take_ticket(pointer: Pointer) -> Pointer:
        nonlocal chosen
        chosen, requested = None, _requested(pointer)
        for timed in sorted(requests, key=lambda timed: timed.at):
            if timed.request.explicit or (not pointer.paused and _is_newest(timed, requested)):
                chosen, requested = timed.request, _after(timed, requested)
        return pointer.model_copy(update={"ticket": pointer.ticket + 1, "requested": requested}) if chosen else pointer

    # Registering checks the book's id, so it comes first. Skip it for an ignored event, or a removed book would return.
    if (known := read_pointer(ports.state)) is None or take_ticket(known) != known:
        register(ports)
    pointer = change_pointer(ports.state, take_ticket)
    return record_start(ports, new_run(ports, pointer, chosen, str(pointer.ticket)), "last") if chosen else None


def begin_scheduled(
    ports: Ports, at: float, choose: Callable[[], Request | None], while_paused: bool = False
) -> Run | None:
    """Begin the crawl that `choose` gives. It yields to the author: to a run under way, and to an upload in transit."""
    seen = read_pointer(ports.state) or Pointer(installation="")
    # In this order, so that `choose` sees the outcome of a run that has just ended.
    if (seen.paused and not while_paused) or _is_under_way(ports, seen, at) or (request := choose()) is None:
        return None
    register(ports)
    began = False

    def take_ticket(pointer: Pointer) -> Pointer:
        nonlocal began
        began = pointer.ticket == seen.ticket
        requested = max(_requested(pointer), Requested(at=at - _LONGEST_DELIVERY), key=lambda each: each.at)
        return pointer.model_copy(update={"ticket": pointer.ticket + 1, "requested": requested}) if began else pointer

    pointer = change_pointer(ports.state, take_ticket)
    return record_start(ports, new_run(ports, pointer, request, str(pointer.ticket)), "last") if began else None


def begin_check(ports: Ports, request: Request) -> Run:
    """A check takes no ticket, so it neither stops a publish nor is stopped by one."""
    pointer = change_pointer(ports.state, lambda pointer: pointer)
    return record_start(ports, new_run(ports, pointer, request, f"check-{int(time.time())}").but(check=True))


def new_run(ports: Ports, pointer: Pointer, request: Request, prefix: str) -> Run:
    name = f"{prefix}-{secrets.token_hex(4)}"
    request = request.model_copy(update={"book": book_of(ports)})
    return Run(id=name, ticket=pointer.ticket, collection=f"{pointer.installation}-{name}", request=request)


def _is_under_way(ports: Ports, pointer: Pointer, now: float) -> bool:
    """Whether the author's newest request has not ended. Its run is recorded just after it takes its ticket."""
    if not pointer.requested.events or now - pointer.requested.at > _LONGEST_RUN:
        return False
    last = last_report(ports, notes=False)
    # A rollback takes a ticket too, and has no run.
    return last is None or (last.ticket != pointer.ticket and not pointer.paused) or last.status == "running"


def _requested(pointer: Pointer) -> Requested:
    """A pointer of format 1 has no time of request, but nothing older than its live edition may replace that."""
    if pointer.live and not pointer.requested.at:
        return Requested(at=pointer.live.published_at.timestamp())
    return pointer.requested


def _is_newest(timed: TimedRequest, requested: Requested) -> bool:
    """S3 gives times in whole seconds, so within one a repeated event is known by its name.

    The newest event may come again, since its first delivery may have died before it started a run.
    """
    if int(timed.at) == int(requested.at) and timed.event in requested.events:
        return timed.event == requested.events[-1]
    return timed.at >= requested.at


def _after(timed: TimedRequest, requested: Requested) -> Requested:
    earlier = requested.events if int(timed.at) <= int(requested.at) else ()
    if timed.event in earlier:
        return requested
    return Requested(at=max(timed.at, requested.at), events=(*earlier, timed.event)[-_EVENTS_KEPT:])
