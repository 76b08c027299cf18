"""How a collection is stored.

Under `editions/indexes/<collection>/` are a header, the parts of the archive, each named by its SHA-256, and any
batches of points that have not been put into the archive yet.
"""

import hashlib
import io
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from pydantic import TypeAdapter

from askbook.editions import stored
from askbook.errors import CollectionMissing, EditionError, Rejected
from askbook.models.base import Stored
from askbook.models.book import Chunk
from askbook.models.vectors import Point, Sparse
from askbook.ports import Blobs

PREFIX = "editions/indexes/"
HEADER = "header.json.gz"
_REBUILD = "Publish the book again to rebuild it from the cached vectors."


class Header(Stored):
    """`points` is how many the archive holds."""

    dimensions: int
    points: int = 0
    parts: tuple[str, ...] = ()


class StoredCollection:
    """A collection's files, as they are at this moment. `batch_keys` are oldest first."""

    def __init__(self, blobs: Blobs, name: str) -> None:
        self.name, self._blobs, self._folder = name, blobs, folder_of(name)
        # Listed before the header is read: a drop deletes the header first, so half a listing is never trusted.
        sizes = blobs.sizes(self._folder)
        try:
            header = stored.load_if_there(blobs, self._folder + HEADER, Header)
        except EditionError as error:
            raise CollectionMissing(f"The index {name} cannot be read. {error}") from None
        if header is None:
            raise CollectionMissing(f"The index {name} is gone. {_REBUILD}")
        if any(self._folder + part not in sizes for part in header.parts):
            raise self.damaged("a file is gone")
        self.header = header
        self.size = sum(sizes.values())
        self.batch_keys = [key for key in sizes if key.endswith(".npz")]

    def parts(self) -> Iterator[bytes]:
        for name in self.header.parts:
            part = self.read(self._folder + name)
            if _part_name(part) != name:
                raise self.damaged("a checksum is wrong")
            yield part

    def read(self, key: str) -> bytes:
        data = self._blobs.get(key)
        if data is None:
            raise self.damaged("a file is gone")
        return data

    def add_batch(self, batch: bytes) -> None:
        self._blobs.put(f"{self._folder}{time.time_ns()}-{uuid.uuid4().hex}.npz", batch)

    def save_archive(self, parts: Iterable[bytes], points: int) -> None:
        """Replace the listed files. Until the new header is written, the old ones still make the whole collection."""
        names = []
        for part in parts:
            names.append(_part_name(part))
            self._blobs.put(self._folder + names[-1], part)
        header = Header(dimensions=self.header.dimensions, points=points, parts=tuple(names))
        stored.save(self._blobs, self._folder + HEADER, [header])
        replaced = [self._folder + name for name in self.header.parts if name not in names]
        self._blobs.delete([*self.batch_keys, *replaced])

    def damaged(self, how: str) -> CollectionMissing:
        return CollectionMissing(f"The index {self.name} is damaged: {how}. {_REBUILD}")


def create(blobs: Blobs, collection: str, dimensions: int) -> None:
    key = folder_of(collection) + HEADER
    if blobs.get(key) is None:
        stored.save(blobs, key, [Header(dimensions=dimensions)])


def pack_batch(points: Sequence[Point]) -> bytes:
    import numpy as np  # Answering needs no NumPy.

    file = io.BytesIO()
    np.savez(
        file,
        chunks=np.frombuffer(TypeAdapter(list[Chunk]).dump_json([point.chunk for point in points]), np.uint8),
        dense=np.array([point.dense for point in points], np.float32),
        terms=np.fromiter(chain.from_iterable(point.sparse.indices for point in points), np.uint32),
        weights=np.fromiter(chain.from_iterable(point.sparse.values for point in points), np.float32),
        bounds=np.cumsum([0, *(len(point.sparse.indices) for point in points)]),
    )
    return file.getvalue()


def unpack_batch(data: bytes) -> list[Point]:
    import numpy as np

    with np.load(io.BytesIO(data)) as arrays:
        chunks = TypeAdapter(list[Chunk]).validate_json(arrays["chunks"].tobytes())
        dense, terms, weights, bounds = (arrays[name].tolist() for name in ("dense", "terms", "weights", "bounds"))
    return [
        Point(chunk, vector, Sparse(tuple(terms[start:end]), tuple(weights[start:end])))
        for chunk, vector, (start, end) in zip(chunks, dense, pairwise(bounds), strict=True)
    ]


def move_format_1(folder: Blobs, blobs: Blobs) -> None:
    """Move the index of a format 1 home, which had a `folder` of its own, in among the blobs.

    The old files are deleted last, so a move that is cut short is made again by the next process.
    """
    keys = list(folder.sizes(""))
    for collection in (key.partition("/")[0] for key in keys if key.endswith("/collection.json")):
        header = folder.get(f"{collection}/collection.json")
        batches = {key: folder.get(key) for key in keys if key.startswith(f"{collection}/") and key.endswith(".npz")}
        try:
            dimensions = Header.model_validate_json(header or b"").dimensions
        except ValueError:
            continue  # Another process has just moved it, or it is damaged and the next publish rebuilds it.
        for key, batch in batches.items():
            if batch is not None:
                blobs.put(PREFIX + key, batch)
        create(blobs, collection, dimensions)
        folder.delete([f"{collection}/collection.json", *batches])


def folder_of(collection: str) -> str:
    if not re.fullmatch(r"[\w-]+", collection):
        raise Rejected(f"{collection!r} cannot name a collection. Use letters, digits, - and _.")
    return f"{PREFIX}{collection}/"


def _part_name(part: bytes) -> str:
    return f"{hashlib.sha256(part).hexdigest()}.zip"
