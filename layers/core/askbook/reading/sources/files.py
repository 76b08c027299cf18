"""A source's paths and bytes, wherever they are kept."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.ports import Blobs
from askbook.reading.sources import kinds
from askbook.reading.sources.archive import Archive, escapes
from askbook.settings.reading import ReadingSettings

_OUTSIDE = "it leads outside the source folder; copy the file in"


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
    return not kinds.is_media(path) and not kinds.is_tool_path(path)


def open_files(path: Path, settings: ReadingSettings) -> Files:
    """Open a folder, a zip, an LMS export or a single file."""
    try:
        if path.is_dir():
            return for_students(_open_folder(path.resolve()), settings)
        if not path.is_file():
            raise SourceError(f"There is no folder or file at {path}. Check the path.")
        if kinds.suffix_of(path.name) in kinds.ARCHIVES:
            return zip_files(path, settings, path.name)
        return _LocalFiles({_printable(path.name): path})
    except OSError as error:
        raise SourceError(f"{path} cannot be opened: {error.strerror}. Check the path and its permissions.") from None


def zip_files(source: Path | bytes, settings: ReadingSettings, name: str = "The zip") -> Files:
    if kinds.suffix_of(name) == ".mbz":
        raise SourceError(f"{name} is {kinds.MOODLE_BACKUP}.")
    stream = source if isinstance(source, Path) else io.BytesIO(source)
    return for_students(Archive(stream, name, settings, unwrap=True), settings)


def for_students(files: Files, settings: ReadingSettings) -> Files:
    """Of an LMS export, only what students can see. It is known by its contents, as it may be renamed or unpacked."""
    if "moodle_backup.xml" in files.sizes:
        raise SourceError(f"The source is {kinds.MOODLE_BACKUP}.")
    if kinds.MANIFEST not in files.sizes:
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
    """The blobs under a prefix."""

    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self._prefix = blobs, prefix
        listed = {key.removeprefix(prefix): size for key, size in blobs.sizes(prefix).items() if not key.endswith("/")}
        self.sizes = {path: size for path, size in listed.items() if not escapes(path)}
        self.skipped = tuple(Skipped(path=path, reason=_OUTSIDE) for path in listed if escapes(path))

    def read(self, path: str) -> bytes:
        data = self._blobs.get(self._prefix + path)
        if data is None:
            raise SourceError("it was deleted while the book was being read; publish again")
        return data


class _LocalFiles:
    def __init__(self, places: Mapping[str, Path], skipped: Sequence[Skipped] = ()) -> None:
        self._places, self.skipped = places, tuple(skipped)
        self.sizes = {path: place.stat().st_size for path, place in places.items()}

    def read(self, path: str) -> bytes:
        try:
            return self._places[path].read_bytes()
        except OSError as error:
            raise SourceError(f"it cannot be opened: {error.strerror}") from None


def _open_folder(root: Path) -> Files:
    found = list(_walk(root, root, ""))
    places = dict(item for item in found if not isinstance(item, Skipped))
    # Only the project above a Docusaurus `docs` folder says at which address its pages are served.
    if root.name == "docs" and "index.html" not in places and (configs := [*root.parent.glob("docusaurus.config.*")]):
        above = [*configs, root.parent / "versions.json"]
        places |= {kinds.PROJECT_ABOVE + place.name: place for place in above if place.is_file()}
    return _LocalFiles(places, [item for item in found if isinstance(item, Skipped)])


def _walk(root: Path, folder: Path, prefix: str) -> Iterator[tuple[str, Path] | Skipped]:
    """The path and place of each file in a folder, then those in its subfolders. No link is followed out of `root`."""
    # Unlike the methods of Path, those of os.path do not raise in a folder that may not be searched.
    for is_folder, place in sorted((os.path.isdir(place), place) for place in folder.iterdir()):  # noqa: PTH112
        path = prefix + _printable(place.name)
        if kinds.is_tool_name(place.name) or (is_folder and os.path.lexists(place / "pyvenv.cfg")):
            if is_folder and not place.name.startswith("."):
                yield Skipped(path=path, reason="a tool's folder")
        elif os.path.islink(place) and not Path(os.path.realpath(place)).is_relative_to(root):  # noqa: PTH114
            yield Skipped(path=path, reason=_OUTSIDE, failed=True)
        elif os.path.isfile(place):  # noqa: PTH113
            yield path, place
        elif not is_folder:
            yield Skipped(path=path, reason="it is a broken link or not an ordinary file", failed=True)
        elif place.is_symlink():
            yield Skipped(path=path, reason="a link to another folder of the source")
        else:
            try:
                yield from _walk(root, place, f"{path}/")
            except OSError as error:
                yield Skipped(path=path, reason=f"the folder cannot be opened: {error.strerror}", failed=True)


def _printable(name: str) -> str:
    """A name that is not UTF-8 on disk comes with surrogates, which JSON cannot hold."""
    try:
        return name.encode().decode()
    except UnicodeEncodeError:
        return os.fsencode(name).decode("cp1252", "replace")
