"""Reads a PDF as one page of the book, in which every block links to `#page=N`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from askbook.errors import SourceError
from askbook.models.book import Block
from askbook.reading.assembling.titles import title_from_name
from askbook.reading.formats.dialect import escape_dollars
from askbook.reading.formats.glyphs import LOST_FORMULA, UNREADABLE
from askbook.reading.formats.isolation import isolated
from askbook.reading.formats.pdf.blocks import blocks_of_lines
from askbook.reading.formats.pdf.extraction import Extracted, extract
from askbook.reading.formats.pdf.headings import with_headings
from askbook.reading.formats.pdf.layout.lines import PICTURE, Line
from askbook.reading.formats.pdf.margins import body_lines, body_size
from askbook.reading.plan import ParsedPage, SourceFile
from askbook.reading.sources.decoding import tidy_text
from askbook.settings.reading import ReadingSettings

_NOT_A_TITLE = re.compile(r"untitled.*|microsoft word.*|.*\.(docx?|tex|dvi|pdf|indd|odt|html?|md)|about:blank", re.I)
_LISTED_PAGES = 10


def read_pdf(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    return page_of(isolated(partial(extract, max_pages=settings.max_pages), data, settings.max_parser_mb), entry)


def page_of(pdf: Extracted, entry: SourceFile) -> ParsedPage:
    _check_text(pdf)
    size = body_size(pdf.pages)
    pages = body_lines(pdf.pages, size)
    title = tidy_text(_title(pdf, pages, size)) or title_from_name(entry.path)
    found = blocks_of_lines(with_headings(pages, pdf.outline, size), size)
    # A line of accents with no letters under them leaves no text.
    blocks = [block for block in map(_tidied, found) if block.text.strip()]
    body = blocks[1:] if blocks and blocks[0].text == title else blocks
    return ParsedPage(
        path=entry.path,
        format="pdf",
        route=entry.route + entry.source,
        url=entry.url,
        title=title,
        blocks=(Block(kind="heading", text=title, level=1), *body),
        warnings=tuple(_warnings(entry.path, pdf, body)),
    )


def _tidied(block: Block) -> Block:
    text = block.text if block.kind in ("code", "math") else "\n".join(map(escape_dollars, block.text.split("\n")))
    return block.model_copy(update={"text": tidy_text(text)})


def _check_text(pdf: Extracted) -> None:
    lines = [line.text for page in pdf.pages for line in page.lines if line.text != PICTURE]
    if sum(page.is_picture for page in pdf.pages) > len(pdf.pages) / 2 or not lines:
        raise SourceError("it is a scanned PDF, with pictures of pages and no text; run OCR on it first")
    if sum(line.count(UNREADABLE) for line in lines) > sum(map(len, lines)) / 5:
        raise SourceError("its fonts do not say which letters they draw; export it again, or run OCR on it")


def _title(pdf: Extracted, pages: list[list[Line]], size: float) -> str:
    """From the metadata, or else the largest text of the first page, unless that is the first chapter's heading."""
    if (stated := pdf.title.strip()) and not _NOT_A_TITLE.fullmatch(stated):
        return stated
    first = next(filter(None, pages), [])
    largest = max((line.size for line in first), default=0)
    text = " ".join(line.text for line in first if line.size == largest)
    is_chapter = any(bookmark.title in text for bookmark in pdf.outline[:1]) or text[:1].isdigit()
    is_chapter = is_chapter or any(re.match(r"(?i)chapter \w", line.text) for line in first[:2])
    return text if largest > size * 1.15 and len(text) < 200 and not is_chapter else ""


def _warnings(path: str, pdf: Extracted, blocks: Sequence[Block]) -> Iterator[str]:
    # One such page is usually the cover.
    if (pictures := sum(page.is_picture for page in pdf.pages)) > 1:
        yield f"{path} has {pictures} pages that are only pictures; any text in them is missing."
    for mark, things in ((LOST_FORMULA, "formulas"), (UNREADABLE, "characters")):
        pages = list(dict.fromkeys(str(block.anchor).removeprefix("page=") for block in blocks if mark in block.text))
        if pages:
            listed = ", ".join(pages[:_LISTED_PAGES]) + (" and others" if len(pages) > _LISTED_PAGES else "")
            yield f"{path} has {things} that could not be read, marked {mark}, on page {listed}."
