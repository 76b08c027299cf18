"""The shapes of a slide: where each stands, and which of their text the audience cannot see."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from askbook.models.figures import Area
from askbook.reading.formats.office.colours import WHITE, Colour, Theme, fill_of, is_invisible, opacity, table_regions
from askbook.reading.formats.office.graphics import crop_of
from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.parts import Part
from askbook.reading.formats.xml import TRUE, Element, attribute, child, name_of, number, value

_SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "cxnSp", "contentPart")
# Lengths are in English Metric Units, font sizes in hundredths of a point, and angles in 60,000ths of a degree.
_POINT, _DEGREE = 12_700, 60_000
_SMALLEST_SIZE = 200
_MOST_PIXELS = 25_000_000
# An outline or a shadow shows letters of any colour.
_EDGES = ("{*}ln/{*}solidFill", "{*}effectLst/*")


class ShapeBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def share_in(self, other: "ShapeBox") -> float:
        """How much of this box lies within the other, from 0 to 1."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0) / self.area

    def area_of(self, other: "ShapeBox") -> Area:
        """Where the other lies, in shares of this box's width and height."""
        xs = [(x - self.left) / (self.right - self.left) for x in (other.left, other.right)]
        ys = [(y - self.top) / (self.bottom - self.top) for y in (other.top, other.bottom)]
        return xs[0], ys[0], xs[1], ys[1]


@dataclass
class Shape:
    """`sources` are the shape and the placeholders that it inherits from. `role` is the type of a placeholder.

    `page` is the slide, layout or master that has it. `covers` are the parts of it that other shapes hide.
    """

    page: Part
    sources: list[Element]
    role: str
    box: ShapeBox | None
    letters: int = 0
    covers: tuple[Area, ...] = ()

    @property
    def element(self) -> Element:
        return self.sources[0]

    def inherited(self, path: str) -> Element | None:
        return next((found for source in self.sources if (found := child(source, path)) is not None), None)

    @property
    def fill(self) -> Element | None:
        """None if the shape lets what is behind it show."""
        fills = (fill_of(holder) for source in self.sources for holder in (source, child(source, "spPr")))
        stated = next((fill for fill in fills if fill is not None), child(self.element, "style/fillRef"))
        return None if stated is None or stated.get("idx") == "0" or not opacity(stated) else stated


def identity(shape: Element) -> Element | None:
    """The element with a shape's id, name and description."""
    return shape.find("*/{*}cNvPr")


def visible_shapes(slide: Part, deck: Part, area: ShapeBox | None, omissions: LeftOutTally) -> list[Shape]:
    """The shapes that can be seen, back to front. Text in them that cannot be seen is erased and counted."""
    layouts = slide.related("slideLayout")[:1]
    masters = [master for layout in layouts for master in layout.related("slideMaster")[:1]]
    pages = [slide, *layouts, *masters]
    names = next((found for page in pages for found in page.root.iter("{*}overrideClrMapping", "{*}clrMap")), None)
    theme = Theme((masters or [slide])[0].root_of("theme"), names)
    backgrounds = [Shape(page, [found], "", area) for page in pages for found in page.root.iterfind("{*}cSld/{*}bg/*")]
    shapes = list(_shapes(slide, child(slide.root, "cSld/spTree"), pages[1:], omissions))
    # A slide or a layout can switch off the artwork of the pages that it is based on.
    shown = list(takewhile(lambda page: page.root.get("showMasterSp") not in ("0", "false"), pages[:-1]))
    drawn = [shape for page in pages[len(shown) : 0 : -1] for shape in _artwork(page)] + shapes
    # An animation can bring a shape onto the slide or take a cover away.
    animated = {target.get("spid") for target in slide.root.iter("{*}spTgt")}

    def is_still(shape: Shape) -> bool:
        groups = shape.element.iterancestors("{*}grpSp")
        return all(attribute(identity(item), "id") not in animated for item in (shape.element, *groups))

    filled = [(place, shape, shape.box) for place, shape in enumerate(drawn) if shape.box and _is_painted(shape)]
    covers = [(place, box) for place, shape, box in filled if _is_opaque(shape) and is_still(shape)]
    visible = []
    for place, shape in enumerate(shapes, len(drawn) - len(shapes)):
        shape.letters = sum(len(text.text or "") for text in shape.element.iter("{*}t"))
        box = _text_box(shape, shape.box) if shape.box and (shape.letters or name_of(shape.element) != "sp") else None
        if box and area and not box.share_in(area) and is_still(shape):
            _leave_out(shape.element, "off-slide", omissions)
        elif box and is_still(shape) and any(box.share_in(cover) > 0.9 for over, cover in covers if over > place):
            _leave_out(shape.element, "covered", omissions)
        else:
            visible.append(shape)
            if box and name_of(shape.element) == "pic":
                shape.covers = tuple(
                    box.area_of(cover) for over, cover in covers if over > place and box.share_in(cover)
                )
            if shape.letters:
                # A shape's own fill is behind its text. A table's fills are found cell by cell.
                end = place + (name_of(shape.element) == "sp")
                behind = [other for under, other, its in filled if under < end and (not box or box.share_in(its))]
                paper = _backdrop(shape, box, [*backgrounds[:1], *behind], theme)
                _erase_invisible(shape, paper, theme, pages[-1].root, deck.root_of("tableStyles"), omissions)
    return visible


@lru_cache(maxsize=16)
def _artwork(template: Part) -> list[Shape]:
    """What a layout or master draws on each of its slides."""
    shapes = _shapes(template, child(template.root, "cSld/spTree"), [], LeftOutTally())
    return [shape for shape in shapes if not shape.role]


def _leave_out(shape: Element, reason: str, omissions: LeftOutTally) -> None:
    omissions.add(f"{reason} object", sum(1 for _ in shape.iter("{*}pic", "{*}chart", "{*}relIds", "{*}oleObj")))
    omissions.erase(f"{reason} word", shape)


def _shapes(page: Part, group: Element | None, templates: list[Part], omissions: LeftOutTally) -> Iterator[Shape]:
    for element in () if group is None else group:
        if name_of(element) not in _SHAPES:
            continue
        if attribute(identity(element), "hidden") in TRUE:
            _leave_out(element, "hidden", omissions)
        elif name_of(element) == "grpSp":
            yield from _shapes(page, element, templates, omissions)
        else:
            sources, slot = [element], element.find("*/{*}nvPr/{*}ph")
            role = "" if slot is None else slot.get("type", "obj")
            for template, key in zip(templates, ("idx", "type"), strict=False):
                # A slide finds its place in the layout by index, and a layout in the master by type.
                wanted = attribute(slot, key) or {"idx": None, "type": "body"}[key]
                wanted = {"ctrTitle": "title", "subTitle": "body"}.get(wanted or "", wanted)
                slots = template.root.iter("{*}ph") if role else ()
                sources += [next(item.iterancestors("{*}sp"), item) for item in slots if item.get(key) == wanted][:1]
            yield Shape(page, sources, role, _box(sources))


def _box(sources: list[Element]) -> ShapeBox | None:
    frames = (child(source, path) for source in sources for path in ("spPr/xfrm", "xfrm"))
    if (frame := next((frame for frame in frames if child(frame, "off") is not None), None)) is None:
        return None

    def pair(holder: Element | None, name: str) -> complex:
        stated = child(holder, name)
        return complex(*(number(attribute(stated, key) or attribute(stated, f"c{key}")) for key in "xy"))

    size = pair(frame, "ext")
    centre = pair(frame, "off") + size / 2
    if 45 < number(frame.get("rot")) / _DEGREE % 180 < 135:
        size = complex(size.imag, size.real)
    for group in sources[0].iterancestors("{*}grpSp"):
        # A group has coordinates of its own, which it stretches to its place.
        frame = child(group, "grpSpPr/xfrm")
        outer, inner = pair(frame, "ext"), pair(frame, "chExt")
        if inner.real and inner.imag:
            across, down, centre = outer.real / inner.real, outer.imag / inner.imag, centre - pair(frame, "chOff")
            centre = pair(frame, "off") + complex(centre.real * across, centre.imag * down)
            size = complex(size.real * across, size.imag * down)
    half = complex(max(size.real, 2), max(size.imag, 2)) / 2
    return ShapeBox((centre - half).real, (centre - half).imag, (centre + half).real, (centre + half).imag)


def _text_box(shape: Shape, box: ShapeBox) -> ShapeBox:
    """A generous estimate of the part of a plain text box that its text fills, since a cover need hide no more."""
    body = child(shape.element, "txBody")
    frame = child(body, "bodyPr")
    is_plain = attribute(frame, "anchor") in (None, "t") and attribute(frame, "vert") in (None, "horz")
    if body is None or shape.role or not is_plain or number(value(shape.element, "spPr/xfrm", "rot")):
        return box
    size = max((number(style.get("sz"), 1800) for style in body.iter("{*}rPr")), default=1800) * _POINT / 100 or 1
    widths = [0.6 * size * sum(len(text.text or "") for text in line.iter("{*}t")) for line in body.iter("{*}p")]
    lines = sum(width // (box.right - box.left) + 1 for width in widths) + sum(1 for _ in body.iter("{*}br"))
    is_flush = all(style.get("algn", "l") == "l" and style.get("rtl") not in TRUE for style in body.iter("{*}pPr"))
    right = min(box.right, box.left + max([*widths, 0]) + size) if is_flush else box.right
    return box._replace(
        right=max(right, box.left + 1), bottom=min(box.bottom, box.top + max(lines, 1) * 1.4 * abs(size))
    )


def _is_painted(shape: Shape) -> bool:
    """A placeholder that was left empty is not drawn in a slide show."""
    name = name_of(shape.element)
    is_unused = name == "sp" and shape.role and next(shape.element.iter("{*}t"), None) is None
    return name == "graphicFrame" or (not is_unused and shape.fill is not None)


def _is_opaque(shape: Shape) -> bool:
    """Whether a shape hides all of its box, as a frame, an arrow or a tinted pane does not."""
    outline = attribute(shape.inherited("spPr/prstGeom"), "prst") or "rect"
    is_block = outline in ("rect", "roundRect", "flowChartProcess") and shape.inherited("spPr/custGeom") is None
    return is_block and (fill := shape.fill) is not None and opacity(fill) > 0.95


def _backdrop(shape: Shape, box: ShapeBox | None, behind: list[Shape], theme: Theme) -> Colour:
    """The colour behind the text of a shape, which fills `box`. `behind` is from back to front."""
    if not behind:
        return WHITE
    top, fill = behind[-1], behind[-1].fill
    if name_of(top.element) == "bgRef":
        return theme.colour(top.element) if top.element.get("idx") == "1001" else None
    is_within = box and top.box and box.share_in(top.box) > 0.9 and _is_opaque(top)
    if fill is None or not (is_within or top is shape or name_of(top.element) == "bgPr"):
        return None
    if name_of(fill) == "blipFill" and box and top.box:
        return _picture_colour(top, fill, top.box.area_of(box), _backdrop(shape, box, behind[:-1], theme))
    # A theme shades the fills after its first.
    return theme.colour(fill) if fill.get("idx") in (None, "1") else None


def _picture_colour(picture: Shape, fill: Element, area: Area, under: Colour) -> Colour:
    """The colour of an area of a picture, if it has only one. `under` shows where the picture is transparent."""
    blip = child(fill, "blip")
    if blip is None or (part := picture.page.linked(blip, "embed")) is None:
        return None
    # A picture that is turned, tiled or recoloured is not drawn as it is stored.
    changes = [*blip, *fill.iter("{*}tile", "{*}fillRect")]
    is_changed = any(name_of(item) != "extLst" and (item.keys() or len(item)) for item in changes)
    is_turned = any(frame.keys() for frame in picture.element.iter("{*}xfrm"))
    if is_changed or is_turned or (image := _thumbnail(part)) is None:
        return None
    crop = crop_of(child(fill, "srcRect"))
    shares = (crop[at % 2] + (crop[at % 2 + 2] - crop[at % 2]) * share for at, share in enumerate(area))
    left, top, right, bottom = (min(max(share, 0), 1) * image.size[at % 2] for at, share in enumerate(shares))
    region = image.crop((left, top, max(left, right), max(top, bottom)))
    # Pillow gives no colours for a region that has more than the number asked for.
    colours = [pixel[:3] if pixel[3] > 127 else under for _, pixel in region.getcolors(4096) or ()]
    return colours[0] if colours and all(is_invisible(colour, colours[0]) for colour in colours) else None


@lru_cache(maxsize=8)
def _thumbnail(picture: Part) -> Any:
    from PIL import Image  # Most decks have no text on a picture, and each is read in a new process.

    try:
        with picture.open() as stream, Image.open(stream, formats=("PNG", "JPEG", "GIF")) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            image.thumbnail((400, 400))
            return image.convert("RGBA")
    except Exception:  # Pillow's decoders report damage as many kinds of error.
        return None


def _cell_colours(shape: Element, paper: Colour, theme: Theme, styles: Element) -> Iterator[tuple[Element, Colour]]:
    """Each cell, with its own fill, or else that of its table's style, or else the `paper` behind the table."""
    for table in shape.iter("{*}tbl"):
        options, style_id = child(table, "tblPr"), table.findtext("{*}tblPr/{*}tableStyleId")
        style = next((item for item in styles if item.get("styleId") == style_id), None)
        is_known = style is not None and child(style, "tblBg") is None and style.find("*/*/{*}fillRef") is None
        switches = [] if options is None else [str(name) for name, state in options.items() if state in TRUE]
        for cell, regions in table_regions(table, switches):
            own = fill_of(child(cell, "tcPr"))
            styled = (fill_of(child(style, f"{region}/tcStyle/fill")) for region in (*regions, "wholeTbl"))
            fill = next((fill for fill in (own, *styled, fill_of(options)) if fill is not None), None)
            if own is None and style_id and not is_known:
                yield cell, None
            else:
                yield cell, paper if fill is None or not opacity(fill) else theme.colour(fill)


def _inherited_style(shape: Shape, run: Element, master: Element) -> Element | None:
    """The nearest style that gives a colour to a placeholder's text at this run's level."""
    if shape.inherited("style/fontRef") is not None or child(run, "rPr/hlinkClick") is not None:
        return None
    level = int(number(value(run.getparent(), "pPr", "lvl"))) % 9 + 1
    kind = "title" if shape.role in ("title", "ctrTitle") else "body"
    lists = [*(child(source, "txBody/lstStyle") for source in shape.sources), child(master, f"txStyles/{kind}Style")]
    styles = (child(levels, f"lvl{level}pPr/defRPr") for levels in lists)
    return next((style for style in styles if fill_of(style) is not None), None)


def _erase_invisible(
    shape: Shape, paper: Colour, theme: Theme, master: Element, table_styles: Element, omissions: LeftOutTally
) -> None:
    # The colour of a run that states none. A table takes its own from styles that are not followed here.
    usual, font = None, child(shape.element, "style/fontRef")
    if not shape.role and next(shape.element.iter("{*}defRPr", "{*}tbl", "{*}hlinkClick"), None) is None:
        usual = theme.named("tx1") if font is None else theme.colour(font)
    cells = dict(_cell_colours(shape.element, paper, theme, table_styles))
    for run in shape.element.iter("{*}r", "{*}fld"):
        style = next((item for item in run.iterchildren("{*}rPr") if "/math" not in item.tag), None)
        is_inherited = shape.role and fill_of(style) is None and name_of(shape.element) == "sp"
        inherited = _inherited_style(shape, run, master) if is_inherited else None
        fill, behind = fill_of(style if inherited is None else inherited), paper
        if (cell := next(run.iterancestors("{*}tc"), None)) is not None:
            behind = None if fill is None else cells.get(cell)
        if (highlight := child(style, "highlight")) is not None:
            behind = theme.colour(highlight)
        edges = (own.find(path) for own in (style, inherited) if own is not None for path in _EDGES)
        is_outlined = any(edge is not None for edge in edges)
        is_clear = fill is not None and opacity(fill) < 0.05
        is_tiny = number(attribute(style, "sz"), _SMALLEST_SIZE + 1) <= _SMALLEST_SIZE
        ink = usual if fill is None else theme.colour(fill)
        if is_tiny or (not is_outlined and (is_clear or is_invisible(ink, behind))):
            omissions.erase("invisible word", run)
