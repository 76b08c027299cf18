"""Finds the text that a reader points at: a selection, a page, a numbered place or item, or the last answer."""

import re
from dataclasses import dataclass
from typing import Literal

from askbook.languages import Lexicon
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.vectors import Search
from askbook.retrieval.book_index import BookIndex
from askbook.retrieval.interpreting import Query
from askbook.retrieval.phrasing import phrasing_of
from askbook.retrieval.selections import locate
from askbook.text.wording import plain_words

_MOST_IN_PLACE = 150
_OPENING = 6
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
    if query.place:
        index = index.narrowed(query.place.ranges)
    addressed = [] if query.subject else _at_addresses(query, index)
    if addressed:
        return Pointed("place", tuple(addressed), is_whole_answer=True)
    if query.item and len(query.words) <= _ITEM_WORDS and (chunk := _with_item(query, query.item, lexicon, index)):
        return Pointed("item", (chunk,), is_whole_answer=True)
    if (query.missing or (query.addresses and not query.subject)) and not _is_mentioned(query, lexicon, index):
        return Pointed("place", (), is_whole_answer=True)
    if query.subject or query.addresses:
        return None
    if query.place:
        return Pointed("place", tuple(index.at_positions(query.place.ranges, _OPENING)), is_whole_answer=True)
    phrasing = phrasing_of(lexicon)
    # "Can I make my own?" has no subject either, but asks something new.
    is_new = phrasing.wants_code.search(query.text)
    if question.history and not is_new and (chunks := index.fetch(question.history[-1].chunk_ids)):
        return Pointed("last answer", tuple(chunks), is_whole_answer=True)
    if query.here and not query.context and phrasing.pronoun.search(query.text):
        return Pointed("place", tuple(index.at_positions([query.here.positions], _OPENING)), is_whole_answer=True)
    return None


def item_in(text: str, number: str) -> re.Match[str] | None:
    """The text from a line such as "3. …" or "Answer 3: …" up to the next numbered line."""
    label = r"^(?:- )?(?:[^\W\d]+ ?)?\(?{}(?:[.):](?!\d)|$)"
    return re.search(rf"(?ms){label.format(number)}.*?(?=\s*{label.format('[0-9]+')}|\Z)", text)


def _with_item(query: Query, number: str, lexicon: Lexicon, index: BookIndex) -> Chunk | None:
    """The chunk with that item, on the page meant. Its heading or label must have a word of the question."""
    analyzer = lexicon.analyzer
    near = query.place.ranges if query.place else (query.here.positions,) if query.here else ()
    chunks = index.at_positions(near, _MOST_IN_PLACE)
    if not near:
        hits = index.search([Search(analyzer.query_vector(query.keywords), _HITS)])[0]
        pages = list(dict.fromkeys(hit.chunk.addresses[0] for hit in hits))[:2]
        chunks = [chunk for page in pages for chunk in index.at_address(page, _MOST_IN_PLACE)]
    asked = [term for term in analyzer.terms(query.text) if not term[0].isdigit()]
    choices = []
    for chunk in chunks:
        in_heading = item_in(chunk.section[-1], number) if chunk.opens else None
        if item := in_heading or item_in(chunk.text, number):
            label = analyzer.terms(f"{' '.join(chunk.section[-2:])} {item[0].partition(number)[0]}")
            # The first word counts most: "the answer to question 3" is under "Answers", not "Questions".
            choices.append(([term in label for term in asked], chunk))
    matched, best = max(choices, key=lambda choice: choice[0], default=([], None))
    return best if any(matched) or near else None


def _is_mentioned(query: Query, lexicon: Lexicon, index: BookIndex) -> bool:
    """Whether a name such as "Algorithm X" or "Section 508" is a subject of the book, though no place in it."""
    names = ["".join(plain_words(name)) for name in filter(None, (query.missing, *query.addresses))]
    terms = lexicon.analyzer.query_vector(query.missing or query.text)
    hits = index.search([Search(terms, _HITS)])[0] if terms.indices else []
    # Spaces are optional in a name, and "lab 1" is not "lab 12".
    patterns = [rf"\b{' ?'.join(name)}\b" for name in names]
    return any(re.search(pattern, " ".join(plain_words(hit.chunk.text))) for hit in hits for pattern in patterns)


def _at_addresses(query: Query, index: BookIndex) -> list[Chunk]:
    """Numbers may start again in each part of a book, and a reader means the ones on their page."""
    chunks = [chunk for address in query.addresses for chunk in index.at_address(address, _MOST_IN_PLACE)]
    return ([chunk for chunk in chunks if query.page in chunk.addresses] or chunks)[:_OPENING]
