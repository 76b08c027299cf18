"""Text in drawings, and the charts and SmartArt that both Word and PowerPoint can hold."""

from collections import defaultdict
from collections.abc import Iterator

from askbook.models.figures import Area, Figure, Origin
from askbook.reading.formats.glyphs import LOST_FORMULA
from askbook.reading.formats.office.numbering import marker_of, slide_label
from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.paragraphs import (
    Paragraph,
    TextRun,
    description,
    formula,
    line_of,
    styled,
    table_of,
)
from askbook.reading.formats.office.parts import Part
from askbook.reading.formats.office.symbols import bullet_mark, is_symbol_font, signs_of
from askbook.reading.formats.office.values import shown_number
from askbook.reading.formats.xml import TRUE, Element, attribute, child, is_on, name_of, number, share, value

# The elements that stand for something whose content is in another part of the file.
EMBEDDED = ("chart", "relIds", "oleObj", "OLEObject", "control", "contentPart", "altChunk", "subDoc", "model3d")
# Half an inch, in English Metric Units. A picture that is shown no larger is an icon.
_ICON_SIDE = 457_200


def figure_of(picture: Element, properties: Element | None, owner: Part, covers: tuple[Area, ...] = ()) -> list[Figure]:
    """The figure of a `pic`, or of the `imagedata` that older files have. `properties` hold its description."""
    is_old = name_of(picture) == "imagedata"
    link, cut = (picture, picture) if is_old else (child(picture, "blipFill/blip"), child(picture, "blipFill/srcRect"))
    part = None if link is None else owner.linked(link, "id" if is_old else "embed")
    sides = [number(value(picture, "spPr/xfrm/ext", key)) for key in ("cx", "cy")]
    if part is None or 0 < max(sides) <= _ICON_SIDE:
        return []
    origin = Origin(source=part.name, crop=crop_of(cut), covers=covers)
    return [Figure(origin=origin, description=line_of(description(properties)))]


def crop_of(cut: Element | None) -> Area:
    """The part of a picture that is shown, by its `srcRect` or its `imagedata`."""
    is_old = cut is not None and name_of(cut) == "imagedata"
    edges = ("cropleft", "croptop", "cropright", "cropbottom") if is_old else "ltrb"
    left, top, right, bottom = (share(attribute(cut, edge), whole=1 if is_old else 100_000) for edge in edges)
    return left, top, 1 - right, 1 - bottom


def embedded(link: Element, owner: Part, omissions: LeftOutTally) -> list[Paragraph]:
    """What can be read of one of `EMBEDDED`. The rest is counted."""
    name, found = name_of(link), list[Paragraph]()
    if name == "chart" and (part := owner.linked(link)):
        found += _chart(part.root, omissions)
        for drawing in part.related("chartUserShapes"):
            found += paragraphs_of(drawing.root, omissions)
    elif name == "relIds" and (part := owner.linked(link, "dm")):
        found += _diagram(part.root, omissions)
    elif (attribute(link, "progId") or attribute(link, "ProgID") or "").startswith("Equation"):
        found.append(Paragraph([TextRun(LOST_FORMULA)]))
    if not found or (name == "chart" and not any(item.rows for item in found)):
        kinds = {"chart": "chart", "relIds": "diagram", "altChunk": "imported document", "contentPart": "ink drawing"}
        omissions.add(kinds.get(name, "embedded object"))
    return found


def paragraphs_of(shape: Element, omissions: LeftOutTally, is_list: bool = False) -> Iterator[Paragraph]:
    """`is_list` says whether a paragraph has a bullet when it does not say so itself."""
    counts: dict[int, int] = {}
    for element in shape.iter("{*}p"):
        style, spans = child(element, "pPr"), list(_spans(element, omissions))
        if not (kinds := {span.kind for span in spans if span.text.strip()}):
            continue
        depth, counted, bullet = number(attribute(style, "lvl")), child(style, "buAutoNum"), child(style, "buChar")
        paragraph = Paragraph(spans, depth=depth)
        counts = {level: count for level, count in counts.items() if level < depth + (counted is not None)}
        if counted is not None:
            counts[depth] = counts.get(depth, number(attribute(counted, "startAt"), 1) - 1) + 1
            paragraph.marker = marker_of(slide_label(counts[depth], attribute(counted, "type") or ""))
        elif (bullet is not None or (is_list and child(style, "buNone") is None)) and kinds - {"code", "display"}:
            font = value(style, "buFont", "typeface") or ""
            paragraph.marker = marker_of(bullet_mark(attribute(bullet, "char") or "", font))
        yield paragraph


def _spans(element: Element, omissions: LeftOutTally) -> Iterator[TextRun]:
    for part in element:
        name = name_of(part)
        if name in ("oMath", "oMathPara"):
            yield from [formula(part)] if any(text.text for text in part.iter("{*}t")) else []
        elif name == "br":
            yield TextRun("\n")
        elif name not in ("r", "fld"):
            yield from _spans(part, omissions)
        elif attribute(style := child(part, "rPr"), "strike") not in (None, "noStrike"):
            omissions.erase("struck-out word", part)
        elif (text := child(part, "t")) is not None:
            font = value(style, "latin", "typeface") or ""
            # Stored again, so that the check for lost words looks for the signs and not for their codes.
            text.text = signs_of(text.text or "", font, value(style, "sym", "typeface") or "")
            shift = number((attribute(style, "baseline") or "").removesuffix("%"))
            yield styled(text.text, "" if is_symbol_font(font) else font, shift)


def _diagram(data: Element, omissions: LeftOutTally) -> Iterator[Paragraph]:
    """SmartArt as an outline. Its points are stored in the order in which they were made, and linked into a tree."""
    points = {point.get("modelId"): point for point in data.iter("{*}pt")}
    below = defaultdict(list)
    for link in sorted(data.iter("{*}cxn"), key=lambda link: number(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")].append(link.get("destId"))

    def outline(key: str | None, depth: int) -> Iterator[Paragraph]:
        if (point := points.pop(key, None)) is not None:
            for paragraph in paragraphs_of(point, omissions, is_list=True):
                paragraph.depth = depth
                yield paragraph
            for inner in below[key]:
                yield from outline(inner, depth + 1)

    for key in sorted(points, key=lambda key: points[key].get("type") != "doc"):
        yield from outline(key, 0)


def _chart(chart: Element, omissions: LeftOutTally) -> Iterator[Paragraph]:
    """A chart's titles, and a table for each series that it draws."""
    is_1904 = is_on(child(chart, "date1904"))

    def points(source: Element | None, code: str = "") -> dict[int, str]:
        if source is None:
            return {}
        is_number = child(source, "numRef") is not None or child(source, "numLit") is not None
        code = code or source.findtext(".//{*}formatCode") or ""
        found = {}
        for point in source.iter("{*}pt"):
            text = point.findtext("{*}v") or ""
            text = shown_number(text, point.get("formatCode", code), is_1904) if is_number else text
            found[number(point.get("idx"))] = line_of([styled(" ".join(text.split()), "", 0)])
        return found or {0: line_of([styled(source.findtext("{*}v") or "", "", 0)])}

    yield from paragraphs_of(chart, omissions)
    for title in chart.iterfind(".//{*}title/{*}tx/{*}strRef"):
        yield Paragraph([TextRun(" ".join(points(title).values()))])
    # A series that was filtered out of the chart is stored in an extension, and so is not found here.
    for plot in chart.iterfind("{*}chart/{*}plotArea/*"):
        ids = [attribute(item) for item in plot.iterchildren("{*}axId")]
        axes = {value(axis, "axId"): axis for axis in plot.itersiblings() if name_of(axis).endswith("Ax")}
        across, up = [*(_own_code(axes.get(key)) for key in ids), "", ""][:2]
        for series in plot.iterchildren("{*}ser"):
            sources = {name_of(item): item for item in series}
            # An axis rounds its own ticks, not the values, so only its percent sign carries over to them.
            code = _own_code(sources.get("dLbls")) or _own_code(child(plot, "dLbls")) or "General%" * ("%" in up)
            is_share = value(plot, "grouping") == "percentStacked" and code == "General%"
            values = points(sources.get("val", sources.get("yVal")), "" if is_share else code)
            labels = sources.get("cat", sources.get("xVal"))
            levels = [] if labels is None else [points(level) for level in labels.iter("{*}lvl")]
            inner, *outer = levels or [points(labels, across)]
            sizes = points(sources.get("bubbleSize"))
            rows = [["", " ".join(points(sources.get("tx")).values()) or "Value", *["Size"] * bool(sizes)]]
            groups = [""] * len(outer)
            for index in sorted(values.keys() | inner.keys()):
                # An outer label is stored once, at the first of the categories that it groups.
                groups = [level.get(index, group) for level, group in zip(outer, groups, strict=True)]
                label = ", ".join(filter(None, [*reversed(groups), inner.get(index)]))
                rows.append([label, values.get(index, ""), *[sizes.get(index, "")] * bool(sizes)])
            yield table_of(rows)


def _own_code(holder: Element | None) -> str:
    """The number format of an axis or of data labels, unless they use that of the data."""
    stated = child(holder, "numFmt")
    return "" if stated is None or stated.get("sourceLinked") in TRUE else stated.get("formatCode", "")
