"""The values of an insights report, and its JSON, which is written a piece at a time."""

import json
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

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

    @classmethod
    def of(cls, entry: LogEntry, report: "Insights") -> "LoggedQuestion":
        if entry.is_answered:
            outcome = "weak" if entry.is_weak else "answered"
        else:
            is_off_topic = entry.off_topic and not entry.notice and entry.question not in report.course_matters
            outcome = "greeting" if entry.small_talk else "off_topic" if is_off_topic else "unanswered"
        shared = {name: getattr(entry, name) for name in cls.model_fields if name != "outcome"}
        return cls.model_validate({**shared, "outcome": outcome})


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


def as_json(report: Insights, entries: Iterable[LogEntry]) -> Iterator[str]:
    """Each item of a list is one line."""
    yield "{"
    for name, value in report:
        if Insights.model_fields[name].exclude:
            continue
        yield f'\n  "{name}": '
        yield from _list(value) if isinstance(value, tuple) else [json.dumps(_plain(report, name))]
        yield ","
    yield '\n  "questions": '
    yield from _list(LoggedQuestion.of(entry, report) for entry in entries)
    yield "\n}\n"


def _plain(report: Insights, name: str) -> object:
    return report.model_dump(mode="json", include={name})[name]


def _list(items: Iterable[BaseModel | str]) -> Iterator[str]:
    yield "["
    for index, item in enumerate(items):
        yield f"{',' * bool(index)}\n    {json.dumps(item if isinstance(item, str) else item.model_dump(mode='json'))}"
    yield "\n  ]"
