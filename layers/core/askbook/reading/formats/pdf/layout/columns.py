"""Puts the rows of a page in reading order: where it has columns, one column after the other."""

from collections.abc import Iterator, Sequence
from statistics import median

from askbook.reading.formats.pdf.layout.phrases import WORDS_OF_PROSE, rows_of, words_in
from askbook.reading.formats.pdf.layout.shapes import Phrase, Row
from askbook.reading.formats.pdf.layout.symbols import BULLETS

_MOST_GUTTERS = 12
_DEEPEST = 12


def regions_of(phrases: Sequence[Phrase], depth: int = 0) -> list[list[Row]]:
    """The parts of the page that are read from top to bottom, in the order in which they are read."""
    rows = rows_of(phrases)
    bands = [band for x in _gutters(phrases) for band in _bands(rows, x) if _has_columns(rows[band[1] : band[2]], x)]
    if not bands or depth > _DEEPEST:
        return [rows] if rows else []
    x, start, end = max(bands, key=lambda band: band[2] - band[1])
    end = start + _height_of_columns(rows[start:end], x)
    parts = [_flat(rows[:start]), *_sides(rows[start:end], x), _flat(rows[end:])]
    return [region for part in parts for region in regions_of(part, depth + 1)]


def _height_of_columns(rows: Sequence[Row], x: float) -> int:
    """How many rows the columns span. A short line below both is told from the left column by being drawn last."""
    height = 1 + max(index for index, row in enumerate(rows) if row[-1].left >= x)
    left, right = ([word.order for word in words_in(side)] for side in _sides(rows[:height], x))
    below = (index for index in range(height, len(rows)) if rows[index][0].words[0].order > max(right))
    return next(below, len(rows)) if left and max(left) < min(right) else len(rows)


def _flat(rows: Sequence[Row]) -> list[Phrase]:
    return [phrase for row in rows for phrase in row]


def _sides(rows: Sequence[Row], x: float) -> tuple[list[Phrase], list[Phrase]]:
    phrases = _flat(rows)
    return [phrase for phrase in phrases if phrase.left < x], [phrase for phrase in phrases if phrase.left >= x]


def _gutters(phrases: Sequence[Phrase]) -> list[float]:
    """Places just left of where many phrases start."""
    starts: dict[int, list[float]] = {}
    for phrase in phrases:
        starts.setdefault(round(phrase.left / 3), []).append(phrase.left)
    shared = sorted((lefts for lefts in starts.values() if len(lefts) > 1), key=len, reverse=True)
    return [min(lefts) - 2 for lefts in shared[:_MOST_GUTTERS]]


def _bands(rows: Sequence[Row], x: float) -> Iterator[tuple[float, int, int]]:
    """`x`, and the start and end of each run of rows that it does not cross, less any running head or footer."""
    crossed = [index for index, row in enumerate(rows) if any(phrase.left < x < phrase.right for phrase in row)]
    for before, end in zip([-1, *crossed], [*crossed, len(rows)], strict=True):
        start = before + 1
        if end - start > 2:
            start += start == 0 and rows[1][0].y - rows[0][0].y > 2 * rows[1][0].size
            end -= end == len(rows) and rows[-1][0].y - rows[-2][0].y > 2 * rows[-2][0].size
        if end - start > 1:
            yield x, start, end


def _has_columns(rows: Sequence[Row], x: float) -> bool:
    """Whether the gap at `x` divides columns of text and not a table, whose cells are short and drawn row by row."""
    left, right = _sides(rows, x)
    if not left or not right or all(phrase.is_code for phrase in left + right):
        return False
    sides = rows_of(left), rows_of(right)
    is_prose = [
        len(side) > 1 and median(max(p.word_count for p in row) for row in side) >= WORDS_OF_PROSE for side in sides
    ]
    are_lists = all(row[0].text[0] in BULLETS for side in sides for row in side)
    if are_lists or (all(is_prose) and not _has_header(rows)):
        return True
    has_words = [sum(phrase.word_count > 0 for phrase in side) >= 2 for side in (left, right)]
    is_drawn_apart = max(word.order for word in words_in(left)) < min(word.order for word in words_in(right))
    overlap = min(sides[0][-1][0].y, sides[1][-1][0].y) - max(sides[0][0][0].y, sides[1][0][0].y)
    shared_rows = len(sides[0]) + len(sides[1]) - len(rows)
    # The titles of boxes and the numbers of headings stand out to the left too, but are single words.
    # So do the terms of a reference list, which are code.
    have_phrases = all(sum(p.word_count > 1 and not p.is_code for p in side) >= 2 for side in (left, right))
    is_margin_note = any(is_prose) and have_phrases and shared_rows < 0.7 * min(map(len, sides))
    return all(has_words) and overlap > 0 and (is_drawn_apart or is_margin_note)


def _has_header(rows: Sequence[Row]) -> bool:
    """A first row of short bold phrases, with each line below beginning anew, opens a table."""
    is_bold = len(rows[0]) > 1 and all(word.font.is_bold for word in words_in(rows[0]))
    carried_on = sum(phrase.words[0].text[0].islower() for phrase in _flat(rows))
    return is_bold and carried_on < len(rows) / 2
