"""The lists of a report in one shape, which the terminal, the HTML and the CSV each lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from askbook.insights.report import (
    CitedSection,
    Complaint,
    ConfusingSection,
    FilledGap,
    Gap,
    Insights,
    Totals,
    UncitedChapter,
)
from askbook.serving.question_log import SectionLink
from askbook.text.reporting import counted, show_dollars, show_seconds, show_share

ReportItem = Gap | Complaint | CitedSection | UncitedChapter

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
_ONLY_IF_ANY = ("now_answered", "off_topic", "greetings")
# The fields that are shown under an item's heading, if it has them, and their labels.
LABELS = {
    "examples": "such as",
    "variants": "also",
    "earlier": "after",
    "about": "about",
    "answer": "answer",
    "notice": "notice",
    "doubtful": "doubtful claim",
    "dropped": "dropped claim",
    "cited": "cited",
    "nearest": "nearest",
    "comment": "comment",
}


@dataclass(frozen=True)
class ReportRow:
    """`details` are keyed as LABELS is. `summary` is a sentence about the counts or the dates."""

    heading: str | SectionLink
    details: dict[str, Sequence[str | SectionLink]]
    count: int | None = None
    asked_at: datetime | None = None
    summary: str = ""


def lists_of(report: Insights) -> Iterator[tuple[str, Sequence[ReportItem]]]:
    return ((name, items) for name in TITLES if (items := getattr(report, name)) or name not in _ONLY_IF_ANY)


def row_of(item: ReportItem) -> ReportRow:
    given = {name: value for name in LABELS if (value := getattr(item, name, None))}
    details: dict[str, Sequence[str | SectionLink]]
    details = {name: value if isinstance(value, tuple) else (value,) for name, value in given.items()}
    match item:
        case FilledGap():
            dates = f"Last refused on {item.last_asked.date()}, answered by the edition of {item.published_at.date()}"
            details.pop("nearest", None)
            return ReportRow(
                item.question, details | {"cited": (item.answered_by,)}, item.count, item.last_asked, dates
            )
        case Gap():
            return ReportRow(item.question, details, item.count, item.last_asked)
        case Complaint():
            return ReportRow(item.question, details, asked_at=item.asked_at)
        case ConfusingSection():
            return ReportRow(item, details, item.confused, summary=_signs(item))
        case CitedSection():
            return ReportRow(item, details, item.answers)
    return ReportRow(SectionLink(label=item.title, path=item.path, url=item.url), details, count=0)


def text_of(part: str | SectionLink) -> str:
    return part if isinstance(part, str) else part.label


def overall(report: Insights) -> list[str]:
    """The sentences that open the report."""
    if not report.days:
        return ["No questions are in the log for this period.", *report.notes]
    totals, first, last = report.totals, report.days[0].date, report.days[-1].date
    asked = (
        f"{counted(totals.questions, 'question')} {f'on {first}' if first == last else f'from {first} to {last}'}. "
        f"Readers marked {totals.helpful} helpful and {totals.unhelpful} unhelpful."
    )
    claims = (
        f"Of {counted(totals.claims, 'written claim')}, {show_share(totals.share_supported)} were supported, "
        f"{show_share(totals.share_recited)} re-cited and {show_share(totals.share_dropped)} dropped."
    )
    return [asked, *([claims] if totals.claims else []), *report.notes]


def days_table(report: Insights, most: int) -> list[tuple[str, ...]]:
    """The headings, the last `most` days, and the totals."""

    def row(name: str, day: Totals) -> tuple[str, ...]:
        shares = map(show_share, (day.share_answered, day.valid_citation_rate))
        seconds = map(show_seconds, (day.median_seconds, day.p95_seconds))
        return name, f"{day.questions:,}", *shares, *seconds, show_dollars(day.cost)

    headings = ("Day (UTC)", "Questions", "Answered", "Valid citations", "Median time", "p95 time", "Cost")
    return [headings, *(row(str(day.date), day) for day in report.days[-most:]), row("All", report.totals)]


def _signs(section: ConfusingSection) -> str:
    signs = {
        "marked unhelpful": section.unhelpful,
        "asked to have it explained": section.asked_to_explain,
        "with claims that the text did not support": section.weak,
    }
    shown = ", ".join(f"{count:,} {sign}" for sign, count in signs.items() if count)
    return f"Of {counted(section.answers, 'question')}: {shown}"
