"""Finds the text that a reader points at: a selection, a page, a numbered place, or the last answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from askbook.answering import phrasing
from askbook.answering.calls import Calls
from askbook.answering.query import Query
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.vectors import Search
from askbook.text.terms import query_terms
from askbook.text.wording import share_found

_MOST_IN_PLACE = 80
_OVERVIEW = 8
_LOCATED = 0.6


@dataclass(frozen=True)
class Pointed:
    """`is_whole_answer` when the question names no subject of its own, so that nothing else need be searched."""

    kind: Literal["selection", "place", "last answer"]
    chunks: tuple[Chunk, ...]
    is_whole_answer: bool


def pointed_at(calls: Calls, question: Question, query: Query) -> Pointed | None:
    if phrasing.is_small_talk(query.text):
        return None
    if question.selected_text and (located := _locate(calls, question.selected_text, query.page)):
        return Pointed("selection", located, is_whole_answer=False)
    if query.subject or question.selected_text:
        return None
    if query.places:
        return Pointed("place", _overview(calls, query.places), is_whole_answer=True)
    cited = question.history[-1].chunk_ids if question.history and phrasing.goes_on(query.text) else ()
    if cited and (chunks := calls.fetch(cited)):
        return Pointed("last answer", tuple(chunks), is_whole_answer=True)
    if query.page and not query.context and phrasing.asks_for_overview(query.text):
        return Pointed("place", _overview(calls, [query.page]), is_whole_answer=True)
    return None


def _locate(calls: Calls, selection: str, page: str | None) -> tuple[Chunk, ...]:
    """The chunks that hold the selection or lie within it, from the reader's page if it is there."""
    terms = query_terms(selection)
    if not terms.indices:
        return ()
    for hits in calls.search([Search(terms, 8, address) for address in dict.fromkeys([page, None])]):
        holding = [hit.chunk for hit in hits if share_found(selection, hit.chunk.document) >= _LOCATED][:1]
        within = [hit.chunk for hit in hits if share_found(hit.chunk.text, selection) >= _LOCATED]
        straddled = [hit.chunk for hit in hits if share_found(selection, hit.chunk.text) >= _LOCATED / 2][:2]
        if found := holding or within or (straddled if len(straddled) == 2 else []):
            return tuple(sorted(found, key=lambda chunk: chunk.position))
    return ()


def _overview(calls: Calls, addresses: Sequence[str]) -> tuple[Chunk, ...]:
    """All of a short place; of a long one, the opening of each of its outermost sections."""
    chunks = [chunk for address in addresses for chunk in calls.at_address(address, _MOST_IN_PLACE)]
    chunks = [chunk for chunk in chunks if not phrasing.is_not_telling(chunk.section, "")] or chunks
    seen: set[tuple[str, ...]] = set()
    depths = []
    for chunk in chunks:
        paths = [(chunk.path, *chunk.section[:depth]) for depth in range(1, len(chunk.section) + 1)]
        depths.append(next((len(path) for path in paths if path not in seen), 99))
        seen.update(paths)
    kept = sorted(range(len(chunks)), key=depths.__getitem__)[:_OVERVIEW]
    return tuple(chunks[index] for index in sorted(kept))
