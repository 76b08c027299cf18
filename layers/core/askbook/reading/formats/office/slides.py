"""Reads what the audience sees of a PowerPoint file. Each slide is a section that links to `#slide=N`."""

from collections.abc import Iterator, Sequence

from askbook.models.book import Block
from askbook.reading.figures.placing import with_figures_placed
from askbook.reading.formats.office.graphics import EMBEDDED, embedded, figure_of, paragraphs_of
from askbook.reading.formats.office.omissions import Content, LeftOutTally
from askbook.reading.formats.office.paragraphs import Paragraph, blocks_of_paragraphs, description, one_line, table_of
from askbook.reading.formats.office.parts import Part, main_part
from askbook.reading.formats.office.shapes import Shape, ShapeBox, identity, visible_shapes
from askbook.reading.formats.xml import TRUE, Element, child, name_of, number, value

_TITLES = ("title", "ctrTitle")
_MARGINS = ("dt", "ftr", "hdr", "sldNum", "sldImg")
_NOTES_LABEL = "Speaker notes"
# A larger pile of shapes is read from the top down.
_MOST_OVERLAPPING = 100


def slides_content(path: str, with_notes: bool = False) -> Content:
    blocks: list[Block] = []
    omissions = LeftOutTally("slide")
    with main_part(path, "presentation", "PowerPoint") as deck:
        for place, listed in enumerate(deck.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
            omissions.place = str(place)
            if (slide := deck.linked(listed)) is None:
                omissions.add("missing slide")
            elif slide.root.get("show") in ("0", "false"):
                omissions.add("hidden slide")
            else:
                section = _section(slide, place, deck, with_notes, omissions)
                omissions.check([slide.root], section)
                omissions.add("comment", sum(len(part.root) for part in slide.related("comments")))
                omissions.add("textless slide", int(not section))
                blocks += section
    return Content(blocks, omissions.listed(), omissions.margins)


def _section(slide: Part, place: int, deck: Part, with_notes: bool, omissions: LeftOutTally) -> list[Block]:
    width, height = (number(value(deck.root, "sldSz", key)) for key in ("cx", "cy"))
    shapes = visible_shapes(slide, deck, ShapeBox(0, 0, width, height) if width and height else None, omissions)
    titles = [shape for shape in shapes if shape.role in _TITLES]
    title = one_line(item for shape in titles for item in _content(shape, slide, omissions))
    contents = {}
    for shape in shapes:
        if shape.role in _MARGINS:
            omissions.erase_margin(shape.element)
        elif shape.role not in _TITLES and (found := blocks_of_paragraphs(_content(shape, slide, omissions))):
            contents[id(shape)] = found
    directions = [style.get("rtl") in TRUE for style in slide.root.iter("{*}pPr")]
    ordered = in_reading_order(
        [shape for shape in shapes if id(shape) in contents], sum(directions) * 2 > len(directions)
    )
    body = [block for shape in ordered for block in contents[id(shape)]]
    body += _speaker_notes(slide, deck, with_notes, omissions)
    if not title and not body:
        return []
    # A section with no text is not indexed, and a slide's title may be all that it says.
    if title and not any(block.text for block in body):
        body.insert(0, Block(kind="paragraph", text=title))
    is_cover = place == 1 and bool(title) and titles[0].role == "ctrTitle"
    label = "Slide 1" if is_cover else f"Slide {place}: {title}".removesuffix(": ")
    heading = Block(kind="heading", text=label, level=2, anchor=f"slide={place}")
    section = with_figures_placed([heading, *body])
    return [Block(kind="heading", text=title, level=1), *section] if is_cover else section


def _speaker_notes(slide: Part, deck: Part, is_wanted: bool, omissions: LeftOutTally) -> list[Block]:
    pages = slide.related("notesSlide")
    if not is_wanted:
        texts = (text.text or "" for page in pages for text in page.root.iterfind(".//{*}r/{*}t"))
        omissions.add("speaker note", int(any(map(str.strip, texts))))
        return []
    shapes = (
        shape for page in pages for shape in visible_shapes(page, deck, None, omissions) if shape.role not in _MARGINS
    )
    blocks = blocks_of_paragraphs(item for shape in shapes for item in paragraphs_of(shape.element, omissions))
    if blocks and blocks[0].kind == "paragraph":
        # The label joins the first paragraph, so that a quote of that paragraph shows where it comes from.
        return [Block(kind="paragraph", text=f"{_NOTES_LABEL}\n{blocks[0].text}"), *blocks[1:]]
    return [Block(kind="paragraph", text=_NOTES_LABEL), *blocks] if blocks else []


def _content(shape: Shape, slide: Part, omissions: LeftOutTally) -> Iterator[Paragraph]:
    element = shape.element
    link = next(element.iter(*(f"{{*}}{name}" for name in (*EMBEDDED, "videoFile", "audioFile"))), None)
    if link is not None:
        yield from embedded(link, slide, omissions)
    if (table := child(element, "graphic/graphicData/tbl")) is not None:
        yield table_of(_rows(table, omissions))
    elif name_of(element) == "sp":
        yield from paragraphs_of(element, omissions, is_list=shape.role in ("obj", "body"))
    else:
        is_picture = name_of(element) == "pic" and link is None
        figures = figure_of(element, identity(element), slide, shape.covers) if is_picture else []
        yield Paragraph(description(identity(element)), figures=tuple(figures))


def _rows(table: Element, omissions: LeftOutTally) -> Iterator[list[str]]:
    above: list[str] = []
    for row in table.iterchildren("{*}tr"):
        texts = []
        for index, cell in enumerate(row.iterchildren("{*}tc")):
            if cell.get("vMerge") in TRUE or cell.get("hMerge") in TRUE:
                omissions.erase("covered word", cell)
            # A cell that spans rows is repeated in each, so that every row can be read alone.
            is_repeat = cell.get("vMerge") in TRUE and index < len(above)
            texts.append(above[index] if is_repeat else one_line(paragraphs_of(cell, omissions)))
        yield (above := texts)


def in_reading_order(shapes: Sequence[Shape], is_right_to_left: bool) -> list[Shape]:
    """The order in which a person reads the shapes. The file stores only the order in which they were drawn.

    The slide is cut into rows or columns along its empty strips, and each of those is cut again.
    """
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
