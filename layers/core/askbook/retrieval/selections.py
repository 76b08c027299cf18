"""Finds where in the book a reader's selection is."""

from itertools import combinations

from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.vectors import Search
from askbook.retrieval.places import page_at
from askbook.retrieval.retriever import Retriever
from askbook.text.addresses import page_address
from askbook.text.wording import share_found, squeezed

_HITS, _ANCHORS = 12, 3
_LOCATED = 0.6
_MOST_CHUNKS = 6
# A further chunk must hold this much more of the selection, or it is only a similar listing beside the selected one.
_GAIN = 0.02


def locate(question: Question, retriever: Retriever) -> list[Chunk]:
    """The shortest run of chunks that holds most of the selection, from the reader's page if it is there."""
    if not (selection := question.selected_text):
        return []

    def fit(run: list[Chunk]) -> float:
        text = "\n".join([run[0].document, *(chunk.text for chunk in run[1:])])
        is_exact = squeezed(selection) in squeezed(text)
        # Two listings may have the same words and differ only in their signs.
        return share_found(selection, text) - _GAIN * (len(run) - 1) + is_exact * _GAIN / 2

    here, terms = page_at(question.page_url, retriever.outline), retriever.analyzer.query_vector(selection)
    addresses = [page_address(here.url), None] if here else [None]
    searches = [Search(terms, _HITS, address) for address in addresses]
    for hits in filter(None, retriever.index.search(searches)):
        runs = sorted(([hit.chunk] for hit in hits), key=fit, reverse=True)[:_ANCHORS]
        if fit(runs[0]) < 1:
            for near in retriever.index.around([run[0] for run in runs], _MOST_CHUNKS // 2):
                runs += [near[first : last + 1][:_MOST_CHUNKS] for first, last in combinations(range(len(near)), 2)]
        if fit(best := max(runs, key=fit)) >= _LOCATED:
            return best
        # A selection of many paragraphs, or one with much that the book's text leaves out, such as a figure.
        if within := [hit.chunk for hit in hits if share_found(hit.chunk.text, selection) >= _LOCATED]:
            return sorted(within, key=lambda chunk: chunk.position)[:_MOST_CHUNKS]
    return []
