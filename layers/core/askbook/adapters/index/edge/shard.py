"""One collection, open in Qdrant Edge.

Searches are exact. A graph index would take longer to build than a Lambda function has, and an index that fits in a
function is scanned in tens of milliseconds.
"""

import errno
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import qdrant_edge as edge
from filelock import FileLock

from askbook.adapters.index.edge import archive
from askbook.errors import Rejected
from askbook.models.book import Chunk
from askbook.models.vectors import DENSE, SPARSE, Hit, Point, Ranges, Search, Sparse, Vector

_INDEXED = {"addresses": edge.PayloadSchemaType.Keyword, "position": edge.PayloadSchemaType.Integer}
_PREFIX = "askbook-index-"
_SPARE_BYTES = 32 * 2**20


class Shard:
    """Opened from the parts of an archive, or empty if there are none.

    It is closed and its files are deleted when the last reference goes, so never under a running search.
    """

    def __init__(self, dimensions: int, parts: Iterable[bytes]) -> None:
        self._dimensions = dimensions
        with ExitStack() as held:
            self._folder = held.enter_context(scratch_folder())
            for part in parts:
                archive.unpack(part, self._folder)
            self._edge = edge.EdgeShard.load(str(self._folder)) if any(self._folder.iterdir()) else self._create()
            held.callback(self._edge.close)
            weakref.finalize(self, held.pop_all().close)

    def upsert(self, points: Sequence[Point]) -> None:
        self._edge.update(edge.UpdateOperation.upsert_points([_point(point) for point in points]))

    def packed(self) -> Iterator[bytes]:
        self._edge.flush()
        return archive.pack(self._folder)

    def count(self) -> int:
        return self._edge.count(edge.CountRequest(exact=True))

    def search(self, search: Search) -> list[Hit]:
        if not isinstance(search.vector, Sparse):
            require_size(search.vector, self._dimensions)
        if search.finds_nothing:
            return []
        using, vector = _named(search.vector)
        request = edge.QueryRequest(
            search.limit,
            query=edge.Query.Nearest(vector, using=using),
            filter=_filter(search.address, search.within),
            with_payload=True,
        )
        hits = [Hit(_chunk(found), found.score) for found in self._edge.query(request)]
        return sorted(hits, key=lambda hit: (-hit.score, hit.chunk.position))

    def in_order(self, address: str | None, within: Ranges | None, limit: int) -> list[Chunk]:
        request = edge.ScrollRequest(
            limit=limit, filter=_filter(address, within), with_payload=True, order_by=edge.OrderBy("position")
        )
        return [_chunk(found) for found in self._edge.scroll(request)[0]]

    def fetch(self, chunk_ids: Sequence[str]) -> list[Chunk]:
        return [_chunk(found) for found in self._edge.retrieve(list(chunk_ids), with_payload=True, with_vector=False)]

    def _create(self) -> edge.EdgeShard:
        # Cold: paged in as it is read. Otherwise even a small book fills a whole 32 MB file of vectors into memory.
        dense = edge.EdgeVectorParams(self._dimensions, edge.Distance.Cosine, memory=edge.Memory.Cold)
        config = edge.EdgeConfig(
            vectors={DENSE: dense},
            sparse_vectors={SPARSE: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
            max_search_threads=2,
            wal_enabled=False,
        )
        shard = edge.EdgeShard.create(str(self._folder), config)
        for field, schema in _INDEXED.items():
            shard.update(edge.UpdateOperation.create_field_index(field, schema))
        return shard


def require_size(vector: Vector, dimensions: int) -> None:
    if len(vector) != dimensions:
        raise Rejected(
            f"A vector has {len(vector)} dimensions and the index {dimensions}. Publish again with this embedder."
        )


def _named(vector: Vector | Sparse) -> tuple[str, list[float] | edge.SparseVector]:
    if isinstance(vector, Sparse):
        return SPARSE, edge.SparseVector(list(vector.indices), list(vector.values))
    return DENSE, list(vector)


def _point(point: Point) -> edge.Point:
    chunk = point.chunk
    payload = {"position": chunk.position, "addresses": list(chunk.addresses), "chunk": chunk.model_dump_json()}
    return edge.Point(chunk.chunk_id, dict([_named(point.dense), _named(point.sparse)]), payload)


def _chunk(found: edge.ScoredPoint | edge.Record) -> Chunk:
    return Chunk.model_validate_json((found.payload or {})["chunk"])


def _filter(address: str | None, within: Ranges | None) -> edge.Filter | None:
    if address is None and within is None:
        return None
    bounds = [edge.RangeFloat(gte=each.start, lt=each.stop) for each in within or ()]
    return edge.Filter(
        must=None if address is None else [edge.FieldCondition("addresses", match=edge.MatchValue(address))],
        should=[edge.FieldCondition("position", range=each) for each in bounds] or None,
    )


def require_room(size: int) -> None:
    """Raise OSError unless an index of that size fits, with some to spare.

    The index maps sparse files into memory. If the disk fills while one is touched, SIGBUS kills the whole process.
    """
    free, needed = shutil.disk_usage(tempfile.gettempdir()).free, size + _SPARE_BYTES
    if free < needed:
        raise OSError(errno.ENOSPC, f"it needs {needed // 2**20:,} MiB, and {free // 2**20:,} MiB are free")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private temporary folder. Making one deletes any that a dead process left, since Lambda keeps /tmp.

    A live process holds a lock file beside its folder, so a folder that is not locked is abandoned.
    """
    root = Path(tempfile.gettempdir())
    for other in root.glob(f"{_PREFIX}*/"):
        with suppress(OSError), _owning(other):  # A lock that is held raises an OSError too.
            pass
    with _owning(root / f"{_PREFIX}{uuid.uuid4().hex}") as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _owning(folder: Path) -> Iterator[Path]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0, thread_local=False):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()
