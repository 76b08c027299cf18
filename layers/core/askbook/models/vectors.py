"""What goes into and comes out of the embedder, the reranker and the index, and sets of chunk positions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from askbook.models.book import Chunk

Vector = Sequence[float]
InputType = Literal["search_document", "search_query"]
# Ranges of chunk positions. Where one may be None, that means every position, while () means none.
Ranges = tuple[range, ...]
# The names of a point's two vectors in the index.
DENSE, SPARSE = "dense", "bm25"


@dataclass(frozen=True)
class Sparse:
    """Term weights; the index multiplies in each term's IDF."""

    indices: tuple[int, ...]
    values: tuple[float, ...]


@dataclass(frozen=True)
class Point:
    chunk: Chunk
    dense: Vector
    sparse: Sparse


@dataclass(frozen=True)
class Search:
    """One search, among the chunks that have `address` and lie `within` the ranges, if those are given."""

    vector: Vector | Sparse
    limit: int
    address: str | None = None
    within: Ranges | None = None

    @property
    def finds_nothing(self) -> bool:
        """Qdrant would refuse a limit of 0, and would take an empty list of ranges for no filter at all."""
        return self.limit < 1 or self.within == ()


@dataclass(frozen=True)
class Hit:
    """`score` is the cosine for a dense search, and BM25 for a sparse one."""

    chunk: Chunk
    score: float


@dataclass(frozen=True)
class Engine:
    """What holds a collection. `version` is empty for a server, which is upgraded on its own."""

    kind: str
    version: str = ""


@dataclass(frozen=True)
class Embedded:
    vectors: Sequence[Vector]
    tokens: int = 0


@dataclass(frozen=True)
class Reranked:
    """A relevance from 0 to 1 for each document, in the order given. `fee` is what was billed besides tokens."""

    scores: Sequence[float]
    tokens: int = 0
    fee: float = 0.0


def merged(ranges: Iterable[range]) -> Ranges:
    """In order, with those that touch or overlap joined."""
    joined: list[range] = []
    for one in sorted(filter(None, ranges), key=lambda one: one.start):
        if joined and one.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(joined[-1].stop, one.stop))
        else:
            joined.append(one)
    return tuple(joined)


def common(some: Ranges | None, others: Ranges | None) -> Ranges | None:
    """The positions that are in both. None stands for every position."""
    if some is None or others is None:
        return others if some is None else some
    return merged(range(max(a.start, b.start), min(a.stop, b.stop)) for a in some for b in others)
