"""A folder, file or zip on this machine, and whether it has changed."""

import hashlib
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from askbook.errors import SettingsError, SourceError
from askbook.models.config import CONFIG_FILE
from askbook.reading.sources.files import Files, is_needed, open_files
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB, format_of, is_course_file, is_picture
from askbook.settings import Settings

_HIDING_KEY = re.compile(rb"(?m)^[^\w#]*(?:exclude|include|hints_only|release|\w+_selector)\b")


@dataclass(frozen=True)
class Snapshot:
    """An open source, with a digest of each file as it was at that time."""

    path: str
    files: Files
    digests: dict[str, str]

    def open(self, source: str) -> Files:
        return self.files

    def pages_changed_since(self, before: "Snapshot") -> list[str]:
        """Other files do not count, since a log or a build may be writing in the same folder."""
        changed = {path for path, _ in before.digests.items() ^ self.digests.items()}
        return sorted(path for path in changed if format_of(path) or path == CONFIG_FILE or is_course_file(path))


def open_path(source: str, settings: Settings) -> Files:
    if not source.strip():  # An unset shell variable, which Path would take for the present folder.
        raise SourceError("The source is blank. Give a folder, a file, a zip or a site's address.")
    return open_files(Path(source).expanduser(), settings)


def require_no_config_beside(source: str, config: object) -> None:
    """An author may well keep askbook.toml beside build/ or a PDF, and believe that it hides what it names."""
    beside, inside = Path(source).expanduser().parent / CONFIG_FILE, Path(source, CONFIG_FILE).expanduser()
    with suppress(OSError):
        if config is not None or inside.is_file():
            return
        if _HIDING_KEY.search(beside.read_bytes()):
            raise SettingsError(
                f"{beside} hides text, but it is outside the source and would not be used. Give it with --config, or "
                "give another file there if it is not this book's."
            )
        logging.getLogger(__name__).warning("%s is outside the source and is not used. Give it with --config.", beside)


def take_snapshot(path: str, settings: Settings) -> Snapshot:
    files = open_path(path, settings)
    return Snapshot(path, files, _digests(files, settings))


def _digests(files: Files, settings: Settings) -> dict[str, str]:
    """By path. A file that no reader would open, such as a film or a large data file, is known by its size."""
    digests = {file.path: file.reason for file in files.skipped}
    for path, size in files.sizes.items():
        limit = max(settings.max_file_mb, settings.max_page_mb) if format_of(path) else settings.max_page_mb
        is_read = size <= MAX_PICTURE_MB * MIB if is_picture(path) else is_needed(path) and size <= limit * MIB
        try:
            digests[path] = hashlib.sha256(files.read(path)).hexdigest() if is_read else str(size)
        except SourceError as error:
            digests[path] = str(error)
    return digests
