"""Finds the characters that a reader cannot see, by rendering the page with and without its text.

One comparison covers every way to hide text: its colour, a box or picture over it, clipping, a hidden layer and more.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import sub
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.reading.formats.pdf.layout.drawing import Frame, fill_colour
from askbook.reading.formats.pdf.layout.shapes import Box

_PIXELS_ACROSS = 600
_MOST_PIXELS = 4_000_000
_MOST_LAYERS = 4
# Differences in a colour channel, out of 255: the least that can be read, and that between print and paper.
_LEGIBLE = 14
_PRINTED = 70
# In pixels, which are about as large as points.
_SMALLEST_TEXT = 2
# In these render modes, text is a stencil for what is painted next, such as a gradient.
_STENCILS = range(api.FPDF_TEXTRENDERMODE_FILL_CLIP, api.FPDF_TEXTRENDERMODE_CLIP + 1)


@dataclass(slots=True, eq=False)
class PageObject:
    """A picture or a run of text. `codes` holds a run's characters, by their index on the page."""

    handle: Any
    box: Box
    codes: dict[int, int] = field(default_factory=dict)


def hidden_characters(
    page: pdfium.PdfPage, text: pdfium.PdfTextPage, runs: Sequence[PageObject], pictures: Sequence[PageObject]
) -> set[int]:
    """Their indexes. `runs` are all the page's text objects. Text that OCR added to a scan does not count as hidden."""
    for picture in pictures:
        # Decoding pictures is slow, and only those that meet text matter.
        api.FPDFPageObj_SetIsActive(picture.handle, any(picture.box.touches(run.box) for run in runs))
    canvas = _Canvas(page, text, runs)
    unseen: dict[PageObject, list[int]] = {}
    for layer in _layers([run for run in runs if run.codes]):
        unseen |= canvas.unseen(layer)
    recognised = _ocr_text([run for run in unseen if len(unseen[run]) == len(run.codes)], runs, pictures, canvas)
    return {index for run, indexes in unseen.items() if run not in recognised for index in indexes}


def _layers(runs: Sequence[PageObject]) -> list[list[PageObject]]:
    """Runs that overlap are rendered apart, or a covered answer would seem to show through the text on top of it."""
    layers: dict[int, list[PageObject]] = defaultdict(list)
    bands: dict[int, list[tuple[float, float, float, float, int]]] = defaultdict(list)
    for run in runs:
        left, top, right, bottom = run.box
        near = [bands[band] for band in range(int(_on_paper(top) // 12), int(_on_paper(bottom) // 12) + 1)]
        taken = {
            layer
            for band in near
            for x1, y1, x2, y2, layer in band[-100:]
            if x1 < right - 1 and left + 1 < x2 and y1 < bottom - 1 and top + 1 < y2
        }
        layer = next((free for free in range(_MOST_LAYERS) if free not in taken), _MOST_LAYERS - 1)
        layers[layer].append(run)
        for band in near:
            band.append((*run.box, layer))
    return list(layers.values())


def _on_paper(depth: float) -> float:
    """A damaged file may give any number. No page is longer than 200 inches."""
    return min(depth, 14_400) if depth > 0 else 0


def _ocr_text(
    unseen: Sequence[PageObject], runs: Sequence[PageObject], pictures: Sequence[PageObject], canvas: "_Canvas"
) -> set[PageObject]:
    """OCR puts unpainted text over a scan, or ordinary text beneath it, at the places where the scan shows print."""
    pictured = {run for run in unseen if any(picture.box.holds(*run.box.centre) for picture in pictures)}
    if not pictured:
        return set()
    printed = {run for run in pictured if canvas.shows_print(run)}
    unpainted = {run for run in pictured if not _opacity(run)}
    page = canvas.frame.page
    typed = sum(len(run.codes) for run in runs if run not in pictured and page.body.holds(*run.box.centre))
    is_mostly_pictured = typed < sum(len(run.codes) for run in pictured)
    is_scan = is_mostly_pictured and sum(picture.box.area for picture in pictures) > page.area / 2
    if is_scan and 2 * len(printed) > len(pictured):
        # A word that was blanked out on the scan stays hidden, but a faint one is read.
        return {run for run in pictured if canvas.shows_print(run, _LEGIBLE)}
    return unpainted if is_scan else unpainted & printed


def _opacity(run: PageObject) -> float:
    is_painted = api.FPDFTextObj_GetTextRenderMode(run.handle) != api.FPDF_TEXTRENDERMODE_INVISIBLE
    return fill_colour(run.handle)[3] / 255 if is_painted else 0


@lru_cache(maxsize=1)
def _buffers(length: int) -> tuple[bytearray, bytearray]:
    """Pages share them, since fresh memory for each costs more than the rendering."""
    return bytearray(length), bytearray(length)


class _Canvas:
    """Renders a page, at three bytes to a pixel. `_ground` is the page without any text."""

    def __init__(self, page: pdfium.PdfPage, text: pdfium.PdfTextPage, runs: Sequence[PageObject]) -> None:
        self._page, self._text, self.frame = page, text.raw, Frame(page, 0)
        self._left, _, _, self._top = page.get_bbox()
        width, height = max(self.frame.page.right, 1), max(self.frame.page.bottom, 1)
        self._scale = min(max(_PIXELS_ACROSS / min(width, height), 1), math.sqrt(_MOST_PIXELS / width / height))
        self._width, self._height = math.ceil(width * self._scale), math.ceil(height * self._scale)
        self._edges = [ctypes.c_double() for _ in range(4)]
        for run in runs:
            api.FPDFPageObj_SetIsActive(run.handle, False)
        self._ground, self._pixels = _buffers(3 * self._width * self._height)
        self._render((), self._ground)

    def unseen(self, layer: Sequence[PageObject]) -> dict[PageObject, list[int]]:
        self._render(layer, self._pixels)
        return {run: self._unseen_in(run) for run in layer}

    def _render(self, runs: Sequence[PageObject], pixels: bytearray) -> None:
        size, buffer = (self._width, self._height), (ctypes.c_ubyte * len(pixels)).from_buffer(pixels)
        ctypes.memset(buffer, 255, len(pixels))
        bitmap = api.FPDFBitmap_CreateEx(*size, api.FPDFBitmap_BGR, buffer, 3 * self._width)
        for run in runs:
            api.FPDFPageObj_SetIsActive(run.handle, True)
        unturned = -self._page.get_rotation() // 90 % 4
        api.FPDF_RenderPageBitmap(bitmap, self._page.raw, 0, 0, *size, unturned, api.FPDF_ANNOT)
        for run in runs:
            api.FPDFPageObj_SetIsActive(run.handle, False)
        api.FPDFBitmap_Destroy(bitmap)

    def _unseen_in(self, run: PageObject) -> list[int]:
        """The characters of a run that leave no mark, or all of them if it is too faint or too small."""
        pixels, ground, blank, is_legible = self._pixels, self._ground, [], False
        is_thin = min(run.box.right - run.box.left, run.box.bottom - run.box.top) * self._scale < _SMALLEST_TEXT
        if is_thin and _font_size(self._text, min(run.codes)) * self._scale <= _SMALLEST_TEXT:
            return list(run.codes)
        for index in run.codes:
            starts, length = self._rows(index)
            is_marked = False
            for start in starts:
                if (row := pixels[start : start + length]) != (behind := ground[start : start + length]):
                    is_marked = True
                    if is_legible := is_legible or max(map(abs, map(sub, row, behind))) >= _LEGIBLE:
                        break
            if not is_marked:
                blank.append(index)
        return [index for index in (blank if is_legible else run.codes) if not self._shows_otherwise(run, index)]

    def _shows_otherwise(self, run: PageObject, index: int) -> bool:
        """Whether a reader sees a character although it left no mark here."""
        if api.FPDFTextObj_GetTextRenderMode(run.handle) in _STENCILS:
            return self.shows_print(run, _LEGIBLE)
        if run.codes[index] < 0x100 or api.FPDFFont_GetIsEmbedded(api.FPDFTextObj_GetFont(run.handle)):
            return False
        # This machine may lack a font that the reader's has, so only the colour can be judged.
        red, green, blue, _ = fill_colour(run.handle)
        behind = (self._ground[start : start + 3] for start in self._rows(index)[0])
        contrast = max((max(map(abs, map(sub, pixel, (blue, green, red)))) for pixel in behind), default=0)
        return contrast * _opacity(run) >= _LEGIBLE

    def shows_print(self, run: PageObject, contrast: int = _PRINTED) -> bool:
        """Whether the page without its text has sharp marks where a third of the run's characters stand."""
        marked = 0
        for index in run.codes:
            starts, length = self._rows(index)
            greens = b"".join(self._ground[start + 1 : start + length : 3] for start in starts)
            marked += max(greens, default=0) - min(greens, default=0) >= contrast
        return 3 * marked >= len(run.codes)

    def _rows(self, index: int) -> tuple[range, int]:
        """Where each row of a character's pixels starts, and its length, less the edges that neighbours may share."""
        left, right, bottom, top = self._edges
        api.FPDFText_GetCharBox(self._text, index, left, right, bottom, top)
        scale, stride, inset = self._scale, 3 * self._width, (right.value - left.value) / 6
        x1, x2 = (left.value + inset - self._left) * scale, (right.value - inset - self._left) * scale
        y1, y2 = (self._top - top.value) * scale, (self._top - bottom.value) * scale
        # Rendering moves a character onto whole pixels, which may take a dash or a decimal point out of its box.
        if y2 - y1 < 2:
            y1, y2 = y1 - 1, y2 + 1
        if x2 - x1 < 1.5:
            x1 -= 1
        if not (0 <= x1 <= x2 < self._width and 0 <= y1 <= y2 < self._height):
            x1, x2, y1, y2 = max(x1, 0), min(x2, self._width - 1), max(y1, 0), min(y2, self._height - 1)
            if not (x1 <= x2 and y1 <= y2):
                return range(0), 0
        return range(int(y1) * stride + 3 * int(x1), int(y2 + 1) * stride, stride), 3 * (int(x2) - int(x1) + 1)


def _font_size(text: Any, index: int) -> float:
    """The smaller of a character's two scales, since text may be squeezed to a line."""
    matrix = api.FS_MATRIX()
    api.FPDFText_GetMatrix(text, index, matrix)
    scale = min(math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d))
    return float(abs(api.FPDFText_GetFontSize(text, index)) * scale)
