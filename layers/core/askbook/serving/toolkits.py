"""Wraps the ports for one request."""

from askbook.answering.toolkit import Toolkit
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.gathering import Retriever
from askbook.serving.guard import Guard, GuardedEmbedder, GuardedGenerator, GuardedReranker, TimedIndex, TimedVerifier
from askbook.serving.live import OpenEdition
from askbook.serving.scope.view import View


def make_toolkit(book: OpenEdition, view: View, guard: Guard) -> Toolkit:
    ports, settings = book.ports, book.ports.settings
    reranker, generators = ports.reranker, ports.generators
    retriever = Retriever(
        BookIndex(TimedIndex(ports.index, guard.context), book.edition, view.within, view.shortened),
        book.lexicon,
        GuardedEmbedder(ports.embedder, guard, book.edition.dimensions),
        GuardedReranker(reranker, guard) if reranker else None,
        outline=view.outline,
        exercises=view.exercises,
    )
    generator = GuardedGenerator(list(generators), guard) if generators else None
    local = TimedVerifier(ports.verifier, guard.context) if generator and ports.verifier else None
    return Toolkit(
        retriever,
        generator,
        settings.refusal_threshold,
        guard.context.left_for_models,
        judge=generator.as_judge() if generator and not local and settings.verifier != "off" else None,
        verifier=local,
        outline=view.outline,
        config=book.config.model_copy(update={"starters": view.starters}),
        prompt_characters=settings.prompt_characters,
    )
