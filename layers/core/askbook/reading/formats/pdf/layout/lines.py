"""The lines of one page, in reading order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from unicodedata import normalize

from askbook.reading.formats.glyphs import LOST_FORMULA, TEX_FUNCTION, UNREADABLE
from askbook.reading.formats.pdf.layout.columns import regions_of
from askbook.reading.formats.pdf.layout.drawing import Drawing
from askbook.reading.formats.pdf.layout.figures import with_figures
from askbook.reading.formats.pdf.layout.formulas import with_formulas
from askbook.reading.formats.pdf.layout.phrases import phrases_of, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Font, Line, Row, Word, bounds
from askbook.reading.formats.pdf.layout.symbols import BULLETS
from askbook.reading.formats.pdf.layout.tables import RELATIONS, equation_number, with_aligned_tables, with_ruled_tables
from askbook.reading.formats.pdf.layout.text import code, letters_of, line_at, main_word, pitch_of, prose, tex

_WORD = re.compile(r"[^\W\d_]{4}")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def lines_of(words: list[Word], drawing: Drawing) -> list[Line]:
    """If the rules of layout would lose or jumble words, the page is read plainly instead."""
    phrases = phrases_of(with_formulas(words, drawing.across, drawing.down), drawing.down)
    lines: list[Line] = []
    for region in regions_of(with_figures(with_ruled_tables(phrases, drawing), drawing)):
        lines += _with_whole_formulas(_rows_and_lines(with_aligned_tables(region, drawing.across), drawing.across))
    lines = _without_remains(lines)
    return lines if _is_faithful(lines, words) else _plain_lines(words)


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


def _plain_lines(words: Sequence[Word]) -> list[Line]:
    """The words in the order in which they are drawn, with no search for columns, tables or formulas."""
    rows: list[list[Word]] = []
    for last, word in zip([None, *words], words, strict=False):
        if not last or abs(word.y - last.y) > 0.6 * last.size or word.left < last.left:
            rows.append([])
        rows[-1].append(word)
    return [line_at(row, prose(row)) for row in rows]


def _rows_and_lines(rows: Iterable[Row], across: Sequence[Box]) -> Iterator[tuple[Row, Line]]:
    for row in rows:
        for finished, run in groupby(row, key=lambda phrase: phrase.lines):
            part = list(run)
            yield from ((part, line) for line in finished or [_line(part, across)])


def _with_whole_formulas(rows: Iterable[tuple[Row, Line]]) -> Iterator[Line]:
    """A displayed formula that is broken over several rows is one line, since a part alone would misstate it."""
    groups: list[list[tuple[Row, Line]]] = []
    for row, line in rows:
        if not groups or not _carries_on(groups[-1], row, line):
            groups.append([])
        groups[-1].append((row, line))
    for group in groups:
        first = group[0][1]
        if len(group) == 1:
            yield first
        elif any(line.kind == "math" for _, line in group):
            parts = [_equation(row) for row, _ in group]
            is_lost = any(LOST_FORMULA in line.text for _, line in group) or LOST_FORMULA in parts
            yield first._replace(text=LOST_FORMULA if is_lost else " ".join(parts), kind="math")
        else:
            yield first._replace(text=" ".join(line.text for _, line in group))


def _carries_on(before: Sequence[tuple[Row, Line]], row: Row, line: Line) -> bool:
    last_row, last = before[-1]
    are_formulas = all(one.kind == "math" or one.is_formula for one in (last, line))
    if not are_formulas or line.y - last.y > 3.5 * line.size or equation_number(last_row):
        return False
    so_far = "".join(phrase.text for row, _ in before for phrase in row)
    is_open = so_far[-1] in RELATIONS or so_far.count("(") > so_far.count(")") + so_far.count("]") - so_far.count("[")
    # A line of a system of equations may start with a minus too.
    starts_anew = row[0].text[0] == "−" and any(word.text == "=" for word in words_in(row))
    return is_open or (row[0].text[0] in RELATIONS and not starts_anew)


def _line(row: Row, across: Sequence[Box]) -> Line:
    words = words_in(row)
    line = line_at(words, "")
    if _is_code(words):
        return line._replace(text=code(words), kind="code", pitch=pitch_of(words))
    has_relation, is_stacked = any(word.text in RELATIONS for word in words), any(word.is_tex for word in words)
    is_formula = has_relation and all(word.font.is_mono for word in filter(_is_prose, words))
    if (is_formula and (is_stacked or equation_number(row))) or (is_stacked and not any(map(_is_prose, words))):
        return line._replace(text=_equation(row), kind="math", is_formula=is_formula)
    parts = _apart(row) if is_formula or not any(map(str.isalpha, "".join(p.text for p in row))) else [words]
    if line.has_math:
        parts = [_without_lost_formulas(part, across) for part in parts]
    return line._replace(text="; ".join(map(prose, parts)), is_formula=is_formula)


def _apart(row: Row) -> list[list[Word]]:
    """Cuts a row at each wide gap between two values, which a space alone would turn into one: "x = 1   000"."""
    parts = [list(row[0].words)]
    for before, phrase in pairwise(row):
        if all(word.is_tex or word.text[end].isalnum() for word, end in ((before.words[-1], -1), (phrase.words[0], 0))):
            parts.append([])
        parts[-1] += phrase.words
    return parts


def _without_remains(lines: list[Line]) -> list[Line]:
    """Lines of math that overlap are parts of one formula that was not recognised, so it is marked as not readable."""
    kept: list[Line] = []
    for line in lines:
        if kept and _are_one_formula(kept[-1], line):
            kept[-1] = max(line, kept[-1], key=lambda one: one.size)._replace(text=LOST_FORMULA, kind="math")
        else:
            kept.append(line)
    return kept


def _are_one_formula(above: Line, below: Line) -> bool:
    pair = (above, below)
    are_bits = all(
        line.kind == "math" or (line.kind == "prose" and not _WORD.search(line.text.replace(LOST_FORMULA, "")))
        for line in pair
    )
    has_math = any(line.kind == "math" or line.has_math for line in pair)
    small, large = sorted(pair, key=lambda line: line.size)
    are_beside = above.left - large.size < below.right and below.left - large.size < above.right
    # The limits of a tall sign stand further from its line.
    reach = 2 if small.size < 0.8 * large.size and large.kind == "math" else 0.95
    return are_bits and has_math and are_beside and 0 < below.y - above.y < reach * large.size


def _is_code(words: Sequence[Word]) -> bool:
    """A listing may take a sign, or the letters of another script, from another font."""
    others = [word for word in words if not word.font.is_mono]
    return not others or (words[0].font.is_mono and all(word.text[0] > "\u2100" for word in others))


def _is_prose(word: Word) -> bool:
    is_function = word.text == "mod" or TEX_FUNCTION.fullmatch(word.text)
    is_plain = not (word.is_tex or word.font.is_math or word.font.is_italic or is_function)
    return is_plain and bool(_TWO_LETTERS.search(word.text))


def _equation(row: Row) -> str:
    number = equation_number(row)
    text = r" \quad ".join(map(tex, _apart(row[:-1] if number else row)))
    text += rf" \tag{{{number}}}" if number else ""
    return LOST_FORMULA if UNREADABLE in text else text


def _without_lost_formulas(words: Sequence[Word], across: Sequence[Box]) -> list[Word]:
    """Marks each formula that has a sign that cannot be read, or that has been left with a bar through its middle."""
    kept: list[Word] = []
    for is_prose, group in groupby(words, key=_is_prose):
        run = list(group)
        if is_prose or not any(word.font.is_math for word in run):
            kept += run
            continue
        box, main = bounds(run), main_word(run)
        is_cut = any(
            box.left - main.size < rule.left < box.right + main.size
            and rule.right - rule.left < 20 * main.size
            and 0.15 < (main.y - rule.top) / main.size < 0.4
            and not any(rule.left < word.x < rule.right for word in run if word.size == main.size)
            for rule in across
        )
        if is_cut or any(UNREADABLE in word.text for word in run):
            # The bullet before it and the stop after it belong to the sentence.
            bullet = run[:1] if run[0].text in BULLETS else []
            text = LOST_FORMULA + run[-1].text[-1] * (run[-1].text[-1] in ".,;:")
            left = run[len(bullet) - len(run)].left
            run = [*bullet, Word(text, left, box.right, main.y, box.top, box.bottom, main.size, Font(), main.order)]
        kept += run
    return kept
