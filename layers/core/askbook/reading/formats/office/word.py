"""Reads a Word file as it would print: with its changes accepted, and without hidden text, comments or contents."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, count

from askbook.models.figures import Figure
from askbook.reading.figures.placing import with_figures_placed
from askbook.reading.formats.glyphs import is_monospaced
from askbook.reading.formats.office.fields import fill_in_fields, symbol_of
from askbook.reading.formats.office.graphics import EMBEDDED, embedded, figure_of
from askbook.reading.formats.office.numbering import Numbering, marker_of
from askbook.reading.formats.office.omissions import Content, LeftOutTally
from askbook.reading.formats.office.paragraphs import (
    SHIFTS,
    Paragraph,
    TextRun,
    blocks_of_paragraphs,
    description,
    formula,
    one_line,
    styled,
    table_of,
)
from askbook.reading.formats.office.parts import Part, main_part
from askbook.reading.formats.office.styles import Properties, Styles
from askbook.reading.formats.office.symbols import is_symbol_font, signs_of
from askbook.reading.formats.office.unseen import remove_unseen
from askbook.reading.formats.xml import Element, attribute, child, is_on, name_of, number, outermost, value

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE_STYLE = re.compile(r"\bcode\b|verbatim|preformatted|macro text")
# Word allows no table to have more.
_MOST_COLUMNS = 63

# What a paragraph holds: its text and pictures, and the text boxes, charts and footnotes that are read after it.
_Piece = TextRun | Figure | Paragraph


def word_content(path: str) -> Content:
    omissions = LeftOutTally()
    with main_part(path, "document", "Word") as document:
        styles = Styles(document.root_of("styles"))
        roots = [part.root for part in (document, *document.related("footnotes", "endnotes"))]
        for root in roots:
            remove_unseen(root, styles, omissions)
            fill_in_fields(root, omissions)
        reader = _Reader(document, styles, omissions)
        paragraphs = list(reader.read(document.root))
        for note in reader.unread_notes.values():
            omissions.erase("hidden word", note)
        for margin in document.related("header", "footer"):
            omissions.erase_margin(margin.root)
        omissions.add("comment", len(document.root_of("comments")))
    if not any(paragraph.level > 1 for paragraph in paragraphs):
        for paragraph in filter(_looks_like_heading, paragraphs):
            paragraph.level = paragraph.level or 2
    blocks = with_figures_placed(blocks_of_paragraphs(_with_notes_last(paragraphs)))
    omissions.check(roots, blocks)
    return Content(blocks, omissions.listed(), omissions.margins)


def _looks_like_heading(paragraph: Paragraph) -> bool:
    """Many authors make a heading by setting a short line in bold."""
    words = [span for span in paragraph.spans if span.text.strip()]
    text = "".join(span.text for span in words).strip()
    is_bold = bool(words) and all(span.is_bold for span in words)
    return is_bold and not paragraph.marker and len(text) < 80 and text[-1] not in ".!,;"


def _with_notes_last(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Moves each footnote to the end of its section."""
    sections = accumulate(int(paragraph.level > 0) for paragraph in paragraphs)
    placed = sorted(zip(sections, paragraphs, strict=True), key=lambda pair: (pair[0], pair[1].is_footnote))
    return [paragraph for _, paragraph in placed]


class _Reader:
    def __init__(self, document: Part, styles: Styles, omissions: LeftOutTally) -> None:
        self._styles, self._omissions = styles, omissions
        self._numbering = Numbering(document.root_of("numbering"), omissions)
        notes = document.related("footnotes", "endnotes")
        self._parts = {part.root: part for part in (document, *notes)}
        self.unread_notes = {
            (f"{name_of(note)}Reference", attribute(note, "id")): note for part in notes for note in part.root
        }
        self._note_numbers = count(1)

    def read(self, container: Iterable[Element]) -> Iterator[Paragraph]:
        for element in container:
            name = name_of(element)
            if name == "p":
                yield from self._paragraph(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name in EMBEDDED:
                yield from embedded(element, self._part_of(element), self._omissions)
            else:
                yield from self.read(element)

    def _part_of(self, element: Element) -> Part:
        return self._parts[element.getroottree().getroot()]

    def _paragraph(self, element: Element) -> list[Paragraph]:
        style_id, own = value(element, "pPr/pStyle"), self._styles.of_paragraph(element)
        names, pieces = self._styles.names(style_id), list(self._pieces(element, style_id))
        paragraph = Paragraph(
            [piece for piece in pieces if isinstance(piece, TextRun)],
            level=_level(own, names),
            is_code=any(map(_CODE_STYLE.search, names)),
            figures=tuple(piece for piece in pieces if isinstance(piece, Figure)),
        )
        if not paragraph.spans:
            # An empty line within a listing shows its font only on the mark that ends it.
            paragraph.is_code |= is_monospaced(_font(self._styles.of_run(child(element, "pPr"), style_id)))
        if list_id := attribute(own.get("numId")):
            depth = number(attribute(own["ilvl"])) if "ilvl" in own else None
            label, paragraph.depth = self._numbering.next_label(list_id, depth, style_id)
            if label is not None and paragraph.level:
                paragraph.spans.insert(0, TextRun(f"{label} "))
            elif label is not None:
                paragraph.marker = marker_of(label)
        return [paragraph, *(piece for piece in pieces if isinstance(piece, Paragraph))]

    def _pieces(self, elements: Iterable[Element], style_id: str | None) -> Iterator[_Piece]:
        for element in elements:
            name = name_of(element)
            if name == "r":
                yield from self._run(element, style_id)
            elif name in ("oMath", "oMathPara"):
                yield from [formula(element)] if next(element.iter("{*}t"), None) is not None else []
            elif name == "docPr":
                yield from description(element)
            elif name in ("pic", "imagedata"):
                holder = next(element.iterancestors("{*}inline", "{*}anchor", "{*}object"), None)
                # An object's picture is only the preview of a formula or of another embedded file.
                if holder is None or name_of(holder) != "object":
                    yield from figure_of(element, child(holder, "docPr"), self._part_of(element))
            elif name == "textpath":
                yield styled(element.get("string", ""), "", 0)
            elif name == "OLEObject":
                yield TextRun(one_line(self.read([element])))
            elif name in (*EMBEDDED, "txbxContent"):
                yield from self.read([element])
            elif name not in ("pPr", "rPr"):
                yield from self._pieces(element, style_id)

    def _run(self, run: Element, style_id: str | None) -> Iterator[_Piece]:
        own = self._styles.of_run(run, style_id)
        font, shift, is_bold = _font(own), SHIFTS.get(attribute(own.get("vertAlign")), 0), is_on(own.get("b"))
        for part in run:
            name = name_of(part)
            if name == "t" and is_symbol_font(font):
                # Stored again, so that the check for lost words looks for the signs and not for their codes.
                part.text = signs_of(part.text or "", font)
                yield styled(part.text, "", shift, is_bold)
            elif name == "t" or name in _CHARACTERS:
                yield styled(_CHARACTERS.get(name, part.text or ""), font, shift, is_bold)
            elif name in ("sym", "shown"):
                yield styled(part.text or symbol_of(part), "", shift, is_bold)
            elif name == "tex":
                yield TextRun(part.text or "", "tex")
            elif name != "rPr" and (note := self.unread_notes.pop((name, attribute(part, "id")), None)) is not None:
                mark = str(next(self._note_numbers))
                lines = (item.spans or [TextRun(one_line([item]))] for item in self.read(note))
                spans = [span for line in lines for span in (TextRun(" "), *line)]
                yield from (TextRun(mark, "note"), Paragraph([TextRun(f"[{mark}]"), *spans], is_footnote=True))
            else:
                yield from self._pieces([part], style_id)

    def _table(self, table: Element) -> list[Paragraph]:
        rows = list(outermost(table, "tr"))
        cells = [[(cell, list(self.read(cell))) for cell in outermost(row, "tc")] for row in rows]
        contents = [item for row in cells for _, items in row for item in items]
        # A table with one row or column, or with headings and tables in it, only lays out the page.
        is_page = any(item.level for item in contents) and any(item.rows for item in contents)
        if len(rows) < 2 or max(map(len, cells)) < 2 or is_page:
            return contents
        grid: list[list[str]] = []
        for row, row_cells in zip(rows, cells, strict=True):
            texts = [""] * min(number(value(row, "trPr/gridBefore")), _MOST_COLUMNS)
            for cell, items in row_cells:
                merge = child(cell, "tcPr/vMerge")
                # A cell that spans rows is repeated in each, so that every row can be read alone.
                above = grid[-1][len(texts) :] if grid and merge is not None and attribute(merge) != "restart" else []
                texts.append(above[0] if above else one_line(item for item in items if not item.is_footnote))
                texts += [""] * (min(number(value(cell, "tcPr/gridSpan")), _MOST_COLUMNS) - 1)
            grid.append(texts)
        figures = (figure for item in contents for figure in item.figures)
        return [table_of(grid, figures), *(item for item in contents if item.is_footnote)]


def _font(run: Properties) -> str:
    return attribute(run.get("rFonts"), "asciiTheme") or attribute(run.get("rFonts"), "ascii") or ""


def _level(paragraph: Properties, style_names: list[str]) -> int:
    """The title is level 1, and Heading 1 is level 2."""
    if style_names[:1] in (["title"], ["subtitle"]):
        return int(style_names[0] == "title")
    named = next((int(name[-1]) - 1 for name in style_names if re.fullmatch("heading [1-9]", name)), 9)
    outline = number(attribute(paragraph.get("outlineLvl")), named)
    return outline + 2 if 0 <= outline < 9 else 0
