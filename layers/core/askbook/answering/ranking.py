"""Dense and keyword search, fused by rank and then reranked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from askbook.answering.calls import Calls
from askbook.answering.gate import Evidence
from askbook.answering.query import Query
from askbook.models.book import Chunk
from askbook.models.vectors import Search, Sparse
from askbook.text.terms import query_terms
from askbook.text.words import terms_of


@dataclass(frozen=True)
class Candidate:
    chunk: Chunk
    score: float
    rerank: float | None = None


@dataclass(frozen=True)
class Ranking:
    query: Query
    candidates: tuple[Candidate, ...]
    evidence: Evidence


def rank(calls: Calls, query: Query, pinned: Sequence[Chunk]) -> Ranking:
    text = query.with_context if query.refers_back or not query.subject else query.text
    vectors = calls.embed([text]) or []
    searches = [Search(vector, 20) for vector in vectors]
    searches += [Search(terms, 20)] if (terms := query_terms(text)).indices else []
    fused: defaultdict[Chunk, float] = defaultdict(float, dict.fromkeys(pinned, 1.0))
    cosine = None
    for search, hits in zip(searches, calls.search(searches) if searches else [], strict=True):
        if hits and not isinstance(search.vector, Sparse):
            cosine = hits[0].score
        for place, hit in enumerate(hits):
            fused[hit.chunk] += 1 / (10 + place)
    chunks = sorted(fused, key=fused.__getitem__, reverse=True)[:20]
    scores = calls.rerank(text, [chunk.document for chunk in chunks]) if chunks else None
    found = [Candidate(chunk, fused[chunk] + (scores[n] / 10 if scores else 0)) for n, chunk in enumerate(chunks)]
    wanted = set(terms_of(text))
    coverage = max((len(wanted & set(terms_of(chunk.document))) / max(len(wanted), 1) for chunk in chunks), default=0)
    found.sort(key=lambda candidate: -candidate.score)
    return Ranking(query, tuple(found), Evidence(max(scores) if scores else None, cosine, coverage))
