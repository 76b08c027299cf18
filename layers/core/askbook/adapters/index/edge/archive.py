"""A shard's folder as a few zip files, each small enough to hold in memory.

A shard's files are sparse: an empty one claims 116 MB and fills 0.3. Python cannot write a sparse tar, so each member
of a zip is one run of data, named `offset/size of the file/path`. Unpacking leaves the holes as holes.
"""

import io
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

PART_BYTES = 16 * 2**20
_BLOCK_BYTES = 2**20
_HOLE = bytes(_BLOCK_BYTES)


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
    """Each block that has any data. A file's first block is always given, so that a file of zeros is kept."""
    for path in sorted(folder.rglob("*")):
        name, size = path.relative_to(folder).as_posix(), path.stat().st_size
        if path.is_dir():
            yield f"0/0/{name}/", b""
            continue
        with path.open("rb") as file:
            for offset in range(0, max(size, 1), _BLOCK_BYTES):
                block = file.read(_BLOCK_BYTES)
                if block != _HOLE or not offset:
                    yield f"{offset}/{size}/{name}", block.rstrip(b"\0")


def _zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()
