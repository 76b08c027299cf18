"""Chooses the text that the model is shown. It is generous: tokens are cheap, and a missing passage is a refusal."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import TypeVar

from askbook.errors import ServiceError
from askbook.languages import Analyzer
from askbook.models.book import Chunk
from askbook.models.vectors import Hit, Ranges, Search, Sparse, Vector
from askbook.retrieval.retriever import Retriever

T = TypeVar("T")

_HITS, _HITS_IN_A_PLACE = 30, 3
_RERANKED = 20
_QUERY_CHARACTERS = 2000
_CONTEXT_WEIGHT = 0.7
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
    analyzer = retriever.lexicon.analyzer
    readings = [(query[:_QUERY_CHARACTERS], "") for query in queries]
    readings += [(readings[0][0], context[:_QUERY_CHARACTERS])] if context else []
    texts = [f"{before} {query}".strip() for query, before in readings]
    dense: Sequence[Vector] = ()
    with suppress(ServiceError):  # Keywords alone still find most answers, and the reply says that it is degraded.
        dense = retriever.embedder.embed(texts, "search_query").vectors
    groups = []
    for number, (query, before) in enumerate(readings):
        keywords = analyzer.query_vector(query, before, _CONTEXT_WEIGHT)
        vectors: list[Vector | Sparse] = [*dense[number : number + 1], *([keywords] if keywords.indices else [])]
        groups.append([Search(vector, _HITS) for vector in vectors])
    if within:
        groups.append([Search(one.vector, _HITS_IN_A_PLACE, within=within) for one in groups[0]])
    searches = list(chain(*groups))
    found = iter(retriever.index.search(searches) if searches else ())
    lists = [_fused([next(found) for _ in group]) for group in groups]
    if len(queries) == 1:
        # One call to the reranker is all that a question pays for.
        last = len(readings) - 1
        lists[last] = _reranked(texts[last], lists[last], retriever)
    return list(dict.fromkeys(filter(None, chain(*zip_longest(*lists)))))


def _fused(lists: Sequence[Sequence[Hit]]) -> list[Chunk]:
    """Each list's scores are scaled from 0 to 1, and added. Unlike adding ranks, this keeps a clear lead clear."""
    totals: dict[Chunk, float] = {}
    for hits in filter(None, lists):
        floor = hits[-1].score if len(hits) == _HITS else 0.0
        for hit in hits:
            totals[hit.chunk] = totals.get(hit.chunk, 0) + (hit.score - floor) / max(hits[0].score - floor, 1e-6)
    return sorted(totals, key=totals.__getitem__, reverse=True)


def _reranked(query: str, chunks: list[Chunk], retriever: Retriever) -> list[Chunk]:
    head, tail = chunks[:_RERANKED], chunks[_RERANKED:]
    if retriever.reranker and head:
        with suppress(ServiceError):
            scores = dict(zip(head, retriever.reranker.rerank(query, [c.document for c in head]).scores, strict=True))
            head.sort(key=scores.__getitem__, reverse=True)
    return head + tail


def sections_around(chunks: Sequence[Chunk], retriever: Retriever) -> list[Chunk]:
    """The rest of each chunk's section, nearest first. The chunks on either side count, whatever their heading."""
    windows = [range(max(chunk.position - _REACH, 0), chunk.position + _REACH + 1) for chunk in chunks]
    near = retriever.index.at_positions(windows, 2 * sum(map(len, windows)))
    ranks: dict[Chunk, int] = {}
    for order, chunk in enumerate(chunks):
        for other in near:
            distance, is_in_section = abs(other.position - chunk.position), other.section == chunk.section
            if other.path == chunk.path and distance <= (_REACH if is_in_section else 1):
                ranks.setdefault(other, order + distance + 2 * (not is_in_section))
    return sorted(ranks, key=ranks.__getitem__)


def read_place(ranges: Ranges, room: int, retriever: Retriever, used: Iterable[str] = ()) -> tuple[list[Chunk], bool]:
    """A place's text in reading order, and whether that is all of it.

    A place that does not fit in `room` characters is cut into even stretches, and each gives the opening of its chunk
    with most prose. Chunks whose ids are in `used` come last, so that a second quiz asks about other things.
    """
    positions = [position for part in ranges for position in part]
    wanted = [range(stretch[0], stretch[0] + 1) for stretch in stretches_of(positions, _MOST_READ)]
    # A chunk that was split for the embedder shares its position with its other parts.
    chunks = retriever.index.at_positions(wanted, 2 * len(wanted))
    if sum(map(size_of, chunks)) <= room:
        return chunks, len(positions) <= _MOST_READ
    analyzer, spent = retriever.lexicon.analyzer, set(used)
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
    return chunk.model_copy(
        update={"text": chunk.text[: max([*ends[:1], *(end for end in ends if end <= share)] or [0])]}
    )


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
