"""The Index port over stored archives, with the most recently used collections kept open."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from askbook.adapters.index.edge import store
from askbook.adapters.index.edge.shard import Shard, require_room, require_size
from askbook.adapters.index.edge.store import HEADER, PREFIX, StoredCollection
from askbook.errors import AskbookError, PublishRefused, Rejected
from askbook.models.book import Chunk
from askbook.models.vectors import Engine, Hit, Point, Ranges, Search
from askbook.ports import Blobs

_MIB = 2**20
# Each open shard holds threads and file descriptors, however small it is.
_MOST_OPEN = 24


class EdgeIndex:
    """`room_mib` is the most that one collection may take, and that the open ones may take together.

    An edition never changes, so an open collection is searched without another look at the store.
    """

    def __init__(self, blobs: Blobs, room_mib: int) -> None:
        self._blobs = blobs
        self._room = room_mib * _MIB
        self._open: dict[str, tuple[Shard, int]] = {}  # With its size; the least recently used is first.
        self._lock = threading.Lock()
        self._loading = threading.RLock()  # Held for seconds, so a search of an open collection never takes it.

    def create(self, collection: str, dimensions: int) -> None:
        store.create(self._blobs, collection, dimensions)

    def upsert(self, collection: str, points: Sequence[Point]) -> None:
        files = StoredCollection(self._blobs, collection)
        for point in points:
            require_size(point.dense, files.header.dimensions)
        batch = store.pack_batch(points)
        if files.size + len(batch) > self._room:
            raise PublishRefused(
                f"The book's index is over {self._room // _MIB:,} MiB, the most that one process may hold. Use a "
                "Qdrant server (QDRANT_URL), or allow more: MemorySize for a stack, and otherwise ASKBOOK_INDEX_MIB. "
                "The live edition is untouched, and nothing will be embedded again."
            )
        with self._loading:  # A load that is under way would leave the old contents open.
            files.add_batch(batch)
            self.close(collection)

    def finish(self, collection: str) -> Engine:
        from importlib.metadata import version

        with self._loading:
            files = StoredCollection(self._blobs, collection)
            if files.batch_keys:
                shard = self._load(files)
                with _opening(files):
                    files.save_archive(shard.packed(), shard.count())
        return Engine("qdrant-edge", version("qdrant-edge-py"))

    def verify(self, collection: str) -> int:
        with self._loading:
            return self._load(StoredCollection(self._blobs, collection)).count()

    def count(self, collection: str, timeout: float = 10) -> int:
        files = StoredCollection(self._blobs, collection)
        return self._shard(collection).count() if files.batch_keys else files.header.points

    def search(self, collection: str, searches: Sequence[Search], timeout: float = 10) -> list[list[Hit]]:
        shard = self._shard(collection)
        return [shard.search(search) for search in searches]

    def in_order(
        self, collection: str, address: str | None, within: Ranges | None, limit: int, timeout: float = 10
    ) -> list[Chunk]:
        return [] if limit < 1 or within == () else self._shard(collection).in_order(address, within, limit)

    def fetch(self, collection: str, chunk_ids: Sequence[str], timeout: float = 10) -> list[Chunk]:
        chunks = {chunk.chunk_id: chunk for chunk in self._shard(collection).fetch(chunk_ids)}
        return [chunks[chunk_id] for chunk_id in chunk_ids if chunk_id in chunks]

    def collections(self) -> list[str]:
        """Includes one that a killed process left half made or half dropped, so that a sweep removes it."""
        keys = [key.removeprefix(PREFIX) for key in self._blobs.sizes(PREFIX)]
        return sorted({key.partition("/")[0] for key in keys if "/" in key})

    def drop(self, collection: str) -> None:
        folder = store.folder_of(collection)
        with self._loading:
            self._blobs.delete([folder + HEADER])
            self._blobs.delete(list(self._blobs.sizes(folder)))
            self.close(collection)

    def close(self, collection: str) -> None:
        """Free its memory and delete its temporary files, once running searches end. A later search opens it again."""
        with self._lock:
            self._open.pop(collection, None)

    def _shard(self, collection: str) -> Shard:
        if shard := self._if_open(collection):
            return shard
        with self._loading:
            return self._if_open(collection) or self._load(StoredCollection(self._blobs, collection))

    def _if_open(self, collection: str) -> Shard | None:
        with self._lock:
            if collection not in self._open:
                return None
            self._open[collection] = self._open.pop(collection)
            return self._open[collection][0]

    def _load(self, files: StoredCollection) -> Shard:
        """Open the collection afresh. The least recently used are closed first, to make room in memory."""
        self.close(files.name)
        with self._lock:
            while self._open and not self._has_room(files.size):
                del self._open[next(iter(self._open))]
        with _opening(files):
            require_room(files.size * (2 if files.batch_keys else 1))
            shard = Shard(files.header.dimensions, files.parts())
            for key in files.batch_keys:
                shard.upsert(store.unpack_batch(files.read(key)))
        with self._lock:
            self._open[files.name] = (shard, files.size)
        return shard

    def _has_room(self, size: int) -> bool:
        return len(self._open) < _MOST_OPEN and size + sum(held for _, held in self._open.values()) <= self._room


@contextmanager
def _opening(files: StoredCollection) -> Iterator[None]:
    try:
        yield
    except (AskbookError, ImportError):
        raise
    except OSError as error:
        raise Rejected(
            f"Cannot open the index in {tempfile.gettempdir()}: {error.strerror or error}. "
            "Free some space there, or set TMPDIR to a folder that has it."
        ) from error
    except Exception as error:  # Qdrant Edge has no error types, and another version may refuse the archive.
        raise files.damaged(f"it cannot be opened ({error})") from error
