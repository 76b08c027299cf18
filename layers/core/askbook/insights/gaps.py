"""The questions that the book did not answer, and which of them the author has since answered."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from askbook.answering.pipeline import respond
from askbook.errors import AskbookError
from askbook.evaluation.bench import Bench
from askbook.insights.grouping import Meanings
from askbook.insights.report import FilledGap, Gap, outcome_of
from askbook.insights.tally import wording_of
from askbook.models.answers import Draft, Question, Turn
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.serving.question_log import LogEntry, SectionLink, link_to

_MOST_WORDINGS = 11
# "X is not covered here" matches a question on X well, and answers nothing.
_DISCLAIMER = re.compile(
    r"(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:cover|discuss|address|treat|explain|teach|taught)"
    r"|\b(?:beyond|outside|out of) (?:\w+ )?scope",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Repeats:
    """The refusals of one wording. `edition` and `nearest` are those of the latest.

    `off_topic` has the question of each that was logged as such.
    """

    wording: str
    text: str
    about: str | None
    earlier: str | None
    first_asked: datetime
    last_asked: datetime
    edition: str = ""
    nearest: SectionLink | None = None
    count: int = 0
    off_topic: list[str] = field(default_factory=list)


Cluster = list[Repeats]


class Refusals:
    """Collects the questions that were not answered. Entries must be added oldest first."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._greetings: dict[str, Repeats] = {}
        self._asked: dict[str, Repeats] = {}
        self._places: dict[SectionLink | None, SectionLink | None] = {}

    def add(self, entry: LogEntry) -> None:
        wording, now = wording_of(entry, self._meanings.analyzer), entry.asked_at
        found = self._greetings if entry.small_talk else self._asked
        # Wordings that differ only in case and punctuation count as one.
        key = " ".join(re.findall(r"[\w+#]+", wording.casefold())) or wording
        same = found.setdefault(key, Repeats(wording, entry.question, entry.about, entry.earlier, now, now))
        same.count += 1
        if outcome_of(entry) == "off_topic":
            same.off_topic.append(entry.question)
        # With part of the book out of reach the edition as a whole has not refused, so the question is asked again.
        was_narrowed = not entry.saw_whole_book or (entry.notice and not entry.closest)
        same.last_asked, same.edition = now, "" if was_narrowed else entry.edition
        # Thousands of refusals share a few places, and each copy takes memory.
        same.nearest = self._places.setdefault(entry.nearest, entry.nearest) or same.nearest

    def course_matters(self) -> frozenset[str]:
        return self._meanings.course_matters(Counter(one for same in self._asked.values() for one in same.off_topic))

    def greetings(self) -> list[Cluster]:
        return _ranked([same] for same in self._greetings.values())

    def by_meaning(self) -> list[Cluster]:
        asked = {same.wording: same for same in self._asked.values()}
        groups = self._meanings.grouped(Counter({wording: same.count for wording, same in asked.items()}))
        return _ranked([asked[wording] for wording in group] for group in groups)


def is_off_topic(group: Cluster, course_matters: Collection[str]) -> bool:
    return 2 * sum(one not in course_matters for same in group for one in same.off_topic) > _count(group)


def gap_of(group: Cluster) -> Gap:
    places = Counter(same.nearest for same in group if same.nearest for _ in range(same.count))
    return Gap(
        question=group[0].wording,
        count=_count(group),
        variants=tuple(same.wording for same in group[1:_MOST_WORDINGS]),
        nearest=max(places, key=places.__getitem__, default=None),
        first_asked=min(same.first_asked for same in group),
        last_asked=max(same.last_asked for same in group),
    )


def filled_gaps(
    ports: Ports, live: Edition, groups: Sequence[Cluster], limit: int, notes: list[str]
) -> Iterator[FilledGap]:
    """Asks the live edition at most `limit` of the gaps that it has not itself refused."""
    stale = [group for group in groups if all(same.edition != live.id for same in group)]
    if len(stale) > limit:
        notes.append(f"{len(stale) - limit:,} gaps that may be filled were not asked again. Raise --recheck.")
    if not stale[:limit]:
        return
    try:
        bench = Bench(ports, live)
        for group in stale[:limit]:
            # A group may mix two subjects, so every wording that the report lists must get an answer.
            draft = _sure_answer(bench, group[0])
            if draft and all(_sure_answer(bench, same) for same in group[1:_MOST_WORDINGS]):
                gap, section = dict(gap_of(group)), link_to(draft.citations[0])
                yield FilledGap(**gap, answer=draft.answer, answered_by=section, published_at=live.published_at)
    except AskbookError as error:
        notes.append(f"Some gaps may be filled already, since the live edition could not be asked. {error}")


def _sure_answer(bench: Bench, same: Repeats) -> Draft | None:
    history = (Turn(question=same.earlier, answer="", status="quoted"),) if same.earlier else ()
    outcome = bench.run(partial(respond, Question(text=same.text, selected_text=same.about, history=history)))
    # With a model down, a quote might pass for an answer that the model would have refused.
    if outcome.faults:
        raise AskbookError(str(next(iter(outcome.faults.values()))))
    draft = outcome.value.draft
    is_sure = draft.citations and not draft.closest and not any(claim.uncertain for claim in draft.claims)
    return draft if is_sure and not any(_DISCLAIMER.search(cited.quote) for cited in draft.citations) else None


def _count(group: Cluster) -> int:
    return sum(same.count for same in group)


def _ranked(groups: Iterable[Cluster]) -> list[Cluster]:
    """The largest first, and among equals the latest."""
    return sorted(groups, key=lambda group: (_count(group), max(same.last_asked for same in group)), reverse=True)
