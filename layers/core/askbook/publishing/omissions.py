"""Records what a publish leaves out of its source, so that a later one can recognise it under another name."""

import hashlib
import heapq
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from askbook.editions.files import load_omissions
from askbook.errors import EditionError, SourceError
from askbook.models.book import Block, Book, Rules, Skipped
from askbook.models.editions import Edition, Omissions, Pointer
from askbook.ports import Blobs
from askbook.publishing.losses import phrases_of, sentences_of
from askbook.reading.sources.files import Files, MemoryFiles
from askbook.reading.sources.kinds import MIB, format_of, is_picture, suffix_of
from askbook.reading.sources.selection import excluded, left_out
from askbook.settings import Settings

SELECTORS = ("content_selector", "ignore_selector")
# What one call can fetch in its time. Any further files are known by their paths alone.
_MOST_FILES, _MOST_BYTES = 500, 256 * MIB
# Sampling a file means parsing it. Those that one publish has no time for are sampled by the next.
_SAMPLED_BYTES, _SAMPLING_SECONDS, _SAMPLED_PHRASES = 4 * MIB, 10, 32


class RecordingFiles:
    """Files that keep a `record` of each one that is read."""

    def __init__(self, files: Files) -> None:
        self._files, self.sizes, self.skipped = files, files.sizes, files.skipped
        self.record = Omissions()

    def read(self, path: str) -> bytes:
        data = self._files.read(path)
        if is_picture(path):
            self.note_picture(path, data)
        else:
            self.record.read[path] = _digest(data)
        if marks := data.count(b"askbook-ignore"):
            self.record.ignore_marks[path] = marks
        return data

    def note_picture(self, path: str, data: bytes | None) -> None:
        """`data` is None for a site's picture that is excluded, and so was not downloaded."""
        if data is None:
            self.record.files[path] = ""
        else:
            self.record.pictures[path] = _digest(data)

    def sample(self, path: str, blocks: Iterable[Block]) -> None:
        """Note enough of a file that has been read to know it again after an edit."""
        phrases = set(phrases_of(sentence for block in blocks for sentence in sentences_of(block.text)))
        self.record.samples[self.record.read[path]] = tuple(heapq.nsmallest(_SAMPLED_PHRASES, phrases))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def hidden_files(
    files: Files,
    skipped: Iterable[Skipped],
    settings: Settings,
    earlier: Omissions,
    read_book: Callable[[Files, Settings], Book],
) -> Omissions:
    """Digests of the pages and pictures that the author's rules keep from being read, and samples of the pages.

    `read_book` is passed in, since the later stages that import this module are packaged without the parsers.
    """
    pages = [file.path for file in skipped if _is_hidden(file, settings) and format_of(file.path)]
    pictures = [path for path in files.sizes if is_picture(path) and excluded(path, settings)]
    paths = sorted(filter(files.sizes.get, pages + pictures), key=lambda path: (is_picture(path), files.sizes[path]))
    recording, room, digests = RecordingFiles(files), _MOST_BYTES, dict.fromkeys(pictures, "")
    deadline, no_rules = time.monotonic() + _SAMPLING_SECONDS, settings.model_copy(update=dict(Rules()))
    for path in paths[:_MOST_FILES]:
        if (room := room - files.sizes[path]) >= 0:
            with suppress(SourceError):
                digests[path] = _digest(data := recording.read(path))
                is_new = format_of(path) and digests[path] not in earlier.samples
                if is_new and len(data) <= _SAMPLED_BYTES and time.monotonic() < deadline:
                    book = read_book(MemoryFiles({f"file{suffix_of(path)}": data}), no_rules)
                    recording.sample(path, (block for page in book.pages for block in page.blocks))
    return Omissions(files=digests, samples=recording.record.samples)


def omissions_of(book: Book, parts: Sequence[Omissions], settings: Settings) -> Omissions:
    """A book's whole record, from the `parts` that planning and reading it made."""
    read = {path: digest for part in parts for path, digest in part.read.items()}
    hidden = {file.path: read.get(file.path, "") for file in book.skipped if _is_hidden(file, settings)}
    skipped = {file.path for file in book.skipped}
    return Omissions(
        rules=settings.rules,
        files=hidden | {path: digest for part in parts for path, digest in part.files.items()},
        read={path: digest for path, digest in read.items() if path not in skipped},
        pictures={path: digest for part in parts for path, digest in part.pictures.items()},
        skipped=tuple(file.path for file in book.skipped if not (file.failed or file.path in hidden)),
        ignore_marks={path: count for part in parts for path, count in part.ignore_marks.items()},
        samples={digest: sample for part in parts for digest, sample in part.samples.items()},
        reads_notes=bool(settings.speaker_notes),
        with_notes=tuple(part.path for part in book.left_out if "speaker note" in part.what),
        with_unseen=tuple(part.path for part in book.left_out if part.what.endswith("hidden word")),
    )


def _is_hidden(file: Skipped, settings: Settings) -> bool:
    """A crawled page is listed by its address, which a pattern need not match, so its reason is looked at too."""
    return file.held_back or bool(left_out(file.path, settings)) or "ASKBOOK_EXCLUDE" in file.reason


def rolled_back(pointer: Pointer) -> Edition | None:
    """The previous edition, if it was published after the live one."""
    is_newer = pointer.live and pointer.previous and pointer.previous.ticket > pointer.live.ticket
    return pointer.previous if is_newer else None


def earlier_omissions(blobs: Blobs, pointer: Pointer | None) -> Omissions:
    """What the live edition leaves out, and what an edition that was rolled back did. A damaged record is skipped."""
    known = Omissions()
    for edition in filter(None, [rolled_back(pointer), pointer.live] if pointer else []):
        with suppress(EditionError):
            known = _joined(known, load_omissions(blobs, edition))
    return known


def handed_on(known: Omissions, new: Omissions, pages: Iterable[str]) -> Omissions:
    """The `new` edition's own record, with all that was hidden before and that its `pages` and pictures do not show."""
    paths, digests = {*pages, *new.pictures}, {*new.read.values(), *new.pictures.values()}
    still = {
        "files": {path: digest for path, digest in known.files.items() if path not in paths and digest not in digests},
        "with_notes": () if new.reads_notes else known.with_notes,
    }
    joined = _joined(known.model_copy(update=still), new)
    samples = {digest: joined.samples[digest] for digest in joined.files.values() if digest in joined.samples}
    return joined.model_copy(update={"samples": samples})


def _joined(older: Omissions, newer: Omissions) -> Omissions:
    selectors = {name: getattr(newer.rules, name) or getattr(older.rules, name) for name in SELECTORS}
    return newer.model_copy(
        update={
            "rules": newer.rules.model_copy(update=selectors),
            "files": older.files | {path: digest or older.files.get(path, "") for path, digest in newer.files.items()},
            "samples": older.samples | newer.samples,
            "sentences": older.sentences | newer.sentences,
            "with_notes": tuple(dict.fromkeys((*older.with_notes, *newer.with_notes))),
        }
    )
