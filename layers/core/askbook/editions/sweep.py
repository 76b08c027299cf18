"""Deletes the editions, collections and work files that nobody can reach, and old vectors that none uses.

Unused vectors are worth keeping for a while, since text comes back: a reverted edit, a branch that was checked, an
embedder that is tried and dropped. So there may be as many unused vectors as used ones. Past that, the oldest go.
A run that finds a vector gone embeds it again, so a sweep beside it can cost a little but never breaks it.
"""

import re
import time
from contextlib import suppress

from askbook.editions import stored
from askbook.editions.books import book_ids, for_book
from askbook.editions.pointer import kept_editions, read_pointer
from askbook.editions.vector_cache import VECTORS, VectorCache, folder_of, key_of
from askbook.errors import EditionError
from askbook.models.editions import Pointer, chunks_key, edition_prefix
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


def sweep_vectors(ports: Ports) -> None:
    books = [for_book(ports, book) for book in book_ids(ports)]
    editions = [kept_editions(read_pointer(book.state)) for book in books]
    models = {edition.embedder for own in editions for edition in own}
    in_use = {folder_of(model) for model in models}
    folders = {f"{VECTORS}{key.split('/')[1]}/" for key in ports.blobs.sizes(VECTORS)}
    # Those of models that no edition uses come first.
    caches = [
        VectorCache(ports.blobs, folder=name) for name in sorted(folders, key=lambda name: (name in in_use, name))
    ]
    cached = sum(len(keys) for cache in caches for keys in cache.packs.values())
    # This saves reading every book's chunks after most publishes.
    if cached <= 2 * sum(own[0].chunks for own in editions if own):
        return
    used, runs = _in_use(books, models)
    used &= {key for cache in caches for key in cache.places}
    excess = cached - 2 * len(used)
    for cache in caches:
        for pack in list(cache.packs):
            # A run under way may use a model that no edition has yet.
            if excess > 0 and not pack.startswith(runs):
                excess -= cache.drop_unused(pack, used)
        cache.save_catalogue()


def _in_use(books: list[Ports], models: set[str]) -> tuple[set[str], tuple[str, ...]]:
    """The keys of every stored chunk, and the prefixes of the packs of runs that have not committed."""
    used: set[str] = set()
    runs: list[str] = []
    for book in books:
        kept = {edition.id for edition in kept_editions(read_pointer(book.state))}
        for key in book.blobs.sizes("editions/"):
            if key == chunks_key(run := key.split("/")[1]):
                runs += [] if run in kept else [f"{run}-"]
                with suppress(EditionError):  # It has just been swept, or is of no use to a rebuild.
                    used.update(key_of(m, c.document) for c in stored.chunks_of(book.blobs, run) for m in models)
    return used, tuple(runs)
