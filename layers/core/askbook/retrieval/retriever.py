"""What one question may search with: an edition's index and words, the search models, and the pages in scope."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from askbook.languages import Lexicon
from askbook.models.answers import Question
from askbook.models.outline import Outline
from askbook.ports import Embedder, Reranker
from askbook.retrieval.book_index import BookIndex, SetExercises
from askbook.retrieval.weights import Weights, weights_for

if TYPE_CHECKING:
    from askbook.retrieval.evidence import Evidence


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

    def retrieve(self, question: Question, k: int) -> "Evidence":
        """The best `k` passages, found with no language model."""
        # Imported here, so that a function that answers with a model starts without the English word lists.
        from askbook.retrieval.evidence import gather
        from askbook.retrieval.interpreting import interpret

        return gather(question, interpret(question, self), k, self)
