"""Finds the tables that are drawn with rules, and tells them from diagrams that are made of straight lines too."""

from collections import Counter
from collections.abc import Sequence

from askbook.reading.formats.pdf.layout.drawing import TOUCH, Drawing
from askbook.reading.formats.pdf.layout.phrases import WORDS_OF_PROSE, in_columns, rows_of, shared_gaps, words_in
from askbook.reading.formats.pdf.layout.shapes import Box, Phrase, Row, bounds
from askbook.reading.formats.pdf.layout.tables import Cells, cells_of, distinct, table_phrase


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
        if not (edges := _edges(inside, walls)) or (len(rows) == 1 and (has_words or len(inside) < 3)):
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
        cells, shaded = cells_of(rows_of(own), edges, across), []
        if not has_words:
            cells, shaded = _with_spans(cells, edges, walls), _shaded(rows, drawing.shades)
        kept = [*(phrase for phrase in kept if phrase not in own), table_phrase(cells, own, shaded)]
    return kept


def _within(box: Box, phrases: Sequence[Phrase]) -> list[Phrase]:
    return [phrase for phrase in phrases if box.holds((phrase.left + phrase.right) / 2, phrase.words[0].middle)]


def _edges(inside: Sequence[Phrase], walls: Sequence[Box]) -> list[float]:
    """The places between the columns. A table may rule off its first column only."""
    if not inside:
        return []
    first, last = min(phrase.right for phrase in inside), max(phrase.left for phrase in inside)
    edges = distinct(wall.left for wall in walls if first <= wall.left <= last)
    if len(edges) == 1:
        return max(edges, [end for _, end in shared_gaps(inside)], key=len)
    return edges


def _is_diagram(rows: Sequence[Row], across: Sequence[Box], walls: Sequence[Box], curves: Sequence[Box]) -> bool:
    """Whether a grid with no words is a diagram, such as a tree or a board, which a table would misrepresent."""
    box, inside = bounds([*across, *walls]), [phrase for row in rows for phrase in row]
    widths = Counter[int]()
    for rule in set(across):
        widths[round(rule.top)] += round(rule.right - rule.left)
    levels = distinct(y for y, width in widths.items() if width > 0.9 * (box.right - box.left))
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


def _with_spans(cells: Cells, edges: Sequence[float], walls: Sequence[Box]) -> Cells:
    """A cell that spans several columns is repeated in each."""
    if len(distinct(wall.left for wall in walls)) < len(edges):
        return cells
    for row in cells:
        y = next(word.middle for cell in row for line in cell for word in words_in(line))
        ruled = [wall.left for wall in walls if wall.top < y < wall.bottom]
        ends = [index for index, edge in enumerate(edges, 1) if any(abs(x - edge) <= 2 * TOUCH for x in ruled)]
        for start, end in zip([0, *ends], [*ends, len(row)], strict=True):
            if ends and len(filled := list(filter(None, row[start:end]))) == 1:
                row[start:end] = filled * (end - start)
    return cells
