"""Reads CSV, TSV and Excel files, such as a course's schedule, as tables of the values that they show."""

import csv
import io
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, product

from askbook.errors import SourceError
from askbook.models.book import Block
from askbook.reading.assembling.titles import title_from_name
from askbook.reading.formats.office.omissions import Content, LeftOutTally
from askbook.reading.formats.office.package import page_of, parse_office
from askbook.reading.formats.office.paragraphs import SHIFTS, TextRun, blocks_of_paragraphs, line_of, styled, table_of
from askbook.reading.formats.office.parts import Part, main_part
from askbook.reading.formats.office.values import BUILT_IN_CODES, shown_number
from askbook.reading.formats.xml import TRUE, Element, child, is_on, number, value
from askbook.reading.plan import NotAPage, ParsedPage, SourceFile
from askbook.reading.sources.decoding import decode_text
from askbook.settings.reading import ReadingSettings

# A larger table is a data set, whose rows would crowd the book's own text out of every search.
MAX_ROWS, MAX_COLUMNS = 2000, 100
_TOO_LARGE = f"a table of over {MAX_ROWS:,} rows or {MAX_COLUMNS} columns is taken for a data set"
# No table within those limits has this much XML, so such a sheet is not even parsed.
_LARGEST_SHEET_BYTES = 16 << 20
_LAST_COLUMN = 16384
# Excel's other table styles put a dark fill behind the white text of the header.
_PALE_HEADER = re.compile(r"(TableStyleLight([1-7]|1[5-9]|2[01]))?")
_NAMED_COLOURS = {
    **dict.fromkeys(("theme=0", "indexed=1", "indexed=9"), "FFFFFF"),
    **dict.fromkeys(("theme=1", "indexed=0", "indexed=8"), "000000"),
}

# The text of each filled cell, by row and column.
Cells = dict[tuple[int, int], str]


def read_csv(data: bytes, entry: SourceFile, _settings: ReadingSettings) -> ParsedPage:
    return page_of(Content(_blocks(_delimited_cells(decode_text(data)))), entry, title_from_name(entry.path))


def read_xlsx(data: bytes, entry: SourceFile, settings: ReadingSettings) -> ParsedPage:
    content = parse_office(workbook_content, "xlsx", data, settings)
    if not content.blocks and any(item.what == "data set" for item in content.left_out):
        raise NotAPage(_TOO_LARGE)
    return page_of(content, entry, title_from_name(entry.path))


def _delimited_cells(text: str) -> Cells:
    # A table that was pasted from a chat may still have its code fence.
    text = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", text)
    stated = re.match(r'"?sep=(.)"?\n', text)
    text = text[stated.end() :] if stated else text

    def rows(delimiter: str) -> Iterator[list[str]]:
        # The added last line is a row of its own unless a quotation mark was left open.
        return filter(None, csv.reader(io.StringIO(f"{text}\n\1"), delimiter=delimiter, skipinitialspace=True))

    def regularity(delimiter: str) -> int:
        widths = Counter(len(row) for row in islice(rows(delimiter), 50) if len(row) > 1)
        return max(widths.values(), default=0)

    cells: Cells = {}
    try:
        filled = (row for row in rows(stated[1] if stated else max("\t;,", key=regularity)) if any(row))
        *table, last = islice(filled, MAX_ROWS + 2)
    except csv.Error as error:
        raise SourceError(f"it cannot be read as a table ({error}); check its quotation marks") from None
    if len(table) > MAX_ROWS or any(any(row[MAX_COLUMNS:]) for row in table):
        raise NotAPage(_TOO_LARGE)
    if last != ["\1"]:
        raise SourceError(f'a quotation mark is never closed, before "{last[-1][:30].strip()}"; close or remove it')
    for place, row in enumerate(table):
        cells |= {(place, column): line_of([TextRun(cell)]) for column, cell in enumerate(row) if cell.strip()}
    return cells


def _blocks(cells: Cells) -> list[Block]:
    """A row with one cell above the header is a title or a note, and becomes a paragraph."""
    rows, columns = (sorted({place[axis] for place in cells}) for axis in (0, 1))
    grid = [[" ".join(cells.get((row, column), "").split()) for column in columns] for row in rows]
    header = next((index for index, row in enumerate(grid) if sum(map(bool, row)) > 1), 0)
    notes = [Block(kind="paragraph", text="".join(row)) for row in grid[:header]]
    return [*notes, *blocks_of_paragraphs([table_of(grid[header:])])]


def workbook_content(path: str) -> Content:
    blocks: list[Block] = []
    omissions = LeftOutTally("sheet")
    with main_part(path, "workbook", "Microsoft Excel") as workbook:
        reader = _Workbook(workbook, omissions)
        for sheet in workbook.root.iterfind("{*}sheets/{*}sheet"):
            omissions.place = name = line_of([styled(sheet.get("name", ""), "", 0)])
            if sheet.get("state", "visible") != "visible":
                omissions.add("hidden sheet")
            elif (part := workbook.linked(sheet)) is None:
                omissions.add("missing sheet")
            elif part.size > _LARGEST_SHEET_BYTES:
                omissions.add("data set")
            elif found := _blocks(reader.cells(part)):
                blocks += [Block(kind="heading", text=name or "Sheet", level=2), *found]
                omissions.check((), found)
    return Content(blocks, omissions.listed())


class _Workbook:
    def __init__(self, workbook: Part, omissions: LeftOutTally) -> None:
        self._omissions = omissions
        self._workbook = workbook
        self._is_1904 = any(item.get("date1904") in TRUE for item in workbook.root.iter("{*}workbookPr"))
        styles = workbook.root_of("styles")
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN_CODES | {number(item.get("numFmtId")): item.get("formatCode", "") for item in own}
        fonts, fills = (dict(enumerate(styles.iterfind(f"{{*}}{name}s/*"))) for name in ("font", "fill"))
        self._styles = {
            index: (
                codes.get(number(style.get("numFmtId")), ""),
                fonts.get(number(style.get("fontId"))),
                fills.get(number(style.get("fillId"))),
            )
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }

    @cached_property
    def _strings(self) -> dict[int, Element]:
        return dict(enumerate(self._workbook.root_of("sharedStrings")))

    def cells(self, sheet: Part) -> Cells:
        omissions = self._omissions
        omissions.add("comment", len(sheet.root_of("comments").findall(".//{*}comment")))
        omissions.add("drawing", len(sheet.root_of("drawing")))
        hidden = {
            column
            for span in sheet.root.iterfind("{*}cols/{*}col")
            if _is_hidden(span, "width")
            for column in range(number(span.get("min")), min(number(span.get("max")), _LAST_COLUMN) + 1)
        }
        tables = (table.root for table in sheet.related("table"))
        dark = [table for table in tables if not _PALE_HEADER.fullmatch(value(table, "tableStyleInfo", "name") or "")]
        headers = {_position(table.get("ref", ""))[0] for table in dark}
        cells: Cells = {}
        filled_hidden, place = set(), 0
        for row in sheet.root.iterfind("{*}sheetData/{*}row"):
            place, column = number(row.get("r"), place + 1), 0
            if _is_hidden(row, "ht"):
                omissions.add("hidden row", int(any(map(len, row))))
                continue
            for cell in row.iterchildren("{*}c"):
                column = _position(cell.get("r", ""))[1] or column + 1
                if len(cell) and column in hidden:
                    filled_hidden.add(column)
                elif len(cell) and (text := self._text(cell, "" if place in headers else "FFFFFF")):
                    cells[place, column] = text
        omissions.add("hidden column", len(filled_hidden))
        if len({row for row, _ in cells}) > MAX_ROWS or len({column for _, column in cells}) > MAX_COLUMNS:
            omissions.add("data set")
            return {}
        return _merged(cells, (item.get("ref", "") for item in sheet.root.iterfind("{*}mergeCells/*")))

    def _text(self, cell: Element, paper: str) -> str:
        """`paper` is the colour behind a cell that has no fill, or empty if it is not known."""
        code, font, fill = self._styles.get(number(cell.get("s")), ("", None, None))
        if child(fill, "gradientFill") is not None:
            paper = ""
        elif value(fill, "patternFill", "patternType") == "solid":
            paper = _colour(child(fill, "patternFill/fgColor"))
        spans = []
        for text, own_font in self._runs(cell, code):
            style = font if own_font is None else own_font
            if code == ";;;" or (_colour(child(style, "color")) or "000000") == paper:
                self._omissions.add("invisible word", len(text.split()))
            elif is_on(child(style, "strike")):
                self._omissions.add("struck-out word", len(text.split()))
            else:
                face = value(style, "name") or value(style, "rFont") or ""
                spans.append(styled(text, face, SHIFTS.get(value(style, "vertAlign"), 0)))
        return line_of(spans)

    def _runs(self, cell: Element, code: str) -> Iterator[tuple[str, Element | None]]:
        """The pieces of a cell's text, each with its font if that is not the cell's."""
        kind, stored = cell.get("t", "n"), cell.findtext("{*}v") or ""
        if kind in ("s", "inlineStr"):
            string = self._strings.get(number(stored, -1)) if kind == "s" else child(cell, "is")
            for run in () if string is None else (string, *string.iterchildren("{*}r")):
                # Excel escapes a control character as _x000D_.
                yield re.sub("_x00[01][0-9A-F]_", " ", run.findtext("{*}t") or ""), child(run, "rPr")
        elif not stored:
            self._omissions.add("uncalculated formula", int(kind != "str" and child(cell, "f") is not None))
        elif kind == "b":
            yield "TRUE" if stored in TRUE else "FALSE", None
        else:
            yield shown_number(stored, code.replace(";;;", ""), self._is_1904) if kind == "n" else stored, None


def _is_hidden(line: Element, size: str) -> bool:
    return line.get("hidden") in TRUE or line.get(size) in ("0", "0.0")


def _colour(colour: Element | None) -> str:
    """A value that is equal for equal colours. Of a theme's and the palette's, only white and black are known."""
    if colour is None:
        return ""
    name = " ".join(
        f"{key}={colour.get(key)}" for key in ("theme", "indexed", "tint") if colour.get(key, "0.0") != "0.0"
    )
    return colour.get("rgb", "")[-6:].upper() or _NAMED_COLOURS.get(name, name)


def _position(reference: str) -> tuple[int, int]:
    """The row and column of "B7", counted from 1."""
    found = re.match(r"([A-Z]{1,3})(\d{1,7})", reference)
    letters = reversed(found[1]) if found else ()
    return int(found[2]) if found else 0, sum((ord(char) - 64) * 26**power for power, char in enumerate(letters))


def _merged(cells: Cells, ranges: Iterable[str]) -> Cells:
    """A cell that spans rows is repeated in each, so that every row can be read alone. What it covers is not shown."""
    rows, columns = (sorted({place[axis] for place in cells}) for axis in (0, 1))
    for reference in ranges:
        (top, left), (bottom, right) = _position(reference), _position(reference.rpartition(":")[2])
        text = cells.get((top, left))
        inside = rows[bisect(rows, top - 1) : bisect(rows, bottom)]
        for place in product(inside, columns[bisect(columns, left - 1) : bisect(columns, right)]):
            cells.pop(place, None)
        cells |= {(row, left): text for row in inside if text}
    return cells
