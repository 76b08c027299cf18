"""Orders the hits by a fitted blend of the searches' scores, the book's structure and the reranker."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean

from askbook.languages.textbook import is_aside
from askbook.languages.words import is_symbol
from askbook.models.book import Chunk
from askbook.retrieval.interpreting import Query
from askbook.retrieval.retriever import Retriever, scaled
from askbook.retrieval.searching import Hits
from askbook.retrieval.weights import Features, Setup, Weights
from askbook.text.addresses import FOOTNOTE

_USUAL_LEAD = 0.75
# The page being read wins if its passage is at least this likely, against the best.
_CLOSE_CALL = math.log(1 / 4)
_SAME_PAGE_AGAIN = math.log(3 / 4)
_HAS_A_CHANCE, _FEWEST_RERANKED, _QUICK_DEPTH = math.log(1 / 50), 3, 8


@dataclass(frozen=True)
class Candidate:
    """`score` is the log-probability that this is the passage that answers."""

    chunk: Chunk
    score: float
    features: Features

    def scoring(self, score: float) -> "Candidate":
        return Candidate(self.chunk, score, self.features)


@dataclass(frozen=True)
class Ranking:
    """`asked` is the question as the models see it: with its context only if it follows up on that.

    `cosine` is the highest, on the common scale.
    """

    candidates: tuple[Candidate, ...]
    asked: str
    setup: Setup = frozenset()
    cosine: float | None = None


def described(query: Query, hits: Hits, retriever: Retriever) -> Ranking:
    """Every hit with its features, not yet in order."""
    lexicon, analyzer, chunks = retriever.lexicon, retriever.analyzer, hits.chunks
    lists = {name: scaled(found) for name, found in hits.lists.items()}
    matches = {chunk.position: fmean([scores.get(chunk.chunk_id, 0) for scores in lists.values()]) for chunk in chunks}
    total = sum(matches.values()) or 1
    asked = set(analyzer.terms(query.keywords))
    symbols = [term for term in query.subject if is_symbol(term)]
    subject_in = lexicon.coverage_of(query.subject)
    on_page: dict[str, list[float]] = defaultdict(list)
    for chunk in chunks:
        on_page[chunk.path].append(matches[chunk.position])

    @cache
    def heading_match(text: str) -> float:
        heading = [term for term in analyzer.terms(text) if not term[0].isdigit()]
        return (share := subject_in(heading)) and share * lexicon.coverage(heading, asked)

    candidates = []
    for chunk in chunks:
        terms = analyzer.term_set(chunk.document)
        same_page = on_page[chunk.path].copy()
        same_page.remove(matches[chunk.position])
        has_name = bool(query.names) and not terms.isdisjoint(query.subject)
        features = {name: scores.get(chunk.chunk_id, 0.0) for name, scores in lists.items()} | {
            "coverage": subject_in(terms),
            "heading": heading_match(chunk.section[-1]),
            "title": subject_in(analyzer.terms(chunk.title)),
            "defines": has_name and bool(query.names & analyzer.names_defined(chunk.text)),
            "opens topic": has_name and bool(query.names & analyzer.names_opened(chunk)),
            "opens": bool(chunk.opens),
            "symbol": max((_shows(symbol, chunk, terms) for symbol in symbols), default=0),
            "same page": max(same_page, default=0),
            "page's share": math.sqrt(sum(same_page) / total),
            "chunk before": 0 if chunk.opens else matches.get(chunk.position - 1, 0),
            "length": math.log((len(chunk.text) + 50) / 500),
            "code": sum(map(len, chunk.text.split("```")[1::2])) / max(len(chunk.text), 1),
            "aside": is_aside(chunk, query.text, analyzer) or FOOTNOTE in chunk.addresses,
        }
        if query.pasted:
            features |= {f"{name} if pasted": features[name] for name in (*lists, "page's share")}
        candidates.append(Candidate(chunk, 0, features))
    return Ranking(
        tuple(candidates),
        asked=query.with_context if hits.follows_up else query.text,
        setup=frozenset({"embedder"} if "cosine" in lists else ()),
        cosine=_with_lead([retriever.embedder.scale.strength(hit.score) for hit in hits.lists.get("cosine", [])[:2]]),
    )


def _shows(symbol: str, chunk: Chunk, terms: frozenset[str]) -> float:
    """1 if the chunk has the operator alone in code marks, and half if it only uses it in code."""
    return 1 if f"`{symbol.strip('`')}`" in chunk.document else 0.5 * (symbol in terms and "`" in chunk.text)


def _with_lead(cosines: Sequence[float]) -> float | None:
    """A modest cosine counts for more when it stands far above every other."""
    return cosines[0] + max(cosines[0] - cosines[-1] - _USUAL_LEAD, 0) if cosines else None


def ranked(ranking: Ranking, depth: int, retriever: Retriever, is_quick: bool = False) -> Ranking:
    """Best first. The first `depth` are reranked, and stay ahead of the rest.

    When only the best passage matters, `is_quick` spares the reranker those that have little chance of being it.
    """
    setup, weights = ranking.setup, retriever.weights
    fused = _scored(ranking.candidates, setup, weights)
    if is_quick:
        with_a_chance = sum(found.score - fused[0].score > _HAS_A_CHANCE for found in fused)
        depth = min(max(with_a_chance, _FEWEST_RERANKED), _QUICK_DEPTH)
    head, tail = fused[:depth], fused[depth:]
    if strengths := retriever.rerank(ranking.asked, [found.chunk.document for found in head]):
        setup |= {"reranker"}
        # The reranker is not shown what was pasted, so it may count for less.
        names = ["rerank", "rerank if pasted"] if "keywords if pasted" in head[0].features else ["rerank"]
        head = [
            replace(found, features={**found.features, **dict.fromkeys(names, strength)})
            for found, strength in zip(head, strengths, strict=True)
        ]
        head = _scored(head, setup, weights)
        tail = [found.scoring(head[-1].score + found.score - tail[0].score) for found in tail]
    return replace(ranking, candidates=(*head, *tail), setup=setup)


def varied(candidates: Sequence[Candidate], depth: int) -> list[Candidate]:
    """Among the first `depth`, a page's passages give way a little to another page's, in case that page is wrong."""
    earlier: Counter[str] = Counter()
    head = []
    for found in candidates[:depth]:
        head.append(found.scoring(found.score + _SAME_PAGE_AGAIN * earlier[found.chunk.path]))
        earlier[found.chunk.path] += 1
    head.sort(key=lambda found: -found.score)
    shift = head[-1].score - candidates[len(head) - 1].score
    return [*head, *(found.scoring(found.score + shift) for found in candidates[depth:])]


def favouring(query: Query, pinned: Sequence[Chunk], candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """Moves to the front what the reader pointed at: the selection and the places named, or else their page."""
    favoured = [Candidate(chunk, 0, {}) for chunk in pinned]
    others = [found for found in candidates if found.chunk not in pinned]
    favoured += [found for found in others if not set(query.addresses).isdisjoint(found.chunk.addresses)]
    behind = 3 * _CLOSE_CALL if favoured else _CLOSE_CALL
    if not favoured:
        close = [found for found in candidates if found.score - candidates[0].score > _CLOSE_CALL]
        favoured = [found for found in close if query.page in found.chunk.addresses]
    if not favoured:
        return tuple(candidates)
    moved = {found.chunk.chunk_id for found in favoured}
    rest = [found for found in candidates if found.chunk.chunk_id not in moved]
    shift = min(favoured[-1].score + behind - rest[0].score, 0) if rest else 0
    ordered = [*favoured, *(found.scoring(found.score + shift) for found in rest)]
    return tuple(found.scoring(found.score - ordered[0].score) for found in ordered)


def _scored(candidates: Sequence[Candidate], setup: Setup, weights: Weights) -> list[Candidate]:
    scores = weights.log_probabilities("passage", setup, [found.features for found in candidates])
    scored = (found.scoring(score) for found, score in zip(candidates, scores, strict=True))
    return sorted(scored, key=lambda found: (-found.score, found.chunk.position))
