"""Blobs as files in a folder."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from askbook.errors import Rejected

_PARTIAL = ".partial-"


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def get(self, key: str) -> bytes | None:
        with disk_errors(self._root), suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return self._path(key).read_bytes()
        return None

    def put(self, key: str, data: bytes) -> None:
        """Other processes see all of the file or none of it, even if this one is killed."""
        path = self._path(key)
        partial = path.with_name(_PARTIAL + uuid.uuid4().hex)
        with self._writing():
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def delete(self, keys: Sequence[str]) -> None:
        """Also removes the folders that this leaves empty."""
        for path in [self._path(key) for key in keys]:
            with self._writing():
                path.unlink(missing_ok=True)
                with suppress(OSError):  # The first folder that is not empty.
                    while (path := path.parent) != self._root:
                        path.rmdir()

    def sizes(self, prefix: str) -> dict[str, int]:
        """Also removes what killed writers left there."""
        start, sizes = prefix.rpartition("/")[0], {}
        for folder, _, names in os.walk(self._path(start) if start else self._root):
            for path in (Path(folder, name) for name in names):
                key = path.relative_to(self._root).as_posix()
                if path.name.startswith(_PARTIAL):
                    with suppress(Rejected), self._writing(timeout=0):  # If nobody is writing, it is abandoned.
                        path.unlink(missing_ok=True)
                elif key.startswith(prefix):
                    with disk_errors(self._root), suppress(FileNotFoundError):
                        sizes[key] = path.stat().st_size
        return dict(sorted(sizes.items()))

    @contextmanager
    def _writing(self, timeout: float = -1) -> Iterator[None]:
        """One writer at a time among all processes, so that none removes a file or folder that another is making."""
        with disk_errors(self._root), FileLock(f"{self._root}.lock").acquire(timeout, poll_interval=0.005):
            yield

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
