"""Reads the characters that a page shows from PDFium, each with its place, font and direction."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.reading.formats.glyphs import UNREADABLE
from askbook.reading.formats.pdf.layout.direction import RIGHT_TO_LEFT, take_vertical
from askbook.reading.formats.pdf.layout.drawing import Frame, objects_of
from askbook.reading.formats.pdf.layout.shapes import FIRST_CJK, Font, Word
from askbook.reading.formats.pdf.layout.symbols import ACCENTS, character, font_of, is_accent
from askbook.reading.formats.pdf.layout.visibility import PageObject, hidden_characters

_FontName = ctypes.c_char * 128
_Drawn = tuple[int, int, bool, PageObject | None]
# The scripts of India and South-East Asia, which draw a syllable as several glyphs.
_CLUSTERED = re.compile("[\u0900-\u109f\u1780-\u17ff]")
_ACCENTED = {code: chr(code) for code in range(0xC0, 0x100)} | {0xD7: "Œ", 0xDF: "SS", 0xF7: "œ", 0xFF: "ß"}


class Characters:
    """`by_turn` holds those that run in each direction, counted in quarter turns, and `slanted` whole runs of the rest.

    If the page `has_right_to_left` text, its spaces are characters too.
    """

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._text = page.get_textpage()
        self._frames = [Frame(page, turn) for turn in range(4)]
        self.by_turn: dict[int, list[Word]] = defaultdict(list)
        self.slanted: list[Word] = []
        runs, pictures = dict[bytes, PageObject](), list[PageObject]()
        for handle, kind, box, _ in objects_of(page, self._frames[0], (api.FPDF_PAGEOBJ_TEXT, api.FPDF_PAGEOBJ_IMAGE)):
            if kind == api.FPDF_PAGEOBJ_TEXT:
                runs[bytes(handle)] = PageObject(handle, box)
            else:
                pictures.append(PageObject(handle, box))
        self.pictures = [picture.box for picture in pictures]
        drawn = list(self._drawn(runs))
        text = "".join([chr(code) for _, code, _, _ in drawn])
        self.has_right_to_left = bool(RIGHT_TO_LEFT.search(text))
        hidden = hidden_characters(page, self._text, list(runs.values()), pictures) if drawn else set()
        self.hidden_words = 0
        if hidden:
            self.hidden_words = len("".join(chr(item[1]) if item[0] in hidden else " " for item in drawn).split())
            drawn = [item for item in drawn if item[0] not in hidden]
        clusters = _clusters(runs.values()) if _CLUSTERED.search(text) else {}
        self._place([item for item in drawn if clusters.get(item[3]) != 0], clusters)
        if max(text, default="") >= FIRST_CJK:
            vertical = take_vertical(self.by_turn[0], self._frames[0].page.right)
            self.by_turn[3] = sorted(self.by_turn[3] + vertical, key=lambda item: item.order)

    def _drawn(self, runs: dict[bytes, PageObject]) -> Iterator[_Drawn]:
        """Each character's index and code, whether the code is Unicode, and its run unless it is a space."""
        raw, high = self._text.raw, 0
        for index in range(self._text.count_chars()):
            code = api.FPDFText_GetUnicode(raw, index)
            # PDFium gives a character beyond U+FFFF as two surrogates.
            if 0xD800 <= code < 0xDC00:
                high = code
                continue
            if code >= 0xDC00:
                code = 0x10000 + ((high & 0x3FF) << 10) + (code & 0x3FF) if code < 0xE000 else code
                code = code if code < 0x110000 else ord(UNREADABLE)
            is_unicode = api.FPDFText_HasUnicodeMapError(raw, index) != 1
            if is_unicode and chr(code).isspace():
                yield index, code, True, None
            elif run := runs.get(bytes(api.FPDFText_GetTextObject(raw, index))):
                run.codes[index] = code
                yield index, code, is_unicode, run

    def _place(self, drawn: Sequence[_Drawn], clusters: Mapping[PageObject | None, float]) -> None:
        raw, box = self._text.raw, api.FS_RECTF()
        x, y, x1, x2, y1, y2 = (ctypes.c_double() for _ in range(6))
        styled, follows_space = None, False
        font, size, turn = Font(), 1.0, None
        # TeX's bitmap fonts put Western accented letters where Unicode has them, but Cyrillic ones go there too.
        is_latin = sum([code in _ACCENTED for _, code, _, _ in drawn]) < len(drawn) / 6
        for index, code, is_unicode, run in drawn:
            if run is None and not (self.has_right_to_left and turn is not None):
                follows_space = True
                continue
            if run and run is not styled:
                styled, (font, size, turn) = run, self._style(index)
            frame, text = self._frames[turn or 0], character(code, font, is_unicode) if run else " "
            if text == UNREADABLE and font.is_bitmap and is_latin:
                text = _ACCENTED.get(code, text)
            api.FPDFText_GetCharOrigin(raw, index, x, y)
            api.FPDFText_GetLooseCharBox(raw, index, box)
            left, baseline = frame.point(x.value, y.value)
            right, _ = frame.point(box.left, box.bottom) if turn in (2, 3) else frame.point(box.right, box.top)
            top, bottom = baseline - 0.7 * size, baseline + 0.1 * size
            if not text.isalnum() or text in ACCENTS:
                api.FPDFText_GetCharBox(raw, index, x1, x2, y1, y2)
                ink = frame.box(x1.value, y1.value, x2.value, y2.value)
                top, bottom = ink.top, ink.bottom
                left, right = (ink.left, ink.right) if is_accent(text) else (left, right)
            if clusters and turn == 0:
                right = clusters.get(run, right)
                # PDFium misjudges the width of a cluster, and adds a space after it.
                last = self.by_turn[0][-1:]
                follows_space &= not (last and last[0].left < left < last[0].right + 0.12 * size)
            item = Word(text, left, max(left, right), baseline, top, bottom, size, font, index, follows_space)
            if font.is_mono and text >= FIRST_CJK:
                # Chinese and Japanese characters are equally wide in prose too, so that is no sign of code.
                item.font = font._replace(is_mono=False)
            if turn is None:
                self._add_slanted(item)
            elif math.isfinite(left + right + baseline) and (run or right > left):
                self.by_turn[turn].append(item)
            follows_space = run is None

    def _add_slanted(self, item: Word) -> None:
        last = self.slanted[-1] if self.slanted else None
        if last and last.size == item.size and math.dist((last.left, last.y), (item.left, item.y)) < 2 * item.size:
            item.text = self.slanted.pop().text + " " * item.follows_space + item.text
        self.slanted.append(item)

    def _style(self, index: int) -> tuple[Font, float, int | None]:
        raw, name, flags, matrix = self._text.raw, _FontName(), ctypes.c_int(), api.FS_MATRIX()
        api.FPDFText_GetFontInfo(raw, index, name, len(name), flags)
        api.FPDFText_GetMatrix(raw, index, matrix)
        # Some writers set every font at size 1 and scale it.
        size = abs(api.FPDFText_GetFontSize(raw, index)) * math.hypot(matrix.c, matrix.d)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        font = font_of(name.value.decode("latin-1"), flags.value)
        if not math.isfinite(size + turns):
            return font, 1, None
        return font, max(round(size, 1), 1), round(turns) % 4 if abs(turns - round(turns)) <= 0.1 else None


def _clusters(runs: Iterable[PageObject]) -> dict[PageObject | None, float]:
    """Chrome and Google Docs state a syllable's text once for all its glyphs, and PDFium may repeat it for each.

    Gives the syllable's right edge for the first run that has its text, and 0 for the repeats.
    """
    by_mark: dict[bytes, list[PageObject]] = defaultdict(list)
    for run in runs:
        for index in range(api.FPDFPageObj_CountMarks(run.handle)):
            mark = api.FPDFPageObj_GetMark(run.handle, index)
            if api.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"):
                by_mark[bytes(mark)].append(run)
    edges: dict[PageObject | None, float] = {}
    for own in by_mark.values():
        first = next((run for run in own if run.codes), own[0])
        repeats = (run for run in own if [*run.codes.values()] == [*first.codes.values()])
        edges.update(dict.fromkeys(repeats, 0))
        edges[first] = max(run.box.right for run in own)
    return edges
