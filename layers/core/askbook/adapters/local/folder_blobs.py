"""Blobs as files in a folder."""

import os
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from askbook.errors import Rejected

_PARTIAL = ".partial-"
_RETRIES = 5


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def get(self, key: str) -> bytes | None:
        with disk_errors(self._root), suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return self._path(key).read_bytes()
        return None

    def put(self, key: str, data: bytes) -> None:
        with disk_errors(self._root):
            # Retry, since another process may delete the new folder while it is empty, or the file before it is locked.
            for _ in range(_RETRIES):
                with suppress(FileNotFoundError, BlockingIOError):
                    return _write_whole(self._path(key), data)
            return _write_whole(self._path(key), data)

    def delete(self, keys: Sequence[str]) -> None:
        """Also removes the folders that this leaves empty."""
        paths = [self._path(key) for key in keys]
        with disk_errors(self._root):
            for path in paths:
                path.unlink(missing_ok=True)
        for folder in {path.parent for path in paths}:
            with suppress(OSError):
                while folder != self._root:
                    folder.rmdir()
                    folder = folder.parent

    def sizes(self, prefix: str) -> dict[str, int]:
        """Also removes what killed writers left there."""
        start, sizes = prefix.rpartition("/")[0], {}
        for folder, _, names in os.walk(self._path(start) if start else self._root):
            for path in (Path(folder, name) for name in names):
                key = path.relative_to(self._root).as_posix()
                if path.name.startswith(_PARTIAL):
                    _remove_if_abandoned(path)
                elif key.startswith(prefix):
                    with disk_errors(self._root), suppress(FileNotFoundError):
                        sizes[key] = path.stat().st_size
        return dict(sorted(sizes.items()))

    def _path(self, key: str) -> Path:
        parts = key.split("/")
        if "\0" in key or any(part in ("", ".", "..") or Path(part).name != part for part in parts):
            raise Rejected(f"{key!r} cannot name a stored file. Use a relative path with no empty or dotted part.")
        return self._root.joinpath(*parts)


@contextmanager
def disk_errors(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Rejected(
            f"Cannot use {place}: {error.strerror or error}. Set ASKBOOK_HOME to a writable folder with free space."
        ) from error


def _write_whole(path: Path, data: bytes) -> None:
    """Other processes see all of the file or none of it, even if this one is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(_PARTIAL + uuid.uuid4().hex)
    try:
        with partial.open("wb") as file:
            _lock(file)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _remove_if_abandoned(partial: Path) -> None:
    """A writer locks its partial file, so one that is not locked was left by a process that died."""
    with suppress(OSError):
        with partial.open("rb") as file:
            _lock(file)
        partial.unlink()


def _lock(file: BinaryIO) -> None:
    """Raises BlockingIOError if another holds the lock. Windows needs none: it will not delete an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
