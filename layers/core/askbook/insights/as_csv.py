"""An insights report as one CSV table, whose `list` column says which list a row belongs to."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from askbook.insights.report import Insights, Totals, logged_questions
from askbook.insights.rows import ReportRow, lists_of, row_of, text_of
from askbook.serving.question_log import LogEntry, SectionLink

_COLUMNS = ("list", "date", "count", "question", "variants", "answer", "comment", "section", "path", "url")
_LATER_COLUMNS = ("outcome", "about", "earlier", "doubtful", "dropped")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Where a cell may begin: a spreadsheet set to semicolons splits at them even inside quotes.
_FORMULA = re.compile(r"""(^|;)(?=[ "]*[=+\-@＝＋－＠])""")


def as_csv(report: Insights, entries: Iterable[LogEntry]) -> Iterator[str]:
    """A line at a time. Excel takes a CSV for UTF-8 only if it has a byte order mark."""
    line = io.StringIO()
    writer = csv.DictWriter(line, [*_COLUMNS, *Totals.model_fields, *_LATER_COLUMNS], extrasaction="ignore")
    writer.writeheader()
    yield f"\ufeff{line.getvalue()}"
    for row in _rows(report, entries):
        line.seek(0)
        line.truncate()
        writer.writerow({column: _inert(cell) for column, cell in row.items()})
        yield line.getvalue()


def _rows(report: Insights, entries: Iterable[LogEntry]) -> Iterator[dict[str, object]]:
    for name, items in lists_of(report):
        yield from ({"list": name, **_cells(row_of(item))} for item in items)
    yield from ({"list": "days", **day.model_dump()} for day in report.days)
    for item in logged_questions(report, entries):
        marks = {"helpful": int(item.helpful is True), "unhelpful": int(item.helpful is False)}
        yield {"list": "questions", "outcome": item.outcome, **marks, **_cells(row_of(item))}


def _cells(row: ReportRow) -> dict[str, object]:
    cells = {name: " | ".join(map(text_of, parts)) for name, parts in row.details.items()}
    cells["question"] = row.heading if isinstance(row.heading, str) else cells.get("examples", "")
    links = (part for part in chain([row.heading], *row.details.values()) if isinstance(part, SectionLink))
    if link := next(links, None):
        cells |= {"section": link.label, "path": link.path, "url": link.url}
    return {"date": row.asked_at and row.asked_at.date(), "count": row.count, "comment": row.summary, **cells}


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula rather than run it."""
    return _FORMULA.sub(r"\1'", _CONTROLS.sub(" ", cell).strip()) if isinstance(cell, str) else cell
