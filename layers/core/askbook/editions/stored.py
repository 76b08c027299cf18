"""Values in Blobs, each marked with the format that wrote it."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel

from askbook.errors import EditionError
from askbook.models.base import Stored
from askbook.models.book import Chunk
from askbook.models.editions import chunks_key
from askbook.ports import Blobs

Value = TypeVar("Value", bound=BaseModel)
# Threads hide the wait for a bucket.
COPIES_AT_ONCE = 8


def save(blobs: Blobs, key: str, values: Iterable[BaseModel]) -> None:
    """Write compressed JSON lines, so that a long book can be read back one value at a time."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as lines:
        lines.write(Stored().model_dump_json().encode() + b"\n")
        for value in values:
            lines.write(value.model_dump_json().encode() + b"\n")
    blobs.put(key, packed.getvalue())


def load_all(blobs: Blobs, key: str, kind: type[Value]) -> Iterator[Value]:
    return _unpack(key, require(blobs, key), kind)


def load(blobs: Blobs, key: str, kind: type[Value]) -> Value:
    (value,) = load_all(blobs, key, kind)  # Reads to the end, where gzip checks its checksum.
    return value


def load_if_there(blobs: Blobs, key: str, kind: type[Value]) -> Value | None:
    data = blobs.get(key)
    return None if data is None else list(_unpack(key, data, kind))[-1]


def chunks_of(blobs: Blobs, edition: str) -> Iterator[Chunk]:
    return load_all(blobs, chunks_key(edition), Chunk)


def require(blobs: Blobs, key: str) -> bytes:
    data = blobs.get(key)
    if data is None:
        raise EditionError(f"The stored file {key} is gone. Publish the book again.")
    return data


def require_whole(blobs: Blobs, key: str) -> None:
    """Check the file against gzip's checksum, without parsing it."""
    with _reading(key, require(blobs, key)) as lines:
        while lines.read(1 << 20):
            pass


def _unpack(key: str, data: bytes, kind: type[Value]) -> Iterator[Value]:
    with _reading(key, data) as lines:
        yield from map(kind.model_validate_json, lines)


@contextmanager
def _reading(key: str, data: bytes) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as lines:
            Stored.model_validate_json(lines.readline())
            yield lines
    except (OSError, EOFError, zlib.error, ValueError):
        raise EditionError(f"The stored file {key} is damaged. Publish the book again.") from None
