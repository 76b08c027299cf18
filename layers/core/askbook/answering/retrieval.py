"""`retrieve_documents`: the one search behind /ask, /search, the agent's tool and MCP."""

from dataclasses import dataclass

from askbook.answering.calls import Calls
from askbook.answering.gate import relevance
from askbook.answering.pointing import Pointed, pointed_at
from askbook.answering.query import Query, understand
from askbook.answering.ranking import Candidate, rank
from askbook.models.answers import Question, ScoredPassage


@dataclass(frozen=True)
class Retrieval:
    """`candidates` are best first. `pointed` is set when the reader pointed at text rather than naming a subject."""

    query: Query
    candidates: tuple[Candidate, ...]
    relevance: float
    pointed: Pointed | None = None

    @property
    def passages(self) -> tuple[ScoredPassage, ...]:
        return tuple(ScoredPassage(**dict(found.chunk.passage()), score=found.score) for found in self.candidates)


def retrieve_documents(calls: Calls, question: Question, k: int) -> Retrieval:
    """The best `k` passages, and how likely it is, from 0 to 1, that they answer the question."""
    query = understand(question, calls.lexicon)
    pointed = pointed_at(calls, question, query)
    if pointed and pointed.is_whole_answer:
        in_order = [Candidate(chunk, score=1 / place) for place, chunk in enumerate(pointed.chunks[:k], start=1)]
        return Retrieval(query, tuple(in_order), float(bool(in_order)), pointed)
    ranking = rank(calls, query, pointed.chunks if pointed else ())
    likelihood = relevance(ranking.evidence, calls) if ranking.candidates and not query.is_small_talk else 0.0
    return Retrieval(ranking.query, ranking.candidates[:k], likelihood, pointed)
