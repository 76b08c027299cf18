"""Finds tables, by their rules or by the gaps that run down through several rows, and divides them into cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise

from askbook.reading.formats.pdf.layout.drawing import TOUCH, Drawing
from askbook.reading.formats.pdf.layout.phrases import WORDS_OF_PROSE, in_columns, rows_of, shared_gaps, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Phrase, Row, bounds
from askbook.reading.formats.pdf.layout.text import line_at, prose

RELATIONS = frozenset("=≤≥<>≈≡⇔⇒+−")
_LIST_MARK = re.compile(r"\W|\(?(\d{1,3}|[a-zA-Z]|[ivx]+)[.)]|\[\w+\]")
_EQUATION_NUMBER = re.compile(r"\(([A-Z]?[\d.]+[a-z]?)\)")


def with_ruled_tables(phrases: list[Phrase], drawing: Drawing) -> list[Phrase]:
    """The phrases, with one in place of those of each table."""
    grids = [(rules, _within(bounds(rules), phrases)) for rules in drawing.grids]
    filled = [set(inside) for _, inside in grids if len(rows_of(inside)) > 1]
    kept = phrases
    for rules, inside in grids:
        box, rows = bounds(rules), rows_of(inside)
        across = [rule for rule in rules if rule.top == rule.bottom]
        walls = [rule for rule in rules if any(rule.top < row[0].centre[1] < rule.bottom for row in rows)]
        has_words = any(phrase.word_count for phrase in inside)
        if not (edges := _ruled_edges(inside, walls)) or (len(rows) == 1 and (has_words or len(inside) < 3)):
            continue
        # The cells of a table beside this one are not its labels. A frame around both holds more than cells.
        taken = {phrase for held in filled if inside[0] not in held for phrase in held}
        free = [phrase for phrase in phrases if phrase not in taken]
        labels, header = _row_labels(free, box, rows), _column_labels(free, box, edges)
        own = [phrase for row in rows_of(inside + labels + header) for phrase in row]
        is_diagram = not has_words and _is_diagram(rows, across, walls, [] if header else drawing.curves)
        if is_diagram or not set(own).issubset(kept):
            continue
        edges = [box.left, *edges] if labels else edges
        table = _table(rows_of(own), edges, across, [] if has_words else _shaded(rows, drawing.shades))
        kept = [*(phrase for phrase in kept if phrase not in own), table]
    return kept


def _within(box: Box, phrases: Sequence[Phrase]) -> list[Phrase]:
    return [phrase for phrase in phrases if box.holds((phrase.left + phrase.right) / 2, phrase.words[0].middle)]


def _ruled_edges(inside: Sequence[Phrase], walls: Sequence[Box]) -> list[float]:
    """The places between the columns. A table may rule off its first column only."""
    if not inside:
        return []
    first, last = min(phrase.right for phrase in inside), max(phrase.left for phrase in inside)
    edges = _distinct(wall.left for wall in walls if first <= wall.left <= last)
    if len(edges) == 1:
        return max(edges, [end for _, end in shared_gaps(inside)], key=len)
    return edges


def _is_diagram(rows: Sequence[Row], across: Sequence[Box], walls: Sequence[Box], curves: Sequence[Box]) -> bool:
    """Whether a grid with no words is a diagram, such as a tree or a board, which a table would misrepresent."""
    box, inside = bounds([*across, *walls]), [phrase for row in rows for phrase in row]
    widths = Counter[int]()
    for rule in set(across):
        widths[round(rule.top)] += round(rule.right - rule.left)
    levels = _distinct(y for y, width in widths.items() if width > 0.9 * (box.right - box.left))
    is_crossed = any(wall.touches(bounds(phrase.words), -1) for phrase in inside for wall in walls)
    is_joined = any(box.touches(curve, TOUCH) for curve in curves)
    if len(rows) == 1:
        # The last row of a tree, or boxes joined by arrows.
        return is_crossed or is_joined or len(levels) < 2
    if not levels or (is_joined and levels[-1] < rows[-1][0].y):
        return True
    return is_crossed or len(levels) > len(rows) + 1


def _row_labels(phrases: Sequence[Phrase], box: Box, rows: Sequence[Row]) -> list[Phrase]:
    """Short phrases just left of a grid, for all of its rows or all but the first."""
    beside = [p for p in phrases if box.top < p.y < box.bottom and 0 <= box.left - p.right < 2.5 * p.size]
    are_enough = max(len(rows) - 1, 2) <= len(beside) <= len(rows)
    return beside if are_enough and all(phrase.word_count < WORDS_OF_PROSE for phrase in beside) else []


def _column_labels(phrases: Sequence[Phrase], box: Box, edges: Sequence[float]) -> list[Phrase]:
    """The phrases just above a grid, if there is one for each of its columns, or for each but the first."""
    above = [p for p in phrases if 0 < box.top - p.y < 1.2 * p.size and box.left < p.right and p.left < box.right]
    first, *others = map(len, in_columns(above, edges))
    return above if first <= 1 < len(above) and set(others) == {1} else []


def _shaded(rows: Sequence[Row], shades: Sequence[Box]) -> list[Phrase]:
    """The cells that a colour highlights. A colour behind a whole row is only a stripe or a header."""
    coloured = ([phrase for phrase in row if any(shade.holds(*phrase.centre) for shade in shades)] for row in rows)
    return [phrase for row, some in zip(rows, coloured, strict=True) if some != row for phrase in some]


def equation_number(row: Row) -> str:
    found = _EQUATION_NUMBER.fullmatch(row[-1].text) if len(row) > 1 else None
    return found[1] if found else ""


def _distinct(places: Iterable[float]) -> list[float]:
    """The places in order, with those that nearly touch, as in a double rule, counted once."""
    ordered = sorted(places)
    return ordered[:1] + [after for before, after in pairwise(ordered) if after - before > 2 * TOUCH]


def with_aligned_tables(rows: Sequence[Row], across: Sequence[Box]) -> Iterator[Row]:
    """The rows, with a table in place of those that line up in columns."""
    start = 0
    while start < len(rows):
        own = rows[start : _end_of_table(rows, start)]
        phrases = [phrase for row in own for phrase in row]
        edges = [right for _, right in shared_gaps(phrases)]
        rules = _rules_near(bounds(words_in(phrases)), across) if edges else []
        if edges and _is_table(own, edges, is_ruled=bool(rules)):
            yield [_table(own, edges, rules)]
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


def _table(rows: Sequence[Row], edges: Sequence[float], across: Sequence[Box], shaded: Sequence[Phrase] = ()) -> Phrase:
    """The phrase that takes the place of those rows. `edges` are the places between the columns."""
    levels = _distinct([rule.top for rule in across if rows[0][0].y < rule.top < rows[-1][0].y])
    ruled = [list(group) for _, group in groupby(rows, key=lambda row: sum(level < row[0].y for level in levels))]
    # A table that rules off only its header and its sums has several rows between two rules.
    is_each_ruled = len(levels) > 1 and max(map(len, ruled)) <= max(len(rows) / 2, 4)
    words, lines = words_in(chain(*rows)), []
    for own in (part for group in ruled for part in _wrapped(group, edges, is_each_ruled)):
        columns = zip(*(in_columns(row, edges) for row in own), strict=True)
        cells = tuple(
            tuple(prose(words_in(line)) + " [shaded]" * (line[0] in shaded) for line in column if line)
            for column in columns
        )
        whole = line_at(words_in(chain(*own)), " ".join(chain(*cells)))
        lines.append(whole._replace(kind="table", cells=cells, table=words[0].order))
    box = bounds(words)
    return Phrase(box.left, box.right, rows[0][0].y, rows[0][0].size, words, tuple(lines))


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
