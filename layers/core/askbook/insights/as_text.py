"""An insights report for the terminal. Each piece of a reader's text is kept to one line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from askbook.insights.report import Complaint, ConfusingSection, FilledGap, Gap, Insights, Totals, UncitedChapter
from askbook.text.reporting import columns, counted, one_line, show_dollars, show_seconds, show_share

T = TypeVar("T")

DAY_HEADINGS = ("Day (UTC)", "Questions", "Answered", "Valid citations", "Median", "p95", "Cost")
TITLES = {
    "confusing": "Sections that confuse readers",
    "unanswered": "Questions that the book did not answer",
    "now_answered": "Gaps that are now answered",
    "unhelpful": "Answers marked unhelpful",
    "most_cited": "Most cited sections",
    "never_cited": "Chapters never cited",
    "off_topic": "Off-topic questions",
    "greetings": "Greetings and thanks",
}

_MOST_ITEMS = 10
_MOST_DAYS = 14
_WIDTH = 100


def as_text(report: Insights) -> str:
    if not report.days:
        return "\n".join(["No questions are in the log for this period.", *report.notes])
    days = [day_row(str(day.date), day) for day in report.days[-_MOST_DAYS:]]
    lines = [
        f"{period(report)}. Readers marked {report.totals.helpful} helpful and {report.totals.unhelpful} unhelpful.",
        *([_claims(report.totals)] if report.totals.claims else ()),
        *report.notes,
        *_section("confusing", report.confusing, _confusing),
        *_section("unanswered", report.unanswered, _gap),
        *(_section("now_answered", report.now_answered, _gap) if report.now_answered else ()),
        *_section("unhelpful", report.unhelpful, _complaint),
        *_section("most_cited", report.most_cited, lambda place: [_counted(place.answers, place.label)]),
        *_section("never_cited", report.never_cited, _chapter),
        *(_section("off_topic", report.off_topic, _wording) if report.off_topic else ()),
        *(_section("greetings", report.greetings, _wording) if report.greetings else ()),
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


def signs_of(section: ConfusingSection) -> str:
    signs = {
        "marked unhelpful": section.unhelpful,
        "asked to have it explained": section.asked_to_explain,
        "with claims that the text did not support": section.weak,
    }
    shown = ", ".join(f"{count:,} {sign}" for sign, count in signs.items() if count)
    return f"Of {counted(section.answers, 'question')}: {shown}"


def filled_dates(gap: FilledGap) -> str:
    return f"Last refused on {gap.last_asked.date()}, answered by the edition of {gap.published_at.date()}"


def _claims(totals: Totals) -> str:
    return (
        f"Of {counted(totals.claims, 'written claim')}, {show_share(totals.share_supported)} were supported, "
        f"{show_share(totals.share_recited)} re-cited and {show_share(totals.share_dropped)} dropped."
    )


def _section(name: str, items: Sequence[T], lines_of: Callable[[T], Iterable[str]]) -> Iterator[str]:
    yield from ("", TITLES[name]) if items else ("", TITLES[name], "  None.")
    for item in items[:_MOST_ITEMS]:
        yield from lines_of(item)
    if len(items) > _MOST_ITEMS:
        yield f"  and {len(items) - _MOST_ITEMS:,} more, in --html, --csv and --json"


def _counted(count: int, text: str) -> str:
    return f"{count:>5}  {one_line(text, _WIDTH)}"


def _confusing(section: ConfusingSection) -> Iterator[str]:
    yield _counted(section.confused, section.label)
    yield f"       {signs_of(section)}"
    yield f"       such as: {one_line(section.examples[0], _WIDTH)}"


def _wording(gap: Gap) -> list[str]:
    return [_counted(gap.count, gap.question)]


def _gap(gap: Gap) -> Iterator[str]:
    yield from _wording(gap)
    for variant in gap.variants[:2]:
        yield f"       also: {one_line(variant, _WIDTH)}"
    if isinstance(gap, FilledGap):
        yield f"       {filled_dates(gap)}: {one_line(gap.answered_by.label, _WIDTH)}"
        yield f"       answer: {one_line(gap.answer, 2 * _WIDTH)}"
    elif gap.nearest:
        yield f"       nearest: {one_line(gap.nearest.label, _WIDTH)}"


def _chapter(chapter: UncitedChapter) -> list[str]:
    return [f"  {one_line(chapter.title, _WIDTH)} ({one_line(chapter.path, _WIDTH)})"]


def _complaint(complaint: Complaint) -> Iterator[str]:
    yield f"  {complaint.asked_at.date()}  {one_line(complaint.question, _WIDTH)}"
    if complaint.earlier:
        yield f"       after: {one_line(complaint.earlier, _WIDTH)}"
    yield f"       answer: {one_line(complaint.answer, _WIDTH)}"
    if complaint.comment:
        yield f"       comment: {one_line(complaint.comment, 3 * _WIDTH)}"
