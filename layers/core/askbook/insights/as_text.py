"""An insights report for the terminal. Each piece of a reader's text is kept to one line."""

from collections.abc import Iterator, Sequence

from askbook.evaluation.figures import columns, counted, one_line, show_dollars, show_seconds, show_share
from askbook.insights.report import Complaint, Gap, Insights, Totals

DAY_HEADINGS = ("Day (UTC)", "Questions", "Answered", "Valid citations", "Median", "p95", "Cost")

_MOST_ITEMS = 10
_MOST_DAYS = 14
_WIDTH = 100


def as_text(report: Insights) -> str:
    if not report.days:
        return "\n".join(["No questions are in the log for this period.", *report.notes])
    days = [day_row(str(day.date), day) for day in report.days[-_MOST_DAYS:]]
    cited = [[f"{place.answers:>5}  {one_line(place.label, _WIDTH)}"] for place in report.most_cited]
    unread = [[f"  {one_line(page.title, _WIDTH)} ({one_line(page.path, _WIDTH)})"] for page in report.never_cited]
    lines = [
        f"{period(report)}. Readers marked {report.totals.helpful} helpful and {report.totals.unhelpful} unhelpful.",
        *report.notes,
        *_section("Questions that the book did not answer", [list(_gap(gap)) for gap in report.unanswered]),
        *_section("Answers marked unhelpful", [list(_complaint(complaint)) for complaint in report.unhelpful]),
        *_section("Most cited sections", cited),
        *_section("Chapters never cited", unread),
        "",
        "By day" if len(report.days) <= _MOST_DAYS else f"By day (the last {_MOST_DAYS} of {len(report.days)})",
        *columns([DAY_HEADINGS, *days, day_row("All", report.totals)]),
    ]
    return "\n".join(lines)


def period(report: Insights) -> str:
    first, last = report.days[0].date, report.days[-1].date
    when = f"on {first}" if first == last else f"from {first} to {last}"
    return f"{counted(report.totals.questions, 'question')} {when}"


def day_row(name: str, day: Totals) -> tuple[str, ...]:
    return (
        name,
        f"{day.questions:,}",
        show_share(day.share_answered),
        show_share(day.valid_citation_rate),
        show_seconds(day.median_seconds),
        show_seconds(day.p95_seconds),
        show_dollars(day.cost),
    )


def _section(title: str, items: Sequence[Sequence[str]]) -> Iterator[str]:
    yield from ("", title)
    for item in items[:_MOST_ITEMS] or [["  None."]]:
        yield from item
    if len(items) > _MOST_ITEMS:
        yield f"  and {len(items) - _MOST_ITEMS:,} more, in --html, --csv and --json"


def _gap(gap: Gap) -> Iterator[str]:
    yield f"{gap.count:>5}  {one_line(gap.question, _WIDTH)}"
    for variant in gap.variants[:2]:
        yield f"       also: {one_line(variant, _WIDTH)}"
    if gap.nearest:
        yield f"       nearest: {one_line(gap.nearest.label, _WIDTH)}"


def _complaint(complaint: Complaint) -> Iterator[str]:
    yield f"  {complaint.asked_at.date()}  {one_line(complaint.question, _WIDTH)}"
    yield f"       answer: {one_line(complaint.answer, _WIDTH)}"
    if complaint.comment:
        yield f"       comment: {one_line(complaint.comment, 3 * _WIDTH)}"
