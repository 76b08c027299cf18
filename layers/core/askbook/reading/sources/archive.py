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
from typing import IO, Self

from askbook.errors import SourceError
from askbook.models.book import Skipped
from askbook.reading.sources.kinds import MIB, is_tool_path
from askbook.settings.reading import ReadingSettings

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, NotImplementedError)


def escapes(path: str) -> bool:
    return ".." in path.split("/") or bool(re.match(r"/|[A-Za-z]:/", path))


class Archive:
    def __init__(self, source: Path | IO[bytes], name: str, settings: ReadingSettings) -> None:
        try:
            self._zip = zipfile.ZipFile(source)
        except _DAMAGE:
            raise SourceError(f"{name} is damaged or is not a zip archive. Make it again.") from None
        _check_limits(self._zip.infolist(), name, settings)
        self._entries: dict[str, zipfile.ZipInfo] = {}
        for entry in self._zip.infolist():
            path = _path_of(entry)
            if escapes(path):
                raise SourceError(f"{name} has a path that leads outside it: {path}. Zip it from the book's folder.")
            path = "" if path.endswith("/") else posixpath.normpath(path)
            if path and not is_tool_path(path):
                self._entries[path] = entry
        self._list()

    def _list(self) -> None:
        links = {path for path, entry in self._entries.items() if stat.S_ISLNK(entry.external_attr >> 16)}
        self.sizes = {path: entry.file_size for path, entry in self._entries.items() if path not in links}
        self.skipped = tuple(
            Skipped(path=path, reason="it is a link; put the file itself in the zip", failed=True)
            for path in sorted(links)
        )

    def unwrapped(self) -> Self:
        """Drop the one folder that wraps everything, as zipping a folder leaves it."""
        tops = {path.partition("/")[0] for path in self._entries}
        if len(tops) == 1 and all("/" in path for path in self._entries):
            self._entries = {path.partition("/")[2]: entry for path, entry in self._entries.items()}
            self._list()
        return self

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
