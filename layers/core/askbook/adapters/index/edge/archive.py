"""A shard's folder as a few zip files, each small enough to hold in memory.

A shard's files are sparse: an empty one claims 116 MB and fills 0.3. Python cannot write a sparse tar, so each member
of a zip is one run of data, named `offset/size of the file/path`. Unpacking leaves the holes as holes.
"""

import errno
import io
import os
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

PART_BYTES = 16 * 2**20
_BLOCK_BYTES = 2**20
_ZEROS = bytes(8192)


def pack(folder: Path) -> Iterator[bytes]:
    members: dict[str, bytes] = {}
    for name, data in _members(folder):
        members[name] = data
        if sum(map(len, members.values())) >= PART_BYTES:
            yield _zipped(members)
            members = {}
    yield _zipped(members)


def unpack(part: bytes, folder: Path) -> None:
    with ZipFile(io.BytesIO(part)) as archive:
        for member in archive.infolist():
            offset, size, name = member.filename.split("/", 2)
            path = folder / name
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise ValueError(f"{name} is outside the shard")
            (path if member.is_dir() else path.parent).mkdir(parents=True, exist_ok=True)
            if not member.is_dir():
                path.touch()
                with path.open("r+b") as file:
                    file.truncate(int(size))
                    file.seek(int(offset))
                    file.write(archive.read(member))


def _members(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_dir():
            yield f"0/0/{name}/", b""
        else:
            size = path.stat().st_size
            yield from ((f"{offset}/{size}/{name}", data) for offset, data in _runs(path, size))


def _runs(path: Path, size: int) -> Iterator[tuple[int, bytes]]:
    """The offset and data of each block that has any. The first is always given, so that a file of zeros is kept."""
    with path.open("rb", buffering=0) as file:
        for offset in range(0, max(size, 1), _BLOCK_BYTES):
            data = b""
            if _has_data(file.fileno(), offset):
                file.seek(offset)
                data = _trimmed(file.read(_BLOCK_BYTES))
            if data or not offset:
                yield offset, data


def _trimmed(block: bytes) -> bytes:
    """Without the zeros at its end. `rstrip` alone goes byte by byte, which would take a third of a small publish."""
    end = len(block)
    while block.endswith(_ZEROS, 0, end):
        end -= len(_ZEROS)
    return block[:end].rstrip(b"\0")


def _has_data(descriptor: int, offset: int) -> bool:
    """False if the file system knows that the block is a hole, which saves reading it."""
    try:
        return not hasattr(os, "SEEK_DATA") or os.lseek(descriptor, offset, os.SEEK_DATA) < offset + _BLOCK_BYTES
    except OSError as error:
        return error.errno != errno.ENXIO  # ENXIO: only a hole follows.


def _zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()
