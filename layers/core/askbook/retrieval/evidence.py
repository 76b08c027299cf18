"""The search behind an answer with no model, /search and MCP: look up or search, rank, judge relevance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from askbook.models.answers import ScoredPassage
from askbook.models.book import Chunk
from askbook.retrieval.interpreting import Query
from askbook.retrieval.pointing import Pointed, pointed_at
from askbook.retrieval.ranking import Candidate, Ranking, described, favouring, ranked, varied
from askbook.retrieval.relevance import OFF_TOPIC, REFUSED, SURE, is_lookup, is_plainly_worded, signals, stands_out
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.searching import search
from askbook.retrieval.weights import Features, Setup
from askbook.text.addresses import NAMED_PLACE, place_address

# A provider's price and delay hardly depend on how many passages it reranks; a laptop's time does.
_PROVIDER_DEPTH, _LOCAL_DEPTH = 24, 16
_USUAL_K = 10
_NOT_SURE = SURE - 0.01


@dataclass(frozen=True)
class Evidence:
    """`relevance` is how likely it is, from 0 to 1, that the passages answer the question, judged from the `signals`.

    `asked` is the question as the models saw it. `is_off_topic` is true only if it is plainly about something else.
    """

    query: Query
    asked: str
    candidates: tuple[Candidate, ...] = ()
    relevance: float = 0
    signals: Features = field(default_factory=dict)
    pointed: Pointed | None = None
    is_off_topic: bool = False

    @property
    def chunks(self) -> list[Chunk]:
        return [found.chunk for found in self.candidates]

    @property
    def passages(self) -> tuple[ScoredPassage, ...]:
        return tuple(ScoredPassage(**dict(found.chunk.passage()), score=found.score) for found in self.candidates)


def gather(query: Query, k: int, retriever: Retriever, is_quick: bool = False) -> Evidence:
    """What the reader points at, or else what a search finds: within the place named, if that has anything.

    `is_quick` is for an answer, which needs only the best passage: a local reranker then reads far fewer.
    """
    pointed = pointed_at(query, retriever)
    if pointed and pointed.is_whole_answer:
        in_order = tuple(Candidate(chunk, 1 / place, {}) for place, chunk in enumerate(pointed.chunks, start=1))
        relevance = float(bool(in_order)) if pointed.is_sure else _NOT_SURE
        return Evidence(query, query.with_context, in_order[:k], relevance, pointed=pointed)

    def found_by(searcher: Retriever) -> Evidence:
        hits = described(query, search(query, pointed.chunks if pointed else (), searcher), retriever)
        return weigh(query, hits, k, retriever, pointed, is_quick)

    if query.here and query.link == "pronoun" and not (query.context or query.place):
        # With nothing said before, the "this" of "when is this due?" is the open page, if that has a sure answer.
        on_page = found_by(retriever.narrowed([query.here.positions]))
        if on_page.relevance >= SURE:
            return on_page
    if not query.place or pointed:
        return found_by(retriever)
    inside = found_by(retriever.narrowed(query.place.ranges))
    if inside.relevance >= REFUSED:
        return inside
    # The reader may be wrong about the place. What is found elsewhere is never a sure answer to their question.
    anywhere = found_by(retriever)
    return replace(anywhere, relevance=min(anywhere.relevance, _NOT_SURE))


def weigh(
    query: Query, hits: Ranking, k: int, retriever: Retriever, pointed: Pointed | None = None, is_quick: bool = False
) -> Evidence:
    """Puts the hits in order, and judges their relevance."""
    lexicon, weights, depth = retriever.lexicon, retriever.weights, depth_for(retriever)
    ranking = ranked(hits, depth + max(k - _USUAL_K, 0), retriever, is_quick and not retriever.pays_to_rerank)
    if not ranking.candidates:
        return Evidence(query, ranking.asked)
    found = signals(query, ranking, retriever)
    relevance = weights.probability("relevance", ranking.setup, found)
    if not weights.is_measured and weights.probability("relevance", Setup(), found) < SURE:
        # The scale of a provider's scores is only an estimate, so a quote is sure only if its words alone say so too.
        relevance = min(relevance, _NOT_SURE)
    if query.small_talk or not (query.subject or query.place or query.addresses or ranking.asked != query.text):
        relevance = 0.0
    elif is_lookup(query, ranking):
        relevance, found = 1.0, {}
    elif stands_out(query, ranking, lexicon, found):
        relevance = max(relevance, REFUSED)
    is_degraded = ranking.setup != ({"embedder", "reranker"} if retriever.reranker else {"embedder"})
    is_far = weights.is_measured and not is_degraded and not pointed and relevance < OFF_TOPIC
    best = favouring(query, pointed.chunks if pointed else (), varied(ranking.candidates, depth))
    if not _hold_all(query.addresses, best[:_USUAL_K]):
        # Problem 1 may read much like the "problem 9" that was asked for, but it is not the answer.
        relevance = min(relevance, _NOT_SURE)
    is_off_topic = is_far and is_plainly_worded(query, lexicon)
    return Evidence(query, ranking.asked, best[:k], relevance, found, pointed, is_off_topic)


def _hold_all(addresses: Sequence[str], passages: Sequence[Candidate]) -> bool:
    """Whether each numbered thing is one of the passages, or is named in one."""
    named = (place_address(match) for each in passages for match in NAMED_PLACE.finditer(each.chunk.document))
    return not addresses or set(addresses) <= {*named, *(own for each in passages for own in each.chunk.addresses)}


def depth_for(retriever: Retriever) -> int:
    """How many passages are reranked. The local multilingual reranker takes twice as long over each."""
    if retriever.pays_to_rerank:
        return _PROVIDER_DEPTH
    return _LOCAL_DEPTH // 2 if retriever.index.edition.multilingual else _LOCAL_DEPTH
