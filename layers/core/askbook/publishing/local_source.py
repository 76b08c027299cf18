"""A folder, file or zip on this machine, and whether it has changed."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from os import PathLike, fsencode
from pathlib import Path

from askbook.errors import SourceError
from askbook.models.config import CONFIG_FILE
from askbook.publishing.run import Request
from askbook.reading.sources.files import Files, is_needed, open_files
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB, format_of, is_course_file, is_picture
from askbook.settings import Settings

# Opens a source that is not a URL: a path on a laptop, a key or a prefix on AWS.
OpenSource = Callable[[str], Files]


def source_name(source: str | PathLike[str]) -> str:
    """A path need not be UTF-8, but what is stored must be."""
    return fsencode(source).decode(errors="replace")


def open_path(source: str, settings: Settings) -> Files:
    if not source.strip():  # An unset shell variable, which Path would take for the present folder.
        raise SourceError("The source is blank. Give a folder, a file, a zip or a site's address.")
    return open_files(Path(source).expanduser(), settings)


class Snapshot:
    """An open source, with a digest of each file as it was at that time."""

    def __init__(self, path: str, settings: Settings) -> None:
        self.path, self._settings = path, settings
        self.files = open_path(path, settings)
        self._digests = {file.path: file.reason for file in self.files.skipped}
        self._digests |= {name: self._digest(name, size) for name, size in self.files.sizes.items()}

    def open(self, source: str) -> Files:
        return self.files

    def version(self, request: Request) -> str:
        """A digest of all that reading depends on: the files, the request, the settings and askbook's own code."""
        given = request.model_dump_json(include={"base_url", "config"})
        settings = self._settings.model_dump_json(exclude={"book", "home"})
        return hashlib.sha256(json.dumps([self._digests, given, settings, _code_version()]).encode()).hexdigest()

    def pages_changed_since(self, before: "Snapshot") -> list[str]:
        """Other files do not count, since a log or a build may be writing in the same folder."""
        changed = {path for path, _ in before._digests.items() ^ self._digests.items()}
        return sorted(path for path in changed if format_of(path) or path == CONFIG_FILE or is_course_file(path))

    def _digest(self, path: str, size: int) -> str:
        """A file that no reader would open, such as a film or a large data file, is known by its size."""
        limit = max(self._settings.max_file_mb if format_of(path) else 0, self._settings.max_page_mb)
        is_read = size <= MAX_PICTURE_MB * MIB if is_picture(path) else is_needed(path) and size <= limit * MIB
        try:
            return hashlib.sha256(self.files.read(path)).hexdigest() if is_read else str(size)
        except SourceError as error:
            return str(error)


@cache
def _code_version() -> str:
    """A digest of askbook's source: an upgrade may read the same files differently, and keep its version number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"\0".join(source.read_bytes() for source in sources)).hexdigest()
