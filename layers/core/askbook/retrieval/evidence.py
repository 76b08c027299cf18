"""The search behind an answer with no model, /search and MCP: look up or search, rank, judge relevance."""

from dataclasses import dataclass, field, replace

from askbook.models.answers import Question, ScoredPassage
from askbook.models.book import Chunk
from askbook.quotas import is_paid
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.interpreting import Query
from askbook.retrieval.pointing import Pointed, pointed_at
from askbook.retrieval.ranking import Candidate, Ranking, described, favouring, ranked, varied
from askbook.retrieval.relevance import OFF_TOPIC, REFUSED, SURE, is_lookup, is_plainly_worded, signals, stands_out
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.searching import search
from askbook.retrieval.weights import Features

# A provider's price and delay hardly depend on how many passages it reranks; a laptop's time does.
_PROVIDER_DEPTH, _LOCAL_DEPTH = 24, 16
_USUAL_K = 10
# Below this relevance, the nearest sections are not worth showing with a refusal.
_NEAR = 0.15


@dataclass(frozen=True)
class Evidence:
    """`relevance` is how likely it is, from 0 to 1, that the passages answer the question, judged from the `signals`.

    `pointed` is set when the reader pointed at some text of the book, and `degraded` when a search model failed.
    `is_off_topic` is true only when the question is plainly about something else.
    """

    query: Query
    ranking: Ranking
    relevance: float
    signals: Features = field(default_factory=dict)
    pointed: Pointed | None = None
    degraded: bool = False
    is_off_topic: bool = False

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.ranking.candidates

    @property
    def chunks(self) -> list[Chunk]:
        return [found.chunk for found in self.candidates]

    @property
    def passages(self) -> tuple[ScoredPassage, ...]:
        return tuple(ScoredPassage(**dict(found.chunk.passage()), score=found.score) for found in self.candidates)

    @property
    def is_near(self) -> bool:
        return self.relevance >= _NEAR


def gather(question: Question, query: Query, k: int, retriever: Retriever) -> Evidence:
    """What the reader points at, or else what a search finds: within the place named, if that has anything."""
    pointed = pointed_at(question, query, retriever.lexicon, retriever.index)
    if pointed and pointed.is_whole_answer:
        in_order = tuple(Candidate(chunk, 1 / place, {}) for place, chunk in enumerate(pointed.chunks, start=1))
        return Evidence(query, Ranking(in_order[:k], query.with_context), float(bool(in_order)), pointed=pointed)

    def found_in(index: BookIndex) -> Evidence:
        hits = search(query, pointed.chunks if pointed else (), retriever.lexicon, index, retriever.embedder)
        return weigh(query, described(query, hits, retriever.lexicon, retriever.embedder.scale), k, retriever, pointed)

    if not query.place or pointed:
        return found_in(retriever.index)
    inside = found_in(retriever.index.narrowed(query.place.ranges))
    if inside.relevance >= REFUSED:
        return inside
    # The reader may be wrong about the place. What is found elsewhere is never a sure answer to their question.
    anywhere = found_in(retriever.index)
    return replace(anywhere, relevance=min(anywhere.relevance, (REFUSED + SURE) / 2))


def weigh(query: Query, hits: Ranking, k: int, retriever: Retriever, pointed: Pointed | None = None) -> Evidence:
    """Puts the hits in order, and judges their relevance."""
    lexicon, reranker, weights, depth = retriever.lexicon, retriever.reranker, retriever.weights, depth_for(retriever)
    # A second opinion is not worth a provider's fee and delay.
    free = None if reranker and is_paid(reranker) else reranker
    ranking = ranked(hits, depth + max(k - _USUAL_K, 0), reranker, weights, retriever.is_quick and free is not None)
    degraded = "embedder" not in ranking.setup or bool(reranker and "reranker" not in ranking.setup)
    if not ranking.candidates:
        return Evidence(query, ranking, 0.0, degraded=not ranking.setup)
    found = signals(query, ranking, lexicon, free, retriever.index.edition.multilingual)
    relevance = weights.probability("relevance", ranking.setup, found)
    if query.small_talk or not (query.subject or query.place or query.addresses or ranking.asked != query.text):
        relevance = 0.0
    elif is_lookup(query, ranking, lexicon):
        relevance, found = 1.0, {}
    elif stands_out(query, ranking, lexicon, found):
        relevance = max(relevance, REFUSED)
    is_certain = weights.is_measured and not degraded and not pointed and relevance < OFF_TOPIC
    best = favouring(query, pointed.chunks if pointed else (), varied(ranking.candidates, depth))[:k]
    is_off_topic = is_certain and is_plainly_worded(query, lexicon)
    return Evidence(query, replace(ranking, candidates=best), relevance, found, pointed, degraded, is_off_topic)


def depth_for(retriever: Retriever) -> int:
    """How many passages are reranked. The local multilingual reranker takes twice as long over each."""
    if retriever.reranker and is_paid(retriever.reranker):
        return _PROVIDER_DEPTH
    return _LOCAL_DEPTH // 2 if retriever.index.edition.multilingual else _LOCAL_DEPTH
