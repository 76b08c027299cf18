"""Answers in the book's own sentences."""

from askbook.answering.calls import Calls
from askbook.answering.citations import Quote, Supported
from askbook.answering.retrieval import Retrieval
from askbook.text.spans import spans_of
from askbook.text.words import terms_of


def quote(calls: Calls, retrieval: Retrieval) -> list[Supported]:
    wanted = set(terms_of(retrieval.query.text))
    quotes = [
        Quote(found.chunk, span.text) for found in retrieval.candidates[:2] for span in spans_of(found.chunk.text)
    ]
    best = sorted(quotes, key=lambda quote: -len(wanted & set(terms_of(quote.text))))[:2]
    return [Supported(quote.text, (quote,)) for quote in best]
