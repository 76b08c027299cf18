"""Decides, with no language model, whether the book has anything to say."""

import math

from askbook.answering import phrasing
from askbook.answering.calls import Calls
from askbook.answering.query import Query
from askbook.answering.ranking import Ranking
from askbook.answering.scales import cosine_strength
from askbook.text.words import terms_of


def relevance(calls: Calls, query: Query, ranking: Ranking) -> float:
    if not ranking.candidates or phrasing.is_small_talk(query.text):
        return 0.0
    wanted = set(query.subject)
    held = max(len(wanted & set(terms_of(found.chunk.document))) for found in ranking.candidates[:5])
    odds = 6 * (held / len(wanted) - 0.4) if wanted else 1
    if ranking.cosine is not None:
        odds += cosine_strength(calls, ranking.cosine)
    odds += max((found.rerank for found in ranking.candidates if found.rerank is not None), default=0)
    return 1 / (1 + math.exp(-odds))


def threshold(calls: Calls) -> float:
    if calls.settings.refusal_threshold is not None:
        return calls.settings.refusal_threshold
    return 0.1 if calls.generators else 0.5
