"""Puts each model's scores on one scale, where 0 is borderline and 1 is clearly relevant.

The local models' figures were fitted to labelled questions. The others' follow their makers' published examples and
have not been measured; `askbook eval --sweep` calibrates the threshold for them on an author's own book.
"""

import math

from askbook.answering.calls import Calls

# By provider: the borderline value, and the distance from there to clearly relevant.
_COSINE = {"local": (0.35, 0.2), "cohere": (0.3, 0.2), "openai": (0.3, 0.2)}
_RERANK_LOGIT = {"local": (-7.0, 5.0), "cohere": (-2.0, 1.5)}


def cosine_strength(calls: Calls, cosine: float) -> float:
    borderline, distance = _COSINE[calls.embedder.provider]
    return (cosine - borderline) / distance


def rerank_strength(calls: Calls, score: float) -> float:
    borderline, distance = _RERANK_LOGIT[calls.reranker.provider if calls.reranker else "local"]
    score = min(max(score, 1e-6), 1 - 1e-6)
    return (math.log(score / (1 - score)) - borderline) / distance
