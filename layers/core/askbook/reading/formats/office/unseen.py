"""Takes out of a Word file, and counts, the text that its reader is not meant to see or has no use for."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from askbook.reading.formats.office.colours import (
    WHITE,
    Colour,
    colour_of,
    fill_of,
    is_invisible,
    opacity,
    table_regions,
)
from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.styles import Properties, Styles
from askbook.reading.formats.xml import TRUE, Element, attribute, child, is_on, name_of, number, value

_CONTENTS_STYLE = re.compile(r"toc ?(\d|heading)|table of (figures|authorities)|index \d")
# In half points.
_SMALLEST_SIZE = 4
# In paragraphs.
_NEAR = 10
# Word measures text in twips, or twentieths of a point, and drawings in English Metric Units.
_TWIP = 635
# The parts of its style that a table uses, by their bits in `tblLook`. Newer files also have them as attributes.
_LOOKS = {"firstRow": 5, "lastRow": 6, "firstColumn": 7, "lastColumn": 8, "noHBand": 9, "noVBand": 10}


def remove_unseen(root: Element, styles: Styles, omissions: LeftOutTally) -> None:
    for what, element in chain(_unwanted(root), _covered(root, styles), _unseen(root, styles)):
        if (parent := element.getparent()) is not None:
            omissions.erase(what, element)
            # A field whose end was taken away would swallow the text after it, so its marks stay.
            for mark in list(element.iter("{*}fldChar")):
                mark.set("removed", "1")
                element.addprevious(mark)
            parent.remove(element)
    _join_paragraphs(root)


def _join_paragraphs(root: Element) -> None:
    """Deleting the mark that ends a paragraph joins it to the next. Each part moves once, however long the chain."""
    waiting: dict[Element, list[Element]] = {}
    for paragraph in list(root.iter("{*}p")):
        parts, parent, following = waiting.pop(paragraph, []), paragraph.getparent(), paragraph.getnext()
        is_deleted = any(child(paragraph, f"pPr/rPr/{mark}") is not None for mark in ("del", "moveFrom"))
        if is_deleted and parent is not None and following is not None and name_of(following) == "p":
            parts += [part for part in paragraph if name_of(part) != "pPr"]
            waiting[following] = parts
            parent.remove(paragraph)
        elif parts:
            paragraph[:0] = parts


def _unwanted(root: Element) -> Iterator[tuple[str, Element]]:
    """What the markup sets apart, each with what its words are counted as."""
    for element in list(root.iter("{*}del", "{*}moveFrom", "{*}cellDel", "{*}rt", "{*}sdt", "{*}docPr")):
        name, holders = name_of(element), list(element.iterancestors())
        if holders and name_of(holders[0]) in ("trPr", "tcPr"):
            yield from (("deleted word", holder) for holder in holders[1:2])
        elif name in ("del", "moveFrom", "rt") and len(element):
            yield "pronunciation word" if name == "rt" else "deleted word", element
        elif holders and name == "docPr" and element.get("hidden") in TRUE:
            yield "hidden word", holders[0]
        elif value(element, "sdtPr/docPartObj/docPartGallery") == "Table of Contents":
            yield "contents word", element


def _covered(root: Element, styles: Styles) -> Iterator[tuple[str, Element]]:
    """The paragraphs that a filled rectangle hides whole. A file has no layout, so their sizes are estimated."""
    page = child(root, "body/sectPr")
    margins = [number(value(page, "pgMar", side), 1440) for side in ("left", "right")]
    column = max(number(value(page, "pgSz", "w"), 12240) - sum(margins), 1)
    for anchor in list(filter(_is_cover, root.iterfind("{*}body/{*}p/{*}r/{*}drawing/{*}anchor"))):
        left, top = (number(anchor.findtext(f"{{*}}position{axis}/{{*}}posOffset")) / _TWIP for axis in "HV")
        left -= margins[0] * (value(anchor, "positionH", "relativeFrom") == "page")
        width, height = (number(value(anchor, "extent", key)) / _TWIP for key in ("cx", "cy"))
        first, y = next(anchor.iterancestors("{*}p")), 0.0
        for paragraph in chain([first], first.itersiblings("{*}p", "{*}tbl", "{*}sdt")):
            # Nothing is known of the height of a table, a picture or a page break, or of the place of what follows.
            is_break = any(attribute(mark, "type") for mark in paragraph.iter("{*}br"))
            if y > top + height or name_of(paragraph) != "p" or is_break or paragraph.find(".//{*}inline") is not None:
                break
            em, start, stop, lines = _extent(paragraph, column, styles)
            y += styles.measure(paragraph, "pPr/spacing", "before")
            end = y + lines * em * 1.2 * max(styles.measure(paragraph, "pPr/spacing", "line") / 240, 1)
            # Letters do not fill their line, so a cover may fall a little short on any side.
            if max(left - start, stop - left - width, top - y, end - top - height) <= em / 3:
                yield from (("covered word", run) for run in _runs(paragraph) if child(run, "drawing") is None)
            y = end + styles.measure(paragraph, "pPr/spacing", "after")


def _extent(paragraph: Element, column: int, styles: Styles) -> tuple[int, float, float, float]:
    """A paragraph's font size and its left and right edges, in twips, and its number of lines."""
    runs, indent = _runs(paragraph), styles.measure(paragraph, "pPr/ind", "left")
    size = max((number(value(run, "rPr/sz")) for run in runs), default=0)
    em = 10 * (size or styles.measure(paragraph, "rPr/sz", "val", 20))
    letters, tabs = sum(len(run.findtext("{*}t") or "") for run in runs), len(paragraph.findall("*/{*}tab"))
    length = indent + 0.45 * em * letters + 720 * tabs
    is_flush = attribute(styles.of_paragraph(paragraph).get("jc")) in (None, "left", "start", "both")
    lines = length // column + 1 + len(paragraph.findall("*/{*}br"))
    return em, indent, min(length, column) if is_flush else column, lines


def _is_cover(anchor: Element) -> bool:
    """Whether a drawing is an opaque rectangle in front of the text, at a known distance from its paragraph."""
    shape = child(anchor, "graphic/graphicData/wsp")
    fill = fill_of(child(shape, "spPr"))
    return (
        (number(value(shape, "style/fillRef", "idx")) > 0 if fill is None else opacity(fill) > 0.95)
        and value(shape, "spPr/prstGeom", "prst") in ("rect", "roundRect")
        and not number(value(shape, "spPr/xfrm", "rot"))
        and anchor.get("behindDoc") not in TRUE
        and all(child(anchor, path) is not None for path in ("wrapNone", "positionH/posOffset"))
        and value(anchor, "positionV", "relativeFrom") == "paragraph"
        and value(anchor, "positionH", "relativeFrom") in ("column", "margin", "page")
    )


def _runs(paragraph: Element) -> list[Element]:
    """Without those of its text boxes."""
    return [run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph]


def _unseen(root: Element, styles: Styles) -> Iterator[tuple[str, Element]]:
    """What its formatting sets apart, each with what its words are counted as."""
    background = child(root, "background")
    page = WHITE if background is None else None if len(background) else colour_of(attribute(background, "color"))
    shadings = {holder: shading for holder, shading in _shadings(root, styles) if shading is not None}
    is_over_picture = False
    for paragraph in list(root.iter("{*}p")):
        style_id = value(paragraph, "pPr/pStyle")
        if any(map(_CONTENTS_STYLE.fullmatch, styles.names(style_id)[:1])):
            yield "contents word", paragraph
            continue
        # A floating picture may be the backdrop of any text up to the end of its page.
        for mark in paragraph.iter("{*}anchor", "{*}shape", "{*}rect", "{*}lastRenderedPageBreak", "{*}br"):
            is_break = name_of(mark) == "lastRenderedPageBreak" or attribute(mark, "type") == "page"
            is_behind = mark.get("behindDoc") in TRUE or "z-index:-" in mark.get("style", "")
            is_over_picture = is_behind or (is_over_picture and not is_break)
        for run in _runs(paragraph):
            if reason := _reason(styles.of_run(run, style_id), run, None if is_over_picture else page, shadings):
                yield reason, run
        end = styles.of_run(child(paragraph, "pPr"), style_id)
        is_gone = "del" in end or "moveFrom" in end or is_on(end.get("vanish"))
        if is_gone and next(paragraph.iter("{*}r"), None) is None:
            yield "hidden word", paragraph


def _reason(own: Properties, run: Element, page: Colour, shadings: dict[Element, Element]) -> str:
    """What the words of a run are counted as if they are left out, or else ""."""
    if own.keys().isdisjoint(("vanish", "strike", "dstrike", "color", "highlight", "textFill", "sz")):
        return ""
    if is_on(own.get("vanish")):
        return "hidden word"
    # Without its line, struck-out text would read as the book's claim.
    if is_on(own.get("strike")) or is_on(own.get("dstrike")):
        return "struck-out word"
    ink = colour_of(attribute(own.get("color")))
    # Word turns text of the automatic colour white on dark shading, but not under a black highlight.
    is_blacked_out = ink is None and attribute(own.get("highlight")) == "black"
    is_clear = child(own.get("textFill"), "noFill") is not None and child(own.get("textOutline"), "solidFill") is None
    is_tiny = number(attribute(own.get("sz")), _SMALLEST_SIZE + 1) <= _SMALLEST_SIZE
    is_unseen = is_blacked_out or is_clear or is_tiny or (ink and is_invisible(ink, _paper(own, run, page, shadings)))
    # A picture shows whatever the colour and size of the run that holds it.
    return "invisible word" if is_unseen and not {"drawing", "pict", "object"} & set(map(name_of, run)) else ""


def _paper(own: Properties, run: Element, page: Colour, shadings: dict[Element, Element]) -> Colour:
    """The colour behind a run."""
    if attribute(own.get("highlight")) not in (None, "none"):
        return colour_of(attribute(own["highlight"]))
    for holder in (run, *run.iterancestors("{*}p", "{*}tc", "{*}tbl", "{*}txbxContent")):
        shading = own.get("shd") if holder is run else shadings.get(holder)
        if attribute(shading) not in (None, "clear", "nil"):
            return colour_of(attribute(shading, "color")) if attribute(shading) == "solid" else None
        if fill := colour_of(attribute(shading, "fill")):
            return fill
        if name_of(holder) == "txbxContent" and not _shows_page(holder):
            return _box_fill(holder)
    return page


def _shadings(root: Element, styles: Styles) -> Iterator[tuple[Element, Element | None]]:
    """Each paragraph, table and cell, with the shading that it or its style states."""
    for paragraph in root.iter("{*}p"):
        yield paragraph, styles.of_paragraph(paragraph).get("shd")
    for table in root.iter("{*}tbl"):
        options = child(table, "tblPr")
        yield table, child(options, "shd")
        based_on = styles.chain(value(options, "tblStyle"))
        parts = [part for style in based_on for part in style.iterchildren("{*}tblStylePr")]
        by_region = [(attribute(part, "type") or "", child(part, "tcPr/shd")) for part in parts]
        of_all = [child(style, f"{holder}/shd") for style in based_on for holder in ("tcPr", "tblPr")]
        for cell, regions in table_regions(table, _switches(child(options, "tblLook"))):
            own = child(cell, "tcPr/shd")
            styled = [shading for region in regions for name, shading in by_region if name.startswith(region)]
            choices = [*styled, *of_all, own] if attribute(own, "fill") in (None, "auto") else [own]
            yield cell, next((shading for shading in choices if shading is not None), None)


def _switches(look: Element | None) -> list[str]:
    """The parts of its style that a table uses, by PowerPoint's names for them."""
    bits = int(stated, 16) if re.fullmatch("[0-9a-fA-F]{1,4}", stated := attribute(look) or "04A0") else 0
    on = {name for name, bit in _LOOKS.items() if (attribute(look, name) or str(bits >> bit & 1)) in TRUE}
    bands = ["bandRow"] * ("noHBand" not in on) + ["bandCol"] * ("noVBand" not in on)
    return [name.removesuffix("umn") for name in on] + bands


def _shows_page(content: Element) -> bool:
    """Whether a text box has no fill, and no picture or filled shape is near enough to lie under it."""
    box = next(content.iterancestors("{*}wsp"), None)
    if box is None or child(box, "spPr/noFill") is None:
        return False
    anchor = next(box.iterancestors("{*}p"), box)
    near = [anchor, *(part for back in (True, False) for part in islice(anchor.itersiblings(preceding=back), _NEAR))]
    drawn = (item for part in near for item in part.iter("{*}pic", "{*}wsp", "{*}chart", "{*}relIds", "{*}imagedata"))
    return all(name_of(item) == "wsp" and child(item, "spPr/noFill") is not None for item in drawn)


def _box_fill(content: Element) -> Colour:
    fill = child(next(content.iterancestors("{*}wsp"), None), "spPr/solidFill")
    stated = None if fill is None or not len(fill) or len(fill[0]) else attribute(fill[0])
    return WHITE if stated in ("bg1", "lt1") else colour_of(stated)
