"""Makes the report from one book's question log and its live edition."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import IO

import numpy as np

from askbook.editions.books import book_of
from askbook.editions.files import load_outline
from askbook.editions.pointer import live_edition
from askbook.errors import AskbookError
from askbook.insights.grouping import Group, Refusals, Vectors, gap_of, is_off_topic, word_vectors
from askbook.insights.recheck import filled_gaps
from askbook.insights.report import FilledGap, Insights
from askbook.insights.tally import Confusion, Tally, never_cited
from askbook.languages.analyzer import Analyzer, analyzer_for
from askbook.models.editions import Edition
from askbook.models.outline import Outline
from askbook.ports import Ports
from askbook.quotas import is_paid
from askbook.serving.question_log import LogEntry, link_to, read_log

_EMBED_SECONDS = 60
# The cosine at which two unanswered questions are grouped.
_SIMILARITY = 0.6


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


def gather_insights(ports: Ports, log: SortedLog, recheck: int | None) -> Insights:
    """At most `recheck` gaps of earlier editions are put to the live one. None: no note says that some were not."""
    notes = [] if ports.settings.question_log else ["The question log is off (ASKBOOK_QUESTION_LOG)."]
    live = live_edition(ports.state)
    analyzer = analyzer_for(live.language if live else "en")
    tally, confusion, refusals, greetings = Tally(), Confusion(analyzer), Refusals(), Refusals()
    for entry in log:
        needs_context = bool(entry.earlier) and confusion.has_no_subject(entry)
        tally.add(entry, needs_context, confusion.asked_to_explain(entry))
        if not entry.is_answered:
            (greetings if entry.small_talk else refusals).add(entry, needs_context)
    embedding = ports.for_edition(live) if live else ports
    course_matters = _course_matters(embedding, refusals)
    groups = _grouped(embedding, refusals, analyzer, notes)
    # Gaps in the subject get the rechecks first, but a new chapter may also answer what was off topic.
    groups.sort(key=is_off_topic)
    filled = filled_gaps(ports, live, groups, recheck, notes) if live and recheck is not None else {}
    still_open = [group for index, group in enumerate(groups) if index not in filled]
    return Insights(
        made_at=datetime.now(UTC).replace(microsecond=0),
        book=book_of(ports),
        title=live.title if live else "",
        totals=tally.totals(),
        confusing=tuple(tally.confusing()),
        unanswered=tuple(gap_of(group) for group in still_open if not is_off_topic(group)),
        now_answered=tuple(
            FilledGap(
                **dict(gap_of(groups[index])),
                answer=draft.answer,
                answered_by=link_to(draft.citations[0]),
                published_at=live.published_at,
            )
            for index, draft in filled.items()
            if live
        ),
        off_topic=tuple(map(gap_of, filter(is_off_topic, still_open))),
        greetings=tuple(map(gap_of, greetings.by_wording())),
        unhelpful=tuple(tally.complaints()),
        most_cited=tuple(tally.most_cited()),
        never_cited=tuple(never_cited(_outline(ports, live, notes), tally.cited)),
        days=tuple(tally.by_day()),
        notes=tuple(notes),
        course_matters=course_matters,
    )


def group_alike(ports: Ports, entries: Mapping[str, LogEntry]) -> list[list[str]]:
    """The entries' names, grouped by meaning as the report's gaps are. In each group the oldest is first."""
    live, refusals = live_edition(ports.state), Refusals()
    oldest_first = sorted(entries, key=lambda name: entries[name].asked_at)
    analyzer = analyzer_for(live.language if live else "en")
    confusion = Confusion(analyzer)
    wordings = {name: refusals.add(entries[name], confusion.has_no_subject(entries[name])) for name in oldest_first}
    groups = _grouped(ports.for_edition(live) if live else ports, refusals, analyzer, notes=[])
    members = [{same.wording for same in group} for group in groups]
    return [[name for name in oldest_first if wordings[name] in own] for own in members]


def _course_matters(ports: Ports, refusals: Refusals) -> frozenset[str]:
    """Without a language model, only search with the local embedder calls a question off topic."""
    # Grouping, which comes next, reports an embedder that fails.
    with suppress(AskbookError):
        if not is_paid(ports.embedder):
            return refusals.find_course_matters(partial(_embed, ports))
    return frozenset()


def _grouped(ports: Ports, refusals: Refusals, analyzer: Analyzer, notes: list[str]) -> list[Group]:
    try:
        return refusals.by_meaning(partial(_embed, ports), _SIMILARITY, analyzer)
    except AskbookError as error:
        notes.append(f"Questions are grouped by their words, since the embedder failed. {error}")
        return refusals.by_meaning(partial(word_vectors, analyzer=analyzer), _SIMILARITY, analyzer)


def _embed(ports: Ports, texts: Sequence[str]) -> Vectors:
    size = ports.embedder_spec.batch
    batches = (texts[start : start + size] for start in range(0, len(texts), size))
    replies = (ports.embedder.embed(batch, "search_query", _EMBED_SECONDS) for batch in batches)
    return np.concatenate([np.array(reply.vectors, dtype=np.float32) for reply in replies])


def _outline(ports: Ports, live: Edition | None, notes: list[str]) -> Outline:
    if live is None:
        notes.append("No book is published here. Run `askbook ingest SOURCE`, or name a stack with --stack.")
        return Outline()
    try:
        return load_outline(ports.blobs, live)
    except AskbookError as error:
        notes.append(f"The chapters never cited are not known. {error}")
        return Outline()
