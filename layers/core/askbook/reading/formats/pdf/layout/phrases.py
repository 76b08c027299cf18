"""Joins words into phrases, and phrases into rows, by where they stand and whatever the order of drawing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from askbook.reading.formats.pdf.layout.shapes import Box, Phrase, Row, Word

# A phrase with fewer words may be a label or a cell.
WORDS_OF_PROSE = 4
# In ems. Columns of text or of a table are further apart than this.
_WIDEST_SPACE = 0.85
_BAND = 8


def phrases_of(words: Iterable[Word], walls: Sequence[Box] = (), widest: float = _WIDEST_SPACE) -> list[Phrase]:
    """No phrase crosses one of the `walls`, which are vertical lines, or a gap of over `widest` ems."""
    bands: dict[int, list[Phrase]] = defaultdict(list)
    phrases: list[Phrase] = []
    for word in sorted(words, key=lambda word: word.left):
        reach = min(word.size, 100) + _BAND
        near = range(int((word.y - reach) // _BAND), int((word.y + reach) // _BAND) + 1)
        fitting = [phrase for band in near for phrase in bands[band][-4:] if _takes(phrase, word, walls, widest)]
        phrase = min(fitting, key=lambda phrase: _misfit(phrase, word), default=None)
        if phrase is None:
            phrases.append(phrase := Phrase(word.left, word.right, word.y, word.size))
            bands[int(word.y // _BAND)].append(phrase)
        elif word.size > phrase.size * 1.1:
            phrase.y, phrase.size = word.y, word.size
        phrase.words.append(word)
        phrase.right = max(phrase.right, word.right)
    return phrases


def _misfit(phrase: Phrase, word: Word) -> float:
    return abs(phrase.y - word.y) + 0.5 * abs(word.left - phrase.right)


def _takes(phrase: Phrase, word: Word, walls: Sequence[Box], widest: float) -> bool:
    size = max(phrase.size, word.size)
    gap, drop = (word.left - phrase.right) / size, (word.y - phrase.y) / size
    if gap > widest or abs(drop) > 0.8:
        return False
    if gap > 0.1 and any(
        phrase.right <= wall.left <= word.left and wall.top < word.middle < wall.bottom for wall in walls
    ):
        return False
    if abs(drop) < 0.2:
        return True
    if word.size < 0.92 * phrase.size:
        return -0.8 < drop < 0.5 and gap < 0.35
    # The phrase so far may be a script itself: the mark of a footnote, or the mass of an isotope.
    is_after_script = phrase.size < 0.92 * word.size and len(phrase.words) < 4 and gap < 0.6
    return abs(drop) < 0.6 and (is_after_script or abs(gap) < 0.15)


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    """Top to bottom, and each left to right."""
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.y):
        if rows and phrase.y - rows[-1][0].y < 0.4 * min(phrase.size, rows[-1][0].size):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=lambda phrase: phrase.left) for row in rows]


def words_in(phrases: Iterable[Phrase]) -> list[Word]:
    return [word for phrase in phrases for word in phrase.words]


def shared_gaps(phrases: Iterable[Phrase]) -> list[tuple[float, float]]:
    """The stretches, from left to right, that lie between phrases and that none of them crosses."""
    gaps, reached = [], None
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if reached is not None and phrase.left > reached + 1:
            gaps.append((reached, phrase.left))
        reached = phrase.right if reached is None else max(reached, phrase.right)
    return gaps


def in_columns(row: Row, edges: Sequence[float]) -> list[Row]:
    """The phrases of each column. `edges` are the places between the columns."""
    cells: list[Row] = [[] for _ in range(len(edges) + 1)]
    for phrase in row:
        cells[sum(edge < phrase.left + 1 for edge in edges)].append(phrase)
    return cells
