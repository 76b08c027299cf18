"""Turns a PDF's lines into blocks of each kind."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

from askbook.models.book import Block
from askbook.reading.formats.dialect import DOLLAR, code_block, inline_code, math_block, table_block
from askbook.reading.formats.glyphs import LOST_FORMULA, PICTURE, Hyphens
from askbook.reading.formats.pdf.layout.shapes import Line
from askbook.reading.formats.pdf.paragraphs import BROKEN_ADDRESS, prose_blocks

_NOTE_MARK = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[*∗†‡]")


def blocks_of_lines(with_headings: Sequence[Line], size: float) -> list[Block]:
    lines = [line for line in with_headings if line.kind != "heading"]
    hyphens = Hyphens(line.text for line in lines)
    steps = Counter(round(b.y - a.y) for a, b in pairwise(lines) if a.size == b.size == size and b.y - a.y > size / 2)
    # Cap the line spacing: if every paragraph is one line, the commonest step is the gap between paragraphs.
    spacing = min(steps.most_common(1)[0][0] / size, 2.5) if steps else 1.2
    # If nearly every line is monospaced, the book was typewritten, and the font is no sign of code.
    is_typed = sum(line.kind not in ("code", "figure") for line in lines) <= len(lines) / 20
    notes = _footnotes(lines, size)
    in_notes = {line for note in notes for line in note}
    body = _with_monospaced_prose([line for line in with_headings if line not in in_notes], is_typed)
    writers: dict[str, Callable[[list[Line]], Iterable[Block]]] = {
        "prose": partial(prose_blocks, spacing=spacing, hyphens=hyphens),
        "table": partial(_tables, hyphens=hyphens),
        "heading": _headings,
        "code": _code,
        "math": _math,
        "figure": _figures,
    }
    blocks = [block for kind, run in groupby(body, key=lambda line: line.kind) for block in writers[kind](list(run))]
    return list(_with_footnotes(blocks, notes, hyphens))


def _with_monospaced_prose(lines: Sequence[Line], is_typed: bool) -> list[Line]:
    kept: list[Line] = []
    for line in lines:
        if line.kind == "code" and is_typed:
            line = line._replace(kind="prose")
        elif line.kind == "code" and kept and kept[-1].kind == "prose" and _ends_address(kept[-1], line):
            line = line._replace(kind="prose", text=inline_code(line.text).replace("$", DOLLAR))
        kept.append(line)
    return kept


def _ends_address(before: Line, line: Line) -> bool:
    """Whether a monospaced line is the rest of a URL that the line above broke off, and not a listing."""
    is_next = 0 < line.y - before.y < 1.5 * before.size
    return is_next and " " not in line.text and bool(re.search(BROKEN_ADDRESS + "`$", before.text))


def _on_page(block: Block | None, page: int) -> list[Block]:
    return [block.model_copy(update={"anchor": f"page={page}"})] if block else []


def _pages(lines: list[Line]) -> Iterator[tuple[int, list[Line]]]:
    return ((page, list(run)) for page, run in groupby(lines, key=lambda line: line.page))


def _headings(lines: list[Line]) -> Iterator[Block]:
    for line in lines:
        # Level 1 is the title of the whole file.
        text, level = line.text.replace("`", "").strip() or line.text, min(line.level + 1, 6)
        yield Block(kind="heading", text=text, level=level, anchor=f"page={line.page}")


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
        yield Block(kind="paragraph", text=figure_mark(run), anchor=f"page={page}")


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


def _footnotes(lines: list[Line], size: float) -> list[list[Line]]:
    """The notes at the foot of each page or column: small lines that start with a raised mark, and none below."""
    notes: list[list[Line]] = []
    for _, run in _pages(lines):
        note: list[Line] | None = None
        for line in run:
            if line.size > 0.95 * size:
                note = None
            elif _NOTE_MARK.match(line.text) and not any(_is_text_below(line, other, size) for other in run):
                notes.append(note := [line])
            elif note:
                note.append(line)
    return notes


def _is_text_below(line: Line, other: Line, size: float) -> bool:
    return other.size >= size and other.y > line.y and other.left < line.right and line.left < other.right


def _with_footnotes(blocks: list[Block], notes: list[list[Line]], hyphens: Hyphens) -> Iterator[Block]:
    """Each note ends the section that refers to it, so that it neither cuts a sentence nor joins a later section."""
    on_page, after = defaultdict[str | None, list[int]](list), defaultdict[int, list[Block]](list)
    for index, block in enumerate(blocks):
        on_page[block.anchor].append(index)
    for note in notes:
        anchor, text = f"page={note[0].page}", hyphens.join([line.text for line in note])
        own, mark = on_page[anchor], _NOTE_MARK.findall(text)[0]
        referring = re.compile(rf"[^\W\d]{{3}}[.,)”]?{re.escape(mark)}")
        index = next((index for index in own if referring.search(blocks[index].text)), max(own, default=-1))
        text = f"[{unicodedata.normalize('NFKC', mark)}] {text.removeprefix(mark).strip()}"
        after[index].append(Block(kind="paragraph", text=text, anchor=anchor, footnote=True))
    waiting: list[Block] = []
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            yield from waiting
            waiting = []
        yield block
        waiting += after.get(index, [])
    yield from (*waiting, *after.get(-1, []))
