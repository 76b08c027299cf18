"""Reads a Word file as it would print: with its changes accepted, and without hidden text, comments or contents."""

import re
from collections.abc import Iterable, Iterator

from askbook.models.book import Block
from askbook.reading.figures.placing import with_figures_placed
from askbook.reading.formats.glyphs import is_monospaced
from askbook.reading.formats.office.fields import fill_in_fields, symbol_of
from askbook.reading.formats.office.graphics import EMBEDDED, embedded, figure_of
from askbook.reading.formats.office.numbering import Numbering, marker_of
from askbook.reading.formats.office.omissions import Content, LeftOutTally
from askbook.reading.formats.office.paragraphs import (
    MAX_COLUMNS,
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
from askbook.reading.formats.xml import Element, attribute, child, is_on, name_of, number, value

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE_STYLE = re.compile(r"\bcode\b|verbatim|preformatted|macro text")


def word_content(path: str) -> Content:
    omissions = LeftOutTally()
    with main_part(path, "document", "Word") as document:
        styles = Styles(document.root_of("styles"))
        roots = [part.root for part in (document, *document.related("footnotes", "endnotes"))]
        for root in roots:
            remove_unseen(root, styles, omissions)
            fill_in_fields(root, omissions)
        reader = _Reader(document, styles, omissions)
        items = list(reader.read(document.root))
        for note in reader.unread_notes.values():
            omissions.erase("hidden word", note)
        for margin in document.related("header", "footer"):
            omissions.erase("header or footer word", margin.root)
        omissions.add("comment", len(document.root_of("comments")))
    paragraphs = [item for item in items if isinstance(item, Paragraph)]
    if not any(paragraph.level > 1 for paragraph in paragraphs):
        for paragraph in filter(_looks_like_heading, paragraphs):
            paragraph.level = paragraph.level or 2
    blocks = with_figures_placed(blocks_of_paragraphs(_with_notes_last(items)))
    omissions.check(roots, blocks)
    return Content(blocks, omissions.listed())


def _looks_like_heading(paragraph: Paragraph) -> bool:
    """Many authors make a heading by setting a short line in bold."""
    words = [span for span in paragraph.spans if span.text.strip()]
    text = "".join(span.text for span in words).strip()
    is_bold = bool(words) and all(span.is_bold for span in words)
    return is_bold and not paragraph.marker and len(text) < 80 and text[-1] not in ".!,;"


def _with_notes_last(items: list[Paragraph | Block]) -> Iterator[Paragraph | Block]:
    """Moves each footnote to the end of its section."""
    notes: list[Paragraph] = []
    for item in items:
        if isinstance(item, Paragraph) and item.is_footnote:
            notes.append(item)
            continue
        if item.level:
            yield from notes
            notes = []
        yield item
    yield from notes


class _Reader:
    def __init__(self, document: Part, styles: Styles, omissions: LeftOutTally) -> None:
        self._part, self._styles, self._omissions = document, styles, omissions
        self._numbering = Numbering(document.root_of("numbering"), omissions)
        self._owners = {part.root: part for part in document.related("footnotes", "endnotes")}
        self.unread_notes = {
            (f"{name_of(note)}Reference", attribute(note, "id")): note for root in self._owners for note in root
        }
        self._note_count = 0

    def read(self, container: Element) -> Iterator[Paragraph | Block]:
        for element in container:
            name = name_of(element)
            if name == "p":
                yield from self._paragraph(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name in EMBEDDED:
                yield from self._embedded(element)
            else:
                yield from self.read(element)

    def _embedded(self, link: Element) -> list[Paragraph | Block]:
        return embedded(link, self._owners.get(link.getroottree().getroot(), self._part), self._omissions)

    def _picture(self, picture: Element) -> Paragraph:
        holder = next(picture.iterancestors("{*}inline", "{*}anchor", "{*}object"), None)
        if holder is not None and name_of(holder) == "object":  # The preview of a formula or another embedded file.
            return Paragraph([])
        owner = self._owners.get(picture.getroottree().getroot(), self._part)
        return Paragraph([], figures=tuple(figure_of(picture, child(holder, "docPr"), owner)))

    def _paragraph(self, element: Element) -> Iterator[Paragraph | Block]:
        style_id, own = value(element, "pPr/pStyle"), self._styles.of_paragraph(element)
        names = self._styles.names(style_id)
        following: list[Paragraph | Block] = []
        paragraph = Paragraph(list(self._spans(element, style_id, following)), level=_level(own, names))
        paragraph.is_code = any(map(_CODE_STYLE.search, names))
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
        paragraph.figures = tuple(figure for item in following if _is_picture(item) for figure in item.figures)
        yield from (paragraph, *(item for item in following if not _is_picture(item)))

    def _spans(
        self, parts: Iterable[Element], style_id: str | None, following: list[Paragraph | Block]
    ) -> Iterator[TextRun]:
        """The pictures, text boxes, charts and footnotes that are met on the way are added to `following`."""
        for part in parts:
            name = name_of(part)
            if name == "r":
                yield from self._run(part, style_id, following)
            elif name in ("oMath", "oMathPara"):
                yield from [formula(part)] if next(part.iter("{*}t"), None) is not None else []
            elif name == "txbxContent":
                following += self.read(part)
            elif name == "docPr":
                yield from description(part)
            elif name in ("pic", "imagedata"):
                following.append(self._picture(part))
            elif name == "textpath":
                yield styled(part.get("string", ""), "", 0)
            elif name == "OLEObject":
                yield TextRun(one_line(self._embedded(part)))
            elif name in EMBEDDED:
                following += self._embedded(part)
            elif name not in ("pPr", "rPr"):
                yield from self._spans(part, style_id, following)

    def _run(self, run: Element, style_id: str | None, following: list[Paragraph | Block]) -> Iterator[TextRun]:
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
                count = self._note_count = self._note_count + 1
                following.append(Paragraph([TextRun(f"[{count}] "), *self._all_spans(note)], is_footnote=True))
                yield TextRun(str(count), "note")
            else:
                yield from self._spans([part], style_id, following)

    def _all_spans(self, note: Element) -> Iterator[TextRun]:
        for item in self.read(note):
            yield from (*item.spans, TextRun(" ")) if isinstance(item, Paragraph) else [TextRun(one_line([item]))]

    def _table(self, table: Element) -> Iterator[Paragraph | Block]:
        rows = list(_own(table, "tr"))
        cells = [[(cell, list(self.read(cell))) for cell in _own(row, "tc")] for row in rows]
        contents = [item for row in cells for _, items in row for item in items]
        # A table with one row or column, or with headings and tables in it, only lays out the page.
        is_page = any(item.level for item in contents) and any(isinstance(item, Block) for item in contents)
        if len(rows) < 2 or max(map(len, cells)) < 2 or is_page:
            yield from contents
            return
        grid: list[list[str]] = []
        for row, row_cells in zip(rows, cells, strict=True):
            texts = [""] * min(number(value(row, "trPr/gridBefore")), MAX_COLUMNS)
            for cell, items in row_cells:
                merge = child(cell, "tcPr/vMerge")
                # A cell that spans rows is repeated in each, so that every row can be read alone.
                above = grid[-1][len(texts) :] if grid and merge is not None and attribute(merge) != "restart" else []
                texts.append(above[0] if above else one_line(item for item in items if not _is_footnote(item)))
                texts += [""] * (min(number(value(cell, "tcPr/gridSpan")), MAX_COLUMNS) - 1)
            grid.append(texts)
        pictures = Paragraph([], figures=tuple(figure for item in contents for figure in item.figures))
        yield from (*table_of(grid), pictures, *filter(_is_footnote, contents))


def _is_picture(item: Paragraph | Block) -> bool:
    return isinstance(item, Paragraph) and not item.spans and bool(item.figures)


def _is_footnote(item: Paragraph | Block) -> bool:
    return isinstance(item, Paragraph) and item.is_footnote


def _own(element: Element, name: str) -> Iterator[Element]:
    """The rows of a table or the cells of a row. A form field may wrap them."""
    for part in element:
        yield from [part] if name_of(part) == name else _own(part, name)


def _font(run: Properties) -> str:
    return attribute(run.get("rFonts"), "asciiTheme") or attribute(run.get("rFonts"), "ascii") or ""


def _level(paragraph: Properties, style_names: list[str]) -> int:
    """The title is level 1, and Heading 1 is level 2."""
    if style_names[:1] in (["title"], ["subtitle"]):
        return int(style_names[0] == "title")
    named = next((int(name[-1]) - 1 for name in style_names if re.fullmatch("heading [1-9]", name)), 9)
    outline = number(attribute(paragraph.get("outlineLvl")), named)
    return outline + 2 if 0 <= outline < 9 else 0
