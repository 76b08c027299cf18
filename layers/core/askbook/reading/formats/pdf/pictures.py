"""Draws parts of a PDF's pages as pictures. This runs in a process of its own."""

from collections.abc import Sequence
from itertools import groupby

import pypdfium2 as pdfium

from askbook.models.figures import WHOLE, Origin
from askbook.reading.figures.reducing import encoded, scale_to_fit

# Pixels to a point for a figure: about 200 dots an inch. A scan gets all the pixels that a picture may have.
_FIGURE_SCALE = 2.8


def draw_areas(path: str, origins: Sequence[Origin]) -> list[bytes | None]:
    """None for an area that is blank."""
    drawn: list[bytes | None] = []
    for number, own in groupby(origins, key=lambda origin: origin.page):
        # PDFium keeps every picture that it has decoded until the file is closed.
        with pdfium.PdfDocument(path) as document:
            page = document[number - 1]
            whole = page.get_bbox()
            drawn += [_drawn(page, origin, whole) for origin in own]
    return drawn


def _drawn(page: pdfium.PdfPage, origin: Origin, whole: tuple[float, float, float, float]) -> bytes | None:
    is_scan = origin.crop == WHOLE
    area = whole if is_scan else (*map(max, origin.crop[:2], whole[:2]), *map(min, origin.crop[2:], whole[2:]))
    if area[2] - area[0] < 1 or area[3] - area[1] < 1:
        return None
    page.set_cropbox(*area)
    scale = scale_to_fit(*page.get_size())
    image = page.render(scale=scale if is_scan else min(scale, _FIGURE_SCALE)).to_pil()
    return None if image.getcolors(1) else encoded(image, is_photo=is_scan)
