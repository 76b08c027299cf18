"""Moves the characters of right-to-left and vertical text so that, like any other, it reads from left to right.

PDFium's order for such text depends on the program that wrote the file, so only the positions are trusted.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

from askbook.reading.formats.pdf.layout.phrases import phrases_of
from askbook.reading.formats.pdf.layout.shapes import FIRST_CJK, Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# In a line written as one letter of `_kind` for each character: a run of words, or a number, that goes the other way.
_NUMBER = r"\$?N+(?:[.-]N+)*[$%]?"
_LEFT_TO_RIGHT_RUN = re.compile(rf"L(?:[^R]*[LN])?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": ".", "ES": "-", "ET": "$"}
_BRACKETS = {bracket: pair for pair in ("()", "[]", "{}", "«»") for bracket in pair}


def _kind(item: Word) -> str:
    return "%" if item.text in "%٪" else _KINDS.get(unicodedata.bidirectional(item.text[0]), " ")


def is_right_to_left(characters: Sequence[Word]) -> bool:
    kinds = list(map(_kind, characters))
    return kinds.count("R") > kinds.count("L")


def in_typed_order(characters: list[Word], mirror_width: float | None) -> list[Word]:
    """`characters` include spaces. With the page's `mirror_width`, its columns and cells change sides too."""
    ordered: list[Word] = []
    lines = phrases_of(_with_marks(characters))
    for line in sorted(lines, key=lambda line: min(item.order for item in line.words)):
        # The letters of a ligature share one place, and PDFium has reversed them.
        items = _spaced(sorted(line.words, key=lambda item: (item.x, item.order)))
        kinds = "".join(map(_kind, items))
        is_backwards = _starts_at_right(kinds, is_page_mirrored=mirror_width is not None)
        for run in (_LEFT_TO_RIGHT_RUN if is_backwards else _RIGHT_TO_LEFT_RUN).finditer(kinds):
            if not is_backwards:
                for number in re.compile(_NUMBER).finditer(kinds, *run.span()):
                    _reverse(items, *number.span())
            _reverse(items, *run.span())
        if is_backwards:
            _reverse(items, 0, len(items))
        if "R" in kinds:
            _face_brackets(items)
        shift = 0 if mirror_width is None else mirror_width - line.left - line.right
        for before, item in zip([None, *items], items, strict=False):
            item.left, item.right = item.left + shift, item.right + shift
            item.order, item.follows_space = len(ordered), before is None or before.text == " "
            ordered += [item] * (item.text != " ")
    return ordered


def _starts_at_right(kinds: str, is_page_mirrored: bool) -> bool:
    """For a line with letters of both directions, a vote of its two ends, most of its letters, and the page."""
    letters = re.sub("[^LR]", "", kinds)
    ends = (letters[:1] + letters[-1:]).count("R")
    return ends + is_page_mirrored + 1.5 * (2 * letters.count("R") > len(letters)) >= 2


def _with_marks(characters: list[Word]) -> list[Word]:
    """Joins each vowel mark to the letter that it stands on."""
    is_mark = [unicodedata.category(item.text[0]) == "Mn" for item in characters]
    for index in (index for index, mark in enumerate(is_mark) if mark):
        mark, near = characters[index], range(max(index - 80, 0), min(index + 80, len(characters)))
        letters = (characters[other] for other in near if characters[other].text[0].isalpha())
        level = (letter for letter in letters if abs(letter.y - mark.y) < 0.7 * mark.size)
        if base := min(level, key=lambda item: max(item.left - mark.x, mark.x - item.right), default=None):
            base.text += mark.text
    return [item for item, mark in zip(characters, is_mark, strict=True) if not mark]


def _spaced(items: list[Word]) -> list[Word]:
    """Adds a space at each gap, since some programs draw none."""
    spaced = items[:1]
    for before, item in pairwise(items):
        if before.x == item.x and before.text[0] == "ل" and item.text[0] in "اأإآ":
            # PDFium leaves some ligatures unreversed, but this one is always typed with the lam first.
            before.text, item.text = item.text, before.text
        if item.left - before.right > 0.17 * item.size and " " not in (before.text, item.text):
            spaced.append(Word(" ", before.right, item.left, item.y, item.top, item.bottom, item.size, item.font, 0))
        spaced.append(item)
    return spaced


def _reverse(items: list[Word], start: int, end: int) -> None:
    part = items[start:end]
    span = min(item.left for item in part) + max(item.right for item in part)
    for item in part:
        item.left, item.right = span - item.right, span - item.left
    items[start:end] = part[::-1]


def _face_brackets(items: list[Word]) -> None:
    """Programs disagree on whether a mirrored bracket is stored as typed or as drawn, so its neighbours decide."""
    texts, is_open = [" ", *(item.text for item in items), " "], False
    for before, item, after in zip(texts, items, texts[2:], strict=False):
        if pair := _BRACKETS.get(item.text):
            starts, ends = before == " ", after in " .,:;،؛؟!"
            is_open = starts if starts != ends else not is_open
            item.text = pair[not is_open]


def take_vertical(characters: list[Word], page_width: float) -> list[Word]:
    """Removes upright characters that run down the page, and gives them as if it were turned a quarter to the left."""
    # Vertical text has at least four characters in a column.
    steps = [_is_below(above, below) for above, below in pairwise(characters)]
    if not any(all(steps[index : index + 3]) for index in range(len(steps) - 2)):
        return []
    stacked = [before or after for before, after in pairwise([False, *steps, False])]
    is_vertical_page = 2 * sum(stacked) > len(stacked)
    vertical, upright = list[Word](), list[Word]()
    for is_stacked, group in groupby(zip(stacked, characters, strict=True), key=lambda pair: pair[0]):
        run = [item for _, item in group]
        # A short number is set across its column, and a column may hold a single character.
        is_near = vertical and abs(run[0].left - vertical[-1].left) < 3 * run[0].size
        if not (is_stacked or (is_vertical_page and is_near and len(run) < 5)):
            upright += run
            continue
        for _, cell in groupby(run, key=lambda item: item.order if is_stacked else item.y):
            first, *others = cell
            first.text += "".join(item.text for item in others)
            vertical.append(first)
    for item in vertical:
        item.left, item.y = item.y - 0.88 * item.size, page_width - item.left - 0.12 * item.size
        item.right, item.top, item.bottom = item.left + item.size, item.y - 0.7 * item.size, item.y + 0.1 * item.size
        item.follows_space = False
    characters[:] = upright
    return vertical


def _is_below(above: Word, below: Word) -> bool:
    is_in_line = abs(above.left - below.left) < 0.35 * above.size
    return min(above.text, below.text) >= FIRST_CJK and is_in_line and 0.4 < (below.y - above.y) / above.size < 1.35
