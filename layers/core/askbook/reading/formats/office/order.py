"""The order in which a person reads a slide's shapes. The file stores only the order in which they were drawn."""

from collections.abc import Sequence

from askbook.reading.formats.office.shapes import Shape

# A larger pile of shapes is read from the top down.
_MOST_OVERLAPPING = 100


def in_reading_order(shapes: Sequence[Shape], is_right_to_left: bool) -> list[Shape]:
    """Cuts the slide into rows or columns along its empty strips, and each of those again."""
    if len(shapes) < 2 or not all(shape.box for shape in shapes):
        return list(shapes)
    (rows, row_gap), (columns, column_gap) = _strips(shapes, 1), _strips(shapes, 0)
    columns = columns[::-1] if is_right_to_left else columns
    if len(rows) > 1 and len(columns) > 1:
        # In a grid, short texts label the longer ones: they head columns if they are on top, or rows if at the side.
        top, side = (sum(shape.letters for shape in strip) / len(strip) for strip in (rows[0], columns[0]))
        is_clear = max(top, side) > 1.3 * min(top, side)
        groups = columns if (top < side if is_clear else column_gap > row_gap) else rows
    elif len(rows) > 1:
        # Rows that form columns stay together, below or above the wide shape that crosses those columns.
        groups = [rows[0]]
        for row in rows[1:]:
            if len(_strips(groups[-1], 0)[0]) > 1 and len(_strips(groups[-1] + row, 0)[0]) > 1:
                groups[-1] = groups[-1] + row
            else:
                groups.append(row)
    elif len(columns) > 1:
        groups = columns
    elif len(shapes) > _MOST_OVERLAPPING:
        return rows[0]
    else:
        # Every strip is crossed, most often by a picture or panel on which the other shapes lie.
        largest = max(shapes, key=lambda shape: shape.box.area if shape.box else 0)
        groups = [[largest], [shape for shape in shapes if shape is not largest]]
    return [shape for group in groups for shape in in_reading_order(group, is_right_to_left)]


def _strips(shapes: Sequence[Shape], axis: int) -> tuple[list[list[Shape]], float]:
    """The columns (axis 0) or rows (axis 1) that the shapes form, and the widest gap between two."""
    strips: list[list[Shape]] = []
    end = reach = widest = float("-inf")
    spans = [(shape.box[axis], shape.box[axis + 2], shape) for shape in shapes if shape.box]
    for start, stop, shape in sorted(spans, key=lambda span: span[0]):
        # Boxes are drawn larger than their text, so neighbours often overlap a little.
        margin = (stop - start) * 0.15
        if start + margin >= end:
            widest = max(widest, start - reach) if strips else widest
            strips.append([])
        strips[-1].append(shape)
        end, reach = max(end, stop - margin), max(reach, stop)
    return strips, widest
