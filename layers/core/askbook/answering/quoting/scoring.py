"""Scores each excerpt of the best passages by its words, its form, the reranker and the extractor."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from askbook.answering.quoting.excerpts import Excerpt, informative_excerpts
from askbook.errors import ServiceError
from askbook.languages import Lexicon
from askbook.models.extraction import Extractor
from askbook.retrieval.gathering import Evidence, Retriever
from askbook.retrieval.phrasing import is_exercise, names_opened, phrasing_of
from askbook.retrieval.ranking import Candidate, rerank_strengths
from askbook.retrieval.weights import Features, Setup, Weights
from askbook.text.wording import share_found

# The models' time sets these: how many passages are cut up and read, and how many more excerpts than passages
# are reranked.
_PASSAGES, _PASSAGES_READ, _MORE_RERANKED = 5, 3, 4
# A passage this much less likely than the best is not quoted.
_UNLIKELY = math.log(1 / 100)
_SHORT_QUESTION = 3
# The extractor's margins are log-odds that run from about -15 to 15.
_MARGIN_SCALE, _NO_ANSWER, _SURE = 5, -3, 0.5


@dataclass(frozen=True)
class Option:
    """`score` is the log-probability that this is the excerpt that answers."""

    excerpt: Excerpt
    features: Features
    score: float = 0


def scored_excerpts(evidence: Evidence, retriever: Retriever) -> tuple[list[Option], Setup]:
    """Best first, with the models that scored them."""
    weights, setup = retriever.weights, Setup()
    options = described(evidence, retriever.lexicon)
    likeliest = {option.excerpt for option in _scored(options, setup, weights)[: retriever.depth + _MORE_RERANKED]}
    options = [option for option in options if option.excerpt in likeliest]
    texts = [_as_read(option.excerpt) for option in options]
    if strengths := rerank_strengths(retriever.reranker, evidence.ranking.asked, texts):
        options, setup = list(_reranked(options, strengths)), Setup({"reranker"})
        if retriever.extractor and not evidence.degraded:
            with suppress(ServiceError):
                options, setup = _extracted(options, evidence.ranking.asked, retriever.extractor), setup | {"extractor"}
    return _scored(options, setup, weights), setup


def described(evidence: Evidence, lexicon: Lexicon) -> list[Option]:
    """With the features that need no model, in reading order within each passage."""
    query, candidates = evidence.query, evidence.candidates
    informative = [found for found in candidates if not is_exercise(found.chunk, query.text, lexicon)]
    best = (candidates if query.places or evidence.pointed else informative or candidates)[:_PASSAGES]
    likely = [found for found in best if found.score - best[0].score > _UNLIKELY]
    options = [option for found in likely for option in _options(found, evidence, lexicon)]
    # The reader has seen their own error. What the book says about it is the answer.
    options = [each for each in options if not (each.excerpt.kind == "code" and each.features["echo"] > 0.5)] or options
    # The models cannot tell one operator from another.
    symbols = set() if query.is_long else set(filter(lexicon.analyzer.is_symbol, query.subject))
    if symbols and len(query.words) <= _SHORT_QUESTION:
        return [each for each in options if symbols.intersection(lexicon.analyzer.terms(each.excerpt.text))] or options
    return options


def answer_signals(options: Sequence[Option], evidence: Evidence) -> Features:
    """What the extractor adds to the signs of relevance.

    Its doubt tells most when the question is factual and the passage is on the subject: that is a near miss.
    """
    margin = max(option.features["margin"] for option in options[:_PASSAGES_READ])
    nearness = max(evidence.signals["rerank"], 0) * options[0].features["is factual"]
    return {"margin": margin, "margin if near": nearness * min(margin, _SURE)}


def _options(found: Candidate, evidence: Evidence, lexicon: Lexicon) -> Iterator[Option]:
    query, analyzer, phrasing = evidence.query, lexicon.analyzer, phrasing_of(lexicon)
    wanted = query.subject or analyzer.terms(evidence.ranking.asked)
    heading = set(analyzer.terms(" ".join(found.chunk.section[-2:])))
    opens_topic = bool(query.names & names_opened(found.chunk, lexicon))
    wants_code = bool(phrasing.wants_code.search(query.text))
    is_factual = bool(phrasing.factual.search(query.text)) and not (query.is_long or query.names)
    before: set[str] = set()
    for number, excerpt in enumerate(informative_excerpts(found.chunk, analyzer)):
        in_order = analyzer.terms(f"{excerpt.lead} {excerpt.text}")
        terms, is_code = set(in_order), excerpt.kind in ("code", "math")
        features = {
            "passage": found.score - evidence.candidates[0].score,
            "coverage": lexicon.coverage(wanted, terms),
            "coverage with heading": lexicon.coverage(wanted, terms | heading),
            "coverage with sentence before": lexicon.coverage(wanted, terms | before),
            "starts with name": bool(query.names) * lexicon.coverage(wanted, in_order[: len(query.subject) + 1]),
            "defines": bool(query.names & analyzer.names_defined(excerpt.quote)),
            "opens topic": opens_topic and not number,
            "opens": bool(found.chunk.opens) and not number,
            "echo": share_found(query.error, excerpt.quote) if query.error else 0,
            "code": is_code,
            "code wanted": is_code and wants_code,
            "list": excerpt.kind in ("item", "row"),
            "length": math.log((len(excerpt.quote) + 20) / 150),
            "is factual": is_factual,
        }
        yield Option(excerpt, features)
        before = terms


def _as_read(excerpt: Excerpt) -> str:
    header = excerpt.opening if excerpt.kind == "row" else ""
    return f"{excerpt.chunk.section[-1]}\n{excerpt.lead}\n{header}{excerpt.quote}"


def _reranked(options: Sequence[Option], strengths: Sequence[float]) -> Iterator[Option]:
    for _, group in groupby(zip(options, strengths, strict=True), key=lambda pair: pair[0].excerpt.chunk.chunk_id):
        siblings, fits = zip(*group, strict=True)
        for option, fit in zip(siblings, fits, strict=True):
            added = {"rerank": fit, "passage's peak": max(fits)}
            yield replace(option, features={**option.features, **added})


def _extracted(options: Sequence[Option], asked: str, extractor: Extractor) -> list[Option]:
    chunks = list(dict.fromkeys(option.excerpt.chunk for option in options))[:_PASSAGES_READ]
    texts = [f"{chunk.section[-1]}\n{chunk.text}" for chunk in chunks]
    question = asked if asked.endswith(("?", ".")) else f"{asked}?"
    answers = dict(zip(chunks, extractor.extract(question, texts), strict=True))
    extracted = []
    for option in options:
        excerpt = option.excerpt
        offset = len(excerpt.chunk.section[-1]) + 1
        inside = [span for span in answers.get(excerpt.chunk, ()) if excerpt.start <= span.start - offset < excerpt.end]
        margin = max([_NO_ANSWER, *(span.margin / _MARGIN_SCALE for span in inside)])
        share = sum(span.share for span in inside)
        added = {
            "unread": excerpt.chunk not in answers,
            "margin": margin,
            "margin if factual": margin * option.features["is factual"],
            "share": share,
        }
        extracted.append(replace(option, features={**option.features, **added}))
    return extracted


def _scored(options: Sequence[Option], setup: Setup, weights: Weights) -> list[Option]:
    scores = weights.log_probabilities("excerpt", setup, [option.features for option in options])
    scored = (replace(option, score=score) for option, score in zip(options, scores, strict=True))
    return sorted(scored, key=lambda option: -option.score)
