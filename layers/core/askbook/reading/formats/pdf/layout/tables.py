"""Finds tables by the gaps that run down through several rows, and divides any table into its cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from askbook.reading.formats.pdf.layout.drawing import TOUCH
from askbook.reading.formats.pdf.layout.phrases import WORDS_OF_PROSE, in_columns, shared_gaps, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Phrase, Row, bounds

_MARKER = re.compile(r"\W|\(?(\d{1,3}|[a-zA-Z]|[ivx]+)[.)]|\[\w+\]")
RELATIONS = frozenset("=≤≥<>≈≡⇔⇒+−")
EQUATION_NUMBER = re.compile(r"\(([A-Z]?[\d.]+[a-z]?)\)")


@dataclass(frozen=True)
class Table:
    """Each cell holds its own lines. `shaded` are the phrases that a colour picks out."""

    cells: list[list[list[Row]]]
    phrases: list[Phrase]
    shaded: frozenset[Phrase] = frozenset()


def distinct(places: Iterable[float]) -> list[float]:
    """The places in order, with those that nearly touch, as in a double rule, counted once."""
    ordered = sorted(places)
    return ordered[:1] + [after for before, after in pairwise(ordered) if after - before > 2 * TOUCH]


def with_tables(rows: Sequence[Row], across: Sequence[Box]) -> Iterator[Row | Table]:
    """The rows, with a table in place of those that line up in columns."""
    start = 0
    while start < len(rows):
        end = _end_of_table(rows, start)
        phrases = [phrase for row in rows[start:end] for phrase in row]
        edges = [right for _, right in shared_gaps(phrases)]
        box = bounds(words_in(phrases))
        near = [
            rule
            for rule in across
            if box.holds(box.left, rule.top, 12) and box.left < rule.right and rule.left < box.right
        ]
        if _is_table(rows[start:end], edges, bool(near)):
            yield table_of(rows[start:end], edges, near)
            start = end
        else:
            yield rows[start]
            start += 1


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
        if len(row) == 1 and row[0].word_count >= WORDS_OF_PROSE and row[0].right < min(p.left for p in taken):
            break
        taken += row
        is_wrapped = end == index and row[0].y - rows[index - 1][0].y < 1.5 * row[0].size and row[0].left > gaps[0][0]
        if len(row) > 1 or is_wrapped:
            end = index + 1
        elif index - end > 2:
            break
    return end


def _is_table(rows: Sequence[Row], edges: Sequence[float], is_ruled: bool) -> bool:
    full = [row for row in rows if len(row) > 1]
    if not edges or len(full) < (2 if is_ruled or len(edges) > 1 else 3):
        return False
    columns = zip(*(in_columns(row, edges) for row in full), strict=True)
    first, *others = ([" ".join(word.text for word in words_in(cell)) for cell in column if cell] for column in columns)
    is_list = len(edges) == 1 and all(map(_MARKER.fullmatch, first))
    is_derivation = any(column and all(cell[0] in RELATIONS for cell in column) for column in others[:2])
    is_aligned = any(column and set(column) <= RELATIONS - set("+−") for column in others[:1]) and len(others) == 2
    is_code = all(phrase.is_code for row in rows for phrase in row[first[:1] != [] and first[0].isdigit() :])
    is_equation = EQUATION_NUMBER.fullmatch(rows[0][-1].text) and any(w.text in RELATIONS for w in words_in(rows[0]))
    return not (is_list or is_code or is_aligned or is_equation or (is_derivation and not is_ruled))


def table_of(rows: Sequence[Row], edges: Sequence[float], across: Sequence[Box]) -> Table:
    levels = distinct([rule.top for rule in across if rows[0][0].y < rule.top < rows[-1][0].y])
    ruled = [list(group) for _, group in groupby(rows, key=lambda row: sum(level < row[0].y for level in levels))]
    # A table that rules off only its header and its sums has several rows between two rules.
    is_each_ruled = len(levels) > 1 and max(map(len, ruled)) <= max(len(rows) / 2, 4)
    groups = [part for group in ruled for part in _wrapped(group, edges, is_each_ruled)]
    cells = [
        [[line for line in column if line] for column in zip(*(in_columns(row, edges) for row in group), strict=True)]
        for group in groups
    ]
    return Table(cells, [phrase for row in rows for phrase in row])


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
