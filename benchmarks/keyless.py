"""A whole keyless answer against the search of Haystack's hybrid recipe: `python -m benchmarks.keyless`.

Haystack gets the same pages and questions, its default splitter, BM25 and dense search, and the same embedder and
cross-encoder. The two take turns, question by question. It needs the `bench` extra.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from itertools import groupby

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import Document
from haystack.components.joiners import DocumentJoiner
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders import sentence_transformers as embedders
from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker

from askbook.adapters.providers.local import RERANK_MODEL
from askbook.evaluation.cases import Case
from askbook.evaluation.judging import mark_search
from askbook.models.book import Chunk
from benchmarks.serving_rig import book_parser, own_home, verdict
from tools.fit.measuring import answer, found_for
from tools.fit.sets import open_book, part

_EMBED_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# Long enough for either side's idle threads to stop spinning.
_REST = 0.25


class Recipe:
    """Every component has its default settings."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self._first_chunks = {chunk.path: chunk for chunk in reversed(chunks)}
        pages = [
            Document(content="\n\n".join(map(_with_headings, page)), meta={"path": path})
            for path, page in groupby(chunks, key=lambda chunk: chunk.path)
        ]
        store = InMemoryDocumentStore()
        pieces = DocumentSplitter().run(pages)["documents"]
        store.write_documents(
            embedders.SentenceTransformersDocumentEmbedder(model=_EMBED_MODEL).run(pieces)["documents"]
        )
        self._embedder = embedders.SentenceTransformersTextEmbedder(model=_EMBED_MODEL, progress_bar=False)
        self._keywords, self._dense = InMemoryBM25Retriever(store), InMemoryEmbeddingRetriever(store)
        self._ranker = SentenceTransformersSimilarityRanker(model=RERANK_MODEL)

    def search(self, case: Case) -> list[Chunk]:
        vector = self._embedder.run(case.question)["embedding"]
        lists = [self._keywords.run(case.question)["documents"], self._dense.run(vector)["documents"]]
        ranked = self._ranker.run(query=case.question, documents=DocumentJoiner().run(lists)["documents"])
        return [
            self._first_chunks[piece.meta["path"]].model_copy(update={"text": piece.content})
            for piece in ranked["documents"]
        ]


def _with_headings(chunk: Chunk) -> str:
    return "\n\n".join([*chunk.section[len(chunk.section) - chunk.opens :], chunk.text])


def timed(search: Callable[[Case], Sequence[Chunk]], case: Case) -> tuple[float, float, bool]:
    """Seconds by the clock and of CPU, and whether the answer was found."""
    time.sleep(_REST)
    began, cpu = time.perf_counter(), time.process_time()
    passages = search(case)
    return time.perf_counter() - began, time.process_time() - cpu, mark_search(case, passages).found


def main() -> int:
    arguments = book_parser(__doc__).parse_args()
    source = part("book", arguments.book, arguments.questions)
    cases = [case for case in source.cases if case.searchable and not case.history]
    with own_home() as work:
        retriever = open_book(source, work)
        count = retriever.index.edition.chunks
        recipe = Recipe(retriever.index.at_positions([range(count)], count))
        passages = {case.id: found_for(case, retriever).chunks for case in cases}

        def ours(case: Case) -> list[Chunk]:
            """The time is an answer's, and the passages are those of /search."""
            answer(case, retriever)
            return passages[case.id]

        searches = (ours, recipe.search)
        runs = [[timed(search, case) for search in searches] for case in cases]
    (clock, cpu, found), (their_clock, their_cpu, their_found) = (
        (statistics.median(clocks), statistics.median(cpus), sum(marks))
        for clocks, cpus, marks in (zip(*side, strict=True) for side in zip(*runs, strict=True))
    )
    return verdict(
        (f"Median {clock:.2f} s, against Haystack's {their_clock:.2f}", "at most half", clock <= their_clock / 2),
        (f"Median {cpu:.2f} CPU s, against Haystack's {their_cpu:.2f}", "at most half", cpu <= their_cpu / 2),
        (f"Found {found} of {len(cases)}, against Haystack's {their_found}", "no fewer", found >= their_found),
    )


if __name__ == "__main__":
    sys.exit(main())
