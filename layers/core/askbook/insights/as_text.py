"""An insights report for the terminal. Each piece of a reader's text is kept to one line."""

from collections.abc import Iterator

from askbook.insights.report import Insights
from askbook.insights.rows import LABELS, TITLES, ReportRow, days_table, lists_of, overall, row_of, text_of
from askbook.text.reporting import columns, one_line

_MOST_ITEMS = 10
_MOST_DAYS = 14
_WIDTH = 100


def as_text(report: Insights) -> Iterator[str]:
    yield from overall(report)
    if not report.days:
        return
    for name, items in lists_of(report):
        yield f"\n{TITLES[name]}" if items else f"\n{TITLES[name]}\n  None."
        for item in items[:_MOST_ITEMS]:
            yield from _lines(row_of(item))
        if len(items) > _MOST_ITEMS:
            yield f"  and {len(items) - _MOST_ITEMS:,} more, in --html, --csv and --json"
    yield "\nBy day" if len(report.days) <= _MOST_DAYS else f"\nBy day (the last {_MOST_DAYS} of {len(report.days)})"
    yield from columns(days_table(report, _MOST_DAYS))


def _lines(row: ReportRow) -> Iterator[str]:
    lead = f"{row.count:>5}" if row.count else f"  {row.asked_at.date()}" if row.asked_at else ""
    path = "" if row.count or isinstance(row.heading, str) else f" ({one_line(row.heading.path, _WIDTH)})"
    yield f"{lead}  {one_line(text_of(row.heading), _WIDTH)}{path}"
    if row.summary:
        yield f"       {row.summary}"
    for name, parts in row.details.items():
        width = 3 * _WIDTH if name == "comment" else _WIDTH
        yield f"       {LABELS[name]}: {one_line(' | '.join(map(text_of, parts)), width)}"
