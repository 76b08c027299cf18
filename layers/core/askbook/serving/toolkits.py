"""Wraps the ports for one request."""

from askbook.answering.toolkit import Toolkit
from askbook.answering.verifying.judge import verifier_for
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.gathering import Retriever
from askbook.serving.guard import (
    Guard,
    GuardedEmbedder,
    GuardedGenerator,
    GuardedReranker,
    TimedIndex,
    TimedVerifier,
)
from askbook.serving.live import OpenEdition
from askbook.serving.scope.view import View


def make_toolkit(book: OpenEdition, view: View, guard: Guard) -> Toolkit:
    ports = book.ports
    reranker, generators = ports.reranker, ports.generators
    retriever = Retriever(
        BookIndex(TimedIndex(ports.index, guard.context), book.edition, view.within, view.shortened),
        book.lexicon,
        GuardedEmbedder(ports.embedder, guard, book.edition.dimensions),
        GuardedReranker(reranker, guard) if reranker else None,
        ports.extractor,
        view.outline,
    )
    generator = GuardedGenerator(list(generators), guard) if generators else None
    local = TimedVerifier(ports.verifier, guard.context) if generator and ports.verifier else None
    verifier = verifier_for(ports.settings, local, generator.as_judge()) if generator else None
    threshold, seconds_left = ports.settings.refusal_threshold, guard.context.left_for_models
    config = book.config.model_copy(update={"starters": view.starters})
    return Toolkit(retriever, generator, threshold, seconds_left, verifier, view.outline, config)
