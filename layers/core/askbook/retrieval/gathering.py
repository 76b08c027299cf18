"""The search behind an answer with no model, /search and MCP: interpret, look up or search, rank, judge relevance."""

from dataclasses import dataclass, field, replace

from askbook.languages import Lexicon
from askbook.models.answers import Question, ScoredPassage
from askbook.models.book import Chunk
from askbook.models.outline import Outline
from askbook.ports import Embedder, Reranker
from askbook.quotas import is_paid
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.interpreting import Query, Vocabulary, interpret
from askbook.retrieval.pointing import Pointed, pointed_at
from askbook.retrieval.ranking import Candidate, Ranking, described, favouring, ranked, varied
from askbook.retrieval.relevance import OFF_TOPIC, REFUSED, SURE, is_lookup, is_plainly_worded, signals
from askbook.retrieval.searching import search
from askbook.retrieval.set_exercises import SetExercises
from askbook.retrieval.weights import Features, Weights, weights_for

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


@dataclass(frozen=True)
class Retriever:
    """`outline` holds only the pages in scope. `trial_weights` stand in for the shipped ones during a fit.

    `is_quick` is for an answer, which needs only the best passage: a local reranker then reads far fewer.
    """

    index: BookIndex
    lexicon: Lexicon
    embedder: Embedder
    reranker: Reranker | None
    outline: Outline = field(default_factory=Outline)
    exercises: SetExercises = field(default_factory=SetExercises)
    trial_weights: Weights | None = None
    is_quick: bool = False

    @property
    def weights(self) -> Weights:
        return self.trial_weights or weights_for(self.embedder, self.reranker)

    @property
    def depth(self) -> int:
        """How many passages are reranked. The local multilingual reranker takes twice as long over each."""
        if self.reranker and is_paid(self.reranker):
            return _PROVIDER_DEPTH
        return _LOCAL_DEPTH // 2 if self.index.edition.multilingual else _LOCAL_DEPTH

    def retrieve(self, question: Question, k: int) -> Evidence:
        """The best `k` passages."""
        return self.gather(question, self.interpret(question), k)

    def interpret(self, question: Question) -> Query:
        return interpret(question, Vocabulary(self.lexicon, self.index), self.outline)

    def gather(self, question: Question, query: Query, k: int) -> Evidence:
        """What the reader points at, or else what a search finds: within the place named, if it has anything."""
        pointed = pointed_at(question, query, self.lexicon, self.index)
        if pointed and pointed.is_whole_answer:
            in_order = tuple(Candidate(chunk, 1 / place, {}) for place, chunk in enumerate(pointed.chunks, start=1))
            return Evidence(query, Ranking(in_order[:k], query.with_context), float(bool(in_order)), pointed=pointed)
        if not query.place or pointed:
            return self._searched(query, k, pointed, self.index)
        inside = self._searched(query, k, None, self.index.narrowed(query.place.ranges))
        if inside.relevance >= REFUSED:
            return inside
        # The reader may be wrong about the place. What is found elsewhere is never a sure answer to their question.
        anywhere = self._searched(query, k, None, self.index)
        return replace(anywhere, relevance=min(anywhere.relevance, (REFUSED + SURE) / 2))

    def _searched(self, query: Query, k: int, pointed: Pointed | None, index: BookIndex) -> Evidence:
        hits = search(query, pointed.chunks if pointed else (), self.lexicon, index, self.embedder)
        return self.weigh(query, described(query, hits, self.lexicon, self.embedder.scale), k, pointed)

    def weigh(self, query: Query, hits: Ranking, k: int, pointed: Pointed | None = None) -> Evidence:
        """Puts the hits in order, and judges their relevance."""
        # A second opinion is not worth a provider's fee and delay.
        free = None if self.reranker and is_paid(self.reranker) else self.reranker
        is_quick = self.is_quick and free is not None
        ranking = ranked(hits, self.depth + max(k - _USUAL_K, 0), self.reranker, self.weights, is_quick)
        degraded = "embedder" not in ranking.setup or bool(self.reranker and "reranker" not in ranking.setup)
        if not ranking.candidates:
            return Evidence(query, ranking, 0.0, degraded=not ranking.setup)
        found = signals(query, ranking, self.lexicon, free, self.index.edition.multilingual)
        relevance = self.weights.probability("relevance", ranking.setup, found)
        if query.small_talk or not (query.subject or query.place or query.addresses or ranking.asked != query.text):
            relevance = 0.0
        elif is_lookup(query, ranking, self.lexicon):
            relevance, found = 1.0, {}
        is_certain = self.weights.is_measured and not degraded and not pointed and relevance < OFF_TOPIC
        best = favouring(query, pointed.chunks if pointed else (), varied(ranking.candidates, self.depth))[:k]
        is_off_topic = is_certain and is_plainly_worded(query, self.lexicon)
        return Evidence(query, replace(ranking, candidates=best), relevance, found, pointed, degraded, is_off_topic)
