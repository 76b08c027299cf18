"""Paragraphs of styled text, as Word and PowerPoint both have them, and how they become blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from askbook.models.book import Block
from askbook.models.figures import Figure
from askbook.reading.figures.placing import placeholder
from askbook.reading.formats.dialect import (
    DOLLAR,
    code_block,
    escape_dollars,
    inline_code,
    math_block,
    subscript,
    superscript,
    table_block,
)
from askbook.reading.formats.glyphs import is_monospaced
from askbook.reading.formats.office.equations import tex_of
from askbook.reading.formats.office.symbols import signs_of
from askbook.reading.formats.xml import Element, attribute, name_of
from askbook.reading.sources.decoding import tidy_text

Kind = Literal["text", "raised", "lowered", "code", "tex", "display", "note"]

SHIFTS: dict[str | None, int] = {"superscript": 1, "subscript": -1}


class TextRun(NamedTuple):
    text: str
    kind: Kind = "text"
    is_bold: bool = False


@dataclass
class Paragraph:
    """A heading has a `level`. An item of a list has a `marker`, such as "-" or "3.", and a `depth` from 0.

    A table has `rows` in place of `spans`.
    """

    spans: list[TextRun] = field(default_factory=list)
    rows: Sequence[Sequence[str]] = ()
    level: int = 0
    marker: str = ""
    depth: int = 0
    is_code: bool = False
    is_footnote: bool = False
    figures: tuple[Figure, ...] = ()


def styled(text: str, font: str, shift: int, is_bold: bool = False) -> TextRun:
    """`shift` is how far the text stands above the line."""
    kind: Kind = "raised" if shift > 0 else "lowered" if shift < 0 else "code" if is_monospaced(font) else "text"
    return TextRun(tidy_text(signs_of(text, font)), kind, is_bold)


def formula(math: Element) -> TextRun:
    return TextRun(tidy_text(tex_of(math)), "display" if name_of(math) == "oMathPara" else "tex")


def description(properties: Element | None) -> list[TextRun]:
    """The alternative text of a picture, unless it is a file's name or Office made it up."""
    text = (attribute(properties, "descr") or "").strip()
    is_authors = " " in text and "automatically generated" not in text and "AI-generated" not in text
    return [TextRun(f" {tidy_text(text)} ")] if is_authors else []


def line_of(spans: Iterable[TextRun]) -> str:
    """Office cuts a word into runs wherever it was edited, so runs of one kind are joined first."""
    pieces: list[str] = []
    for kind, run in groupby(spans, key=lambda span: span.kind):
        text = (" " if kind in ("tex", "display", "note") else "").join(span.text for span in run)
        if kind == "note":
            # A footnote's mark is raised, since "[1]" looks like a citation, and spaced from a digit, unlike a power.
            text = " " * "".join(pieces[-1:])[-1:].isdigit() + " ".join(map(superscript, text.split()))
        elif (core := text.strip()) and kind != "text":
            marked = {"raised": superscript, "lowered": subscript, "code": inline_code}.get(kind, "${}$".format)(core)
            text = text.replace(core, marked if kind in ("raised", "lowered") else marked.replace("$", DOLLAR))
        pieces.append(text)
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(map(escape_dollars, filter(None, lines)))


def one_line(paragraphs: Iterable[Paragraph]) -> str:
    """The text of a title or a cell. A table within it becomes "a, b; c, d"."""
    texts = ((item.marker, line_of(item.spans) or "; ".join(map(", ".join, item.rows))) for item in paragraphs)
    return " ".join(" ".join(f"{marker} {text}" for marker, text in texts if text).split())


def table_of(rows: Iterable[Sequence[str]], figures: Iterable[Figure] = ()) -> Paragraph:
    return Paragraph(rows=[row for row in rows if any(row)], figures=tuple(figures))


def blocks_of_paragraphs(paragraphs: Iterable[Paragraph]) -> list[Block]:
    blocks: list[Block | None] = []
    for kind, run in groupby(paragraphs, key=_kind_of):
        group = list(run)
        if kind == "other":
            blocks += [block for paragraph in group for block in _own_blocks(paragraph)]
        else:
            lines = ("".join(span.text for span in item.spans) for item in group)
            blocks.append(code_block("\n".join(lines)) if kind == "code" else _list(group))
            blocks.append(placeholder(figure for item in group for figure in item.figures))
    return [block for block in blocks if block and (block.text or block.figures)]


def _kind_of(item: Paragraph) -> str:
    """Neighbouring paragraphs of a "list" or of "code" make one block."""
    if item.level or item.is_footnote:
        return "other"
    kinds = {span.kind for span in item.spans if span.text.strip()}
    return "list" if item.marker else "code" if item.is_code or kinds == {"code"} else "other"


def _list(items: list[Paragraph]) -> Block:
    lines, depths = [], list[int]()
    for item in items:
        if text := one_line([item]):
            depths = [*(outer for outer in depths if outer < item.depth), item.depth]
            lines.append(f"{'  ' * (len(depths) - 1)}{text}")
    return Block(kind="list", text="\n".join(lines))


def _own_blocks(paragraph: Paragraph) -> Iterator[Block | None]:
    if paragraph.level:
        yield Block(kind="heading", text=one_line([paragraph]), level=min(paragraph.level, 6))
        return
    if paragraph.rows:
        yield table_block(paragraph.rows[0], paragraph.rows[1:])
    for is_display, run in groupby(paragraph.spans, key=lambda span: span.kind == "display"):
        if is_display:
            yield from (math_block(span.text) for span in run)
        else:
            yield Block(kind="paragraph", text=line_of(run), footnote=paragraph.is_footnote)
    if paragraph.figures:
        yield placeholder(paragraph.figures)
