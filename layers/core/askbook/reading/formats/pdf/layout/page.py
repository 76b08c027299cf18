"""Reads one page, and accounts for its words: each is in a line, or is counted as left out."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple
from unicodedata import normalize

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.reading.formats.glyphs import LOST_FORMULA
from askbook.reading.formats.pdf.layout.characters import Characters
from askbook.reading.formats.pdf.layout.direction import in_typed_order, is_right_to_left
from askbook.reading.formats.pdf.layout.drawing import Area, Frame, drawing_of
from askbook.reading.formats.pdf.layout.figures import CAPTION
from askbook.reading.formats.pdf.layout.lines import lines_of, plain_lines
from askbook.reading.formats.pdf.layout.shapes import Box, Line, Word
from askbook.reading.formats.pdf.layout.words import words_of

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
    figures: dict[Line, Area]
    is_scan: bool


def read_page(page: pdfium.PdfPage, number: int) -> PdfPage:
    """Text that is turned, such as a wide table or the label of an axis, follows the rest."""
    characters = Characters(page)
    directions = sorted((item for item in characters.by_turn.items() if item[1]), key=lambda item: -len(item[1]))
    left_out = Counter({"invisible word": characters.hidden_words, "comment or form field": _count_fields(page)})
    watermarks = [run.text for run in characters.slanted if run.size >= _SLANTED_WATERMARK]
    lines: list[Line] = []
    body: list[Word] = []
    figures: dict[Line, Area] = {}
    for turn, items in directions:
        frame = Frame(page, turn)
        drawing, width = drawing_of(page, frame), None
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
        found = lines_of(words, drawing)
        found = [line._replace(page=number) for line in (found if _is_faithful(found, words) else plain_lines(words))]
        figures |= _figure_areas(found, frame, width) if not lines else {}
        lines += found
    labels = {run.text: run for run in characters.slanted if run.size < _SLANTED_WATERMARK}
    lines += [Line(run.text, run.left, run.right, run.y, run.size, page=number) for run in labels.values()]
    left_out["watermark"] = len(watermarks)
    whole = Frame(page, 0).page
    share = _pictured_share(body, characters.pictures, whole)
    # Letters may also be drawn as outlines, which leaves a page with many shapes and no text.
    is_outlined = not body and api.FPDFPage_CountObjects(page.raw) - len(lines) > 20
    has_caption = any(CAPTION.match(line.text) for line in lines)
    is_scan = is_outlined or (share > 0.05 and not body) or (share > 0.6 and not has_caption)
    # A page that may be a scan is kept as a figure, and is reported since any words in the picture are not read.
    may_be_scan = share > 0.6 or (share > 0.3 and sum(len(word.text) for word in body) < _CAPTION_LENGTH)
    may_be_scan |= len(body) < _WORDS_ON_BACKGROUND and _pictured_share((), characters.pictures, whole) > 0.6
    left_out["page that is a scan or a picture"] = may_be_scan and not is_scan
    height = Frame(page, directions[0][0] if directions else 0).page.bottom
    # A picture of a whole page would show whatever part of its text is hidden from readers.
    return PdfPage(lines, height, +left_out, watermarks, {} if share > 0.6 and is_scan else figures, is_scan)


def _figure_areas(lines: Sequence[Line], frame: Frame, mirrored_width: float | None) -> dict[Line, Area]:
    """Leaves out icons, and what stands in the header or the footer."""
    areas = {}
    for line in lines:
        box = line.box
        if box and max(box.right - box.left, box.bottom - box.top) >= _SMALLEST_FIGURE and box.touches(frame.page.body):
            areas[line] = frame.area(box.mirrored(mirrored_width) if mirrored_width else box, _FIGURE_MARGIN)
    return areas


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


def _pictured_share(body: Sequence[Word], pictures: Sequence[Box], page: Box) -> float:
    """`body` holds the words between the page's header and footer. A picture behind them is only a background."""
    bare = [box for box in pictures if sum(box.holds(word.x, word.y) for word in body) < 3]
    return sum(box.area for box in bare) / max(page.area, 1)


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


@lru_cache(maxsize=256)
def letters_of(text: str) -> str:
    """Letters and digits alone, in a form that is the same whether or not they are raised or carry accents."""
    return re.sub(r"[\W_]+", "", normalize("NFKD", text).lower())


def _is_faithful(lines: Sequence[Line], words: Sequence[Word]) -> bool:
    """Whether the lines hold all the words, and keep together those that were drawn side by side."""
    text = "\n".join(line.text for line in lines)
    # The signs and numbers of a formula that is marked as not readable are accounted for by that mark.
    has_lost_formula = LOST_FORMULA in text
    expected = [word.text for word in words if not has_lost_formula or (len(word.text) > 6 and not word.font.is_math)]
    # TeX draws © as a letter in a circle.
    seen, written = (Counter(normalize("NFKD", part).lower()) for part in ("".join(expected), text.replace("©", "c")))
    if any(map(str.isalnum, seen - written)):
        return False
    parted = [
        one.text + other.text
        for one, other in pairwise(words)
        if one.y == other.y
        and 0 < other.left - one.right < 0.5 * one.size
        and f"{one.text} {other.text}" not in text
        and all(len(word.text) > 1 and word.text.isalpha() for word in (one, other))
    ]
    letters = letters_of(text) if len(parted) > 1 else ""
    return sum(letters_of(pair) not in letters for pair in parted) < 2
