"""What one question may search with: an edition's index and words, the search models, and the pages in scope."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from askbook.errors import ServiceError
from askbook.languages import Analyzer, Lexicon
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.outline import Outline
from askbook.models.vectors import Hit, Search, Vector
from askbook.ports import Embedder, Reranker
from askbook.quotas import is_paid
from askbook.retrieval.book_index import BookIndex, SetExercises
from askbook.retrieval.weights import Weights, weights_for

if TYPE_CHECKING:
    from askbook.retrieval.evidence import Evidence

HITS = 30
# What the words of earlier questions count for in a keyword search, against the question's own.
CONTEXT_WEIGHT = 0.7


@dataclass(frozen=True)
class Retriever:
    """`outline` holds only the pages in scope. `trial_weights` stand in for the shipped ones during a fit."""

    index: BookIndex
    lexicon: Lexicon
    embedder: Embedder
    reranker: Reranker | None
    outline: Outline = field(default_factory=Outline)
    exercises: SetExercises = field(default_factory=SetExercises)
    trial_weights: Weights | None = None

    @property
    def analyzer(self) -> Analyzer:
        return self.lexicon.analyzer

    @property
    def weights(self) -> Weights:
        return self.trial_weights or weights_for(self.embedder, self.reranker)

    @property
    def pays_to_rerank(self) -> bool:
        return self.reranker is not None and is_paid(self.reranker)

    def narrowed(self, ranges: Iterable[range]) -> "Retriever":
        """One that finds only chunks in those positions. Its outline is the same."""
        return replace(self, index=self.index.narrowed(ranges))

    def embed(self, queries: Sequence[str]) -> list[Vector]:
        """Empty if the embedder fails. Keywords alone still find most answers, and the reply says it is degraded."""
        distinct = list(dict.fromkeys(queries))
        try:
            vectors = self.embedder.embed(distinct, "search_query").vectors
        except ServiceError:
            return []
        return [vectors[distinct.index(query)] for query in queries]

    def rerank(self, query: str, documents: Sequence[str]) -> list[float]:
        """Each document's score on the common scale. Empty if there is no reranker, or it fails."""
        if self.reranker is None or not documents:
            return []
        try:
            scores = self.reranker.rerank(query, documents).scores
        except ServiceError:
            return []
        clipped = (min(max(score, 1e-6), 1 - 1e-6) for score in scores)
        return [self.reranker.scale.strength(math.log(score / (1 - score))) for score in clipped]

    def matching(self, text: str, limit: int) -> list[Chunk]:
        """The best chunks by keywords alone."""
        return [hit.chunk for hit in self.index.search([Search(self.analyzer.query_vector(text), limit)])[0]]

    def retrieve(self, question: Question, k: int) -> "Evidence":
        """The best `k` passages, found with no language model."""
        # Imported here, so that a function that answers with a model starts without the English word lists.
        from askbook.retrieval.evidence import gather
        from askbook.retrieval.interpreting import interpret

        return gather(interpret(question, self), k, self)


def scaled(hits: Sequence[Hit]) -> dict[str, float]:
    """By chunk id, from 0 at the last hit to 1 at the first. Unlike ranks, this keeps a clear lead clear."""
    floor = hits[-1].score if len(hits) == HITS else 0.0
    return {hit.chunk.chunk_id: max(hit.score - floor, 0) / max(hits[0].score - floor, 1e-6) for hit in hits}
