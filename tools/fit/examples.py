"""Turns labelled questions into the examples that each decision is fitted to.

A setup that lacks a model is taught from the same searches, with that model's features taken away.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from askbook.answering.keyless import scoring
from askbook.answering.keyless.excerpts import Excerpt
from askbook.evaluation.bench import SEARCH_DEPTH
from askbook.evaluation.cases import Case
from askbook.evaluation.matching import holds, says
from askbook.models.book import Chunk
from askbook.retrieval.evidence import Evidence, depth_for, weigh
from askbook.retrieval.interpreting import Query, interpret
from askbook.retrieval.pointing import pointed_at
from askbook.retrieval.ranking import Ranking, described, ranked
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.searching import search
from askbook.retrieval.weights import Features, Setup, Weights
from askbook.text.wording import share_found
from tools.fit.regression import Example

# Shared word triples that make a text hold the evidence, however long that is.
_ENOUGH = 12


@dataclass(frozen=True)
class Searched:
    """A question and its hits, which no weight affects."""

    case: Case
    retriever: Retriever
    query: Query
    hits: Ranking

    def evidence(self, weights: Weights, setup: Setup) -> Evidence:
        retriever = replace(self.retriever, trial_weights=weights)
        if "reranker" not in setup:
            retriever = replace(retriever, reranker=None)
        return weigh(self.query, self.hits, SEARCH_DEPTH, retriever)


def searched(case: Case, retriever: Retriever) -> Searched | None:
    """None for a question that only points at a place, since no weight decides its answer."""
    query = interpret(case.as_question(), retriever)
    if pointed_at(query, retriever) or not query.subject:
        return None
    hits = search(query, (), retriever.narrowed(query.place.ranges) if query.place else retriever)
    return Searched(case, retriever, query, described(query, hits, retriever))


def passage_example(asked: Searched, weights: Weights, setup: Setup) -> Example | None:
    """With a reranker, the options are those that it is shown."""
    if not asked.case.in_scope:
        return None
    candidates = asked.hits.candidates
    if "reranker" in setup:
        in_order = ranked(
            asked.hits, depth_for(asked.retriever), replace(asked.retriever, trial_weights=weights)
        ).candidates
        candidates = tuple(found for found in in_order if "rerank" in found.features)
    options = [_within(setup, found.features) for found in candidates]
    return Example(options, [_passage_answers(asked.case, found.chunk) for found in candidates])


def excerpt_example(asked: Searched, weights: Weights, setup: Setup) -> Example | None:
    if not asked.case.in_scope or not asked.case.evidence:
        return None
    options = _excerpts(asked, asked.evidence(weights, setup), weights, setup)
    return Example(
        [each.features for each in options], [_excerpt_answers(asked.case, each.excerpt) for each in options]
    )


def relevance_example(asked: Searched, weights: Weights, setup: Setup) -> Example | None:
    evidence = asked.evidence(weights, setup)
    if not evidence.signals:
        return None
    return Example([_within(setup, evidence.signals)], [asked.case.in_scope])


def _excerpts(asked: Searched, evidence: Evidence, weights: Weights, setup: Setup) -> Sequence[scoring.Option]:
    if "reranker" not in setup:
        return scoring.described(evidence, asked.retriever.lexicon)
    return scoring.scored_excerpts(evidence, replace(asked.retriever, trial_weights=weights))


def _within(setup: Setup, features: Features) -> Features:
    return {name: value for name, value in features.items() if "embedder" in setup or "cosine" not in name}


def _passage_answers(case: Case, chunk: Chunk) -> bool:
    golds = [gold for gold in case.golds if gold.page == chunk.path]
    return any(not gold.evidence or _overlaps(chunk.text, gold.evidence) for gold in golds)


def _excerpt_answers(case: Case, excerpt: Excerpt) -> bool:
    """It has the answer, or is part of the evidence. Of long evidence only the part with the answer counts."""
    golds = [gold for gold in case.golds if gold.page == excerpt.chunk.path and gold.evidence]
    is_evidence = any(_overlaps(excerpt.quote, gold.evidence or "") for gold in golds)
    has_answer = any(says(excerpt.quote, answer) for answer in case.answers)
    if any(says(case.evidence or "", answer) for answer in case.answers) and len(case.evidence or "") > 400:
        return is_evidence and has_answer
    return is_evidence or (has_answer and bool(golds) and _passage_answers(case, excerpt.chunk))


def _overlaps(text: str, evidence: str) -> bool:
    return holds([text], evidence, _ENOUGH) or (len(text.split()) > 5 and share_found(text, evidence) > 0.5)
