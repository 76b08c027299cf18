"""Deletes the editions, collections and work files that nobody can reach."""

import re
import time

from askbook.editions.pointer import kept_editions, read_pointer
from askbook.models.editions import Pointer, edition_prefix
from askbook.ports import Ports

_RUN_ID = re.compile(r"(?P<check>check-)?(?P<number>[0-9]+)-[0-9a-f]{8}")
_LONGEST_CHECK_SECONDS = 24 * 3600


def sweep(ports: Ports) -> None:
    """Delete this book's collections and files that are older than the ticket, and neither live nor previous.

    Only the newest ticket can commit, so none of them can become live, however stale the pointer read here is.
    """
    pointer = read_pointer(ports.state)
    if pointer is None:
        return
    kept = kept_editions(pointer)
    prefix = f"{pointer.installation}-"
    for collection in set(ports.index.collections()) - {edition.collection for edition in kept}:
        if collection.startswith(prefix) and _is_past(collection.removeprefix(prefix), pointer):
            ports.index.drop(collection)
    in_use = tuple(edition_prefix(edition.id) for edition in kept)
    keys = [*ports.blobs.sizes("runs/"), *ports.blobs.sizes("editions/")]
    ports.blobs.delete([key for key in keys if _is_past(key.split("/")[1], pointer) and not key.startswith(in_use)])
    # On a laptop, listing a folder deletes the partial files of killed writers. Nothing else lists crawl/.
    ports.blobs.sizes("crawl/")


def _is_past(name: str, pointer: Pointer) -> bool:
    """Whether `name` is the id of a run that can no longer be under way."""
    match = _RUN_ID.fullmatch(name)
    if match is None:
        return False
    newest = time.time() - _LONGEST_CHECK_SECONDS if match["check"] else pointer.ticket
    return int(match["number"]) < newest
