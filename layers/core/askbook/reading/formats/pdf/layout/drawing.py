"""The lines and curves drawn on a page: fraction bars, the rules of tables, and diagrams."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as api

from askbook.reading.formats.pdf.layout.shapes import Box, bounds

# Shapes that are closer than this, in points, touch.
TOUCH = 2
_THICKEST_RULE = 3.2
# A page with more than this is a plot or a map, whose lines say nothing about its text.
_MOST_SHAPES = 4000
# A path with more pieces than this is the line of a plot, and none of them is a rule.
_MOST_SIDES = 400

# Left, bottom, right and top, in the PDF's own coordinates.
Bounds = tuple[float, float, float, float]


class Frame:
    """Measures from the top left corner of the page, held so that text of the given quarter turn is upright."""

    def __init__(self, page: pdfium.PdfPage, turn: int) -> None:
        left, bottom, right, top = page.get_bbox()
        self._turn = turn
        self._x, self._y = [(left, top), (left, bottom), (right, bottom), (right, top)][turn]
        self.page = self.box(left, bottom, right, top)

    def point(self, x: float, y: float) -> tuple[float, float]:
        x, y = x - self._x, y - self._y
        return ((y, x), (-x, y), (-y, -x))[self._turn - 1] if self._turn else (x, -y)

    def area(self, box: Box, margin: float) -> Bounds:
        corners = (box.left - margin, box.top - margin), (box.right + margin, box.bottom + margin)
        turned = [((x, -y), (y, x), (-x, y), (-y, -x))[self._turn] for x, y in corners]
        xs, ys = [self._x + x for x, _ in turned], [self._y + y for _, y in turned]
        return min(xs), min(ys), max(xs), max(ys)

    def box(self, x1: float, y1: float, x2: float, y2: float) -> Box:
        (x1, y1), (x2, y2) = self.point(x1, y1), self.point(x2, y2)
        if x1 <= x2 and y2 <= y1:
            return Box(x1, y2, x2, y1)
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


@dataclass
class Drawing:
    """`across` and `down` are straight lines, with no thickness. `curves` holds the bounds of all other strokes.

    `shades` are the areas that are filled with a colour.
    """

    across: list[Box] = field(default_factory=list)
    down: list[Box] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)

    def add_rule(self, box: Box) -> bool:
        """Whether the shape is thin enough to be one."""
        (x, y), width, height = box.centre, box.right - box.left, box.bottom - box.top
        if height <= min(width, _THICKEST_RULE):
            self.across.append(Box(box.left, y, box.right, y))
        elif width <= _THICKEST_RULE:
            self.down.append(Box(x, box.top, x, box.bottom))
        return min(width, height) <= _THICKEST_RULE

    def mirrored(self, width: float) -> "Drawing":
        parts = self.across, self.down, self.curves, self.shades, self.pictures
        return Drawing(*([box.mirrored(width) for box in boxes] for boxes in parts))

    @cached_property
    def grids(self) -> list[list[Box]]:
        """Sets of rules that touch each other and run both ways. Ask only once the formulas have taken their bars."""
        groups: dict[Box, list[Box]] = {rule: [rule] for rule in (*self.across, *self.down)}
        for wall in self.down:
            for rule in [rule for rule in groups if rule.left - TOUCH <= wall.left <= rule.right + TOUCH]:
                if groups[rule] is not groups[wall] and rule.touches(wall, TOUCH):
                    smaller, larger = sorted((groups[rule], groups[wall]), key=len)
                    larger += smaller
                    groups.update(dict.fromkeys(smaller, larger))
        distinct = {id(group): group for group in groups.values()}.values()
        return [group for group in distinct if len({rule.top == rule.bottom for rule in group}) == 2]


def drawing_of(page: pdfium.PdfPage, frame: Frame) -> Drawing:
    drawing = Drawing()
    shapes = objects_of(page, frame, (api.FPDF_PAGEOBJ_PATH, api.FPDF_PAGEOBJ_IMAGE))
    for item, kind, box, outer in islice(shapes, _MOST_SHAPES):
        if kind == api.FPDF_PAGEOBJ_IMAGE:
            # Older TeX draws a rule as a thin picture.
            if not drawing.add_rule(box):
                drawing.pictures.append(box)
        elif api.FPDFPath_CountSegments(item) > _MOST_SIDES and _is_stroked(item):
            drawing.curves.append(box)
        elif _is_stroked(item):
            sides = _sides(item, _matrix(item).multiply(outer), frame)
            if not all([drawing.add_rule(side) for side in sides]):  # noqa: C419 (every side must be added)
                drawing.curves.append(box)
        elif not drawing.add_rule(box) and min(fill_colour(item)[:3]) < 245:
            drawing.shades.append(box)
    del drawing.across[_MOST_SHAPES:], drawing.down[_MOST_SHAPES:]
    return drawing


def objects_of(
    page: pdfium.PdfPage, frame: Frame, kinds: tuple[int, ...]
) -> Iterator[tuple[Any, int, Box, pdfium.PdfMatrix]]:
    """Each object of those kinds, with its kind, its bounds, and the matrix of the forms that it is nested in."""
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    unmoved = pdfium.PdfMatrix()

    def walk(items: Iterator[Any], outer: pdfium.PdfMatrix) -> Iterator[tuple[Any, int, Box, pdfium.PdfMatrix]]:
        for item in items:
            kind = api.FPDFPageObj_GetType(item)
            if kind == api.FPDF_PAGEOBJ_FORM:
                inner = (api.FPDFFormObj_GetObject(item, at) for at in range(api.FPDFFormObj_CountObjects(item)))
                yield from walk(inner, _matrix(item).multiply(outer))
            elif kind in kinds:
                api.FPDFPageObj_GetBounds(item, left, bottom, right, top)
                edges = left.value, bottom.value, right.value, top.value
                yield item, kind, frame.box(*(edges if outer is unmoved else outer.on_rect(*edges))), outer

    return walk((api.FPDFPage_GetObject(page.raw, at) for at in range(api.FPDFPage_CountObjects(page.raw))), unmoved)


def fill_colour(item: Any) -> list[int]:
    """Red, green, blue and opacity, each out of 255. Black if PDFium cannot tell."""
    channels = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
    api.FPDFPageObj_GetFillColor(item, *channels)
    return [channel.value for channel in channels]


def _matrix(item: Any) -> pdfium.PdfMatrix:
    matrix = api.FS_MATRIX()
    api.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _is_stroked(path: Any) -> bool:
    api.FPDFPath_GetDrawMode(path, ctypes.c_int(), stroke := ctypes.c_int())
    return bool(stroke.value)


def _sides(path: Any, matrix: pdfium.PdfMatrix, frame: Frame) -> list[Box]:
    """The bounds of each straight piece of a path, or of each whole curve."""
    sides, points, x, y = list[Box](), list[Box](), ctypes.c_float(), ctypes.c_float()
    for index in range(api.FPDFPath_CountSegments(path)):
        segment = api.FPDFPath_GetPathSegment(path, index)
        kind = api.FPDFPathSegment_GetType(segment)
        api.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(frame.box(*matrix.on_point(x.value, y.value) * 2))
        # A curve has two control points between its ends.
        if kind != api.FPDF_SEGMENT_BEZIERTO or len(points) == 4:
            sides += [] if kind == api.FPDF_SEGMENT_MOVETO else [bounds(points)]
            points = points[-1:]
    return sides
