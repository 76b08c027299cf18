"""The vectors that were paid for, shared by every book, by the SHA-256 of its model, input type and exact text.

Each batch is one immutable blob, a pack: a header, the keys, then the vectors as 32-bit floats. A catalogue of the
packs' keys saves reading them all. It is only a shortcut: the packs that exist decide what is cached.
"""

import hashlib
import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from askbook.editions import stored
from askbook.errors import EditionError
from askbook.models.base import FORMAT, Frozen, require_known_format
from askbook.models.vectors import InputType, Vector
from askbook.ports import Blobs

INPUT_TYPE: InputType = "search_document"
VECTORS = "vectors/"

_HEADER = struct.Struct("<III")  # format, vectors, dimensions
_KEY_BYTES = 32
_PACKS_HELD = 16


class _Entry(Frozen):
    pack: str
    keys: tuple[str, ...]


def folder_of(model: str) -> str:
    return f"{VECTORS}{hashlib.sha256(model.encode()).hexdigest()[:16]}/"


def key_of(model: str, text: str) -> str:
    return hashlib.sha256(f"{model}\0{INPUT_TYPE}\0{text}".encode()).hexdigest()


class VectorCache:
    """One model's vectors. `packs` has the keys of each pack, oldest first, and `places` the pack and row of each key.

    The sweep opens a cache by its `folder`, since a model that no edition uses has left no name.
    """

    def __init__(self, blobs: Blobs, model: str = "", folder: str = "") -> None:
        self._blobs, self._model, folder = blobs, model, folder or folder_of(model)
        self._prefix, self._catalogue_key = f"{folder}packs/", f"{folder}catalogue.jsonl.gz"
        self._read = lru_cache(_PACKS_HELD)(self._read_pack)
        self.packs: dict[str, Sequence[str]] = {}
        self.places: dict[str, tuple[str, int]] = {}
        catalogue: dict[str, Sequence[str]] = {}
        with suppress(EditionError):
            catalogue = {entry.pack: entry.keys for entry in stored.load_all(blobs, self._catalogue_key, _Entry)}
        self._catalogued = set(catalogue)
        found = dict.fromkeys(key.removeprefix(self._prefix) for key in blobs.sizes(self._prefix))
        for pack in catalogue | found:
            if pack in found and (keys := catalogue.get(pack) or self._keys_in(pack)):
                self._enter(pack, keys)

    def __contains__(self, text: str) -> bool:
        return key_of(self._model, text) in self.places

    def vector(self, text: str) -> Vector:
        """Empty if it is not cached, or its pack turns out to be gone or damaged."""
        return self._vector(key_of(self._model, text))

    def add(self, run_id: str, texts: Sequence[str], vectors: Sequence[Vector]) -> None:
        self._write(run_id, {key_of(self._model, text): vector for text, vector in zip(texts, vectors, strict=True)})

    def paid_by(self, run_id: str) -> int:
        """How many vectors that run added, over all its attempts."""
        return sum(len(keys) for pack, keys in self.packs.items() if pack.startswith(f"{run_id}-"))

    def drop_unused(self, pack: str, used: set[str]) -> int:
        """Write the pack again with only the `used` keys, and return how many went."""
        keys = self.packs[pack]
        wanted = [key for key in keys if key in used and self.places.get(key, ("",))[0] == pack]
        if len(wanted) < len(keys):
            if vectors := {key: vector for key in wanted if (vector := self._vector(key))}:
                self._write("kept", vectors)
            self._delete(pack)
        return len(keys) - len(wanted)

    def save_catalogue(self) -> None:
        if not self.packs:
            self._blobs.delete([self._catalogue_key])
        elif self.packs.keys() != self._catalogued:
            entries = (_Entry(pack=pack, keys=tuple(keys)) for pack, keys in self.packs.items())
            stored.save(self._blobs, self._catalogue_key, entries)

    def _vector(self, key: str) -> Vector:
        pack, row = self.places.get(key, ("", 0))
        if not (pack and (data := self._read(pack))):
            return ()
        _, count, dimensions = _HEADER.unpack_from(data)
        return struct.unpack_from(f"<{dimensions}f", data, _HEADER.size + count * _KEY_BYTES + row * dimensions * 4)

    def _keys_in(self, pack: str) -> list[str]:
        data = self._read(pack)
        count = _HEADER.unpack_from(data)[1] if data else 0
        starts = range(_HEADER.size, _HEADER.size + count * _KEY_BYTES, _KEY_BYTES)
        return [data[start : start + _KEY_BYTES].hex() for start in starts]

    def _read_pack(self, pack: str) -> bytes:
        """Empty for a damaged pack, which is deleted so that its texts are embedded again."""
        data = self._blobs.get(self._prefix + pack) or b""
        if not pack.endswith(_checksum(data)):
            self._delete(pack)
            return b""
        require_known_format(_HEADER.unpack_from(data)[0])
        return data

    def _write(self, name: str, vectors: Mapping[str, Vector]) -> None:
        rows = [struct.pack(f"<{len(vector)}f", *vector) for vector in vectors.values()]
        data = b"".join([_HEADER.pack(FORMAT, len(rows), len(rows[0]) // 4), bytes.fromhex("".join(vectors)), *rows])
        pack = f"{name}-{_checksum(data)}"
        self._blobs.put(self._prefix + pack, data)
        self._read.cache_clear()  # The same pack may have been found damaged just now.
        self._enter(pack, list(vectors))

    def _enter(self, pack: str, keys: Sequence[str]) -> None:
        self.packs[pack] = keys
        self.places.update((key, (pack, row)) for row, key in enumerate(keys))

    def _delete(self, pack: str) -> None:
        self._blobs.delete([self._prefix + pack])
        for key in self.packs.pop(pack, ()):
            if self.places.get(key, ("",))[0] == pack:
                del self.places[key]


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
