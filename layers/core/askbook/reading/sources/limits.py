"""The limits on a source's size, and their error messages."""

from collections.abc import Iterable

from askbook.errors import SourceError
from askbook.reading.plan import ParsedPage
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import FORMATS, MIB
from askbook.settings.reading import ReadingSettings

# What a block costs of a `Budget`, where an element costs 1.
BLOCK_PARTS = 2
_PARTS_PER_MIB = 50_000
# A block takes this much memory however short its text is, counted in bytes of text that take as much.
_BLOCK_BYTES = 100


class Budget:
    """Counts the parts of one page: elements, cells, lines. Memory follows these, and a small file can make many."""

    def __init__(self, settings: ReadingSettings) -> None:
        self._limit = self._left = float(settings.max_page_mb * _PARTS_PER_MIB)

    def spend(self, parts: float) -> None:
        self._left -= parts
        if self._left < 0:
            raise SourceError(
                f"it makes more than {self._limit:,.0f} elements, table cells or lines; "
                "split it or raise ASKBOOK_MAX_PAGE_MB"
            )


class BookSize:
    """Adds up pages as they are read or loaded, so that a book is refused before it fills the memory."""

    def __init__(self, settings: ReadingSettings) -> None:
        self._limit, self._bytes = settings.max_book_mb, 0

    def add(self, pages: Iterable[ParsedPage]) -> None:
        for page in pages:
            self._bytes += sum(len(block.text.encode()) + _BLOCK_BYTES for block in page.blocks)
            self._bytes += sum(map(len, page.links))
        if self._bytes > self._limit * MIB:
            raise SourceError(
                f"The book has more than {self._limit} MiB of text. Narrow it with ASKBOOK_INCLUDE or "
                "ASKBOOK_EXCLUDE, publish it as several books, or raise ASKBOOK_MAX_BOOK_MB."
            )


def check_page_count(count: int, settings: ReadingSettings) -> None:
    if count > settings.max_pages:
        raise SourceError(
            f"The book has {count:,} pages, over the limit of {settings.max_pages:,}. "
            "Narrow it with ASKBOOK_INCLUDE or ASKBOOK_EXCLUDE, or raise ASKBOOK_MAX_PAGES."
        )


def size_error(size: int, kind: str, settings: ReadingSettings) -> str | None:
    if size == 0:
        return "it is empty; restore it or delete it"
    holds_pictures = FORMATS[kind].holds_pictures
    name, limit = ("FILE", settings.max_file_mb) if holds_pictures else ("PAGE", settings.max_page_mb)
    if size > limit * MIB:
        return f"it is {size / MIB:,.1f} MiB, over the limit of {limit} MiB; split it or raise ASKBOOK_MAX_{name}_MB"
    return None


def read_member(files: Files, path: str, settings: ReadingSettings) -> bytes:
    """A file that an EPUB or an LMS export lists, which has the size limit of a page."""
    if path not in files.sizes:
        raise SourceError(f"{path} is missing")
    if fault := size_error(files.sizes[path], "html", settings):
        raise SourceError(f"{path}: {fault}")
    return files.read(path)
