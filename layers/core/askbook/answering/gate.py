"""Decides, with no language model, whether the book has anything to say."""

import math
import re
from collections.abc import Container
from dataclasses import astuple, dataclass
from statistics import fmean

from askbook.answering import phrasing
from askbook.answering.calls import Calls
from askbook.answering.query import Query
from askbook.answering.ranking import Ranking
from askbook.answering.scales import cosine_strength
from askbook.answering.spelling import is_english
from askbook.text.words import terms_of, terms_of_word, words_of

_STRICT, _LENIENT = 0.5, 0.2
_BEST = 3


@dataclass(frozen=True)
class Signals:
    """`rerank` and `cosine` are on the scales of `scales`, and None where that step did not run."""

    rerank: float | None
    cosine: float | None
    coverage: float
    has_strange_word: bool
    misses_name: bool


# Logistic weights for the signals in order, then the bias, by which of the reranker and the embedder ran.
_WEIGHTS = {
    (True, True): (0.9, 1.3, 0.7, -2.3, -1.8, -0.6),
    (True, False): (1.4, 0.0, 1.5, -2.3, -1.6, -0.8),
    (False, True): (0.0, 2.2, 2.3, -2.4, -1.2, -1.3),
    (False, False): (0.0, 0.0, 3.9, -2.3, -1.0, -0.9),
}


def relevance(calls: Calls, query: Query, ranking: Ranking) -> float:
    """How likely it is, from 0 to 1, that the best passages answer the question."""
    if not ranking.candidates or phrasing.is_small_talk(query.text):
        return 0.0
    found = signals(calls, query, ranking)
    weights = _WEIGHTS[found.rerank is not None, found.cosine is not None]
    odds = sum(weight * (value or 0) for weight, value in zip(weights, (*astuple(found), 1), strict=True))
    return 1 / (1 + math.exp(-odds))


def threshold(calls: Calls) -> float:
    """Lenient before a language model, which judges better, and when a search step was skipped."""
    if calls.settings.refusal_threshold is not None:
        return calls.settings.refusal_threshold
    return _LENIENT if calls.generators or calls.degraded & {"embedder", "reranker", "budget"} else _STRICT


def signals(calls: Calls, query: Query, ranking: Ranking) -> Signals:
    held = [set(terms_of(found.chunk.document)) for found in ranking.candidates[:_BEST]]
    reranks = sorted((found.rerank for found in ranking.candidates if found.rerank is not None), reverse=True)
    words = [
        word for word in words_of(query.text) if terms_of_word(word)[:1] and terms_of_word(word)[0] in query.subject
    ]
    names = [word for word in words if _is_name(word, query.text)]
    unknown = [word for word in words if not _is_among(word, calls.lexicon.terms)]
    return Signals(
        rerank=(reranks[0] + 2 * fmean(reranks[:_BEST])) / 3 if reranks else None,
        cosine=None if ranking.cosine is None else cosine_strength(calls, ranking.cosine),
        coverage=max(calls.lexicon.coverage(query.subject or terms_of(ranking.asked), terms) for terms in held),
        has_strange_word=any(word in names or not is_english(word) for word in unknown),
        misses_name=not all(_is_among(name, set().union(*held)) for name in names),
    )


def _is_name(word: str, question: str) -> bool:
    """An identifier, or a word with a capital that no sentence's start or shouting explains."""
    if "_" in word:
        return True
    starts_sentence = re.search(rf"(?:^|[.?!:]\s+){re.escape(word)}", question) is not None
    is_shouted = question.isupper() or question.istitle()
    return not is_shouted and len(word) > 1 and any(letter.isupper() for letter in word[starts_sentence:])


def _is_among(word: str, terms: Container[str]) -> bool:
    """Whether the word is there whole or, if it is no identifier, in all its parts."""
    whole, *parts = terms_of_word(word)
    return whole in terms or (bool(parts) and "_" not in word and all(part in terms for part in parts))
