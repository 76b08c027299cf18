"""Reads a PDF as one page of the book, in which every block links to `#page=N`."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from askbook.errors import SourceError
from askbook.models.book import Block, LeftOut
from askbook.models.figures import Area, Figure, Origin
from askbook.reading.assembling.titles import title_from_name
from askbook.reading.figures.placing import placeholder, with_figures_placed
from askbook.reading.figures.scans import page_ranges
from askbook.reading.formats.dialect import escape_dollars
from askbook.reading.formats.glyphs import LOST_FORMULA, PICTURE, UNREADABLE
from askbook.reading.formats.isolation import isolated
from askbook.reading.formats.pdf.blocks import blocks_of_lines, figure_mark
from askbook.reading.formats.pdf.extraction import Extracted, extract
from askbook.reading.formats.pdf.headings import with_headings
from askbook.reading.formats.pdf.layout.shapes import Line
from askbook.reading.formats.pdf.layout.text import letters_of
from askbook.reading.formats.pdf.margins import body_lines, body_size
from askbook.reading.plan import ParsedPage, SourceFile
from askbook.reading.sources.decoding import tidy_text
from askbook.settings.reading import ReadingSettings

# What programs write when the author gives no title: their own name, the file's, or a numbered default.
_PLACEHOLDER = re.compile(
    r".*powerpoint.*|microsoft (word|excel).*|(untitled|no (slide )?title).*|about:blank|\W.*\W|\w+://.*"
    r"|(slide|document|presentation|title) ?\d*|.*\.(docx?|pptx?|xlsx?|od[tp]|rtf|txt|tex|dvi|pdf|indd|html?|\w?md)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{3,}")
# Ghostscript may give the letters of a bitmap font as dingbats.
_NO_LETTER = re.compile(f"[{UNREADABLE}\u2700-\u27bf]")


def read_pdf(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    return page_of(isolated(partial(extract, max_pages=settings.max_pages), data, settings.max_parser_mb), entry)


def page_of(pdf: Extracted, entry: SourceFile) -> ParsedPage:
    pages = body_lines(pdf.pages)
    _check_text(pages, has_scans=any(page.is_scan for page in pdf.pages))
    size = body_size(pages)
    title = tidy_text(_title(pdf, pages, size, entry.path)) or title_from_name(entry.path)
    found = blocks_of_lines(with_headings(pages, pdf.outline, size), size)
    # A line of accents with no letters under them leaves no text.
    blocks = [block for block in map(_tidied, found) if block.text.strip()]
    body = blocks[1:] if blocks and blocks[0].text == title else blocks
    margins = [line.text for page in pdf.pages[:1] for line in page.lines if line not in pages[0]]
    return ParsedPage(
        path=entry.path,
        format="pdf",
        route=entry.route + entry.source,
        url=entry.url,
        title=title,
        blocks=tuple(_with_pictures([Block(kind="heading", text=title, level=1), *body], pdf)),
        margins=(*margins, *(text for page in pdf.pages[:1] for text in page.watermarks)),
        left_out=tuple(_left_out(pdf, pages, blocks)),
        warnings=tuple(_warnings(entry.path, body)),
    )


def _tidied(block: Block) -> Block:
    text = block.text if block.kind in ("code", "math") else "\n".join(map(escape_dollars, block.text.split("\n")))
    return block.model_copy(update={"text": tidy_text(text)})


def _with_pictures(blocks: list[Block], pdf: Extracted) -> list[Block]:
    """Each figure goes before the block that has the next line of its page, and each scan after its page's blocks."""
    numbers = list(accumulate((_page_number(block) for block in blocks), max))
    added = defaultdict(list)
    for number, page in enumerate(pdf.pages, 1):
        start, stop = bisect_left(numbers, number), bisect_left(numbers, number + 1)
        for line, area in () if page.is_scan else page.figures.items():
            later = (letters_of(one.text)[:20] for one in page.lines[page.lines.index(line) :] if one.kind != "figure")
            letters = {at: letters_of(blocks[at].text) for at in range(start, stop)}
            start = next((at for one in later for at in letters if len(one) > 5 and one in letters[at]), stop)
            figure = Figure(origin=Origin(page=number, crop=area), description=figure_mark([line]))
            added[start].append(placeholder([figure], f"page={number}"))
    placed = with_figures_placed([one for at in range(len(blocks) + 1) for one in (*added[at], *blocks[at : at + 1])])
    for number, page in reversed(list(enumerate(pdf.pages, 1))):
        at = bisect_left(numbers, number + 1)
        placed[at:at] = _scan_blocks(number, list(page.figures.values())) if page.is_scan else ()
    return placed


def _scan_blocks(number: int, areas: Sequence[Area]) -> Iterator[Block]:
    """Any figures come after the transcript, so that they are hidden whenever a part of it is."""
    anchor = f"page={number}"
    yield Block(kind="paragraph", text="", anchor=anchor, scan=True, figures=(Figure(origin=Origin(page=number)),))
    if figures := tuple(Figure(origin=Origin(page=number, crop=area)) for area in areas):
        yield Block(kind="paragraph", text=PICTURE, anchor=anchor, figures=figures)


def _page_number(block: Block) -> int:
    return int((block.anchor or "0").removeprefix("page="))


def _check_text(pages: list[list[Line]], has_scans: bool) -> None:
    lines = [line.text for page in pages for line in page if line.text != PICTURE]
    if not (lines or has_scans):
        raise SourceError("it has no text; if it is a scanned PDF, run OCR on it first")
    if sum(len(_NO_LETTER.findall(line)) for line in lines) > sum(map(len, lines)) / 5:
        raise SourceError("its fonts do not say which letters they draw; export it again, or run OCR on it")


def _title(pdf: Extracted, pages: list[list[Line]], size: float, path: str) -> str:
    """From the metadata, or else the largest text of the first page, unless that is the first chapter's heading."""
    stated = pdf.title.strip()
    opening = " ".join([path, *(line.text for page in pdf.pages[:3] for line in page.lines)]).lower()
    # Placeholders come in every language. They are short, and share no word with the document.
    words = _WORD.findall(stated.lower())
    if (len(words) > 2 or any(word in opening for word in words)) and not _PLACEHOLDER.fullmatch(stated):
        return stated
    first = next(filter(None, pages), [])
    largest = max((line.size for line in first), default=0)
    text = " ".join(line.text for line in first if line.size == largest)
    is_chapter = any(bookmark.title in text for bookmark in pdf.outline[:1]) or text[:1].isdigit()
    is_chapter = is_chapter or any(re.match(r"(?i)chapter \w", line.text) for line in first[:2])
    return text if largest > size * 1.15 and len(text) < 200 and not is_chapter else ""


def _left_out(pdf: Extracted, pages: list[list[Line]], blocks: Sequence[Block]) -> Iterator[LeftOut]:
    written: dict[str | None, str] = defaultdict(str)
    for block in blocks:
        written[block.anchor] += block.text.lower()
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    for number, (page, lines) in enumerate(zip(pdf.pages, pages, strict=True), 1):
        # A sentence that runs over is kept with the page on which it starts.
        near = "".join(written[f"page={other}"] for other in range(number - 2, number + 1))
        words = _WORD.findall(" ".join(line.text for line in lines).lower())
        lost = (word for word in words if word not in near and letters_of(word) not in letters_of(near))
        page.left_out.update("word lost in layout" for _ in lost)
        for what, count in page.left_out.items():
            counts[what][number] = count
    for what, by_page in counts.items():
        yield LeftOut(what=what, count=sum(by_page.values()), where=page_ranges(by_page))


def _warnings(path: str, blocks: Sequence[Block]) -> Iterator[str]:
    for mark, things in ((LOST_FORMULA, "formulas"), (UNREADABLE, "characters")):
        if pages := {_page_number(block) for block in blocks if mark in block.text}:
            yield f"{path} has {things} that could not be read, marked {mark}, on {page_ranges(pages)}."
