"""Draws a sheet of a PDF, and finds the boxes of its words. This runs in a process of its own."""

import ctypes
import math
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as api

# In a script with no spaces, each character counts as a word.
WORD = re.compile(r"(?:[\u3040-\u9fff]|[^\s\u3040-\u9fff]+)\s*")
# Its text, then its left, top, width and height as shares of the sheet's width.
PlacedWord = tuple[str, float, float, float, float]

# With 32 levels to a colour, even a picture of noise this large fits the 6 MB of a Lambda function's reply.
_PIXELS = 2_000_000
_LEVELS = bytes(level // 8 * 255 // 31 for level in range(256))
# The room between two sheets in pages.css, as a share of their width.
_GAP = 0.02
_GRID = 10_000
_WITH_OWN_TEXT = (api.FPDF_ANNOT_FREETEXT, api.FPDF_ANNOT_WIDGET)
# A sentence that runs over is kept with the sheet on which it starts, so the next sheet's words are needed too.
_SHEETS_READ = 2


class Drawn(NamedTuple):
    png: bytes
    words: list[PlacedWord]
    sheets: int


def draw(path: str, number: int) -> Drawn | None:
    with pdfium.PdfDocument(path) as document:
        if number > len(document):
            return None
        words: list[PlacedWord] = []
        top = 0.0
        for index in range(number - 1, min(number - 1 + _SHEETS_READ, len(document))):
            page = document[index]
            words += _words(page, top)
            top += page.get_height() / page.get_width() + _GAP
        return Drawn(_png(_picture(document[number - 1])), words, len(document))


def _words(page: pdfium.PdfPage, offset: float) -> Iterator[PlacedWord]:
    text = page.get_textpage()
    codes = (api.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    # PDFium gives a hyphen at the end of a line as 2, with no break after it.
    letters = "".join(chr(code) if 2 < code < 0xD800 or 0xE000 <= code < 0xFFFE else " " for code in codes)
    for word in WORD.finditer(letters):
        ends = word.start(), word.start() + len(word[0].strip()) - 1
        left, top, width, height = _as_shown(page, [text.get_charbox(index, loose=True) for index in ends], _GRID)
        yield word[0], left / _GRID, round(top / _GRID + offset, 4), width / _GRID, height / _GRID


def _as_shown(page: pdfium.PdfPage, boxes: Sequence[Sequence[float]], width: int) -> tuple[int, int, int, int]:
    """The left, top, width and height of what holds the boxes, once the page is turned and drawn that wide."""
    height, xs, ys = round(width * page.get_height() / page.get_width()), [], []
    for x, y in (corner for box in boxes for corner in (box[:2], box[2:])):
        across, down = ctypes.c_int(), ctypes.c_int()
        api.FPDF_PageToDevice(page, 0, 0, width, height, 0, x, y, across, down)
        xs.append(across.value)
        ys.append(down.value)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def _picture(page: pdfium.PdfPage) -> pdfium.PdfBitmap:
    """Comments and form fields are not in the book. They are painted over, since removing one may uncover text."""
    scale = math.sqrt(_PIXELS / (page.get_width() * page.get_height()))
    bitmap = page.render(scale=scale, rev_byteorder=True, force_bitmap_format=api.FPDFBitmap_BGR)
    for index in range(api.FPDFPage_GetAnnotCount(page)):
        annotation, box = api.FPDFPage_GetAnnot(page, index), api.FS_RECTF()
        if api.FPDFAnnot_GetSubtype(annotation) in _WITH_OWN_TEXT and api.FPDFAnnot_GetRect(annotation, box):
            area = _as_shown(page, [(box.left, box.bottom, box.right, box.top)], bitmap.width)
            api.FPDFBitmap_FillRect(bitmap, *area, 0xFFFFFFFF)
        api.FPDFPage_CloseAnnot(annotation)
    return bitmap


def _png(bitmap: pdfium.PdfBitmap) -> bytes:
    """Written by hand, since Pillow would not fit the query function."""
    pixels = bytes(bitmap.buffer).translate(_LEVELS)
    rows = b"".join(b"\0" + pixels[start : start + 3 * bitmap.width] for start in range(0, len(pixels), bitmap.stride))
    header = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 2, 0, 0, 0)
    parts = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 4), b"IEND")
    chunks = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
