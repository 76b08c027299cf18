"""Finds tables by the gaps that run down through several rows, and divides any table into its cells."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from askbook.reading.formats.pdf.layout.drawing import TOUCH
from askbook.reading.formats.pdf.layout.phrases import in_columns, shared_gaps, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Phrase, Row, bounds
from askbook.reading.formats.pdf.layout.text import line_at, prose

RELATIONS = frozenset("=≤≥<>≈≡⇔⇒+−")
_LIST_MARK = re.compile(r"\W|\(?(\d{1,3}|[a-zA-Z]|[ivx]+)[.)]|\[\w+\]")
_EQUATION_NUMBER = re.compile(r"\(([A-Z]?[\d.]+[a-z]?)\)")

# Rows of cells, in which each cell holds its own lines.
Cells = list[list[list[Row]]]


def equation_number(row: Row) -> str:
    found = _EQUATION_NUMBER.fullmatch(row[-1].text) if len(row) > 1 else None
    return found[1] if found else ""


def distinct(places: Iterable[float]) -> list[float]:
    """The places in order, with those that nearly touch, as in a double rule, counted once."""
    ordered = sorted(places)
    return ordered[:1] + [after for before, after in pairwise(ordered) if after - before > 2 * TOUCH]


def with_tables(rows: Sequence[Row], across: Sequence[Box]) -> Iterator[Row]:
    """The rows, with a table in place of those that line up in columns."""
    start = 0
    while start < len(rows):
        own = rows[start : _end_of_table(rows, start)]
        phrases = [phrase for row in own for phrase in row]
        edges = [right for _, right in shared_gaps(phrases)]
        rules = _rules_near(bounds(words_in(phrases)), across) if edges else []
        if edges and _is_table(own, edges, is_ruled=bool(rules)):
            yield [table_phrase(cells_of(own, edges, rules), phrases)]
            start += len(own)
        else:
            yield rows[start]
            start += 1


def _rules_near(box: Box, across: Sequence[Box]) -> list[Box]:
    level = (rule for rule in across if box.top - 12 <= rule.top <= box.bottom + 12)
    return [rule for rule in level if box.left < rule.right and rule.left < box.right]


def _end_of_table(rows: Sequence[Row], start: int) -> int:
    """Rows are taken while every gap between columns so far stays open."""
    taken, end = list(rows[start]), start + 1
    for index in range(start + 1, len(rows) if len(taken) > 1 else 0):
        row, gaps = rows[index], shared_gaps(taken)
        wider = [(left, right) for left, right in shared_gaps([*taken, *row]) if right - left > 0.7 * row[0].size]
        stay_open = [any(left < high and low < right for left, right in wider) for low, high in gaps]
        # Stop at a row that closes a gap. A chance gap in a line of prose is closed by the next line.
        if not stay_open or not all(stay_open) or row[0].y - rows[index - 1][0].y > 3.2 * row[0].size:
            break
        taken += row
        if any(phrase.lines for phrase in taken):  # A ruled table or a figure.
            break
        is_wrapped = end == index and row[0].y - rows[index - 1][0].y < 1.5 * row[0].size and row[0].left > gaps[0][0]
        if len(row) > 1 or is_wrapped:
            end = index + 1
        elif index - end > 2:
            break
    return end


def _is_table(rows: Sequence[Row], edges: Sequence[float], is_ruled: bool) -> bool:
    full = [row for row in rows if len(row) > 1]
    if len(full) < (2 if is_ruled or len(edges) > 1 else 3):
        return False
    columns = zip(*(in_columns(row, edges) for row in full), strict=True)
    first, *others = ([" ".join(word.text for word in words_in(cell)) for cell in column if cell] for column in columns)
    is_list = len(edges) == 1 and all(map(_LIST_MARK.fullmatch, first))
    is_derivation = any(column and all(cell[0] in RELATIONS for cell in column) for column in others[:2])
    is_aligned = any(column and set(column) <= RELATIONS - set("+−") for column in others[:1]) and len(others) == 2
    is_numbered = bool(first) and first[0].isdigit()
    is_code = all(phrase.is_code for row in rows for phrase in row[is_numbered:])
    is_equation = equation_number(rows[0]) and any(word.text in RELATIONS for word in words_in(rows[0]))
    return not (is_list or is_code or is_aligned or is_equation or (is_derivation and not is_ruled))


def cells_of(rows: Sequence[Row], edges: Sequence[float], across: Sequence[Box]) -> Cells:
    levels = distinct([rule.top for rule in across if rows[0][0].y < rule.top < rows[-1][0].y])
    ruled = [list(group) for _, group in groupby(rows, key=lambda row: sum(level < row[0].y for level in levels))]
    # A table that rules off only its header and its sums has several rows between two rules.
    is_each_ruled = len(levels) > 1 and max(map(len, ruled)) <= max(len(rows) / 2, 4)
    groups = [part for group in ruled for part in _wrapped(group, edges, is_each_ruled)]
    return [
        [[line for line in column if line] for column in zip(*(in_columns(row, edges) for row in group), strict=True)]
        for group in groups
    ]


def table_phrase(cells: Cells, phrases: Sequence[Phrase], shaded: Collection[Phrase] = ()) -> Phrase:
    """The phrase that takes the place of a table's `phrases`."""
    words, lines = words_in(phrases), []
    for row in cells:
        texts = tuple(tuple(prose(words_in(line)) + " [shaded]" * (line[0] in shaded) for line in cell) for cell in row)
        own = [word for cell in row for line in cell for word in words_in(line)]
        whole = line_at(own, " ".join(text for cell in texts for text in cell))
        lines.append(whole._replace(kind="table", cells=texts, table=words[0].order))
    box = bounds(words)
    return Phrase(box.left, box.right, phrases[0].y, phrases[0].size, words, tuple(lines))


def _wrapped(rows: Sequence[Row], edges: Sequence[float], is_each_ruled: bool) -> list[list[Row]]:
    """Groups the lines that make up each row of the table."""
    steps = [after[0].y - before[0].y for before, after in pairwise(rows)]
    groups = [[rows[0]]]
    for step, (before, row) in zip(steps, pairwise(rows), strict=True):
        cells = in_columns(row, edges)
        pairs = [(above, cell) for above, cell in zip(in_columns(before, edges), cells, strict=True) if cell]
        is_numbers = all(above for above, _ in pairs) and len(pairs) > 1 and not any(p.word_count for p in row[1:])
        carries_on = not all(cells) and all(
            sum(phrase.word_count for phrase in above) > 1 and not cell[0].words[0].text[0].isupper()
            for above, cell in pairs
        )
        is_closer = step < 0.85 * max(steps) and not all(cells) and step < 1.3 * row[0].size
        if (is_each_ruled and not is_numbers) or step < 0.8 * row[0].size or is_closer or (carries_on and not cells[0]):
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups
