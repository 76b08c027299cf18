"""Tables as rows of cells, and telling them from tables that only lay a page out."""

import re
from collections.abc import Callable

from askbook.models.book import Block
from askbook.reading.formats.dialect import table_block
from askbook.reading.formats.html.code import code_of
from askbook.reading.formats.html.tree import HEADINGS, Element, become, holds, is_inside, plain_text
from askbook.reading.sources.limits import Budget

_MAX_SPAN = 100
_MAX_COLUMNS = 200
_LETTERS_PER_PART = 2


def _rows(table: Element) -> list[Element]:
    return [row for row in table.iter("tr") if _cells(row)]


def _cells(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))


def is_layout(table: Element) -> bool:
    if table.get("role") in ("presentation", "none") or table.get("summary") in ("Note", "Tip", "Callout list"):
        return True
    if any(holds(part, "table", *HEADINGS) for part in table):
        return True
    rows = _rows(table)
    widths = [len(_cells(row)) for row in rows]
    if len(rows) < 2 or max(widths) > _MAX_COLUMNS:
        return True
    # With one cell a row, it is a box around some text, unless it is a column of values under a header.
    if max(widths[1:]) == 1 and table.find("thead") is None:
        return True
    # One listing may be set as a row for each line, beside its number.
    return all(re.fullmatch(r"\d*", plain_text(_cells(row)[0])) for row in rows) and holds(table, "pre")


def blocks_of_table(table: Element, text_of: Callable[[Element], str], budget: Budget) -> list[Block]:
    """A row cannot hold lines of code, so they follow it as a block, and the table then goes on under its header."""
    rows = _rows(table)
    depth = next((index for index, row in enumerate(rows) if not _is_header(row, index)), 1)
    listings = {cell: found for row in rows[depth:] for cell in _cells(row) if (found := _take_listings(cell))}
    grid, columns = _grid(rows, text_of, budget)
    if not listings and not any(map(any, grid)):
        return []
    width = max(map(len, grid))
    levels = [row + [""] * (width - len(row)) for row in grid[:depth]]
    header = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*levels, strict=True)]
    blocks: list[Block] = []
    body: list[list[str]] = []
    for row, texts in zip(rows[depth:], grid[depth:], strict=True):
        body += [texts] * any(texts)
        if with_code := [cell for cell in _cells(row) if cell in listings]:
            budget.spend(width + sum(map(len, header)) / _LETTERS_PER_PART)
            blocks += [table_block(header, body)] if body else []
            body = []
        for cell in with_code:
            if header and header[columns[cell]] and (len(with_code) > 1 or not any(texts)):
                blocks.append(Block(kind="paragraph", text=f"{header[columns[cell]]}:"))
            blocks += listings[cell]
    return blocks + [table_block(header, body)] * bool(body or not blocks)


def _take_listings(cell: Element) -> list[Block]:
    """Remove a cell's code if it has several lines."""
    found = [(pre, code) for pre in cell.iter("pre") if (code := code_of(pre)) and code.text.count("\n") > 2]
    for pre, _ in found:
        become(pre, "span", "")
    return [code for _, code in found]


def _is_header(row: Element, index: int) -> bool:
    cells = [cell for cell in _cells(row) if plain_text(cell)]
    if is_inside(row, "thead") or (cells and all(cell.tag == "th" for cell in cells)):
        return True
    return index == 0 and all(plain_text(cell) == "".join(map(plain_text, cell.iter("b", "strong"))) for cell in cells)


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() and len(value) < 9 else 1


def _grid(
    rows: list[Element], text_of: Callable[[Element], str], budget: Budget
) -> tuple[list[list[str]], dict[Element, int]]:
    """The texts, and each cell's column. A cell that spans rows is repeated in each, so that a row reads alone."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    columns = {}
    for index, row in enumerate(rows):
        column = 0
        for cell in _cells(row):
            while column in grid[index]:
                column += 1
            text, width = text_of(cell), _span(cell, "colspan") if column < _MAX_SPAN else 1
            spanned = grid[index : index + _span(cell, "rowspan")]
            copies = len(spanned) * (width if cell.tag == "th" else 1) - 1
            budget.spend(len(spanned) * width - 1 + copies * len(text) / _LETTERS_PER_PART)
            for covered in spanned:
                for offset in range(width):
                    covered[column + offset] = text if offset == 0 or cell.tag == "th" else ""
            columns[cell] = column
            column += width
    # Short rows are padded to the widest.
    budget.spend((len(grid) * (max(map(max, grid)) + 1) - sum(map(len, grid))) / 4)
    return [[cells.get(column, "") for column in range(max(cells) + 1)] for cells in grid], columns
