"""Scores each excerpt of the best passages by its words, its form and the reranker."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from askbook.answering.keyless.excerpts import Excerpt, excerpts_of
from askbook.languages import Lexicon
from askbook.languages.phrasing import WANTS_CODE
from askbook.languages.textbook import PROMISE, is_aside
from askbook.languages.words import QUESTION_MARKS, is_symbol
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.ranking import Candidate
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.weights import Features, Setup, Weights
from askbook.text.wording import share_found

# How many passages are cut up, and the most excerpts that are reranked. A local reranker is too slow for more.
PASSAGES, _RERANKED = 5, 6
# A passage or excerpt this much less likely than the best is not quoted.
_UNLIKELY, _UNLIKELY_EXCERPT = math.log(1 / 100), math.log(1 / 20)
_SHORT_QUESTION = 3


@dataclass(frozen=True)
class Option:
    """`score` is the log-probability that this is the excerpt that answers."""

    excerpt: Excerpt
    features: Features
    score: float = 0


def scored_excerpts(evidence: Evidence, retriever: Retriever) -> list[Option]:
    """The excerpts, best first. The reranker reads only those that have a chance without it."""
    options = described(evidence, retriever.lexicon)
    ordered = _scored(options, Setup(), retriever.weights)
    likely = {each.excerpt for each in ordered[:_RERANKED] if each.score - ordered[0].score > _UNLIKELY_EXCERPT}
    options = [option for option in options if option.excerpt in likely]
    texts = [_as_read(option.excerpt) for option in options]
    if len(options) > 1 and (strengths := retriever.rerank(evidence.asked, texts)):
        return _scored(list(_reranked(options, strengths)), Setup({"reranker"}), retriever.weights)
    return ordered


def described(evidence: Evidence, lexicon: Lexicon) -> list[Option]:
    """The excerpts with the features that need no model, in reading order within each passage."""
    query, candidates = evidence.query, evidence.candidates
    informative = [found for found in candidates if not is_aside(found.chunk, query.text, lexicon.analyzer)]
    best = (candidates if query.place or query.addresses or evidence.pointed else informative or candidates)[:PASSAGES]
    likely = [found for found in best if found.score - best[0].score > _UNLIKELY]
    options = [option for found in likely for option in _options(found, evidence, lexicon)]
    # The reader has seen their own error. What the book says about it is the answer.
    options = [each for each in options if not (each.excerpt.kind == "code" and each.features["echo"] > 0.5)] or options
    # The models cannot tell one operator from another.
    symbols = set() if query.is_long else set(filter(is_symbol, query.subject))
    if symbols and len(query.words) <= _SHORT_QUESTION:
        return [each for each in options if symbols.intersection(lexicon.analyzer.terms(each.excerpt.text))] or options
    return options


def _options(found: Candidate, evidence: Evidence, lexicon: Lexicon) -> Iterator[Option]:
    query, analyzer = evidence.query, lexicon.analyzer
    wanted = query.subject or analyzer.terms(evidence.asked)
    heading = set(analyzer.terms(" ".join(found.chunk.section[-2:])))
    opens_topic = bool(query.names & analyzer.names_opened(found.chunk))
    wants_code = bool(WANTS_CODE.search(query.text))
    before: set[str] = set()
    for number, excerpt in enumerate(filter(_informs, excerpts_of(found.chunk, analyzer))):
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
        }
        yield Option(excerpt, features)
        before = terms


def _informs(excerpt: Excerpt) -> bool:
    """Whether it neither asks a question nor promises what the reader will learn."""
    return not excerpt.quote.rstrip("\"'”’)").endswith(QUESTION_MARKS) and not PROMISE.match(excerpt.quote)


def _as_read(excerpt: Excerpt) -> str:
    header = excerpt.opening if excerpt.kind == "row" else ""
    return f"{excerpt.chunk.section[-1]}\n{excerpt.lead}\n{header}{excerpt.quote}"


def _reranked(options: Sequence[Option], strengths: Sequence[float]) -> Iterator[Option]:
    for _, group in groupby(zip(options, strengths, strict=True), key=lambda pair: pair[0].excerpt.chunk.chunk_id):
        siblings, fits = zip(*group, strict=True)
        for option, fit in zip(siblings, fits, strict=True):
            added = {"rerank": fit, "passage's peak": max(fits)}
            yield replace(option, features={**option.features, **added})


def _scored(options: Sequence[Option], setup: Setup, weights: Weights) -> list[Option]:
    scores = weights.log_probabilities("excerpt", setup, [option.features for option in options])
    scored = (replace(option, score=score) for option, score in zip(options, scores, strict=True))
    return sorted(scored, key=lambda option: -option.score)
