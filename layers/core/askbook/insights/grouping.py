"""Groups the questions that the book did not answer by what they mean."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from askbook.insights.report import Gap
from askbook.languages.analyzer import Analyzer
from askbook.models.answers import Question, Turn
from askbook.serving.question_log import LogEntry, SectionLink

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

# Bounds the time and the cost of a report. Rarer wordings are grouped only with their repeats.
MOST_COMPARED = 5000
MOST_VARIANTS = 10
_WORD_DIMENSIONS = 1024
# Questions like these are far from the book's subject, and yet are the author's business.
_COURSE_MATTERS = (
    "Can I have an extension on the assignment deadline?",
    "I need a few more days to finish my homework.",
    "I was ill and missed the class or the exam.",
    "Could you look at my grade again?",
    "Will this be on the midterm or the final exam?",
    "When are the instructor's or teaching assistant's office hours?",
    "I have a problem with my project group.",
    "I want to enrol in or drop this course.",
)
_NEAR_A_COURSE_MATTER = 0.3


@dataclass(slots=True)
class Repeats:
    """The refusals of one wording. `edition` and `nearest` are those of the latest."""

    wording: str
    text: str
    about: str | None
    earlier: str | None
    first_asked: datetime
    last_asked: datetime
    edition: str = ""
    nearest: SectionLink | None = None
    count: int = 0
    off_topic: int = 0

    def as_question(self) -> Question:
        history = (Turn(question=self.earlier, answer="", status="quoted"),) if self.earlier else ()
        return Question(text=self.text, selected_text=self.about, history=history)


Group = list[Repeats]


class Refusals:
    """Entries are added oldest first. Wordings that differ only in case and punctuation count as one."""

    def __init__(self) -> None:
        self._by_wording: dict[str, Repeats] = {}
        self._places: dict[SectionLink | None, SectionLink | None] = {}

    def add(self, entry: LogEntry, needs_context: bool) -> str:
        """Returns the wording that it is counted under."""
        wording, now = entry.wording(needs_context), entry.asked_at
        plain = " ".join(re.findall(r"[\w+#]+", wording.casefold())) or wording
        if plain not in self._by_wording:
            self._by_wording[plain] = Repeats(wording, entry.question, entry.about, entry.earlier, now, now)
        same = self._by_wording[plain]
        same.count += 1
        same.off_topic += entry.off_topic and not entry.notice
        # With part of the book out of reach the edition as a whole has not refused, so the question is asked again.
        was_narrowed = not entry.saw_whole_book or (entry.notice and not entry.closest)
        same.last_asked, same.edition = now, "" if was_narrowed else entry.edition
        # Thousands of refusals share a few places, and each copy takes memory.
        same.nearest = self._places.setdefault(entry.nearest, entry.nearest) or same.nearest
        return same.wording

    def by_wording(self) -> list[Group]:
        return _ranked([same] for same in self._by_wording.values())

    def find_course_matters(self, embed: Embed) -> frozenset[str]:
        """Stop counting a plea for an extension, or the like, as off topic. Returns those questions."""
        far = sorted((same for same in self._by_wording.values() if same.off_topic), key=lambda same: -same.count)
        if not (far := far[:MOST_COMPARED]):
            return frozenset()
        cosines = _unit(embed([same.text for same in far])) @ _unit(embed(_COURSE_MATTERS)).T
        matters = list(compress(far, cosines.max(axis=1) >= _NEAR_A_COURSE_MATTER))
        for same in matters:
            same.off_topic = 0
        return frozenset(same.text for same in matters)

    def by_meaning(self, embed: Embed, similarity: float, analyzer: Analyzer) -> list[Group]:
        """In each group the commonest wording is first."""
        repeats = sorted(self._by_wording.values(), key=lambda same: -same.count)
        compared, rest = repeats[:MOST_COMPARED], repeats[MOST_COMPARED:]
        wordings = [same.wording for same in compared]
        terms = [frozenset(analyzer.terms(wording)) for wording in wordings]
        clusters = _cluster(_unit(embed(wordings)), terms, similarity) if compared else []
        return _ranked([*([compared[member] for member in cluster] for cluster in clusters), *([one] for one in rest)])


def word_vectors(texts: Sequence[str], analyzer: Analyzer) -> Vectors:
    """What stands in for an embedder that cannot be had: texts are near if they share words."""
    vectors = np.zeros((len(texts), _WORD_DIMENSIONS), dtype=np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        vector[[zlib.crc32(term.encode()) % _WORD_DIMENSIONS for term in analyzer.terms(text)]] = 1
    return vectors


def is_off_topic(group: Group) -> bool:
    return 2 * sum(same.off_topic for same in group) > _count(group)


def gap_of(group: Group) -> Gap:
    places: Counter[SectionLink] = Counter()
    for same in group:
        places.update({same.nearest: same.count} if same.nearest else {})
    return Gap(
        question=group[0].wording,
        count=_count(group),
        variants=tuple(same.wording for same in group[1 : MOST_VARIANTS + 1]),
        nearest=max(places, key=places.__getitem__, default=None),
        first_asked=min(same.first_asked for same in group),
        last_asked=max(same.last_asked for same in group),
    )


def _count(group: Group) -> int:
    return sum(same.count for same in group)


def _ranked(groups: Iterable[Group]) -> list[Group]:
    """The largest first, and among equals the latest."""
    return sorted(groups, key=lambda group: (_count(group), max(same.last_asked for same in group)), reverse=True)


def _unit(points: Vectors) -> Vectors:
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    return points


def _cluster(points: Vectors, terms: Sequence[frozenset[str]], similarity: float) -> list[list[int]]:
    """Each point joins the cluster whose members it is nearest on average, so no chain drifts from its topic.

    Questions of one form are near even if their subjects differ, as "calibrate a camera" and "calibrate a force sensor"
    are. So two that each have a word which the other lacks must be nearer.
    """
    stricter = similarity + (1 - similarity) / 3
    centres = np.zeros_like(points)
    clusters: list[list[int]] = []
    for number, (point, own) in enumerate(zip(points, terms, strict=True)):
        nearness = centres[: len(clusters)] @ point
        near = sorted(np.flatnonzero(nearness >= similarity).tolist(), key=lambda cluster: -nearness[cluster])
        leaders = ((cluster, terms[clusters[cluster][0]]) for cluster in near)
        fitting = (one for one, words in leaders if nearness[one] >= stricter or own <= words or words <= own)
        best = next(fitting, len(clusters))
        if best == len(clusters):
            clusters.append([])
        clusters[best].append(number)
        centres[best] += (point - centres[best]) / len(clusters[best])
    return clusters
