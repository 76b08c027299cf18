"""Takes out of a Word file, and counts, the text that its reader is not meant to see or has no use for."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from askbook.reading.formats.office.colours import WHITE, Colour, colour_of, is_invisible
from askbook.reading.formats.office.omissions import LeftOutTally
from askbook.reading.formats.office.styles import Properties, Styles
from askbook.reading.formats.xml import TRUE, Element, attribute, child, is_on, name_of, number, value

_CONTENTS_STYLE = re.compile(r"toc ?(\d|heading)|table of (figures|authorities)|index \d")
# In half points.
_SMALLEST_SIZE = 4
# In paragraphs.
_NEAR = 10


def remove_unseen(root: Element, styles: Styles, omissions: LeftOutTally) -> None:
    for what, element in chain(_unwanted(root), _unseen(root, styles)):
        if (parent := element.getparent()) is not None:
            omissions.erase(what, element)
            # A field whose end was taken away would swallow the text after it, so its marks stay.
            for mark in list(element.iter("{*}fldChar")):
                mark.set("removed", "1")
                element.addprevious(mark)
            parent.remove(element)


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


def _unseen(root: Element, styles: Styles) -> Iterator[tuple[str, Element]]:
    """What its formatting sets apart, each with what its words are counted as."""
    background = child(root, "background")
    page = WHITE if background is None else None if len(background) else colour_of(attribute(background, "color"))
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
        for run in [run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph]:
            if reason := _reason(styles.of_run(run, style_id), run, None if is_over_picture else page, styles):
                yield reason, run
        end, following = styles.of_run(child(paragraph, "pPr"), style_id), paragraph.getnext()
        is_deleted = "del" in end or "moveFrom" in end
        if is_deleted and following is not None and name_of(following) == "p":
            # Deleting the mark that ends a paragraph joins it to the next.
            following[:0] = [part for part in paragraph if name_of(part) != "pPr"]
        if (is_deleted or is_on(end.get("vanish"))) and next(paragraph.iter("{*}r"), None) is None:
            yield "hidden word", paragraph


def _reason(own: Properties, run: Element, page: Colour, styles: Styles) -> str:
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
    is_unseen = is_blacked_out or is_clear or is_tiny or (ink and is_invisible(ink, _paper(own, run, page, styles)))
    # A picture shows whatever the colour and size of the run that holds it.
    return "invisible word" if is_unseen and not {"drawing", "pict", "object"} & set(map(name_of, run)) else ""


def _paper(own: Properties, run: Element, page: Colour, styles: Styles) -> Colour:
    """The colour behind a run."""
    if attribute(own.get("highlight")) not in (None, "none"):
        return colour_of(attribute(own["highlight"]))
    for holder in (run, *run.iterancestors("{*}p", "{*}tc", "{*}tbl", "{*}txbxContent")):
        name = name_of(holder)
        shading = own.get("shd") if holder is run else child(holder, f"{name}Pr/shd")
        shading = styles.of_paragraph(holder).get("shd") if name == "p" else shading
        if attribute(shading) not in (None, "clear", "nil"):
            return colour_of(attribute(shading, "color")) if attribute(shading) == "solid" else None
        if fill := colour_of(attribute(shading, "fill")):
            return fill
        if name == "txbxContent" and not _shows_page(holder):
            return _box_fill(holder)
        if any(style.find(".//{*}shd") is not None for style in styles.chain(value(holder, "tblPr/tblStyle"))):
            return None
    return page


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
