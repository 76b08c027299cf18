"""Gathers running text into paragraphs and list items, in the order it is met."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from askbook.models.book import Block, Mark, MarkTag
from askbook.models.figures import Figure
from askbook.reading.figures.placing import placeholder
from askbook.reading.formats.dialect import DOLLAR, escape_dollars, inline_code, subscript, superscript
from askbook.reading.formats.html.pictures import text_of_drawing
from askbook.reading.formats.html.tree import INLINE_TEX, Element, plain_text, raw_text, squeeze
from askbook.reading.sources.limits import BLOCK_PARTS, Budget

# Stands for a forced line break while other white space is being collapsed.
BREAK = "\x00"

_TEX_COMMENT = re.compile(r"(?<!\\)%.*\n")

# The links and emphasis that a block's text leaves out. They are noted so that `/read` can show them.
MARK_TAGS: dict[str, MarkTag] = {
    **dict.fromkeys(("a", "sup"), "a"),
    **dict.fromkeys(("em", "i", "cite", "dfn", "var"), "em"),
    **dict.fromkeys(("strong", "b"), "strong"),
}
_CHARACTERS_BEFORE_MARK = 12


def _code(element: Element) -> str:
    text = raw_text(element).replace("\n", " ").replace("\xa0", " ")
    if not (code := text.strip()):
        return text
    return text[: text.index(code[0])] + inline_code(code).replace("$", DOLLAR) + text[len(text.rstrip()) :]


def _tex(element: Element) -> str:
    tex = squeeze(_TEX_COMMENT.sub(" ", element.text or ""))
    return f"${tex}$".replace("$", DOLLAR) if tex else ""


# The inline elements that need more than their plain text.
INLINE: dict[str, Callable[[Element], str]] = {
    **dict.fromkeys(("code", "tt", "samp"), _code),
    INLINE_TEX: _tex,
    "br": lambda _: BREAK,
    "sup": lambda element: superscript(plain_text(element)),
    "sub": lambda element: subscript(plain_text(element)),
    "svg": text_of_drawing,
}


def is_small_print(element: Element) -> bool:
    """`sub` and `sup` are also used to shrink whole sentences."""
    return element.tag in ("sub", "sup") and len(plain_text(element)) > 24


def _join_line(pieces: list[str]) -> str:
    """Collapse white space as a browser does, keeping forced breaks."""
    return "\n".join(filter(None, map(squeeze, "".join(pieces).split(BREAK))))


@dataclass
class _Item:
    marker: str
    line: int | None = None
    begun: bool = False


class Writer:
    """A list is cut where an item holds code, a table or a formula, and goes on after it.

    `marks` and `figures` wait for the end of the paragraph or list that they are in.
    """

    def __init__(self, dollars_are_math: bool, budget: Budget) -> None:
        self._dollars_are_math, self._budget = dollars_are_math, budget
        self.pieces: list[str] = []
        self.blocks: list[Block] = []
        self.figures: list[Figure] = []
        self.marks: list[Mark] = []
        self._items: list[_Item] = []
        self._lines: list[str] = []
        self._labels: list[str] = []
        self._list_marks: list[Mark] = []

    def note_mark(self, element: Element, start: int, place: int) -> None:
        """The element's text is in `pieces` from `start` on. `place` puts its mark before those of its children."""
        tag, href = MARK_TAGS[element.tag], element.get("href", "").strip()
        if element.tag == "sup" and element.find("a") is not None:
            href = f"#note-{plain_text(element)}"
        if (href or tag != "a") and (words := _join_line(self.pieces[start:]).replace(DOLLAR, "$")):
            line = _join_line(self.pieces[max(start - 3, 0) : start]).replace(DOLLAR, "$").rpartition("\n")[2]
            self.marks.insert(
                place, Mark(tag=tag, words=words, before=line[-_CHARACTERS_BEFORE_MARK:].strip(), href=href)
            )

    def _take_text(self) -> str:
        text = _join_line(self.pieces)
        self.pieces.clear()
        return text.replace(DOLLAR, "$") if self._dollars_are_math else escape_dollars(text)

    def end_paragraph(self) -> None:
        if not self.pieces or not (text := self._take_text()):
            # A picture under a label such as "Solution" must not go with the text before that label.
            if not (self._lines or self._items or self._labels):
                self._place_figures()
            return
        text = "\n".join([*self._labels, text])
        self._labels.clear()
        marks, self.marks = self.marks, []
        if self._items and self._add_to_item(text.replace("\n", " ")):
            self._list_marks += marks
        else:
            self.end_list()
            self._append(Block(kind="paragraph", text=text, marks=tuple(marks)))

    def end_label(self) -> None:
        """A title such as "Warning" stays in one block with the paragraph that it heads."""
        if text := self._take_text():
            self._labels.append(text)
            self.marks.append(Mark(tag="strong", words=text))

    def _add_to_item(self, text: str) -> bool:
        item = self._items[-1]
        if not item.begun:
            item.begun, item.line = True, len(self._lines)
            self._lines.append(f"{'  ' * (len(self._items) - 1)}{item.marker} {text}")
        elif item.line == len(self._lines) - 1:
            self._lines[-1] += f" {text}"
        else:
            return False
        return True

    def begin_item(self, marker: str) -> None:
        self._end_text()
        self._items.append(_Item(marker))

    def end_item(self) -> None:
        self._end_text()
        self._items.pop()

    @property
    def in_list(self) -> bool:
        return bool(self._items)

    def end_list(self) -> None:
        if self._lines:
            indent = len(self._lines[0]) - len(self._lines[0].lstrip())
            lines = [line[min(indent, len(line) - len(line.lstrip())) :] for line in self._lines]
            self._append(Block(kind="list", text="\n".join(lines), marks=tuple(self._list_marks)))
        self._lines, self._list_marks = [], []
        for item in self._items:
            item.line = None

    def add(self, block: Block | None) -> None:
        self._end_text()
        if block:
            self.end_list()
            self._append(block)

    def _append(self, block: Block) -> None:
        self._budget.spend(BLOCK_PARTS)
        self.blocks.append(block)
        self._place_figures()

    def _place_figures(self) -> None:
        if self.figures:
            self.blocks.append(placeholder(self.figures))
            self.figures = []

    def _end_text(self) -> None:
        self.end_paragraph()
        if self._labels:
            self.pieces.append(self._labels.pop())
            self.end_paragraph()

    def flush(self) -> list[Block]:
        """End the open paragraph or list, and give all the blocks so far."""
        self._end_text()
        self.end_list()
        self._place_figures()
        return self.blocks
