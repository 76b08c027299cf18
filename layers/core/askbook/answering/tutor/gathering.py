"""Chooses the text that the model is shown. It is generous: tokens are cheap, and a missing passage is a refusal."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from askbook.languages import Analyzer
from askbook.models.book import Chunk
from askbook.models.vectors import Hit, Ranges, Search
from askbook.retrieval.retriever import CONTEXT_WEIGHT, HITS, Retriever, scaled

T = TypeVar("T")

_HITS_IN_A_PLACE = 3
_RERANKED = 20
_QUERY_CHARACTERS = 2000
# How many chunks of a section are shown on each side of a hit.
_REACH = 3
# A longer place is sampled before it is read.
_MOST_READ = 300
_SHORTEST_SAMPLE = 450
# Menus, link lists and captions are made of shorter pieces than teaching is.
_PROSE_CHARACTERS = 40


def search(
    queries: Sequence[str], retriever: Retriever, context: str = "", within: Ranges | None = None
) -> list[Chunk]:
    """Best first, with the queries taking turns. The best hits `within` those positions take a turn too.

    A question may or may not follow up its `context`. It is searched for both ways, and the model sees which is meant.
    """
    readings = [(query[:_QUERY_CHARACTERS], "") for query in queries]
    readings += [(readings[0][0], context[:_QUERY_CHARACTERS])] if context else []
    texts = [f"{before} {query}".strip() for query, before in readings]
    dense, groups = retriever.embed(texts), []
    for number, (query, before) in enumerate(readings):
        keywords = retriever.analyzer.query_vector(query, before, CONTEXT_WEIGHT)
        groups.append([*(Search(vector, HITS) for vector in dense[number : number + 1]), Search(keywords, HITS)])
    if within:
        groups.append([Search(one.vector, _HITS_IN_A_PLACE, within=within) for one in groups[0]])
    found = iter(retriever.index.search(list(chain(*groups))))
    lists = [_fused([next(found) for _ in group]) for group in groups]
    if len(queries) == 1:
        # One call to the reranker is all that a question pays for.
        best = lists[len(readings) - 1]
        scores = dict(zip(best, retriever.rerank(texts[-1], [one.document for one in best[:_RERANKED]]), strict=False))
        best[: len(scores)] = sorted(scores, key=scores.__getitem__, reverse=True)
    return list(dict.fromkeys(filter(None, chain(*zip_longest(*lists)))))


def _fused(lists: Sequence[Sequence[Hit]]) -> list[Chunk]:
    scores = list(map(scaled, lists))
    chunks = dict.fromkeys(hit.chunk for hits in lists for hit in hits)
    return sorted(chunks, key=lambda chunk: -sum(each.get(chunk.chunk_id, 0) for each in scores))


def sections_around(chunks: Sequence[Chunk], retriever: Retriever) -> list[Chunk]:
    """The rest of each chunk's section, nearest first. The chunks on either side count, whatever their heading."""
    ranks: dict[Chunk, int] = {}
    for order, (chunk, near) in enumerate(zip(chunks, retriever.index.around(chunks, _REACH), strict=True)):
        for other in near:
            distance, is_in_section = abs(other.position - chunk.position), other.section == chunk.section
            if is_in_section or distance <= 1:
                ranks.setdefault(other, order + distance + 2 * (not is_in_section))
    return sorted(ranks, key=ranks.__getitem__)


def read_place(ranges: Ranges, room: int, retriever: Retriever, used: Iterable[str] = ()) -> tuple[list[Chunk], bool]:
    """A place's text in reading order, and whether that is all of it.

    A place that does not fit in `room` characters is cut into even stretches, and each gives the opening of its chunk
    with most prose. Chunks whose ids are in `used` come last, so that a second quiz asks about other things.
    """
    positions = [position for part in ranges for position in part]
    chunks = retriever.index.at_positions(range(run[0], run[0] + 1) for run in stretches_of(positions, _MOST_READ))
    if sum(map(size_of, chunks)) <= room:
        return chunks, len(positions) <= _MOST_READ
    analyzer, spent = retriever.analyzer, set(used)
    usual = sum(map(size_of, chunks)) // len(chunks)
    # Up to twice as many chunks as would fit whole, since half of each of two says more than all of one.
    count = max(room // max(usual // 2, _SHORTEST_SAMPLE) if len(chunks) * usual > 3 * room else room // usual, 1)
    chosen = [
        max(stretch, key=lambda chunk: (chunk.chunk_id not in spent, _prose_in(chunk, analyzer)))
        for stretch in stretches_of(chunks, count)
    ]
    sample: list[Chunk] = []
    for done, chunk in enumerate(chosen):
        sample.append(_opening(chunk, room // (len(chosen) - done), analyzer))
        room -= size_of(sample[-1])
    return sample, False


def stretches_of(items: Sequence[T], count: int) -> list[Sequence[T]]:
    """The items in order, cut into at most `count` runs of about the same length."""
    count = min(count, len(items))
    return [items[step * len(items) // count : (step + 1) * len(items) // count] for step in range(count)]


def _prose_in(chunk: Chunk, analyzer: Analyzer) -> float:
    """The first chunk of a page, and then of a section, counts for more: it states the idea that the rest work out."""
    weight = 4 if chunk.opens >= len(chunk.section) else 2 if chunk.opens else 1
    lengths = [len(span.text.encode()) for span in analyzer.spans(chunk.text) if span.kind in ("sentence", "item")]
    return sum(length for length in lengths if length >= _PROSE_CHARACTERS) * weight


def _opening(chunk: Chunk, room: int, analyzer: Analyzer) -> Chunk:
    """The chunk's first spans: at least one, and as many as fit."""
    share = len(chunk.text) * room // size_of(chunk)
    ends = [span.end for span in analyzer.spans(chunk.text)]
    end = max((end for end in ends if end <= share or end == ends[0]), default=0)
    return chunk.model_copy(update={"text": chunk.text[:end]})


def size_of(chunk: Chunk) -> int:
    """About how many characters the chunk takes in a prompt, with its heading and its spans' numbers."""
    return len(chunk.document) + 6 * (chunk.text.count("\n") + chunk.text.count(". ") + 1)


def fitted(wanted: Iterable[Chunk], room: int) -> list[Chunk]:
    """The first chunks that fit, arranged to be read: pages in the order first wanted, each in its own order."""
    kept: dict[str, Chunk] = {}
    pages: dict[str, int] = {}
    for chunk in wanted:
        if chunk.chunk_id not in kept and size_of(chunk) <= room:
            kept[chunk.chunk_id] = chunk
            pages.setdefault(chunk.path, len(pages))
            room -= size_of(chunk)
    return sorted(kept.values(), key=lambda chunk: (pages[chunk.path], chunk.position))
