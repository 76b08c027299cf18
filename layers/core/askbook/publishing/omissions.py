"""Records what a publish leaves out of its source, so that a later one can recognise it under another name."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from askbook.errors import SourceError
from askbook.models.base import Frozen
from askbook.models.book import Book, Skipped
from askbook.models.editions import Omissions
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB, format_of
from askbook.reading.sources.selection import left_out
from askbook.settings import Settings

# What one call can fetch in its time. Any further files are known by their paths alone.
_MOST_FILES, _MOST_BYTES = 500, 256 * MIB


class Digests(Frozen):
    by_path: dict[str, str]
    ignore_marks: dict[str, int]


class DigestingFiles:
    """Files that note the digest of each one that is read."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.digests = Digests(by_path={}, ignore_marks={})

    @property
    def sizes(self) -> Mapping[str, int]:
        return self._files.sizes

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self._files.skipped

    def read(self, path: str) -> bytes:
        data = self._files.read(path)
        self.digests.by_path[path] = hashlib.sha256(data).hexdigest()[:24]
        if marks := data.count(b"askbook-ignore"):
            self.digests.ignore_marks[path] = marks
        return data


def digests_of_hidden(files: Files, skipped: Iterable[Skipped], settings: Settings) -> Digests:
    paths = [file.path for file in skipped if _is_hidden(file, settings) and format_of(file.path)]
    digesting, room = DigestingFiles(files), _MOST_BYTES
    for path in sorted(filter(files.sizes.get, paths), key=files.sizes.__getitem__)[:_MOST_FILES]:
        if (room := room - files.sizes[path]) >= 0:
            with suppress(SourceError):
                digesting.read(path)
    return digesting.digests


def omissions_of(book: Book, batches: Sequence[Digests], settings: Settings) -> Omissions:
    digests = {path: digest for batch in batches for path, digest in batch.by_path.items()}
    skipped = {file.path for file in book.skipped}
    return Omissions(
        rules=settings.rules,
        files={file.path: digests.get(file.path, "") for file in book.skipped if _is_hidden(file, settings)},
        read={path: digest for path, digest in digests.items() if path not in skipped},
        skipped=tuple(file.path for file in book.skipped if not (file.failed or _is_hidden(file, settings))),
        ignore_marks={path: count for batch in batches for path, count in batch.ignore_marks.items()},
        reads_notes=bool(settings.speaker_notes),
        with_notes=tuple(part.path for part in book.left_out if "speaker note" in part.what),
    )


def _is_hidden(file: Skipped, settings: Settings) -> bool:
    """A crawled page is listed by its address, which a pattern need not match, so its reason is looked at too."""
    return file.held_back or bool(left_out(file.path, settings)) or "ASKBOOK_EXCLUDE" in file.reason
