"""The lines and the outline of a whole PDF, through PDFium. This runs in a process of its own."""

from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.errors import SourceError
from askbook.reading.formats.pdf.layout.page import PdfPage, read_page

# Reopen the file this often: PDFium keeps all that it has parsed, pictures too, until the file is closed.
_PAGES_AT_ONCE = 50
# About 2,000 full pages. Turning more than that into blocks would not fit a function of 512 MB.
_MAX_CHARACTERS = 6_000_000


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float | None


class Extracted(NamedTuple):
    title: str
    pages: list[PdfPage]
    outline: list[Bookmark]


def extract(path: str, max_pages: int) -> Extracted:
    try:
        with pdfium.PdfDocument(path) as document:
            if len(document) > max_pages:
                raise SourceError(
                    f"it has {len(document):,} pages, over the limit of {max_pages:,}; raise ASKBOOK_MAX_PAGES"
                )
            pages, characters = [], 0
            for number, page in numbered_pages(path, len(document)):
                pages.append(read_page(page, number))
                characters += sum(len(line.text) for line in pages[-1].lines)
                if characters > _MAX_CHARACTERS:
                    raise SourceError(f"it has over {_MAX_CHARACTERS:,} characters of text; split it")
            return Extracted(document.get_metadata_value("Title"), pages, _outline(document, pages))
    except (pdfium.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            raise SourceError("the PDF has a password; save a copy without one") from None
        raise SourceError("it is damaged or is not a PDF; export it again") from None


def numbered_pages(path: str, count: int) -> Iterator[tuple[int, pdfium.PdfPage]]:
    for start in range(0, count, _PAGES_AT_ONCE):
        with pdfium.PdfDocument(path) as document:
            for index in range(start, min(start + _PAGES_AT_ONCE, count)):
                page = document[index]
                yield index + 1, page
                page.close()


def _outline(document: pdfium.PdfDocument, pages: list[PdfPage]) -> list[Bookmark]:
    bookmarks = []
    for entry in document.get_toc():
        target, title = entry.get_dest(), " ".join(entry.get_title().split())
        if target is None or (index := target.get_index()) is None or index >= len(pages) or not title:
            continue
        mode, view = target.get_view()
        y = pages[index].height - view[1] if mode == api.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
        bookmarks.append(Bookmark(title, entry.level + 1, index + 1, y))
    return bookmarks
