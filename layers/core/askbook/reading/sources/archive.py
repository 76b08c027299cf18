"""Zips and EPUBs, read in memory and never unpacked to disk."""

import io
import lzma
import posixpath
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.reading.sources.kinds import MIB, is_tool_path
from askbook.settings.reading import ReadingSettings

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, NotImplementedError)


def escapes(path: str) -> bool:
    return ".." in path.split("/") or bool(re.match(r"/|[A-Za-z]:/", path))


class Archive:
    """`unwrap` drops the one folder that wraps everything, as zipping a folder leaves it."""

    def __init__(self, source: Path | IO[bytes], name: str, settings: ReadingSettings, unwrap: bool = False) -> None:
        try:
            self._zip = zipfile.ZipFile(source)
        except _DAMAGE:
            raise SourceError(f"{name} is damaged or is not a zip archive. Make it again.") from None
        _check_limits(self._zip.infolist(), name, settings)
        listed = {_path_of(entry): entry for entry in self._zip.infolist()}
        if outside := next(filter(escapes, listed), None):
            raise SourceError(f"{name} has a path that leads outside it: {outside}. Zip it from the book's folder.")
        files = {posixpath.normpath(path): entry for path, entry in listed.items() if not path.endswith("/")}
        files = {path: entry for path, entry in files.items() if not is_tool_path(path)}
        if unwrap and len({path.partition("/")[0] for path in files}) == 1 and all("/" in path for path in files):
            files = {path.partition("/")[2]: entry for path, entry in files.items()}
        self._entries = {path: entry for path, entry in files.items() if not stat.S_ISLNK(entry.external_attr >> 16)}
        self.sizes = {path: entry.file_size for path, entry in self._entries.items()}
        links, reason = sorted(files.keys() - self.sizes.keys()), "it is a link; put the file itself in the zip"
        self.skipped = tuple(Skipped(path=path, reason=reason, failed=True) for path in links)

    def read(self, path: str) -> bytes:
        entry = self._entries[path]
        if entry.flag_bits & _ENCRYPTED:
            raise SourceError("it has a password; zip it without one")
        try:
            # In pieces, so that a large file is never in memory twice, and one that lies about its size is cut short.
            with self._zip.open(entry) as stream, io.BytesIO() as unpacked:
                shutil.copyfileobj(stream, unpacked)
                return unpacked.getvalue()
        except _DAMAGE as error:
            raise SourceError(f"it cannot be unpacked ({error}); make the zip again") from None


def _check_limits(entries: list[zipfile.ZipInfo], name: str, settings: ReadingSettings) -> None:
    if len(entries) > settings.max_zip_entries:
        raise SourceError(
            f"{name} has {len(entries):,} entries, over the limit of {settings.max_zip_entries:,}. "
            "Zip only the book, or raise ASKBOOK_MAX_ZIP_ENTRIES."
        )
    size = sum(entry.file_size for entry in entries)
    if size > settings.max_zip_mb * MIB:
        raise SourceError(
            f"{name} unpacks to {size / MIB:,.0f} MiB, over the limit of {settings.max_zip_mb:,} MiB. "
            "Zip only the book, or raise ASKBOOK_MAX_ZIP_MB."
        )


def _path_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS and Info-ZIP write UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))
