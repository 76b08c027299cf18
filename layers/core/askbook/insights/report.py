"""The values of an insights report, and its JSON."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from typing import Literal

from pydantic import Field

from askbook.models.answers import Status, TaskName
from askbook.models.base import Frozen
from askbook.serving.question_log import LogEntry, SectionLink

Outcome = Literal["answered", "weak", "unanswered", "off_topic", "greeting"]


class Totals(Frozen):
    """Shares run from 0 to 1, and are None when there is nothing to count. `cost` is in US dollars.

    `claims` are those that a model wrote. The supported ones include those that were re-cited.
    """

    questions: int
    answered: int
    share_answered: float | None
    valid_citation_rate: float | None
    median_seconds: float | None
    p95_seconds: float | None
    cost: float
    helpful: int
    unhelpful: int
    claims: int
    share_supported: float | None
    share_recited: float | None
    share_dropped: float | None


class Day(Totals):
    date: date


class Gap(Frozen):
    """Unanswered questions of one meaning. `question` is the commonest wording, and `variants` are others."""

    question: str
    count: int
    variants: tuple[str, ...]
    nearest: SectionLink | None
    first_asked: datetime
    last_asked: datetime


class FilledGap(Gap):
    """A gap to which the live edition gives this `answer`. `published_at` is when that edition went live."""

    answer: str
    answered_by: SectionLink
    published_at: datetime


class Complaint(Frozen):
    """An answer that its reader marked unhelpful."""

    asked_at: datetime
    question: str
    about: str | None
    earlier: str | None
    answer: str
    comment: str | None
    cited: tuple[SectionLink, ...]


class LoggedQuestion(Complaint):
    """Any question of the log."""

    outcome: Outcome
    status: Status
    task: TaskName
    edition: str
    helpful: bool | None
    notice: str | None
    nearest: SectionLink | None
    doubtful: tuple[str, ...]
    dropped: tuple[str, ...]


class CitedSection(SectionLink):
    answers: int


class ConfusingSection(CitedSection):
    """Of the questions on it (`answers`), `confused` counts those with any of the three signs that follow."""

    confused: int
    unhelpful: int = 0
    asked_to_explain: int = 0
    weak: int = 0
    examples: tuple[str, ...]


class UncitedChapter(Frozen):
    title: str
    path: str
    url: str


class Insights(Frozen):
    """Lists are ranked, and `days` is oldest first. `notes` say what the report had to do without.

    `course_matters` are the questions that were logged as off topic, but are about the running of the course.
    """

    made_at: datetime
    book: str
    title: str
    totals: Totals
    confusing: tuple[ConfusingSection, ...]
    unanswered: tuple[Gap, ...]
    now_answered: tuple[FilledGap, ...]
    off_topic: tuple[Gap, ...]
    greetings: tuple[Gap, ...]
    unhelpful: tuple[Complaint, ...]
    most_cited: tuple[CitedSection, ...]
    never_cited: tuple[UncitedChapter, ...]
    days: tuple[Day, ...]
    notes: tuple[str, ...] = ()
    course_matters: frozenset[str] = Field(frozenset(), exclude=True)


def outcome_of(entry: LogEntry, course_matters: Collection[str] = ()) -> Outcome:
    """A refusal with a notice was for a scope or a date, so its question may well be on the subject."""
    if entry.is_answered:
        return "weak" if entry.is_weak else "answered"
    is_off_topic = entry.off_topic and not entry.notice and entry.question not in course_matters
    return "greeting" if entry.small_talk else "off_topic" if is_off_topic else "unanswered"


def logged_questions(report: Insights, entries: Iterable[LogEntry]) -> Iterator[LoggedQuestion]:
    return (LoggedQuestion(outcome=outcome_of(entry, report.course_matters), **dict(entry)) for entry in entries)


def as_json(report: Insights, entries: Iterable[LogEntry]) -> Iterator[str]:
    """In pieces, since the list of every question may be far larger than the rest."""
    yield report.model_dump_json(indent=2, ensure_ascii=True).removesuffix("\n}") + ',\n  "questions": ['
    for index, question in enumerate(logged_questions(report, entries)):
        yield f"{',' if index else ''}\n    {question.model_dump_json(ensure_ascii=True)}"
    yield "\n  ]\n}\n"
