"""Finds where in the book a reader's selection is."""

from askbook.languages import Lexicon
from askbook.models.book import Chunk
from askbook.models.vectors import Search
from askbook.retrieval.book_index import BookIndex
from askbook.text.wording import share_found, squeezed

_HITS, _ANCHORS = 12, 3
_LOCATED = 0.6
_MOST_CHUNKS = 6
# A further chunk must hold this much more of the selection, or it is only a similar listing beside the selected one.
_GAIN = 0.02


def locate(selection: str, page: str | None, lexicon: Lexicon, index: BookIndex) -> tuple[Chunk, ...]:
    """The shortest run of chunks that holds most of the selection, from the reader's page if it is there."""

    def fit(run: tuple[Chunk, ...]) -> float:
        text = "\n".join([run[0].document, *(chunk.text for chunk in run[1:])])
        is_exact = squeezed(selection) in squeezed(text)
        # Two listings may have the same words and differ only in their signs.
        return share_found(selection, text) - _GAIN * (len(run) - 1) + is_exact * _GAIN / 2

    terms = lexicon.analyzer.query_vector(selection)
    if not terms.indices:
        return ()
    for hits in index.search([Search(terms, _HITS, address) for address in dict.fromkeys([page, None])]):
        runs: list[tuple[Chunk, ...]] = [(hit.chunk,) for hit in hits]
        runs = sorted(runs, key=fit, reverse=True)[:_ANCHORS]
        if runs and fit(runs[0]) < 1:
            runs += _runs_around([run[0] for run in runs], index)
        if runs and fit(best := max(runs, key=fit)) >= _LOCATED:
            return best
        # A selection of many paragraphs, or one with much that the book's text leaves out, such as a figure.
        if within := [hit.chunk for hit in hits if share_found(hit.chunk.text, selection) >= _LOCATED]:
            return tuple(sorted(within, key=lambda chunk: chunk.position)[:_MOST_CHUNKS])
    return ()


def _runs_around(anchors: list[Chunk], index: BookIndex) -> list[tuple[Chunk, ...]]:
    reach = _MOST_CHUNKS // 2
    windows = tuple(range(max(anchor.position - reach, 0), anchor.position + reach + 1) for anchor in anchors)
    near = index.at_positions(windows, sum(map(len, windows)))
    runs = []
    for anchor, window in zip(anchors, windows, strict=True):
        row = [chunk for chunk in near if chunk.position in window and chunk.path == anchor.path]
        spans = (row[start:stop] for start in range(len(row)) for stop in range(start + 2, len(row) + 1))
        runs += [tuple(run) for run in spans if anchor in run and len(run) <= _MOST_CHUNKS]
    return runs
