"""The editions and the latest runs, as `askbook status` shows them and `askbook doctor` checks them."""

from askbook.editions.books import book_of
from askbook.editions.files import is_intact
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import ServiceError, SettingsError
from askbook.models.base import Frozen
from askbook.models.editions import DEFAULT_BOOK, Edition, Pointer
from askbook.ports import Ports
from askbook.publishing.history import Report, last_report


class Overview(Frozen):
    """`problem` says why the live edition cannot answer, if it cannot."""

    book: str
    live: Edition | None = None
    previous: Edition | None = None
    paused: bool = False
    problem: str | None = None
    last_publish: Report | None = None
    last_rebuild: Report | None = None


def overview(ports: Ports) -> Overview:
    # The reports are read first, so that a run that has just ended is never shown beside the edition before it.
    publish, rebuild = last_report(ports), last_report(ports, "last-rebuild")
    pointer = read_pointer(ports.state) or Pointer(installation="")
    problem = _problem(ports, pointer.live) if pointer.live else None
    # A publish that ended meanwhile may have swept the edition that was being checked.
    if problem and pointer.live != live_edition(ports.state):
        return overview(ports)
    return Overview(
        book=book_of(ports),
        live=pointer.live,
        previous=pointer.previous,
        paused=pointer.paused,
        problem=problem,
        last_publish=publish,
        last_rebuild=rebuild if rebuild and rebuild.ticket == pointer.ticket else None,
    )


def command_to_publish(stack: str | None, book: str = DEFAULT_BOOK) -> str:
    command = f"askbook publish FOLDER --stack {stack}" if stack else "askbook ingest SOURCE"
    return f"`{command}`" if book == DEFAULT_BOOK else f"`{command} --book {book}`"


def _problem(ports: Ports, live: Edition) -> str | None:
    configured = ports.for_edition(live).embedder_spec.name
    if live.embedder != configured:
        return (
            f"The live edition was embedded with {live.embedder}, but the settings choose {configured}. "
            "Change them back, or publish again."
        )
    try:
        if is_intact(ports, live):
            return None
    except (ServiceError, SettingsError) as error:
        return f"The index could not be checked. {error}"
    return "The live collection is gone or damaged. Publish again, which rebuilds it from the cached vectors."
