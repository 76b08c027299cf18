"""A source's paths and bytes, wherever they are kept."""

import io
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Protocol

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.ports import Blobs
from askbook.reading.sources.archive import Archive, escapes
from askbook.reading.sources.kinds import (
    ARCHIVES,
    MANIFEST,
    MOODLE_BACKUP,
    is_media,
    is_tool_name,
    is_tool_path,
    suffix_of,
)
from askbook.settings.reading import ReadingSettings


class Files(Protocol):
    @property
    def sizes(self) -> Mapping[str, int]:
        """The size of each file, by its path relative to the source, with `/`."""

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """What was left out of the listing, and why."""

    def read(self, path: str) -> bytes:
        """Raises SourceError with the cause."""


def is_needed(path: str) -> bool:
    """Whether reading may open the file: as a page, a configuration, or something that a page includes."""
    return not is_media(path) and not is_tool_path(path)


def open_files(path: Path, settings: ReadingSettings) -> Files:
    """Open a folder, a zip, an LMS export or a single file."""
    try:
        if path.is_dir():
            return for_students(_Folder(path), settings)
        if not path.is_file():
            raise SourceError(f"There is no folder or file at {path}. Check the path.")
        if suffix_of(path.name) in ARCHIVES:
            return _open_archive(path, path.name, settings)
        return _SingleFile(path)
    except OSError as error:
        raise SourceError(f"{path} cannot be opened: {error.strerror}. Check the path and its permissions.") from None


def zip_files(data: bytes, settings: ReadingSettings, name: str = "The zip") -> Files:
    return _open_archive(io.BytesIO(data), name, settings)


def _open_archive(source: Path | io.BytesIO, name: str, settings: ReadingSettings) -> Files:
    if suffix_of(name) == ".mbz":
        raise SourceError(f"{name} is {MOODLE_BACKUP}.")
    return for_students(Archive(source, name, settings).unwrapped(), settings)


def for_students(files: Files, settings: ReadingSettings) -> Files:
    """Of an LMS export, only what students can see. It is known by its contents, as it may be renamed or unpacked."""
    if "moodle_backup.xml" in files.sizes:
        raise SourceError(f"The source is {MOODLE_BACKUP}.")
    if MANIFEST not in files.sizes:
        return files
    from askbook.reading.sources.cartridge import Cartridge  # It imports this module, and the HTML parser.

    return Cartridge(files, settings)


class MemoryFiles:
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents
        self.sizes = {path: len(data) for path, data in contents.items()}
        self.skipped: tuple[Skipped, ...] = ()

    def read(self, path: str) -> bytes:
        return self._contents[path]


class BlobFiles:
    """The blobs under a prefix. They are listed only if `sizes` is used."""

    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, prefix

    @cached_property
    def _listing(self) -> dict[str, int]:
        found = self._blobs.sizes(self._prefix).items()
        return {key.removeprefix(self._prefix): size for key, size in found if not key.endswith("/")}

    @cached_property
    def sizes(self) -> Mapping[str, int]:
        return {path: size for path, size in self._listing.items() if not escapes(path)}

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(path=path, reason=_OUTSIDE) for path in self._listing if escapes(path))

    def read(self, path: str) -> bytes:
        data = self._blobs.get(self._prefix + path)
        if data is None:
            raise SourceError("it was deleted while the book was being read; publish again")
        return data


_OUTSIDE = "it leads outside the source folder; copy the file in"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SourceError(f"it cannot be opened: {error.strerror}") from None


class _SingleFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.sizes = {_printable(path.name): path.stat().st_size}
        self.skipped: tuple[Skipped, ...] = ()

    def read(self, path: str) -> bytes:
        return _read(self._path)


class _Folder:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._places: dict[str, Path] = {}
        self.sizes: dict[str, int] = {}
        self.skipped: tuple[Skipped, ...] = ()
        for folder, subfolders, names in os.walk(self._root, onerror=self._unlisted):
            subfolders[:] = [name for name in sorted(subfolders) if self._enters(Path(folder, name))]
            for name in sorted(names):
                if not is_tool_name(name):
                    self._add(Path(folder, name))

    def read(self, path: str) -> bytes:
        return _read(self._places[path])

    def _name(self, place: Path) -> str:
        return _printable(place.relative_to(self._root).as_posix())

    def _skip(self, place: Path, reason: str, failed: bool = False) -> None:
        self.skipped += (Skipped(path=self._name(place), reason=reason, failed=failed),)

    def _unlisted(self, error: OSError) -> None:
        if Path(error.filename) == self._root:
            raise error
        self._skip(Path(error.filename), f"the folder cannot be opened: {error.strerror}", failed=True)

    def _is_outside(self, place: Path) -> bool:
        return place.is_symlink() and not Path(os.path.realpath(place)).is_relative_to(self._root)

    def _enters(self, folder: Path) -> bool:
        if is_tool_name(folder.name) or os.path.lexists(folder / "pyvenv.cfg"):
            if not folder.name.startswith("."):
                self._skip(folder, "a tool's folder")
            return False
        if self._is_outside(folder):
            self._skip(folder, _OUTSIDE, failed=True)
        elif folder.is_symlink():
            self._skip(folder, "a link to another folder of the source")
        return not folder.is_symlink()

    def _add(self, place: Path) -> None:
        if self._is_outside(place):
            self._skip(place, _OUTSIDE, failed=True)
        elif not os.path.isfile(place):  # noqa: PTH113 - Path.is_file raises when the folder may not be searched
            self._skip(place, "it is a broken link or not an ordinary file", failed=True)
        else:
            self._places[self._name(place)] = place
            self.sizes[self._name(place)] = place.stat().st_size


def _printable(name: str) -> str:
    """A name that is not UTF-8 on disk comes with surrogates, which JSON cannot hold."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return os.fsencode(name).decode("cp1252", "replace")
    return name
