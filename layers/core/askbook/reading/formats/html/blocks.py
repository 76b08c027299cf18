"""Turns the content of a page into blocks."""

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import ClassVar

from askbook.models.book import Block, BoxKind, Mark
from askbook.models.figures import Figure
from askbook.reading.figures.placing import with_figures_placed
from askbook.reading.formats.dialect import math_block
from askbook.reading.formats.html.anchors import Footnotes, anchor_of, take_footnotes
from askbook.reading.formats.html.clutter import remove_clutter
from askbook.reading.formats.html.code import code_of, remove_code_toolbars
from askbook.reading.formats.html.math import mark_formulas, with_dollar_math
from askbook.reading.formats.html.pictures import figures_in, own_caption, text_of_image
from askbook.reading.formats.html.tables import blocks_of_table, is_layout
from askbook.reading.formats.html.tabs import label_tabs
from askbook.reading.formats.html.tree import (
    DISPLAY_TEX,
    HEADINGS,
    LABEL,
    Document,
    Element,
    check_nesting,
    holds,
    raw_text,
    squeeze,
)
from askbook.reading.formats.html.writer import BREAK, INLINE, MARK_TAGS, Writer, is_small_print
from askbook.reading.formats.office.numbering import marker_of, numeral
from askbook.reading.sources.limits import Budget

_CONTAINERS = frozenset(
    """address article aside blockquote body caption center dd details div dl fieldset figcaption figure footer form
    header hgroup hr main p section tbody td tfoot th thead tr""".split()  # noqa: SIM905
)
# The elements that are known by their class or role, and the tag by which the walker then knows each.
_RETAGGED = {
    LABEL: """
        summary, dt, legend, .admonition-title, [class*=admonitionHeading], .custom-block-title,
        .starlight-aside__title, .callout-title-container, .markdown-alert-title, .sidebar-title, .topic-title,
        .sd-tab-label, .tabbed-set > label, .file-name, .filename, .code-with-filename-file pre, .code-block-caption,
        .footnote > .label, .citation > .label, .footnote-definition-label
    """,
    "margin-note": "span.sidenote, span.marginnote, span.aside, span.margin-aside, span.column-margin",
    "pre": "div.mermaid, div.literallayout, xmp, listing",
}
_NOTE = re.compile(
    r"(?:^| )(?:admonition|callout(?:-[a-z]+)?|custom-block|markdown-alert|alert|note|tip|hint|info|important|warning"
    r"|caution|danger)(?: |$)"
)
_CONTENTS = re.compile(r"(table of )?contents|on this page|footnotes|notes", re.IGNORECASE)
_TYPESETTERS = ("mathjax", "auto-render")


def blocks_of(document: Document, root: Element, clutter: str = "") -> list[Block]:
    typesets_math = _typesets_math(document)
    mark_formulas(document, root)
    label_tabs(document, root)
    remove_clutter(document, root, clutter)
    for tag, selectors in _RETAGGED.items():
        for element in document.select(selectors, root):
            element.tag = element.tag if element.tag in HEADINGS else tag
    remove_code_toolbars(root)
    check_nesting(root)
    figures = figures_in(document, root)
    walker = _Walker(typesets_math, document.budget, take_footnotes(root), figures)
    blocks = _without_empty_contents(with_figures_placed(walker.read(root)))
    return list(map(with_dollar_math, blocks)) if typesets_math else blocks


def _typesets_math(document: Document) -> bool:
    """Whether the running text may hold TeX: a script looks for it there, or KaTeX gave up and left it as typed."""
    if document.first(".katex-error") is not None:
        return True
    if not any(map(document.mentions, _TYPESETTERS)):
        return False
    tags = " ".join(f"{tag.attrib} {tag.text}" for tag in document.root.iter("script", "link")).lower()
    return any(name in tags for name in _TYPESETTERS)


def _without_empty_contents(blocks: list[Block]) -> list[Block]:
    """Drop a heading such as "Contents" or "Footnotes" that is left with nothing under it."""
    return [
        block
        for block, following in zip_longest(blocks, blocks[1:])
        if not (block.level > 1 and _CONTENTS.fullmatch(block.text) and (following is None or following.level))
    ]


class _Walker:
    """Goes through a cleaned tree in reading order, and tells a `Writer` what it meets."""

    def __init__(self, typesets_math: bool, budget: Budget, footnotes: Footnotes, figures: dict[Element, Figure]):
        self._typesets_math, self._budget, self._footnotes, self._figures = typesets_math, budget, footnotes, figures
        self._writer = Writer(typesets_math, budget)
        self._margin_notes: list[Element] = []
        self._cell_marks: list[Mark] = []

    def read(self, root: Element) -> list[Block]:
        self._element(root)
        self._end_paragraph()
        for heading in list(self._footnotes):
            self._write_footnotes(heading)
        return self._writer.flush()

    def _write_footnotes(self, heading: Element | None) -> None:
        if not (notes := self._footnotes.pop(heading, [])):
            return
        start = len(self._writer.flush())
        for note, mark in notes:
            if note.tag == "li":
                self._item(note, f"{mark}." if mark.isdecimal() else "-")
            else:
                self._element(note)
        blocks = self._writer.flush()
        blocks[start:] = [block.model_copy(update={"footnote": True}) for block in blocks[start:]]

    def _one_line(self, element: Element) -> str:
        """The text of a heading or a cell."""
        if len(element) == 0 and "$" not in (element.text or ""):
            return squeeze(element.text or "")
        blocks = _Walker(self._typesets_math, self._budget, {}, {}).read(element)
        self._cell_marks += [mark for block in blocks for mark in block.marks]
        return " ".join(map(_flattened, blocks))

    def _children(self, element: Element) -> None:
        pieces = self._writer.pieces
        if element.text:
            pieces.append(element.text)
        for child in element:
            start, place = len(pieces), len(self._writer.marks)
            if not self._writer.in_list and (box := _box_of(child)):
                self._boxed(child, box)
            else:
                self._element(child)
            if child.tag in MARK_TAGS:
                self._writer.note_mark(child, start, place)
            if child.tail:
                pieces.append(child.tail)

    def _boxed(self, element: Element, box: BoxKind) -> None:
        self._end_paragraph()
        blocks = self._writer.blocks
        start = len(blocks)
        self._element(element)
        blocks[start:] = [block.model_copy(update={"box": box}) for block in blocks[start:]]

    def _element(self, element: Element) -> None:
        tag = element.tag
        if tag != "img" and element in self._figures:
            self._writer.figures.append(self._figures[element])
        if tag in _CONTAINERS or (tag == "table" and is_layout(element)):
            self._end_paragraph()
            self._children(element)
            self._end_paragraph()
        elif tag == "pre" or (tag == "code" and _is_code_block(element)):
            self._writer.add(code_of(element))
        elif tag in self._READERS:
            self._READERS[tag](self, element)
        elif tag in INLINE and not is_small_print(element):
            self._writer.pieces.append(INLINE[tag](element))
        else:
            self._children(element)

    def _image(self, element: Element) -> None:
        """A description that stands before a sentence is a paragraph of its own, or it would open that quote.

        A single word on the same line, such as an initial or a symbol, is part of the sentence.
        """
        description = text_of_image(element)
        before = "".join(self._writer.pieces[-4:]).rstrip(f" \t\n{BREAK}")
        is_apart = len(description.split()) > 1 or not (element.tail or "").partition("\n")[0].strip()
        figures = [self._figures[element]] if element in self._figures else []
        caption = own_caption(element).replace("\n", BREAK) if figures else ""
        stands_alone = (description or caption) and is_apart and (not before or before[-1] in ".!?。")
        if stands_alone:
            self._writer.end_paragraph()
        self._writer.figures += figures
        for text in filter(None, (description, caption if stands_alone else "")):
            self._writer.pieces.append(text)
            if stands_alone:
                self._writer.end_paragraph()

    def _table(self, element: Element) -> None:
        for caption in element.iterchildren("caption"):
            self._element(caption)
        self._writer.add(None)
        self._cell_marks = []
        for block in blocks_of_table(element, self._one_line, self._budget):
            self._writer.add(block.model_copy(update={"marks": tuple(self._cell_marks)}))
        self._writer.figures += filter(None, map(self._figures.get, element.iter("img", "svg")))
        self._writer.end_paragraph()

    def _label(self, element: Element) -> None:
        self._end_paragraph()
        self._children(element)
        self._writer.end_label()

    def _end_paragraph(self) -> None:
        """A margin note follows its paragraph, so that it does not cut a sentence in two."""
        self._writer.end_paragraph()
        notes, self._margin_notes = self._margin_notes, []
        for note in notes:
            self._children(note)
            self._end_paragraph()

    def _heading(self, element: Element) -> None:
        self._write_footnotes(element)
        anchor = anchor_of(element)
        element.tag, level = "div", int(element.tag[1])
        if text := self._one_line(element):
            self._writer.add(Block(kind="heading", text=text, level=level, anchor=anchor))

    def _list(self, element: Element) -> None:
        self._end_paragraph()
        number = _number(element.get("start"), 1)
        style = _number_style(element) if element.tag == "ol" else None
        self._writer.pieces.append(element.text or "")
        for child in element:
            if child.tag == "li":
                number = _number(child.get("value"), number)
                marker = marker_of(f"{numeral(number, style) or number}.") if style and number >= 0 else "-"
                self._item(child, marker)
                number += 1
            else:
                self._element(child)
            self._writer.pieces.append(child.tail or "")
        if not self._writer.in_list:
            self._writer.end_list()

    def _item(self, element: Element, marker: str = "-") -> None:
        self._writer.begin_item(marker)
        self._children(element)
        self._end_paragraph()
        self._writer.end_item()

    _READERS: ClassVar[dict[str, Callable[["_Walker", Element], None]]] = {
        **dict.fromkeys(HEADINGS, _heading),
        **dict.fromkeys(("ul", "ol", "menu"), _list),
        "li": _item,
        "img": _image,
        "table": _table,
        LABEL: _label,
        DISPLAY_TEX: lambda self, formula: self._writer.add(math_block(formula.text or "")),
        "margin-note": lambda self, note: self._margin_notes.append(note),
    }


def _box_of(element: Element) -> BoxKind:
    if element.tag in ("aside", "div", "section") and _NOTE.search(element.get("class", "")):
        return "note"
    return "quote" if element.tag == "blockquote" else ""


def _number_style(ordered: Element) -> str:
    """By Word's name for it. The text may refer to an item by its letter, as in "the answer is b"."""
    named = re.search(r"(lower|upper)-?(alpha|latin|roman)", f"{ordered.get('style')} {ordered.get('class')}")
    if named:
        return named[1] + ("Roman" if named[2] == "roman" else "Letter")
    styles = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
    return styles.get(ordered.get("type", ""), "decimal")


def _number(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"-?\d{1,9}", value) else default


def _is_code_block(code: Element) -> bool:
    """Lines of code that were written without a `pre`."""
    if len(code) and holds(code, "br", "pre", "div"):
        return True
    parent = next(code.iterancestors(), code)
    is_alone = parent.tag != "p" and not f"{parent.text or ''}{code.tail or ''}".strip()
    return is_alone and "\n" in raw_text(code).strip()


def _flattened(block: Block) -> str:
    lines = block.text.split("\n")
    if block.kind in ("code", "math"):
        mark = "`" if block.kind == "code" else "$"
        return f"{mark}{' '.join(lines[1:-1]).strip()}{mark}"
    return " ".join(line.strip() for line in lines)
