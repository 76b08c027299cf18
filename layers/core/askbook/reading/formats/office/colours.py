"""The colours of text and of what lies behind it, to find text that cannot be seen."""

import colorsys
import re
from collections.abc import Collection, Iterator

from askbook.reading.formats.xml import Element, attribute, child, name_of, outermost, share

# Red, green and blue, from 0 to 255. None stands for a picture, a gradient or anything else that is not one colour.
Colour = tuple[int, ...] | None

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
_FILLS = ("solidFill", "noFill", "gradFill", "blipFill", "pattFill", "grpFill")
_NAMED = {"white": "FFFFFF", "black": "000000", "yellow": "FFFF00", "red": "FF0000", "blue": "0000FF"}
_COMPASS = {"firstRow": "n", "lastRow": "s", "firstCol": "w", "lastCol": "e"}
_LEAST_VISIBLE_DIFFERENCE = 12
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
    return share(attribute(stated) or attribute(stated, "amt"), 1)


def table_regions(table: Element, switches: Collection[str]) -> Iterator[tuple[Element, list[str]]]:
    """Each cell, with the parts of a table style that apply to it, strongest first. The table uses only `switches`."""

    def regions(kind: str, place: int, is_first: bool, is_last: bool) -> tuple[list[str], list[str]]:
        """The ends at which a "Row" or "Col" stands, or else its band."""
        ends = [f"last{kind}"] * is_last + [f"first{kind}"] * is_first
        ends = [end for end in ends if end in switches]
        band = (place - (f"first{kind}" in switches)) % 2 + 1
        is_banded = f"band{kind}" in switches and not ends
        return ends, [f"band{band}{'H' if kind == 'Row' else 'V'}"] * is_banded

    rows = list(outermost(table, "tr"))
    for down, row in enumerate(rows):
        is_header = not down or child(row, "trPr/tblHeader") is not None
        row_ends, row_band = regions("Row", down, is_header, row is rows[-1])
        cells = list(outermost(row, "tc"))
        for across, cell in enumerate(cells):
            column_ends, column_band = regions("Col", across, not across, cell is cells[-1])
            corners = [f"{_COMPASS[one]}{_COMPASS[other]}Cell" for one in row_ends for other in column_ends]
            yield cell, [*corners, *row_ends, *column_ends, *row_band, *column_band]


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
        tint = min(max(share(changes.get("tint"), 1), 0), 1)
        mixed = (((part / 255) ** _GAMMA * tint + 1 - tint) ** (1 / _GAMMA) for part in found)
        hue, light, saturation = colorsys.rgb_to_hls(*mixed)
        light = light * share(changes.get("lumMod"), 1) + share(changes.get("lumOff"), 0)
        return tuple(round(part * 255) for part in colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation))
