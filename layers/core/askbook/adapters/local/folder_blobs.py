"""Blobs as files in a folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from askbook.adapters.local.disk import PARTIAL, disk_errors, remove_if_abandoned, write_whole
from askbook.errors import Rejected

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
                    return write_whole(self._path(key), data)
            return write_whole(self._path(key), data)

    def delete(self, keys: Sequence[str]) -> None:
        paths = [self._path(key) for key in keys]
        with disk_errors(self._root):
            for path in paths:
                path.unlink(missing_ok=True)
        for folder in {path.parent for path in paths}:
            self._prune(folder)

    def sizes(self, prefix: str) -> dict[str, int]:
        """Also removes what killed writers left there."""
        folder = prefix.rpartition("/")[0]
        with disk_errors(self._root):
            return dict(sorted(self._listing(self._path(folder) if folder else self._root, prefix)))

    def _listing(self, start: Path, prefix: str) -> Iterator[tuple[str, int]]:
        for folder, _, names in os.walk(start):
            for name in names:
                path = Path(folder, name)
                key = path.relative_to(self._root).as_posix()
                if name.startswith(PARTIAL):
                    remove_if_abandoned(path)
                elif key.startswith(prefix):
                    with suppress(FileNotFoundError):
                        yield key, path.stat().st_size

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self._root:
                folder.rmdir()
                folder = folder.parent

    def _path(self, key: str) -> Path:
        parts = key.split("/")
        if "\0" in key or any(part in ("", ".", "..") or Path(part).name != part for part in parts):
            raise Rejected(f"{key!r} cannot name a stored file. Use a relative path with no empty or dotted part.")
        return self._root.joinpath(*parts)
