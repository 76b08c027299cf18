"""The colours of text and of what lies behind it, to find text that cannot be seen."""

import colorsys
import re
from collections.abc import Collection
from functools import lru_cache

from askbook.reading.formats.xml import Element, attribute, child, name_of, number

# Red, green and blue, from 0 to 255. None stands for a picture, a gradient or anything else that is not one colour.
Colour = tuple[int, ...] | None

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
_FILLS = ("solidFill", "noFill", "gradFill", "blipFill", "pattFill", "grpFill")
_NAMED = {"white": "FFFFFF", "black": "000000", "yellow": "FFFF00", "red": "FF0000", "blue": "0000FF"}
_LEAST_VISIBLE_DIFFERENCE = 12
_WHOLE = 100_000
_GAMMA = 2.2


def colour_of(text: str | None) -> Colour:
    code = _NAMED.get(text or "", text or "")
    return tuple(bytes.fromhex(code)) if re.fullmatch("[0-9a-fA-F]{6}", code) else None


def is_invisible(ink: Colour, paper: Colour) -> bool:
    if ink is None or paper is None:
        return False
    return all(abs(one - other) < _LEAST_VISIBLE_DIFFERENCE for one, other in zip(ink, paper, strict=True))


def fill_of(properties: Element | None) -> Element | None:
    return next((item for item in (() if properties is None else properties) if name_of(item) in _FILLS), None)


def opacity(fill: Element) -> float:
    if name_of(fill) == "noFill":
        return 0
    stated = next(fill.iter("{*}alpha", "{*}alphaModFix"), None)
    if stated is not None and name_of(fill) == "gradFill":
        return 0.5
    return _share(attribute(stated) or attribute(stated, "amt"), 1)


def _share(text: str | None, default: float) -> float:
    """Strict files write "50%" where others write "50000"."""
    return default if text is None else number(text.rstrip("%")) / (100 if text.endswith("%") else _WHOLE)


def table_regions(cell: Element, switches: Collection[str]) -> list[str]:
    """The parts of a table style that apply to a cell, strongest first. `switches` are those that the table uses."""

    def place(element: Element, first: str, last: str) -> tuple[list[str], int]:
        """Whether a row or cell is the `first` or the `last`, and its band: 1 or 2."""
        places = {element: 0} if (parent := element.getparent()) is None else _places(parent, element.tag)
        before = places[element]
        ends = {
            last: before == len(places) - 1,
            first: not before or child(element, "trPr/tblHeader") is not None,
        }
        return [end for end in ends if ends[end] and end in switches], (before - (first in switches)) % 2 + 1

    rows, row_band = place(next(cell.iterancestors("{*}tr"), cell), "firstRow", "lastRow")
    columns, column_band = place(cell, "firstCol", "lastCol")
    compass = {"firstRow": "n", "lastRow": "s", "firstCol": "w", "lastCol": "e"}
    corners = [f"{compass[row]}{compass[column]}Cell" for row in rows for column in columns]
    bands = [f"band{row_band}H"] * ("bandRow" in switches and not rows)
    bands += [f"band{column_band}V"] * ("bandCol" in switches and not columns)
    return [*corners, *rows, *columns, *bands]


@lru_cache(maxsize=8)
def _places(parent: Element, tag: str) -> dict[Element, int]:
    """The rows of a table, or the cells of a row, numbered once for all the runs in them."""
    return {element: place for place, element in enumerate(parent.iterchildren(tag))}


class Theme:
    """`names` maps a role, such as "bg1", to one of the theme's colours, such as "lt1"."""

    def __init__(self, theme: Element, names: Element | None) -> None:
        self._colours = {name_of(item): item for item in theme.iterfind("{*}themeElements/{*}clrScheme/*")}
        self._names = names

    def named(self, role: str) -> Colour:
        stated = self._colours.get(attribute(self._names, role) or role)
        if stated is None or child(stated, "schemeClr") is not None:
            return {"bg1": WHITE, "tx1": BLACK}.get(role)
        return self.colour(stated)

    def colour(self, holder: Element | None) -> Colour:
        """The colour in an element such as `solidFill`."""
        if holder is None or not len(holder) or not name_of(stated := holder[0]).endswith("Clr"):
            return None
        name = stated.get("lastClr") or stated.get("val", "")
        found = self.named(name) if name_of(stated) == "schemeClr" else colour_of(name)
        changes = {name_of(change): change.get("val") for change in stated}
        if found is None or changes.keys() - {"lumMod", "lumOff", "tint"}:
            return None
        # A tint is the share of the colour in a mix with white, in linear light.
        tint = min(max(_share(changes.get("tint"), 1), 0), 1)
        mixed = (((part / 255) ** _GAMMA * tint + 1 - tint) ** (1 / _GAMMA) for part in found)
        hue, light, saturation = colorsys.rgb_to_hls(*mixed)
        light = light * _share(changes.get("lumMod"), 1) + _share(changes.get("lumOff"), 0)
        return tuple(round(part * 255) for part in colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation))
