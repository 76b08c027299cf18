"""Reads a Word file as it would print: with its changes accepted, and without hidden text, comments or contents."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from askbook.models.book import Block
from askbook.reading.formats.glyphs import LOST_FORMULA, SYMBOL_FONT, UNREADABLE, is_monospaced
from askbook.reading.formats.office.numbering import Numbering, marker_of
from askbook.reading.formats.office.package import Content, opened, read_office
from askbook.reading.formats.office.paragraphs import (
    MAX_COLUMNS,
    Paragraph,
    Span,
    blocks_of_paragraphs,
    description,
    formula,
    one_line,
    styled,
    table_of,
)
from askbook.reading.formats.office.xml import (
    Element,
    attribute,
    child,
    is_on,
    name_of,
    number,
    use_first_alternatives,
    value,
)
from askbook.reading.plan import ParsedPage, SourceFile
from askbook.settings.reading import ReadingSettings

_NOT_SHOWN = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"})
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CONTENTS_STYLE = re.compile(r"toc ?(\d|heading)|table of figures|index \d")
_CODE_STYLE = re.compile(r"\bcode\b|verbatim|preformatted|macro text")
_SHIFTS = {"superscript": 1, "subscript": -1}
_DEEPEST_STYLE = 20


def read_docx(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    return read_office(word_content, "docx", data, entry, settings)


def word_content(path: str) -> Content:
    body, parts = opened(_load, path, "Word")
    items = list(_Reader(parts).read(body))
    paragraphs = [item for item in items if isinstance(item, Paragraph)]
    if not any(paragraph.level > 1 for paragraph in paragraphs):
        for paragraph in filter(_looks_like_heading, paragraphs):
            paragraph.level = paragraph.level or 2
    is_partial = next(body.iter("{*}altChunk"), None) is not None
    notes = ["holds an imported document that was not read; open it in Word and save it again"] * is_partial
    return Content(blocks_of_paragraphs(_with_notes_last(items)), notes)


def _load(stream: IO[bytes]) -> tuple[Element, dict[str, Element]]:
    """The body, and the parts that it draws on, by their kind."""
    # Imported here, since only the process that parses needs it.
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(stream)
    related = {link.reltype.rpartition("/")[2]: link for link in document.part.rels.values() if not link.is_external}
    wanted = related.keys() & {"styles", "numbering", "footnotes", "endnotes"}
    parts: dict[str, Element] = {kind: parse_xml(related[kind].target_part.blob) for kind in wanted}
    for root in (document.element, *parts.values()):
        use_first_alternatives(root)
    return document.element, parts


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
    def __init__(self, parts: dict[str, Element]) -> None:
        def by_id(kind: str, key: str) -> dict[str | None, Element]:
            return {attribute(item, key): item for item in parts.get(kind, ())}

        self._styles = by_id("styles", "styleId")
        self._notes = {f"{kind}Reference": by_id(f"{kind}s", "id") for kind in ("footnote", "endnote")}
        self._numbering = Numbering(parts.get("numbering"))
        self._chains: dict[str | None, list[Element]] = {}
        self._note_count = 0

    def read(self, container: Element) -> Iterator[Paragraph | Block]:
        for element in container:
            name = name_of(element)
            if name == "p":
                yield from self._paragraph(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name not in _NOT_SHOWN and value(element, "sdtPr/docPartObj/docPartGallery") != "Table of Contents":
                yield from self.read(element)

    def _chain(self, style_id: str | None) -> list[Element]:
        """A style, and those that it is based on."""
        if style_id not in self._chains:
            chain, following = list[Element](), style_id
            while following is not None and following in self._styles and len(chain) < _DEEPEST_STYLE:
                chain.append(self._styles[following])
                following = value(chain[-1], "basedOn")
            self._chains[style_id] = chain
        return self._chains[style_id]

    def _paragraph(self, element: Element) -> Iterator[Paragraph | Block]:
        styles = self._chain(value(element, "pPr/pStyle"))
        names = [(value(style, "name") or "").lower() for style in styles]
        if names and _CONTENTS_STYLE.fullmatch(names[0]):
            return
        following: list[Paragraph | Block] = []
        paragraph = Paragraph(list(self._spans(element, styles, following)))
        paragraph.is_code = any(map(_CODE_STYLE.search, names)) or _is_in_code_font(element, styles)
        paragraph.level = _level([element, *styles], names)
        if paragraph.spans or not (child(element, "pPr/rPr/del") is not None or _is_hidden([element], "pPr/rPr")):
            self._number(paragraph, [element, *styles])
        yield from (paragraph, *following)

    def _number(self, paragraph: Paragraph, sources: list[Element]) -> None:
        paragraph.depth = number(attribute(_inherited(sources, "pPr/numPr/ilvl")))
        list_id = attribute(_inherited(sources, "pPr/numPr/numId"))
        label = self._numbering.next_label(list_id, paragraph.depth) if list_id else None
        if label is not None and paragraph.level:
            paragraph.spans.insert(0, Span(f"{label} "))
        elif label is not None:
            paragraph.marker = marker_of(label)

    def _spans(
        self, parts: Iterable[Element], styles: list[Element], following: list[Paragraph | Block]
    ) -> Iterator[Span]:
        """The text boxes and footnotes that are met on the way are added to `following`."""
        for part in parts:
            name = name_of(part)
            if name == "r":
                yield from self._run(part, styles, following)
            elif name in ("oMath", "oMathPara"):
                runs = ([run, *styles] for run in part.iter("{*}r"))
                yield from [] if all(_is_hidden(sources, "rPr") for sources in runs) else [formula(part)]
            elif name == "txbxContent":
                following += self.read(part)
            elif name == "docPr":
                yield from description(part)
            elif name == "OLEObject" and (attribute(part, "ProgID") or "").startswith("Equation"):
                yield Span(LOST_FORMULA)
            elif name not in _NOT_SHOWN:
                yield from self._spans(part, styles, following)

    def _run(self, run: Element, styles: list[Element], following: list[Paragraph | Block]) -> Iterator[Span]:
        sources = [run, *self._chain(value(run, "rPr/rStyle")), *styles]
        if _is_hidden(sources, "rPr"):
            return
        shift = _SHIFTS.get(attribute(_inherited(sources, "rPr/vertAlign")) or "", 0)
        font, is_bold = _font(sources), is_on(_inherited(sources, "rPr/b"))
        for part in run:
            name = name_of(part)
            if name == "t" or name in _CHARACTERS:
                yield styled(_CHARACTERS.get(name, part.text or ""), font, shift, is_bold)
            elif name == "sym":
                yield styled(_symbol(part), "", shift, is_bold)
            elif name in self._notes and (note := self._notes[name].pop(attribute(part, "id"), None)) is not None:
                self._note_count += 1
                following.append(Paragraph([Span(f"[{self._note_count}] "), *self._all_spans(note)], is_footnote=True))
                yield Span(str(self._note_count), "note")
            else:
                yield from self._spans([part], styles, following)

    def _all_spans(self, note: Element) -> Iterator[Span]:
        for item in self.read(note):
            yield from (*item.spans, Span(" ")) if isinstance(item, Paragraph) else [Span(item.text)]

    def _table(self, table: Element) -> Iterator[Paragraph | Block]:
        rows = [row for row in _own(table, "tr") if child(row, "trPr/del") is None]
        cells = [[(cell, list(self.read(cell))) for cell in _own(row, "tc")] for row in rows]
        contents = [item for row in cells for _, items in row for item in items]
        # Such a table only lays the page out, or draws a box around some text.
        if len(rows) < 2 or max(map(len, cells)) < 2 or any(isinstance(item, Block) for item in contents):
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
        yield from (*table_of(grid), *filter(_is_footnote, contents))


def _is_footnote(item: Paragraph | Block) -> bool:
    return isinstance(item, Paragraph) and item.is_footnote


def _own(element: Element, name: str) -> Iterator[Element]:
    """The rows of a table or the cells of a row. A form field may wrap them."""
    for part in element:
        yield from [part] if name_of(part) == name else _own(part, name)


def _inherited(sources: list[Element], path: str) -> Element | None:
    return next((found for source in sources if (found := child(source, path)) is not None), None)


def _is_hidden(sources: list[Element], properties: str) -> bool:
    """Without its line, struck-out text would read as the book's claim."""
    return any(is_on(_inherited(sources, f"{properties}/{switch}")) for switch in ("vanish", "strike", "dstrike"))


def _font(sources: list[Element]) -> str:
    fonts = (child(source, "rPr/rFonts") for source in sources)
    return next(filter(None, (attribute(font, "asciiTheme") or attribute(font, "ascii") for font in fonts)), "")


def _is_in_code_font(paragraph: Element, styles: list[Element]) -> bool:
    """An empty line within a listing shows its font only on the mark that ends it."""
    font = attribute(child(paragraph, "pPr/rPr/rFonts"), "ascii") or _font(styles)
    return child(paragraph, "r") is None and child(paragraph, "oMathPara") is None and is_monospaced(font)


def _level(sources: list[Element], style_names: list[str]) -> int:
    """The title is level 1, and Heading 1 is level 2."""
    if style_names[:1] in (["title"], ["subtitle"]):
        return int(style_names[0] == "title")
    named = next((int(name[-1]) - 1 for name in style_names if re.fullmatch("heading [1-9]", name)), 9)
    outline = number(attribute(_inherited(sources, "pPr/outlineLvl")), named)
    return outline + 2 if 0 <= outline < 9 else 0


def _symbol(element: Element) -> str:
    code = attribute(element, "char") or ""
    is_known = attribute(element, "font") == "Symbol" and re.fullmatch("[0-9a-fA-F]{1,4}", code)
    return SYMBOL_FONT.get(int(code, 16), UNREADABLE) if is_known else UNREADABLE
