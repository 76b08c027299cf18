"""Turns a PDF's lines into blocks of each kind."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from askbook.models.book import Block
from askbook.reading.formats.dialect import DOLLAR, code_block, inline_code, math_block, table_block
from askbook.reading.formats.glyphs import LOST_FORMULA, PICTURE, Hyphens
from askbook.reading.formats.pdf.headings import BOX_TITLE
from askbook.reading.formats.pdf.layout.lines import Line
from askbook.reading.formats.pdf.paragraphs import BROKEN_ADDRESS, prose_blocks

_NOTE_MARK = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[*∗†‡]")


def blocks_of_lines(items: Sequence[Line | Block], size: float) -> list[Block]:
    lines = [item for item in items if isinstance(item, Line)]
    hyphens = Hyphens(line.text for line in lines)
    steps = Counter(round(b.y - a.y) for a, b in pairwise(lines) if a.size == b.size == size and b.y - a.y > size / 2)
    # Cap the line spacing: if every paragraph is one line, the commonest step is the gap between paragraphs.
    spacing = min(steps.most_common(1)[0][0] / size, 2.5) if steps else 1.2
    # If nearly every line is monospaced, the book was typewritten, and the font is no sign of code.
    is_typed = sum(line.kind not in ("code", "figure") for line in lines) <= len(lines) / 20
    notes = _footnotes(lines, size)
    in_notes = {line for page in notes.values() for note in page for line in note}
    blocks: list[Block] = []
    body = (item for item in items if isinstance(item, Block) or item not in in_notes)
    for kind, run in groupby(_kinds(list(body), is_typed), key=lambda pair: pair[0]):
        group = [item for _, item in run]
        own = [item for item in group if isinstance(item, Line)]
        if kind == "prose":
            blocks += prose_blocks(own, spacing, hyphens)
        elif kind == "table":
            blocks += _tables(own, hyphens)
        else:
            blocks += {"code": _code, "math": _math, "figure": _figures}[kind](own) if own else _headings(group)
    return list(_with_footnotes(_with_box_titles(blocks), notes, hyphens))


def _with_box_titles(blocks: list[Block]) -> list[Block]:
    """A title such as "Warning" stays in one block with the paragraph that it heads."""
    kept: list[Block] = []
    for block in blocks:
        if kept and kept[-1].kind == block.kind == "paragraph" and BOX_TITLE.fullmatch(kept[-1].text):
            block = block.model_copy(update={"text": f"{kept.pop().text}\n{block.text}"})
        kept.append(block)
    return kept


def _headings(items: list[Line | Block]) -> list[Block]:
    return [item for item in items if isinstance(item, Block)]


def _kinds(items: Sequence[Line | Block], is_typed: bool) -> Iterator[tuple[str, Line | Block]]:
    before: Line | None = None
    for item in items:
        if isinstance(item, Block):
            yield "heading", item
            before = None
            continue
        if item.kind == "code" and (is_typed or (before and _ends_sentence_of(before, item))):
            item = item._replace(
                kind="prose", text=item.text if is_typed else inline_code(item.text).replace("$", DOLLAR)
            )
        yield item.kind, item
        before = item


def _ends_sentence_of(before: Line, line: Line) -> bool:
    """Whether a monospaced line is the end of the sentence above, such as a file name or URL, and not a listing."""
    is_next = before.kind == "prose" and 0 < line.y - before.y < 1.3 * before.size
    if re.search(BROKEN_ADDRESS + "`$", before.text) and " " not in line.text:
        return before.kind == "prose" and 0 < line.y - before.y < 1.5 * before.size
    is_in_step = is_next and abs(line.left - before.left) < 1
    return is_in_step and before.text[-1] not in ".:" and before.right > line.right and len(before.text) > 50


def _on_page(block: Block | None, page: int) -> list[Block]:
    return [block.model_copy(update={"anchor": f"page={page}"})] if block else []


def _pages(lines: list[Line]) -> Iterator[tuple[int, list[Line]]]:
    return ((page, list(run)) for page, run in groupby(lines, key=lambda line: line.page))


def _code(lines: list[Line]) -> Iterator[Block]:
    leftmost = min(line.left for line in lines)
    for page, run in _pages(lines):
        margin = min(line.left for line in run)
        # Code that continues on a new page keeps its indent, unless that page has another margin, as facing pages may.
        columns = (margin - leftmost) / run[0].pitch
        margin = leftmost if abs(columns - round(columns)) < 0.1 else margin
        indents = [line.left - margin for line in run]
        # A listing's spaces may be narrower than its letters, so indents are counted in steps where they can be.
        step = min((indent for indent in indents if indent > 0.5 * run[0].pitch), default=1)
        is_stepped = all(abs(indent / step - round(indent / step)) < 0.05 for indent in indents)
        space = step / max(round(step / run[0].pitch), 1) if is_stepped else run[0].pitch
        text = ""
        for previous, line in zip([run[0], *run], run, strict=False):
            text += "\n" * (1 + (line.y - previous.y > 1.9 * line.size))
            text += " " * min(round((line.left - margin) / space), 200) + line.text
        yield from _on_page(code_block(text), page)


def _math(lines: list[Line]) -> Iterator[Block]:
    for line in lines:
        is_lost = line.text == LOST_FORMULA
        yield from _on_page(Block(kind="paragraph", text=line.text) if is_lost else math_block(line.text), line.page)


def _figures(lines: list[Line]) -> Iterator[Block]:
    for page, run in _pages(lines):
        yield from _on_page(Block(kind="paragraph", text=figure_mark(run)), page)


def figure_mark(lines: Sequence[Line]) -> str:
    labels = ", ".join(line.text for line in lines if line.text != PICTURE)
    return f"[Diagram with the labels {labels}]" if labels else PICTURE


def _tables(lines: list[Line], hyphens: Hyphens) -> Iterator[Block]:
    """A table that continues on the next page repeats its header there."""
    header: list[str] = []
    last_page = 0
    for (page, _), run in groupby(lines, key=lambda line: (line.page, line.table)):
        rows = [[hyphens.join(cell) for cell in line.cells] for line in run]
        if page != last_page + 1 or len(rows[0]) != len(header) or rows[0] == header:
            header = rows.pop(0)
        yield from _on_page(table_block(header, rows), page)
        last_page = page


def _footnotes(lines: list[Line], size: float) -> dict[int, list[list[Line]]]:
    """The notes at the foot of each page or column: small lines that start with a raised mark, and none below."""
    notes: dict[int, list[list[Line]]] = {}
    for page, run in _pages(lines):
        note: list[Line] | None = None
        for line in run:
            if line.size > 0.95 * size:
                note = None
            elif _NOTE_MARK.match(line.text) and not any(_is_text_below(line, other, size) for other in run):
                notes.setdefault(page, []).append(note := [line])
            elif note:
                note.append(line)
    return notes


def _is_text_below(line: Line, other: Line, size: float) -> bool:
    return other.size >= size and other.y > line.y and other.left < line.right and line.left < other.right


def _with_footnotes(blocks: list[Block], notes: dict[int, list[list[Line]]], hyphens: Hyphens) -> Iterator[Block]:
    """Each note ends the section that refers to it, so that it neither cuts a sentence nor joins a later section."""
    on_page: dict[str | None, list[int]] = {}
    for index, block in enumerate(blocks):
        on_page.setdefault(block.anchor, []).append(index)
    after: dict[int, list[Block]] = {}
    for page, page_notes in notes.items():
        own = on_page.get(f"page={page}", [])
        for note in page_notes:
            text = hyphens.join([line.text for line in note])
            mark = _NOTE_MARK.findall(text)[0]
            referring = re.compile(rf"[^\W\d]{{3}}[.,)”]?{re.escape(mark)}")
            index = next((index for index in own if referring.search(blocks[index].text)), max(own, default=-1))
            text = f"[{unicodedata.normalize('NFKC', mark)}] {text.removeprefix(mark).strip()}"
            after.setdefault(index, []).extend(_on_page(Block(kind="paragraph", text=text, footnote=True), page))
    waiting: list[Block] = []
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            yield from waiting
            waiting = []
        yield block
        waiting += after.get(index, [])
    yield from (*waiting, *after.get(-1, []))
