"""Records what a publish leaves out of its source, so that a later one can recognise it under another name."""

import hashlib
import heapq
import re
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from pydantic import Field

from askbook.errors import SourceError
from askbook.models.base import Frozen
from askbook.models.book import Block, Book, Rules, Skipped
from askbook.models.editions import Omissions
from askbook.publishing.checks.changes import sentences_of
from askbook.reading.sources.files import Files, MemoryFiles
from askbook.reading.sources.kinds import MIB, format_of, suffix_of
from askbook.reading.sources.selection import left_out
from askbook.settings import Settings

# What one call can fetch in its time. Any further files are known by their paths alone.
_MOST_FILES, _MOST_BYTES = 500, 256 * MIB
# Sampling a file means parsing it. Those that one publish has no time for are sampled by the next.
_SAMPLED_BYTES, _SAMPLING_SECONDS, _SAMPLED_PHRASES = 4 * MIB, 10, 32


class Digests(Frozen):
    by_path: dict[str, str]
    ignore_marks: dict[str, int]
    samples: dict[str, tuple[int, ...]] = Field(default_factory=dict)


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

    def sample(self, path: str, blocks: Iterable[Block]) -> None:
        """Note enough of a file that has been read to know it again after an edit."""
        phrases = phrases_of(sentence for block in blocks for sentence in sentences_of(block.text))
        self.digests.samples[self.digests.by_path[path]] = tuple(heapq.nsmallest(_SAMPLED_PHRASES, phrases))


def phrases_of(sentences: Iterable[str]) -> set[int]:
    """A hash of each run of three words."""
    split = (re.findall(r"\w+", sentence.lower()) for sentence in sentences)
    return {zlib.crc32(" ".join(words[at : at + 3]).encode()) for words in split for at in range(len(words) - 2)}


def digests_of_hidden(
    files: Files,
    skipped: Iterable[Skipped],
    settings: Settings,
    earlier: Omissions,
    read_book: Callable[[Files, Settings], Book],
) -> Digests:
    """`read_book` is passed in, since the later stages that import this module are packaged without the parsers."""
    paths = [file.path for file in skipped if _is_hidden(file, settings) and format_of(file.path)]
    digesting, room = DigestingFiles(files), _MOST_BYTES
    deadline, no_rules = time.monotonic() + _SAMPLING_SECONDS, settings.model_copy(update=dict(Rules()))
    for path in sorted(filter(files.sizes.get, paths), key=files.sizes.__getitem__)[:_MOST_FILES]:
        if (room := room - files.sizes[path]) >= 0:
            with suppress(SourceError):
                data = digesting.read(path)
                is_new = digesting.digests.by_path[path] not in earlier.samples
                if is_new and len(data) <= _SAMPLED_BYTES and time.monotonic() < deadline:
                    pages = read_book(MemoryFiles({f"file{suffix_of(path)}": data}), no_rules).pages
                    digesting.sample(path, (block for page in pages for block in page.blocks))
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
        samples={digest: sample for batch in batches for digest, sample in batch.samples.items()},
        reads_notes=bool(settings.speaker_notes),
        with_notes=tuple(part.path for part in book.left_out if "speaker note" in part.what),
        with_unseen=tuple(part.path for part in book.left_out if part.what == "hidden word"),
    )


def _is_hidden(file: Skipped, settings: Settings) -> bool:
    """A crawled page is listed by its address, which a pattern need not match, so its reason is looked at too."""
    return file.held_back or bool(left_out(file.path, settings)) or "ASKBOOK_EXCLUDE" in file.reason
