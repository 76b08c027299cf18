"""Decides, with no language model, whether the book has anything to say."""

import math
from dataclasses import dataclass

from askbook.answering.calls import Calls


@dataclass(frozen=True)
class Evidence:
    """The best reranker score and cosine, if those steps ran, and the share of rare words that one passage holds."""

    rerank: float | None
    cosine: float | None
    coverage: float


def logit(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return math.log(score / (1 - score))


def relevance(evidence: Evidence, calls: Calls) -> float:
    odds = 6 * (evidence.coverage - 0.4)
    if evidence.cosine is not None:
        odds += 10 * (evidence.cosine - 0.35)
    if evidence.rerank is not None:
        odds += 0.4 * (logit(evidence.rerank) + 2)
    return 1 / (1 + math.exp(-odds))


def threshold(calls: Calls) -> float:
    if calls.settings.refusal_threshold is not None:
        return calls.settings.refusal_threshold
    return 0.1 if calls.generators else 0.5
