"""Tells which questions mean the same, by the live edition's embedder."""

import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from askbook.editions.pointer import live_edition
from askbook.errors import AskbookError
from askbook.languages.analyzer import analyzer_for
from askbook.ports import Ports
from askbook.quotas import is_paid

Vectors = NDArray[np.float32]

# Bounds the time and the cost of a report. Each rarer wording is a group of its own.
MOST_COMPARED = 5000
# The cosine at which two questions are grouped.
_SIMILARITY = 0.6
_WORD_DIMENSIONS = 1024
_EMBED_SECONDS = 60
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


class Meanings:
    """`notes` says if the embedder failed."""

    def __init__(self, ports: Ports) -> None:
        live = live_edition(ports.state)
        self._ports = ports.for_edition(live) if live else ports
        self.analyzer = analyzer_for(live.language if live else "en")
        self.notes: list[str] = []

    def grouped(self, counts: Counter[str]) -> list[list[str]]:
        """In each group the commonest wording is first."""
        wordings = [wording for wording, _ in counts.most_common()]
        compared, rest = wordings[:MOST_COMPARED], wordings[MOST_COMPARED:]
        if not compared:
            return []
        terms = [frozenset(self.analyzer.terms(wording)) for wording in compared]
        try:
            points = self._embed(compared)
        except AskbookError as error:
            self.notes.append(f"Questions are grouped by their words, since the embedder failed. {error}")
            points = _word_vectors(terms)
        return [[compared[member] for member in group] for group in _cluster(points, terms)] + [[one] for one in rest]

    def course_matters(self, off_topic: Counter[str]) -> frozenset[str]:
        """Those that are a plea for an extension, or the like. Only the local embedder calls such a one off topic."""
        far = [question for question, _ in off_topic.most_common(MOST_COMPARED)]
        # Grouping reports an embedder that fails.
        with suppress(AskbookError):
            if far and not is_paid(self._ports.embedder):
                cosines = self._embed(far) @ self._embed(_COURSE_MATTERS).T
                return frozenset(compress(far, cosines.max(axis=1) >= _NEAR_A_COURSE_MATTER))
        return frozenset()

    def _embed(self, texts: Sequence[str]) -> Vectors:
        size = self._ports.embedder_spec.batch
        batches = (texts[start : start + size] for start in range(0, len(texts), size))
        replies = (self._ports.embedder.embed(batch, "search_query", _EMBED_SECONDS) for batch in batches)
        return _unit(np.concatenate([np.array(reply.vectors, dtype=np.float32) for reply in replies]))


def _word_vectors(terms: Sequence[frozenset[str]]) -> Vectors:
    """What stands in for an embedder that has failed: texts are near if they share words."""
    vectors = np.zeros((len(terms), _WORD_DIMENSIONS), dtype=np.float32)
    for vector, own in zip(vectors, terms, strict=True):
        vector[[zlib.crc32(term.encode()) % _WORD_DIMENSIONS for term in own]] = 1
    return _unit(vectors)


def _unit(points: Vectors) -> Vectors:
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    return points


def _cluster(points: Vectors, terms: Sequence[frozenset[str]]) -> list[list[int]]:
    """Each point joins the cluster whose members it is nearest on average, so no chain drifts from its topic.

    Questions of one form are near even if their subjects differ, as "calibrate a camera" and "calibrate a force sensor"
    are. So two that each have a word which the other lacks must be nearer.
    """
    stricter = _SIMILARITY + (1 - _SIMILARITY) / 3
    centres = np.zeros_like(points)
    clusters: list[list[int]] = []
    for number, (point, own) in enumerate(zip(points, terms, strict=True)):
        nearness = centres[: len(clusters)] @ point
        near = sorted(np.flatnonzero(nearness >= _SIMILARITY).tolist(), key=lambda cluster: -nearness[cluster])
        leaders = ((cluster, terms[clusters[cluster][0]]) for cluster in near)
        fitting = (one for one, words in leaders if nearness[one] >= stricter or own <= words or words <= own)
        best = next(fitting, len(clusters))
        if best == len(clusters):
            clusters.append([])
        clusters[best].append(number)
        centres[best] += (point - centres[best]) / len(clusters[best])
    return clusters
