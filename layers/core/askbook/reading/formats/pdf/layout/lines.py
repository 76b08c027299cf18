"""The lines of one page, in reading order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple, cast

from askbook.reading.formats.glyphs import LOST_FORMULA, PICTURE, TEX_FUNCTION, UNREADABLE
from askbook.reading.formats.pdf.layout.columns import regions_of
from askbook.reading.formats.pdf.layout.drawing import Drawing
from askbook.reading.formats.pdf.layout.figures import FigureArea, figures_of
from askbook.reading.formats.pdf.layout.formulas import with_formulas
from askbook.reading.formats.pdf.layout.grids import ruled_tables
from askbook.reading.formats.pdf.layout.phrases import phrases_of, rows_of, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Font, Phrase, Row, Word, bounds
from askbook.reading.formats.pdf.layout.symbols import BULLETS
from askbook.reading.formats.pdf.layout.tables import EQUATION_NUMBER, RELATIONS, Table, with_tables
from askbook.reading.formats.pdf.layout.text import code, main_word, pitch_of, prose, tex

Kind = Literal["prose", "code", "math", "table", "figure"]

_WORD = re.compile(r"[^\W\d_]{4}")


class Line(NamedTuple):
    """`pitch` is the width of a character of code. A line that `is_formula` has a relation and no word of prose.

    A row of a table has `cells`, each with its own lines, and the number of its `table` on the page.
    A figure has the `box` that holds it and its labels.
    """

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    kind: Kind = "prose"
    is_bold: bool = False
    has_math: bool = False
    is_formula: bool = False
    pitch: float = 0
    cells: tuple[tuple[str, ...], ...] = ()
    table: int = 0
    box: Box | None = None


def lines_of(words: list[Word], drawing: Drawing, page: int) -> list[Line]:
    phrases = phrases_of(with_formulas(words, drawing.across, drawing.down), drawing.down)
    # A table or a figure takes part in the order of the page as one phrase.
    wholes: dict[Phrase, Table | FigureArea] = {}
    for table in ruled_tables(phrases, drawing):
        taken, box, first = set(table.phrases), bounds(words_in(table.phrases)), table.phrases[0]
        if taken.issubset(phrases):
            wholes[Phrase(box.left, box.right, first.y, first.size, words_in(table.phrases))] = table
            phrases = [phrase for phrase in phrases if phrase not in taken]
    for figure in list(figures_of(phrases, [bounds(table.words) for table in wholes], drawing)):
        phrases = [phrase for phrase in phrases if phrase not in figure.labels]
        wholes[_stand_in(figure, words)] = figure
    lines: list[Line] = []
    for region in regions_of([*phrases, *wholes]):
        for is_row, items in groupby(_items(region, wholes, drawing), key=lambda item: isinstance(item, list)):
            if is_row:
                lines += _text_lines(cast(Iterator[Row], items), drawing, page)
                continue
            for item in items:
                if isinstance(item, Table):
                    lines += _table_lines(item, page, len(lines))
                elif isinstance(item, FigureArea):
                    lines.append(_figure_line(item, page))
    return _without_remains(lines)


def plain_lines(words: Sequence[Word], page: int) -> Iterator[Line]:
    """The words in the order in which they are drawn, with no search for columns, tables or formulas."""
    rows: list[list[Word]] = []
    for last, word in zip([None, *words], words, strict=False):
        if not last or abs(word.y - last.y) > 0.6 * last.size or word.left < last.left:
            rows.append([])
        rows[-1].append(word)
    for row in rows:
        box, main = bounds(row), main_word(row)
        yield Line(prose(row), page, box.left, box.right, main.y, main.size, is_bold=all(w.font.is_bold for w in row))


def is_line_number(word: Word, following: Word) -> bool:
    return (
        word.text.isdigit() and word.size < 0.95 * following.size and word.y == following.y and following.font.is_mono
    )


def _stand_in(figure: FigureArea, words: Sequence[Word]) -> Phrase:
    """A phrase that holds a figure's place in the reading order: that of its labels, or else of the nearest text."""
    left, top, right, bottom = figure.box
    near = words_in(figure.labels) or words
    order = min(near, key=lambda word: abs(word.left - left) + abs(word.y - top)).order if near else 0
    y = (top + bottom) / 2
    return Phrase(left, right, y, 1, [Word("*", left, right, y, top, bottom, 1, Font(), order)])


def _figure_line(figure: FigureArea, page: int) -> Line:
    left, top, right, bottom = figure.box
    labels = ", ".join(prose(phrase.words) for row in rows_of(figure.labels) for phrase in row)
    box = bounds([figure.box, *words_in(figure.labels)])
    return Line(labels or PICTURE, page, left, right, (top + bottom) / 2, 1, "figure", box=box)


def _items(
    rows: Sequence[Row], wholes: dict[Phrase, Table | FigureArea], drawing: Drawing
) -> Iterator[Row | Table | FigureArea]:
    for is_apart, group in groupby(rows, key=lambda row: any(phrase in wholes for phrase in row)):
        if not is_apart:
            yield from with_tables(list(group), drawing.across)
            continue
        for row in group:
            for is_whole, run in groupby(row, key=wholes.__contains__):
                phrases = list(run)
                yield from map(wholes.__getitem__, phrases) if is_whole else [phrases]


def _text_lines(rows: Iterable[Row], drawing: Drawing, page: int) -> Iterator[Line]:
    """A displayed formula that is broken over several rows is one line, since a part alone would misstate it."""
    groups: list[list[tuple[Row, Line]]] = []
    for row in rows:
        line = _line(row, drawing, page)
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
            yield first._replace(text=" ".join(line.text for _, line in group), is_formula=True)


def _carries_on(before: Sequence[tuple[Row, Line]], row: Row, line: Line) -> bool:
    last_row, last = before[-1]
    if (
        not all(one.kind == "math" or (one.kind == "prose" and one.is_formula) for one in (last, line))
        or line.y - last.y > 3.5 * line.size
    ):
        return False
    if _number_of(last_row):
        return False
    so_far = "".join(phrase.text for row, _ in before for phrase in row)
    is_open = so_far[-1] in RELATIONS or so_far.count("(") > so_far.count(")") + so_far.count("]") - so_far.count("[")
    # A line of a system of equations may start with a minus too.
    starts_anew = row[0].text[0] == "−" and any(word.text == "=" for word in words_in(row))
    return is_open or (row[0].text[0] in RELATIONS and not starts_anew)


def _table_lines(table: Table, page: int, number: int) -> Iterator[Line]:
    for row in table.cells:
        words = [word for cell in row for line in cell for word in words_in(line)]
        cells = tuple(
            tuple(prose(words_in(line)) + " [shaded]" * (line[0] in table.shaded) for line in cell) for cell in row
        )
        box, main = bounds(words), main_word(words)
        text = " ".join(line for cell in cells for line in cell)
        yield Line(text, page, box.left, box.right, main.y, main.size, "table", cells=cells, table=number)


def _line(row: Row, drawing: Drawing, page: int) -> Line:
    words = words_in(row)
    if len(words) > 1 and is_line_number(*words[:2]) and all(word.font.is_mono for word in words[1:]):
        words = words[1:]
    box, main = bounds(words), main_word(words)
    is_bold = all(word.font.is_bold or word.font.is_math or word.font.is_mono for word in words) and main.font.is_bold
    line = Line(
        "",
        page,
        box.left,
        box.right,
        main.y,
        main.size,
        is_bold=is_bold,
        has_math=any(word.font.is_math for word in words),
        is_formula=any(word.text in RELATIONS for word in words)
        and all(word.font.is_mono for word in filter(_is_prose, words)),
    )
    if _is_code(words):
        return line._replace(text=code(words), kind="code", pitch=pitch_of(words))
    is_stacked = any(word.is_tex for word in words)
    if (line.is_formula and (is_stacked or _number_of(row))) or (is_stacked and not any(map(_is_prose, words))):
        return line._replace(text=_equation(row), kind="math")
    parts = _apart(row) if line.is_formula or not any(map(str.isalpha, "".join(p.text for p in row))) else [words]
    return line._replace(text="; ".join(prose(_without_lost_formulas(part, drawing.across)) for part in parts))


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
    return is_plain and bool(re.search(r"[^\W\d_]{2}", word.text))


def _number_of(row: Row) -> re.Match[str] | None:
    return EQUATION_NUMBER.fullmatch(row[-1].text) if len(row) > 1 else None


def _equation(row: Row) -> str:
    number = _number_of(row)
    text = r" \quad ".join(map(tex, _apart(row[:-1] if number else row)))
    text += rf" \tag{{{number[1]}}}" if number else ""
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
