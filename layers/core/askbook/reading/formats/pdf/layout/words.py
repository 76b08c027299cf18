"""Reads a page's characters from PDFium, and joins them into words."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.reading.formats.glyphs import UNREADABLE
from askbook.reading.formats.pdf.layout.drawing import Frame
from askbook.reading.formats.pdf.layout.shapes import Box, Font, Word
from askbook.reading.formats.pdf.layout.symbols import ACCENTS, BRACKET_OF_PART, character, font_of

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_ARROWS = {"↦→": "↦", "↦−": "↦", "−−": "−", "−→": "→", "←−": "←", "←→": "↔", "=⇒": "⇒", "⇐=": "⇐", "⇐⇒": "⇔"}
_ACCENTED = {code: chr(code) for code in range(0xC0, 0x100)} | {0xD7: "Œ", 0xDF: "SS", 0xF7: "œ", 0xFF: "ß"}


def words_by_turn(page: pdfium.PdfPage) -> dict[int, list[Word]]:
    """The words that run in each direction, counted in quarter turns. Slanted text is a watermark, and is left out."""
    characters: dict[int, list[Word]] = defaultdict(list)
    for turn, item in _Characters(page):
        characters[turn].append(item)
    return {turn: _with_drop_capitals(_joined(_composed(items))) for turn, items in characters.items()}


class _Characters:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        self._frames = [Frame(page, turn) for turn in range(4)]

    def __iter__(self) -> Iterator[tuple[int, Word]]:
        raw, x, y, box = self._page.raw, ctypes.c_double(), ctypes.c_double(), api.FS_RECTF()
        drawn_by, follows_space = None, False
        font, size, turn = Font(), 1.0, None
        codes = list(self._codes())
        # TeX's bitmap fonts put Western accented letters where Unicode has them, but Cyrillic ones go there too.
        is_latin = sum(code in _ACCENTED for _, code in codes) < len(codes) / 6
        for index, code in codes:
            is_unicode = api.FPDFText_HasUnicodeMapError(raw, index) != 1
            if is_unicode and code < 0x110000 and chr(code).isspace():
                follows_space = True
                continue
            source = bytes(api.FPDFText_GetTextObject(raw, index))
            if source != drawn_by:
                drawn_by, (font, size, turn) = source, self._style(index)
            if turn is None:
                continue
            frame, text = self._frames[turn], character(code, font, is_unicode)
            if text == UNREADABLE and font.is_bitmap and is_latin:
                text = _ACCENTED.get(code, text)
            api.FPDFText_GetCharOrigin(raw, index, x, y)
            api.FPDFText_GetLooseCharBox(raw, index, box)
            left, baseline = frame.point(x.value, y.value)
            if not frame.page.holds(left, baseline, size):
                continue
            right = frame.box(box.left, box.bottom, box.right, box.top).right
            top, bottom = baseline - 0.7 * size, baseline + 0.1 * size
            if not text.isalnum() or text in ACCENTS:
                ink = frame.box(*self._page.get_charbox(index))
                top, bottom = ink.top, ink.bottom
                left, right = (ink.left, ink.right) if _is_accent(text) else (left, right)
            yield turn, Word(text, left, max(left, right), baseline, top, bottom, size, font, index, follows_space)
            follows_space = False

    def _codes(self) -> Iterator[tuple[int, int]]:
        """PDFium gives a character beyond U+FFFF as two surrogates."""
        high = 0
        for index in range(self._page.count_chars()):
            code = api.FPDFText_GetUnicode(self._page.raw, index)
            if 0xD800 <= code < 0xDC00:
                high = code
            else:
                yield index, 0x10000 + ((high & 0x3FF) << 10) + (code & 0x3FF) if 0xDC00 <= code < 0xE000 else code

    def _style(self, index: int) -> tuple[Font, float, int | None]:
        raw, name, flags, matrix = self._page.raw, ctypes.create_string_buffer(128), ctypes.c_int(), api.FS_MATRIX()
        api.FPDFText_GetFontInfo(raw, index, name, len(name), flags)
        api.FPDFText_GetMatrix(raw, index, matrix)
        # Some writers set every font at size 1 and scale it.
        size = abs(api.FPDFText_GetFontSize(raw, index)) * math.hypot(matrix.c, matrix.d)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        font = font_of(name.value.decode("latin-1"), flags.value)
        if not math.isfinite(size + turns) or abs(turns - round(turns)) > 0.1:
            return font, 1, None
        return font, max(round(size, 1), 1), round(turns) % 4


def _is_accent(text: str) -> bool:
    return text in ACCENTS or text == "\u0338"


def _composed(characters: list[Word]) -> list[Word]:
    """TeX draws é as an accent and a letter, ≠ as a slash and a sign, and a tall bracket as a stack of parts."""
    kept: list[Word] = []
    for index, item in enumerate(characters):
        last = kept[-1] if kept else None
        if _is_accent(item.text) and (base := _base_of(item, _around(characters, index, kept))):
            letter = {"ı": "i", "ȷ": "j"}.get(base.text, base.text)
            base.text = unicodedata.normalize("NFC", letter + ACCENTS.get(item.text, item.text))
            # A hat over several letters would pass for one on the middle letter.
            base.text += UNREADABLE * (item.right - item.left > 0.9 * item.size)
            base.follows_space = item.follows_space if base.order > item.order else base.follows_space
        elif dots := _stacked_dots([*kept[-2:], item]):
            first = kept[-2]
            first.text, first.y = dots, max(first.y, item.y)
            first.top, first.bottom, first.right = min(first.top, item.top), first.y, item.right
            kept.pop()
        elif last and (arrow := _arrow(last, item)):
            last.text, last.right, last.font = arrow, item.right, item.font
            last.top, last.bottom = min(last.top, item.top), max(last.bottom, item.bottom)
        elif last and _are_stacked(last, item):
            last.text = last.text or BRACKET_OF_PART.get(item.text, item.text)
            last.top, last.bottom = min(last.top, item.top), max(last.bottom, item.bottom)
        else:
            item.text = BRACKET_OF_PART.get(item.text, item.text)
            kept.append(item)
    return [item for item in kept if item.text]


def _around(characters: list[Word], index: int, kept: list[Word]) -> list[Word]:
    """PDFium may give an accent anywhere in the line of its letter."""
    return [*characters[index + 1 : index + 2], *kept[:-150:-1], *characters[index + 2 : index + 150]]


def _arrow(last: Word, item: Word) -> str:
    """TeX draws a long arrow as signs that overlap, and its ↦ is only the bar at the arrow's tail."""
    overlap = last.text == "↦" or (item.left < last.right - 0.1 * item.size and abs(last.y - item.y) < 0.5)
    return _ARROWS.get(last.text + item.text, "") if overlap else ""


def _base_of(accent: Word, neighbours: list[Word]) -> Word | None:
    level = (item for item in neighbours if abs(item.y - accent.y) < 0.8 * item.size and not _is_accent(item.text))
    under = (item for item in level if item.left < accent.x < item.right)
    return None if accent.font.is_mono else next(under, None)


def _stacked_dots(items: list[Word]) -> str:
    """TeX draws ⋮ and ⋱ as three full stops."""
    if [item.text for item in items] != ["."] * 3 or not all(
        0.15 < (b.y - a.y) / a.size < 0.5 for a, b in pairwise(items)
    ):
        return ""
    return "⋮" if abs(items[2].left - items[0].left) < 0.1 * items[0].size else "⋱"


def _are_stacked(last: Word, item: Word) -> bool:
    is_part = item.text in BRACKET_OF_PART or (item.text in "|‖" and item.text == last.text and item.font.is_math)
    touches = item.top < last.bottom + 0.5 and last.top < item.bottom + 0.5
    return is_part and touches and abs(item.left - last.left) < 0.1 * item.size and not last.text.isalnum()


def _joined(characters: list[Word]) -> list[Word]:
    words: list[Word] = []
    for item in characters:
        if words and _continues(last := words[-1], item):
            last.text += item.text
            last.left, last.right = min(last.left, item.left), max(last.right, item.right)
            last.top, last.bottom = min(last.top, item.top), max(last.bottom, item.bottom)
        else:
            words.append(item)
    return words


def _continues(word: Word, item: Word) -> bool:
    gap = max(item.left - word.right, word.left - item.right)
    if item.follows_space or gap > 0.3 * word.size:
        return False
    if item.text > "\u02ff" and unicodedata.category(item.text[0]).startswith("M"):
        return True
    if item.font != word.font or item.size != word.size or abs(item.y - word.y) > 0.05 * word.size:
        return False
    if not item.font.is_mono and (
        word.text[-1] in "()[]" or item.text in "()[]" or (word.text[-1] == "," and gap > 0.08 * word.size)
    ):
        return False
    # Each sign of a formula stays apart, since it may have limits or enclose something.
    return not item.font.is_math or all(text.isalnum() or text in ".⏟" for text in (word.text[-1], item.text))


def with_underscores(words: list[Word], across: list[Box]) -> list[Word]:
    """TeX's oldest fonts have no underscore, so it draws a short rule on the baseline."""
    rules: dict[int, list[Box]] = defaultdict(list)
    for rule in across:
        rules[round(rule.top)].append(rule)
    kept: list[Word] = []
    for word in words:
        last = kept[-1] if kept else word
        is_next = abs(last.y - word.y) < 0.5 and 0.25 < (word.left - last.right) / word.size < 0.9
        level = (rule for y in range(round(word.y) - 1, round(word.y) + 2) for rule in rules.get(y, ()))
        if is_next and any(last.right - 1 < rule.left < rule.right < word.left + 1 for rule in level):
            last.text, last.right = f"{last.text}_{word.text}", word.right
        else:
            kept.append(word)
    return kept


def _with_drop_capitals(words: list[Word]) -> list[Word]:
    """A chapter's large first letter stands on a later line than the rest of its word."""
    kept: list[Word] = []
    for word in words:
        last = kept[-1] if kept else None
        is_capital = last and len(last.text) == 1 and last.text.isupper() and last.size > 2 * word.size
        if last and is_capital and last.top < word.y < last.y and abs(word.left - last.right) < word.size:
            word.text, word.left = kept.pop().text + word.text, last.left
        kept.append(word)
    return kept
