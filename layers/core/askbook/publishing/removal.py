"""Removes a book with its editions, and what readers asked of it."""

import time

from askbook.editions.books import UnknownBook, book_ids, book_of, register
from askbook.editions.pointer import change_pointer, kept_editions, read_pointer
from askbook.editions.sweep import sweep
from askbook.models.editions import DEFAULT_BOOK, Pointer, Requested
from askbook.ports import Ports
from askbook.publishing.history import forget_runs, last_report
from askbook.publishing.stages.transcribe import TRANSCRIPTS

# The groups in State of the question log, the answer cache, and the instructor's notes and material.
_GROUPS = ("questions", "cache", "notes", "material")


def remove_book(ports: Ports) -> None:
    """If this fails part of the way, the book is already offline, and another call finishes the work.

    The pointer stays, with nothing live, so that neither a run under way nor a late event can bring the book back.
    """
    book = book_of(ports)
    has_traces = kept_editions(read_pointer(ports.state)) or last_report(ports, notes=False)
    if book not in book_ids(ports) or (book == DEFAULT_BOOK and not has_traces):
        raise UnknownBook(f"There is no book {book}. `askbook books` lists them.")

    def emptied(pointer: Pointer) -> Pointer:
        return Pointer(
            installation=pointer.installation,
            ticket=pointer.ticket + 1,
            requested=Requested(at=max(time.time(), pointer.requested.at + 1)),
            # A stack's SiteUrl would be crawled again on the next schedule.
            paused=book == DEFAULT_BOOK,
        )

    change_pointer(ports.state, emptied)
    sweep(ports)
    # The other books' copies lie within the folder of the book `default`.
    for folder in ("crawl/", "material/", TRANSCRIPTS):
        ports.blobs.delete([key for key in ports.blobs.sizes(folder) if not key.startswith(f"{folder}books/")])
    for group in _GROUPS:
        for name in [name for name, _ in ports.state.scan(group)]:
            ports.state.delete((group, name))
    forget_runs(ports)
    register(ports, is_listed=False)
