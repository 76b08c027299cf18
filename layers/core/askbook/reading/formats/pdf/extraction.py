"""The lines and the outline of a PDF, and a count of what each page leaves out. This runs in a process of its own."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.errors import SourceError
from askbook.reading.formats.pdf.layout.characters import Characters
from askbook.reading.formats.pdf.layout.direction import in_typed_order, is_right_to_left
from askbook.reading.formats.pdf.layout.drawing import Bounds, Drawing, Frame, drawing_of, objects_of
from askbook.reading.formats.pdf.layout.figures import CAPTION
from askbook.reading.formats.pdf.layout.lines import lines_of
from askbook.reading.formats.pdf.layout.shapes import Box, Line, Word
from askbook.reading.formats.pdf.layout.words import words_of

# Reopen the file this often: PDFium keeps all that it has parsed, pictures too, until the file is closed.
_PAGES_AT_ONCE = 50
# About 2,000 full pages. Turning more than that into blocks would not fit a function of 512 MB.
_MAX_CHARACTERS = 6_000_000
# In points. Slanted text that is smaller than this is a label, as on the axis of a chart.
_SLANTED_WATERMARK = 20
# A page with a large picture and fewer characters than this may be a scan with a typed caption.
_CAPTION_LENGTH = 200
# A picture with this many words over it is a background. With fewer, it may be a scan with a typed note.
_WORDS_ON_BACKGROUND = 10
# In points. A smaller figure is an icon.
_SMALLEST_FIGURE, _FIGURE_MARGIN = 40, 3
_FIELDS = (api.FPDF_ANNOT_FREETEXT, api.FPDF_ANNOT_TEXT, api.FPDF_ANNOT_WIDGET)


class PdfPage(NamedTuple):
    """`left_out` counts each kind of thing that is not in `lines`. `watermarks` holds the text of those removed.

    `figures` has the area that each figure's line stands for.
    """

    lines: list[Line]
    height: float
    left_out: Counter[str]
    watermarks: list[str]
    figures: dict[Line, Bounds]
    is_scan: bool = False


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
            for number, page in _numbered_pages(path, len(document)):
                pages.append(_read_page(page, number))
                characters += sum(len(line.text) for line in pages[-1].lines)
                if characters > _MAX_CHARACTERS:
                    raise SourceError(f"it has over {_MAX_CHARACTERS:,} characters of text; split it")
            return Extracted(document.get_metadata_value("Title"), pages, _outline(document, pages))
    except (pdfium.PdfiumError, UnicodeError) as error:
        if "password" in str(error).lower():
            raise SourceError("the PDF has a password; save a copy without one") from None
        raise SourceError("it is damaged or is not a PDF; export it again") from None


def _numbered_pages(path: str, count: int) -> Iterator[tuple[int, pdfium.PdfPage]]:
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


def _read_page(page: pdfium.PdfPage, number: int) -> PdfPage:
    """Text that is turned, such as a wide table or the label of an axis, follows the rest."""
    characters = Characters(page)
    directions = sorted((item for item in characters.by_turn.items() if item[1]), key=lambda item: -len(item[1]))
    left_out = Counter({"invisible word": characters.hidden_words, "comment or form field": _count_fields(page)})
    watermarks = [run.text for run in characters.slanted if run.size >= _SLANTED_WATERMARK]
    lines: list[Line] = []
    body: list[Word] = []
    figures: dict[Line, Bounds] = {}
    for turn, items in directions:
        frame = Frame(page, turn)
        drawing, width = drawing_of(page, frame), None
        if struck := _take_struck_out(items, drawing):
            left_out["struck-out word"] += len(words_of([item for item in items if item in struck], ()))
            items = [item for item in items if item not in struck]
        if characters.has_right_to_left:
            width = frame.page.right if is_right_to_left(items) else None
            items, drawing = in_typed_order(items, width), drawing.mirrored(width) if width else drawing
        words = words_of(items, drawing.across)
        stamped, numbers = _watermark(words), _line_numbers(words)
        watermarks += [" ".join(word.text for word in stamped)] if stamped else []
        left_out["line number of a listing"] += len(numbers)
        removed, between_margins = {*stamped, *numbers}, frame.page.body
        words = [word for word in words if word not in removed]
        body += [word for word in words if between_margins.holds(word.x, word.y)]
        found = [line._replace(page=number) for line in lines_of(words, drawing)]
        figures |= _figure_areas(found, frame, width) if not lines else {}
        lines += found
    labels = {run.text: run for run in characters.slanted if run.size < _SLANTED_WATERMARK}
    lines += [Line(run.text, run.left, run.right, run.y, run.size, page=number) for run in labels.values()]
    left_out["watermark"] = len(watermarks)
    height = Frame(page, directions[0][0] if directions else 0).page.bottom
    return _with_scan_verdict(PdfPage(lines, height, +left_out, watermarks, figures), page, body, characters.pictures)


def _with_scan_verdict(read: PdfPage, page: pdfium.PdfPage, body: Sequence[Word], pictures: Sequence[Box]) -> PdfPage:
    """A scan is transcribed. A page that only may be one keeps its figures, and is counted as left out.

    `body` holds the words between the page's header and footer. A picture behind them is only a background.
    """
    area = max(Frame(page, 0).page.area, 1)
    share = sum(box.area for box in pictures if sum(box.holds(word.x, word.y) for word in body) < 3) / area
    if share > 0.6 and not (body and any(CAPTION.match(line.text) for line in read.lines)):
        # As a figure, the whole page would show whatever part of its text is hidden from readers.
        return read._replace(is_scan=True, figures={})
    # Letters may also be drawn as outlines, which leaves a page with many shapes and no text.
    shapes = objects_of(page, Frame(page, 0), (api.FPDF_PAGEOBJ_PATH, api.FPDF_PAGEOBJ_IMAGE))
    if not body and (share > 0.05 or any(islice(shapes, 20, None))):
        return read._replace(is_scan=True)
    has_only_caption = share > 0.3 and sum(len(word.text) for word in body) < _CAPTION_LENGTH
    has_only_note = len(body) < _WORDS_ON_BACKGROUND and sum(box.area for box in pictures) > 0.6 * area
    if share > 0.6 or has_only_caption or has_only_note:
        read.left_out["page that is a scan or a picture"] = 1
    return read


def _figure_areas(lines: Sequence[Line], frame: Frame, mirrored_width: float | None) -> dict[Line, Bounds]:
    """Leaves out icons, and what stands in the header or the footer."""
    areas = {}
    for line in lines:
        box = line.box
        if box and max(box.right - box.left, box.bottom - box.top) >= _SMALLEST_FIGURE and box.touches(frame.page.body):
            areas[line] = frame.area(box.mirrored(mirrored_width) if mirrored_width else box, _FIGURE_MARGIN)
    return areas


def _take_struck_out(characters: Sequence[Word], drawing: Drawing) -> set[Word]:
    """The characters that a rule runs through and ends with, as a diagram's lines do not. The rule is removed."""
    by_depth = sorted(characters, key=lambda item: item.y) if drawing.across else []
    depths, struck = [item.y for item in by_depth], set[Word]()
    for rule in list(drawing.across):
        below = by_depth[bisect(depths, rule.top + 1) : bisect(depths, rule.top + 12)]
        hit = [
            item for item in below if rule.left < item.x < rule.right and 0.15 < (item.y - rule.top) / item.size < 0.45
        ]
        letters = [item for item in hit if item.text.isalnum() and not item.font.is_math]
        if len(letters) > 1 and sum(item.right - item.left for item in hit) > 0.7 * (rule.right - rule.left):
            struck.update(hit)
            drawing.across.remove(rule)
    return struck


def _line_numbers(words: Sequence[Word]) -> list[Word]:
    """Small numbers that are followed by nothing but code."""
    rows = (list(row) for _, row in groupby(words, key=lambda word: word.y))
    numbered = ((first, rest) for first, *rest in rows if rest and first.text.isdigit())
    return [first for first, rest in numbered if first.size < 0.95 * rest[0].size and all(w.font.is_mono for w in rest)]


def _count_fields(page: pdfium.PdfPage) -> int:
    """Their text is kept apart from the page's, and is not read."""
    count = 0
    for index in range(api.FPDFPage_GetAnnotCount(page.raw)):
        annotation = api.FPDFPage_GetAnnot(page.raw, index)
        count += api.FPDFAnnot_GetSubtype(annotation) in _FIELDS
        api.FPDFPage_CloseAnnot(annotation)
    return count


def _watermark(words: Sequence[Word]) -> list[Word]:
    """Large words that are printed across smaller ones, with the rest of their lines."""
    usual = median([word.size for word in words] or [0])
    large = [word for word in words if word.size >= 1.5 * usual and word.text[0].isalnum() and not word.font.is_math]
    crossing = set()
    for word in large[:100]:
        smaller = (other for other in words if other.size * 1.5 <= word.size)
        if sum(word.left < other.x < word.right and word.top < other.middle < word.y for other in smaller) >= 2:
            crossing.add((word.y, word.size))
    return [word for word in words if (word.y, word.size) in crossing]
