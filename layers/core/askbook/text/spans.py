"""Cuts a passage into the pieces that can be cited."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from askbook.models.book import Block, BlockKind, Chunk
from askbook.text.scripts import MARKS, SOUTHEAST_ASIAN

SpanKind = Literal["sentence", "item", "header", "row", "code", "math"]
Sentences = Callable[[str], list[tuple[int, int]]]

_BLOCK = re.compile(
    r"(?P<code>^(?P<fence>`{3,})[^`\n]*\n(?:.*?\n)??(?P=fence)$)"
    r"|(?P<math>^\$\$\n.*?\n\$\$$)"
    r"|(?P<table>(?P<header>^\|[^\n]*\n\|[-:| ]+$)(?:\n[^\n]+)*)"
    r"|(?P<prose>[^\n]+(?:\n[^\n]+)*)",
    re.MULTILINE | re.DOTALL,
)
_LINE = re.compile(r"[^\n]+")
# In Thai and its neighbours, a sentence has no full stop either.
_TITLE = re.compile(rf"[^\n|]{{0,80}}(?![{SOUTHEAST_ASIAN}])[\w){MARKS}]")
_BLOCK_KINDS: dict[SpanKind, BlockKind] = {"code": "code", "math": "math", "header": "table", "item": "list"}
ITEM_MARK = re.compile(r" *(?:-|\d+\.) ")


@dataclass(frozen=True)
class Span:
    """`text` is exactly `passage[start:end]`. Spans of one paragraph, list or table share a `block`."""

    kind: SpanKind
    text: str
    start: int
    end: int
    block: int


def cut_spans(passage: str, sentences: Sentences) -> list[Span]:
    """Sentences, list items, table headers and rows, code blocks and formulas, in order."""
    return [
        Span(kind, passage[start:end], start, end, number)
        for number, block in enumerate(_BLOCK.finditer(passage))
        for kind, start, end in _cut(block, sentences)
    ]


def by_block(spans: Iterable[Span]) -> list[list[Span]]:
    return [list(group) for _, group in groupby(spans, key=lambda span: span.block)]


def as_blocks(chunk: Chunk, spans: Iterable[Span]) -> Iterator[Block]:
    """The blocks that those spans of the chunk were cut from, each with its figures."""
    for own in by_block(spans):
        start, end = own[0].start, own[-1].end
        figures = tuple(figure for figure in chunk.figures if start < figure.end <= end)
        kind = _BLOCK_KINDS.get(own[0].kind, "paragraph")
        yield Block(kind=kind, text=chunk.text[start:end], anchor=chunk.anchor, figures=figures)


def leads_in(block: str) -> bool:
    """Whether a block only introduces the next one: it ends in a colon, or is a title with no full stop."""
    return block.endswith((":", "：")) or (_TITLE.fullmatch(block) is not None and not ITEM_MARK.match(block))


def _cut(block: re.Match[str], sentences: Sentences) -> Iterator[tuple[SpanKind, int, int]]:
    if block["code"] or block["math"]:
        yield "code" if block["code"] else "math", block.start(), block.end()
    elif block["table"]:
        yield "header", block.start(), block.end("header")
        for row in _LINE.finditer(block.string, block.end("header"), block.end()):
            yield "row", row.start(), row.end()
    else:
        for line in _LINE.finditer(block.string, block.start(), block.end()):
            yield from _cut_line(line, sentences)


def _cut_line(line: re.Match[str], sentences: Sentences) -> Iterator[tuple[SpanKind, int, int]]:
    """An item's first sentence is the item; any further ones are sentences."""
    is_item = ITEM_MARK.match(line[0]) is not None
    for number, (start, end) in enumerate(sentences(line[0])):
        yield "item" if is_item and number == 0 else "sentence", line.start() + start, line.start() + end
