"""Makes the report from one book's question log and its live edition."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import IO

from askbook.editions.books import book_of
from askbook.editions.files import load_outline
from askbook.editions.pointer import live_edition
from askbook.errors import AskbookError
from askbook.insights.gaps import Refusals, filled_gaps, gap_of, is_off_topic
from askbook.insights.grouping import Meanings
from askbook.insights.report import Complaint, Day, Insights
from askbook.insights.tally import Sections, Sums, never_cited
from askbook.models.editions import Edition
from askbook.models.outline import Outline
from askbook.ports import Ports
from askbook.serving.question_log import LogEntry, read_log


class SortedLog:
    """The log, oldest first or `reversed`. It is kept in `file`, since a long one would not fit in memory."""

    def __init__(self, entries: Iterable[LogEntry], file: IO[bytes]) -> None:
        self._file = file
        places = []
        for entry in entries:
            places.append((entry.asked_at.timestamp(), file.tell()))
            file.write(entry.model_dump_json(exclude_defaults=True).encode() + b"\n")
        self._offsets = [offset for _, offset in sorted(places)]

    def __iter__(self) -> Iterator[LogEntry]:
        return map(self._entry_at, self._offsets)

    def __reversed__(self) -> Iterator[LogEntry]:
        return map(self._entry_at, reversed(self._offsets))

    def _entry_at(self, offset: int) -> LogEntry:
        self._file.seek(offset)
        return LogEntry.model_validate_json(self._file.readline())


@contextmanager
def open_log(ports: Ports, days: int | None = None) -> Iterator[SortedLog]:
    """The last `days` days (UTC), today included, or the whole log."""
    today = datetime.now(UTC).date()
    recent = (entry for entry in read_log(ports.state) if not days or (today - entry.asked_at.date()).days < days)
    with tempfile.TemporaryFile() as file:
        yield SortedLog(recent, file)


def gather_insights(ports: Ports, log: Iterable[LogEntry], recheck: int | None) -> Insights:
    """At most `recheck` gaps of earlier editions are put to the live one. None: no note says that some were not."""
    notes = [] if ports.settings.question_log else ["The question log is off (ASKBOOK_QUESTION_LOG)."]
    live, meanings = live_edition(ports.state), Meanings(ports)
    period, sections, refusals, complaints = Sums(), Sections(meanings.analyzer), Refusals(meanings), []
    days: dict[date, Sums] = defaultdict(Sums)
    for entry in log:
        period.add(entry)
        days[entry.asked_at.date()].add(entry)
        sections.add(entry)
        if not entry.is_answered:
            refusals.add(entry)
        if entry.helpful is False:
            complaints.append(Complaint(**dict(entry)))
    uncited, matters = tuple(never_cited(_outline(ports, live, notes), sections.cited)), refusals.course_matters()
    # Gaps in the subject get the rechecks first, but a new chapter may also answer what was off topic.
    groups = sorted(refusals.by_meaning(), key=lambda group: is_off_topic(group, matters))
    filled = filled_gaps(ports, live, groups, recheck, notes) if live and recheck is not None else ()
    closed = {gap.question: gap for gap in filled}
    still_open = [group for group in groups if group[0].wording not in closed]
    return Insights(
        made_at=datetime.now(UTC).replace(microsecond=0),
        book=book_of(ports),
        title=live.title if live else "",
        totals=period.totals(),
        confusing=sections.confusing(),
        unanswered=tuple(gap_of(group) for group in still_open if not is_off_topic(group, matters)),
        now_answered=tuple(closed.values()),
        off_topic=tuple(gap_of(group) for group in still_open if is_off_topic(group, matters)),
        greetings=tuple(map(gap_of, refusals.greetings())),
        unhelpful=tuple(sorted(complaints, key=lambda item: (item.comment is not None, item.asked_at), reverse=True)),
        most_cited=sections.most_cited(),
        never_cited=uncited,
        days=tuple(Day(date=day, **dict(sums.totals())) for day, sums in days.items()),
        notes=(*meanings.notes, *notes),
        course_matters=matters,
    )


def _outline(ports: Ports, live: Edition | None, notes: list[str]) -> Outline:
    if live is None:
        notes.append("No book is published here. Run `askbook ingest SOURCE`, or name a stack with --stack.")
        return Outline()
    try:
        return load_outline(ports.blobs, live)
    except AskbookError as error:
        notes.append(f"The chapters never cited are not known. {error}")
        return Outline()
