"""Draws an SVG as a PNG, which a model can take and which runs no script. This runs in a process of its own."""

import math
import re
from pathlib import Path

import resvg_py
from font_source_sans_pro import font_files_ttf
from lxml import etree

# A picture with no side as long as this, in pixels, is an icon.
SMALLEST_SIDE = 100

# A Lambda function has no fonts, so one comes with askbook.
_FONT = "Source Sans Pro"
# The build for Lambda keeps only the TrueType files.
_FONT_FILES = [font_files_ttf["SourceSansPro"], font_files_ttf["SourceSansProBold"]]
_OWN_CONTENT = re.compile(r"#|data:image/(png|jpe?g|gif|webp)[;,]")
_LENGTH = re.compile(r"([\d.]+) *(px|pt|mm|cm|in|em|ex|)")
_PIXELS_IN = {"": 1, "px": 1, "pt": 4 / 3, "mm": 3.78, "cm": 37.8, "in": 96, "em": 16, "ex": 8}
_LARGEST_ZOOM = 2
# Latin, Greek, Cyrillic and punctuation, for which that font is enough.
_BEYOND_THE_FONT = re.compile(r"[^\x00-\u052f\u2010-\u2026]")


def draw_svg(path: str, pixels: int) -> bytes | None:
    """None for an icon."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True)  # type: ignore[arg-type]
    root = etree.fromstring(Path(path).read_bytes(), parser)
    for element in root.iter("{*}image", "{*}feImage", "{*}use"):
        for name, link in element.items():
            # resvg would draw any file on this machine that a link names.
            if str(name).endswith("href") and not _OWN_CONTENT.match(str(link)):
                del element.attrib[name]
    for label in list(root.iter("{*}foreignObject")):
        _as_plain_label(label)
    width, height = _size(root)
    if max(width, height) < SMALLEST_SIDE:
        return None
    root.attrib.update({"width": str(width), "height": str(height)})
    return resvg_py.svg_to_bytes(
        etree.tostring(root, encoding="unicode"),
        zoom=min(0.99 * math.sqrt(pixels / (width * height)), _LARGEST_ZOOM),
        dpi=96,
        background="white",
        skip_system_fonts=not _BEYOND_THE_FONT.search("".join(map(str, root.itertext()))),
        font_files=_FONT_FILES,
        font_family=_FONT,
        serif_family=_FONT,
        sans_serif_family=_FONT,
        monospace_family=_FONT,
    )


def _size(root: etree._Element) -> tuple[float, float]:
    lengths = [_LENGTH.fullmatch(root.get(name, "").strip()) for name in ("width", "height")]
    width, height = (float(length[1]) * _PIXELS_IN[length[2]] if length else 0 for length in lengths)
    across, down = map(float, root.get("viewBox", "0 0 800 600").replace(",", " ").split()[2:])
    width = width or (height * across / down if height else across)
    return width, height or width * down / across


def _as_plain_label(label: etree._Element) -> None:
    """Mermaid writes its labels as HTML, which resvg does not draw. draw.io adds plain ones itself, in a `switch`."""
    parent, words = label.getparent(), " ".join("".join(map(str, label.itertext())).split())
    if parent is None or str(parent.tag).endswith("switch"):
        return
    x, y, width, height = (
        float(length[1]) if (length := _LENGTH.fullmatch(label.get(name, ""))) else 0
        for name in ("x", "y", "width", "height")
    )
    centre = {"x": str(x + width / 2), "y": str(y + height / 2), "text-anchor": "middle", "dy": "0.35em"}
    text = etree.Element(str(label.tag).replace("foreignObject", "text"), centre)
    text.text = words
    parent.replace(label, text)
