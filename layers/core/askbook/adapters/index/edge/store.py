"""How a collection is stored.

Under `editions/indexes/<collection>/` are a header, the parts of the archive, each named by its SHA-256, and any
batches of points that have not been put into the archive yet.
"""

import hashlib
import re
import time
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from askbook.editions import stored
from askbook.errors import CollectionMissing, EditionError, Rejected
from askbook.models.base import Stored
from askbook.ports import Blobs

PREFIX = "editions/indexes/"
REBUILD = "Publish the book again to rebuild it from the cached vectors."
_HEADER = "header.json.gz"


class Header(Stored):
    """`points` is how many the archive holds."""

    dimensions: int
    points: int = 0
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Listing:
    """A collection's files at one moment. `sizes` has them by key."""

    collection: str
    header: Header
    blobs: Blobs
    folder: str
    sizes: dict[str, int]

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @property
    def batch_keys(self) -> list[str]:
        """Oldest first."""
        return [key for key in self.sizes if key.endswith(".npz")]

    def parts(self) -> Iterator[bytes]:
        for name in self.header.parts:
            part = self.read(self.folder + name)
            if _part_name(part) != name:
                raise damaged(self.collection, "a checksum is wrong")
            yield part

    def read(self, key: str) -> bytes:
        data = self.blobs.get(key)
        if data is None:
            raise damaged(self.collection, "a file is gone")
        return data


class Store:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs

    def create(self, collection: str, dimensions: int) -> None:
        key = _folder(collection) + _HEADER
        if self._blobs.get(key) is None:
            stored.save(self._blobs, key, [Header(dimensions=dimensions)])

    def listing(self, collection: str) -> Listing:
        folder = _folder(collection)
        # Listed before the header is read: a drop deletes the header first, so half a listing is never trusted.
        sizes = self._blobs.sizes(folder)
        try:
            header = stored.load_if_there(self._blobs, folder + _HEADER, Header)
        except EditionError as error:
            raise CollectionMissing(f"The index {collection} cannot be read. {error}") from None
        if header is None:
            raise CollectionMissing(f"The index {collection} is gone. {REBUILD}")
        if any(folder + name not in sizes for name in header.parts):
            raise damaged(collection, "a file is gone")
        return Listing(collection, header, self._blobs, folder, sizes)

    def add_batch(self, listing: Listing, batch: bytes) -> None:
        listing.blobs.put(f"{listing.folder}{time.time_ns()}-{uuid.uuid4().hex}.npz", batch)

    def save_archive(self, listing: Listing, parts: Iterable[bytes], points: int) -> None:
        """Replace the listed files. Until the new header is written, the old ones still make the whole collection."""
        folder, names = _folder(listing.collection), []
        for part in parts:
            names.append(_part_name(part))
            self._blobs.put(folder + names[-1], part)
        header = Header(dimensions=listing.header.dimensions, points=points, parts=tuple(names))
        stored.save(self._blobs, folder + _HEADER, [header])
        replaced = [folder + name for name in listing.header.parts if name not in names]
        listing.blobs.delete([*listing.batch_keys, *replaced])

    def collections(self) -> list[str]:
        """Includes one that a killed process left half made or half dropped, so that a sweep removes it."""
        keys = [key.removeprefix(PREFIX) for key in self._blobs.sizes(PREFIX)]
        return sorted({key.partition("/")[0] for key in keys if "/" in key})

    def drop(self, collection: str) -> None:
        keys = self._blobs.sizes(folder := _folder(collection))
        self._blobs.delete([folder + _HEADER])
        self._blobs.delete(list(keys))


def damaged(collection: str, how: str) -> CollectionMissing:
    return CollectionMissing(f"The index {collection} is damaged: {how}. {REBUILD}")


def _folder(collection: str) -> str:
    if not re.fullmatch(r"[\w-]+", collection):
        raise Rejected(f"{collection!r} cannot name a collection. Use letters, digits, - and _.")
    return f"{PREFIX}{collection}/"


def _part_name(part: bytes) -> str:
    return f"{hashlib.sha256(part).hexdigest()}.zip"
