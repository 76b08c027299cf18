"""An insights report as one CSV table, whose `list` column says which list a row belongs to."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from askbook.insights.as_text import filled_dates, signs_of
from askbook.insights.report import FilledGap, Gap, Insights, LoggedQuestion, Totals
from askbook.serving.question_log import LogEntry, SectionLink

_COLUMNS = ("list", "date", "count", "question", "variants", "answer", "comment", "section", "path", "url")
_LATER_COLUMNS = ("outcome", "about", "earlier", "doubtful", "dropped")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Where a cell may begin: a spreadsheet set to semicolons splits at them even inside quotes.
_FORMULA = re.compile(r"""(^|;)(?=[ "]*[=+\-@＝＋－＠])""")


def as_csv(report: Insights, entries: Iterable[LogEntry]) -> Iterator[str]:
    """A line at a time. Excel takes a CSV for UTF-8 only if it has a byte order mark."""
    line = io.StringIO()
    writer = csv.DictWriter(line, [*_COLUMNS, *Totals.model_fields, *_LATER_COLUMNS])
    writer.writeheader()
    yield f"\ufeff{line.getvalue()}"
    for row in chain(_rows(report), (_question(LoggedQuestion.of(entry, report)) for entry in entries)):
        line.seek(0)
        line.truncate()
        writer.writerow({column: _inert(cell) for column, cell in row.items()})
        yield line.getvalue()


def _rows(report: Insights) -> Iterator[dict[str, object]]:
    for section in report.confusing:
        asked = {"question": " | ".join(section.examples), "comment": signs_of(section)}
        yield {"list": "confusing", "count": section.confused, **asked, **_place(section)}
    for name in ("unanswered", "now_answered", "off_topic", "greetings"):
        yield from ({"list": name, **_gap(gap)} for gap in getattr(report, name))
    for item in report.unhelpful:
        said = item.model_dump(include={"question", "answer", "comment", "about", "earlier"})
        yield {"list": "unhelpful", "date": item.asked_at.date(), **said, **_place(next(iter(item.cited), None))}
    for cited in report.most_cited:
        yield {"list": "most_cited", "count": cited.answers, **_place(cited)}
    for chapter in report.never_cited:
        yield {"list": "never_cited", "count": 0, "section": chapter.title, "path": chapter.path, "url": chapter.url}
    for day in report.days:
        yield {"list": "days", **day.model_dump()}


def _gap(gap: Gap) -> dict[str, object]:
    asked = {"date": gap.last_asked.date(), "count": gap.count, "question": gap.question}
    found = (
        {"answer": gap.answer, "comment": filled_dates(gap), **_place(gap.answered_by)}
        if isinstance(gap, FilledGap)
        else _place(gap.nearest)
    )
    return {**asked, "variants": " | ".join(gap.variants), **found}


def _question(item: LoggedQuestion) -> dict[str, object]:
    return {
        "list": "questions",
        "date": item.asked_at.date(),
        **item.model_dump(include={"question", "answer", "comment", "about", "earlier", "outcome"}),
        **{"helpful": int(item.helpful is True), "unhelpful": int(item.helpful is False)},
        **{"doubtful": " | ".join(item.doubtful), "dropped": " | ".join(item.dropped)},
        **_place(next(iter(item.cited), item.nearest)),
    }


def _place(place: SectionLink | None) -> dict[str, str]:
    return {"section": place.label, "path": place.path, "url": place.url} if place else {}


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula rather than run it."""
    return _FORMULA.sub(r"\1'", _CONTROLS.sub(" ", cell).strip()) if isinstance(cell, str) else cell
