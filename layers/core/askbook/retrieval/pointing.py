"""Finds the text that a reader points at: a selection, a page, a numbered place or item, or the last answer."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from askbook.languages import Lexicon
from askbook.languages.textbook import SUMMARY_HEADING
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.vectors import Search
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.interpreting import Query
from askbook.retrieval.phrasing import is_exercise, phrasing_of
from askbook.retrieval.selections import locate
from askbook.text.addresses import NAMED_PLACE, place_address

_MOST_IN_PLACE = 150
_OVERVIEW = 6
_HITS = 8
# "The answer to question 3" has three words of subject. With many more, the number is a detail of another question.
_ITEM_WORDS = 5


@dataclass(frozen=True)
class Pointed:
    """`is_whole_answer` when the question names no subject of its own, so that nothing else need be searched."""

    kind: Literal["selection", "place", "item", "last answer"]
    chunks: tuple[Chunk, ...]
    is_whole_answer: bool


def pointed_at(question: Question, query: Query, lexicon: Lexicon, index: BookIndex) -> Pointed | None:
    if query.small_talk:
        return None
    if question.selected_text:
        located = locate(question.selected_text, query.page, lexicon, index)
        return Pointed("selection", located, is_whole_answer=not query.subject) if located else None
    if query.places and not query.subject and (place := _overview(query.places, query.page, lexicon, index)):
        return Pointed("place", place, is_whole_answer=True)
    if query.item and len(query.words) <= _ITEM_WORDS and (chunk := _with_item(query, query.item, lexicon, index)):
        return Pointed("item", (chunk,), is_whole_answer=True)
    if query.subject:
        return None
    if query.places:
        return None if _is_mentioned(query, lexicon, index) else Pointed("place", (), is_whole_answer=True)
    phrasing = phrasing_of(lexicon)
    # "Can I make my own?" has no subject either, but asks something new.
    is_new = phrasing.wants_code.search(query.text)
    if question.history and not is_new and (chunks := index.fetch(question.history[-1].chunk_ids)):
        return Pointed("last answer", tuple(chunks), is_whole_answer=True)
    if (
        query.page
        and not query.context
        and (phrasing.overview.search(query.text) or phrasing.pronoun.search(query.text))
    ):
        return Pointed("place", _overview([query.page], query.page, lexicon, index), is_whole_answer=True)
    return None


def item_in(text: str, number: str) -> re.Match[str] | None:
    """The text from a line such as "3. …" or "Answer 3: …" up to the next numbered line."""
    label = r"^(?:- )?(?:[^\W\d]+ ?)?\(?{}(?:[.):](?!\d)|$)"
    return re.search(rf"(?ms){label.format(number)}.*?(?=\s*{label.format('[0-9]+')}|\Z)", text)


def _with_item(query: Query, number: str, lexicon: Lexicon, index: BookIndex) -> Chunk | None:
    """The chunk with that item, on the page meant. Its heading or label must have a word of the question."""
    analyzer = lexicon.analyzer
    pages = [place for place in query.places if index.at_address(place, 1)] or ([query.page] if query.page else [])
    is_anywhere = not pages
    if is_anywhere:
        hits = index.search([Search(analyzer.query_vector(query.keywords), _HITS)])[0]
        pages = list(dict.fromkeys(hit.chunk.addresses[0] for hit in hits))[:2]
    asked = [term for term in analyzer.terms(query.text) if not term[0].isdigit()]
    choices = []
    for chunk in (chunk for page in pages for chunk in index.at_address(page, _MOST_IN_PLACE)):
        in_heading = item_in(chunk.section[-1], number) if chunk.opens else None
        if item := in_heading or item_in(chunk.text, number):
            label = analyzer.terms(f"{' '.join(chunk.section[-2:])} {item[0].partition(number)[0]}")
            # The first word counts most: "the answer to question 3" is under "Answers", not "Questions".
            choices.append(([term in label for term in asked], chunk))
    matched, best = max(choices, key=lambda choice: choice[0], default=([], None))
    return best if any(matched) or not is_anywhere else None


def _is_mentioned(query: Query, lexicon: Lexicon, index: BookIndex) -> bool:
    """Whether a name such as "Algorithm X" or "Section 508" is a subject of the book, though no place in it."""
    terms = lexicon.analyzer.query_vector(query.text)
    hits = index.search([Search(terms, _HITS)])[0] if terms.indices else []
    return any(place_address(match) in query.places for hit in hits for match in NAMED_PLACE.finditer(hit.chunk.text))


def _overview(addresses: Sequence[str], page: str | None, lexicon: Lexicon, index: BookIndex) -> tuple[Chunk, ...]:
    """All of a short place; of a long one, its summary and the opening of each of its outermost sections."""

    def depth(chunk: Chunk) -> float:
        if chunk is chunks[0] or (chunk.opens and SUMMARY_HEADING.search(chunk.section[-1])):
            return 0
        return len(chunk.section) - chunk.opens + 1 if chunk.opens else math.inf

    chunks = [chunk for address in addresses for chunk in index.at_address(address, _MOST_IN_PLACE)]
    if len(addresses) == 1 and not addresses[0].startswith(("chapter", "part", "module", "unit", "week", "appendix")):
        # Numbers may start again in each part of a book, and a reader means the ones before their eyes.
        chunks = [chunk for chunk in chunks if page in chunk.addresses] or chunks
    chunks = [chunk for chunk in chunks if not is_exercise(chunk, "", lexicon)] or chunks
    return tuple(sorted(sorted(chunks, key=depth)[:_OVERVIEW], key=lambda chunk: chunk.position))
