"""Joins a page's characters into words."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from askbook.reading.formats.glyphs import UNREADABLE
from askbook.reading.formats.pdf.layout.shapes import Box, Word, bounds
from askbook.reading.formats.pdf.layout.symbols import ACCENTS, BRACKET_OF_PART, is_accent

_ARROWS = {"↦→": "↦", "↦−": "↦", "−−": "−", "−→": "→", "←−": "←", "←→": "↔", "=⇒": "⇒", "⇐=": "⇐", "⇐⇒": "⇔"}


def words_of(characters: list[Word], across: Sequence[Box]) -> list[Word]:
    return _with_underscores(_with_drop_capitals(_joined(_composed(characters))), across)


def _composed(characters: list[Word]) -> list[Word]:
    """TeX draws é as an accent and a letter, ≠ as a slash and a sign, and a tall bracket as a stack of parts."""
    kept: list[Word] = []
    for index, item in enumerate(characters):
        last = kept[-1] if kept else None
        if item.text.isalnum() and item.text not in ACCENTS:
            kept.append(item)
        elif is_accent(item.text) and (base := _base_of(item, _around(characters, index, kept))):
            letter = {"ı": "i", "ȷ": "j"}.get(base.text, base.text)
            base.text = unicodedata.normalize("NFC", letter + ACCENTS.get(item.text, item.text))
            # Mark an accent that spans several letters as unreadable, or it would seem to be on the middle one.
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
    """The characters that an accent may belong to, likeliest first. PDFium may list it anywhere in its line."""
    return [*characters[index + 1 : index + 2], *kept[:-150:-1], *characters[index + 2 : index + 150]]


def _arrow(last: Word, item: Word) -> str:
    """TeX draws a long arrow as signs that overlap, and its ↦ is only the bar at the arrow's tail."""
    overlap = last.text == "↦" or (item.left < last.right - 0.1 * item.size and abs(last.y - item.y) < 0.5)
    return _ARROWS.get(last.text + item.text, "") if overlap else ""


def _base_of(accent: Word, neighbours: list[Word]) -> Word | None:
    level = (item for item in neighbours if abs(item.y - accent.y) < 0.8 * item.size and not is_accent(item.text))
    under = (item for item in level if item.left < accent.x < item.right)
    return None if accent.font.is_mono else next(under, None)


def _stacked_dots(items: list[Word]) -> str:
    """TeX draws ⋮ and ⋱ as three full stops."""
    are_stops = [item.text for item in items] == ["."] * 3
    if not (are_stops and all(0.15 < (below.y - above.y) / above.size < 0.5 for above, below in pairwise(items))):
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
            if item.left < last.left or item.top < last.top or item.bottom > last.bottom:
                last.left, last.top, last.right, last.bottom = bounds((last, item))
            elif item.right > last.right:
                last.right = item.right
        else:
            words.append(item)
    return words


def _continues(word: Word, item: Word) -> bool:
    gap = item.left - word.right if item.left >= word.left else word.left - item.right
    if item.follows_space or gap > 0.3 * word.size:
        return False
    if item.text > "\u02ff" and unicodedata.category(item.text[0]).startswith("M"):
        return True
    if item.font != word.font or item.size != word.size or abs(item.y - word.y) > 0.05 * word.size:
        return False
    is_break = word.text[-1] in "()[]" or item.text in "()[]" or (word.text[-1] == "," and gap > 0.08 * word.size)
    if is_break and not item.font.is_mono:
        return False
    # Each sign of a formula stays apart, since it may have limits or enclose something.
    return not item.font.is_math or all(text.isalnum() or text in ".⏟" for text in (word.text[-1], item.text))


def _with_underscores(words: list[Word], across: Sequence[Box]) -> list[Word]:
    """TeX's oldest fonts have no underscore, so it draws a short rule on the baseline."""
    rules: dict[int, list[Box]] = defaultdict(list)
    for rule in across:
        for y in range(round(rule.top) - 1, round(rule.top) + 2):
            rules[y].append(rule)
    kept = words[:1]
    for word in words[1:]:
        last, level = kept[-1], rules.get(round(word.y), ())
        is_next = level and abs(last.y - word.y) < 0.5 and 0.25 < (word.left - last.right) / word.size < 0.9
        if is_next and any(last.right - 1 < rule.left < rule.right < word.left + 1 for rule in level):
            last.text, last.right = f"{last.text}_{word.text}", word.right
        else:
            kept.append(word)
    return kept


def _with_drop_capitals(words: list[Word]) -> list[Word]:
    """Joins a chapter's large first letter, which stands on a lower baseline, to the rest of its word."""
    kept: list[Word] = []
    for word in words:
        last = kept[-1] if kept else None
        is_capital = last and len(last.text) == 1 and last.text.isupper() and last.size > 2 * word.size
        if last and is_capital and last.top < word.y < last.y and abs(word.left - last.right) < word.size:
            word.text, word.left = kept.pop().text + word.text, last.left
        kept.append(word)
    return kept
