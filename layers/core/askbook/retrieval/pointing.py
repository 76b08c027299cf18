"""Finds the text that a reader points at: a selection, a page, a numbered place or item, or the last answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from askbook.languages.phrasing import WANTS_CODE, phrasing_for, subject_words
from askbook.languages.study import read_request
from askbook.languages.textbook import ANSWER_LABEL, ANSWERS_HEADING, EXERCISE_LABEL, is_exercise
from askbook.models.book import Chunk
from askbook.retrieval.interpreting import Query
from askbook.retrieval.retriever import Retriever
from askbook.retrieval.selections import locate
from askbook.text.wording import plain_words

_MOST_IN_PLACE = 150
_OPENING = 6
_HITS = 8
_ITEM = re.compile(
    r"(?i)(?:\b(?:question|answer|solution|exercise|problem|step|item|number|q)\.? ?|#)(\d{1,2})\b(?![.-]\d)"
)
# "The answer to question 3" has three words of subject. With many more, the number is a detail of another question.
_ITEM_WORDS = 5


@dataclass(frozen=True)
class Pointed:
    """`is_whole_answer` when the question names no subject of its own, so that nothing else need be searched.

    `item` is where in the one chunk a numbered item stands. It is not `is_sure` if other items fit as well.
    """

    chunks: Sequence[Chunk]
    is_whole_answer: bool = True
    is_last_answer: bool = False
    item: re.Match[str] | None = None
    is_sure: bool = True


def pointed_at(query: Query, retriever: Retriever) -> Pointed | None:
    question = query.question
    if query.small_talk:
        return None
    if question.selected_text:
        return Pointed(located, is_whole_answer=not query.subject) if (located := locate(question, retriever)) else None
    if query.place:
        retriever = retriever.narrowed(query.place.ranges)
    if not query.subject and (addressed := _at_addresses(query, retriever)):
        return Pointed(addressed)
    if item := _numbered_item(query, retriever):
        return item
    if (query.missing or (query.addresses and not query.subject)) and not _is_mentioned(query, retriever):
        return Pointed(())
    if query.subject or query.addresses:
        return None
    if query.place:
        return Pointed(retriever.index.at_positions(query.place.ranges, _OPENING))
    # "Can I make my own?" has no subject either, but asks something new.
    is_about_last_answer = question.history and not WANTS_CODE.search(query.text)
    if is_about_last_answer and (chunks := retriever.index.fetch(question.history[-1].chunk_ids)):
        return Pointed(chunks, is_last_answer=True)
    if query.here and not query.context and phrasing_for(retriever.lexicon.language).pronoun.search(query.text):
        return Pointed(retriever.index.at_positions([query.here.positions], _OPENING))
    return None


def _at_addresses(query: Query, retriever: Retriever) -> list[Chunk]:
    """Numbers may start again in each part of a book, and a reader means the ones on their page."""
    chunks = [chunk for address in query.addresses for chunk in retriever.index.at_address(address, _MOST_IN_PLACE)]
    return ([chunk for chunk in chunks if query.page in chunk.addresses] or chunks)[:_OPENING]


def _numbered_item(query: Query, retriever: Retriever) -> Pointed | None:
    """The "question 3" on the page meant. With no page, its heading or label must have a word of the question."""
    text = query.rest if query.words else query.text
    if not (named := _ITEM.search(text)) or query.pasted or len(query.words) > _ITEM_WORDS:
        return None
    request, terms = read_request(text), retriever.analyzer.terms
    has_subject = bool(subject_words(_ITEM.sub("", request.rest), retriever.lexicon))
    if has_subject and query.addresses:
        return None
    near = query.place.ranges if query.place else (query.here.positions,) if query.here else ()
    chunks = retriever.index.at_positions(near, _MOST_IN_PLACE)
    if not near:
        pages = list(dict.fromkeys(chunk.addresses[0] for chunk in retriever.matching(query.keywords, _HITS)))[:2]
        chunks = [chunk for page in pages for chunk in retriever.index.at_address(page, _MOST_IN_PLACE)]
    wants_exercise = bool(ANSWER_LABEL.match(named[0]) or EXERCISE_LABEL.match(named[0]))
    asked = [term for term in terms(query.text) if not term[0].isdigit()]
    choices: list[tuple[list[bool], Pointed]] = []
    for chunk in chunks:
        in_heading = _items_in(chunk.section[-1], named[1]) if chunk.opens else []
        for item in in_heading or _items_in(chunk.text, named[1]):
            word = item["word"] or ""
            # A step is no question, and "Table 2" is neither.
            if _is_set(item, chunk) or (not wants_exercise and set(terms(word)) <= set(asked)):
                label = terms(f"{' '.join(chunk.section[-2:])} {word}")
                found = Pointed(_under(chunk, chunks)) if in_heading else Pointed([chunk], item=item)
                # The first word counts most: "the answer to question 3" is under "Answers", not "Questions".
                choices.append(([*(term in label for term in asked), bool(word)], found))
    matched, best = max(choices, key=lambda choice: choice[0], default=([], None))
    if best and (near or any(matched[:-1])):
        return replace(best, is_sure=sum(each == matched for each, _ in choices) == 1)
    # "Q2" alone may be a subject, such as a quarter.
    return Pointed(()) if wants_exercise and not has_subject and (request.request or " " in named[0]) else None


def _items_in(text: str, number: str) -> list[re.Match[str]]:
    """Each text from a line such as "3. …", "Answer 3: …" or "2.1 Problem 3" up to the next numbered line."""
    start, label = r"^(?:- |[\d.]*\d (?=[^\W\d]))?", r"\(?{}(?:[.):](?!\d)|$)"
    following = rf"{start}(?:[^\W\d]+ ?)?{label.format('[0-9]+')}"
    line = rf"(?P<word>[^\W\d]+ ?)?{label.format(number)}.*?"
    return list(re.finditer(rf"(?ms){start}(?P<line>{line})(?=\s*{following}|\Z)", text))


def _is_set(item: re.Match[str], chunk: Chunk) -> bool:
    """Whether the item is an exercise or the answer to one: by its own label, or else by its headings."""
    line = item["line"].partition("\n")[0]
    if item["word"]:
        return bool(EXERCISE_LABEL.match(line) or ANSWER_LABEL.match(line))
    return bool(ANSWERS_HEADING.search(chunk.section[-1])) or is_exercise(line, chunk.section[1:] or chunk.section)


def _under(opening: Chunk, chunks: Sequence[Chunk]) -> list[Chunk]:
    """The start of the section that the chunk opens, with its subsections."""
    inside = (one for one in chunks if one.section[: len(opening.section)] == opening.section)
    return [one for one in inside if one.path == opening.path and one.position >= opening.position][:_OPENING]


def _is_mentioned(query: Query, retriever: Retriever) -> bool:
    """Whether a name such as "Algorithm X" or "Section 508" is a subject of the book, though no place in it."""
    names = ["".join(plain_words(name)) for name in filter(None, (query.missing, *query.addresses))]
    texts = [" ".join(plain_words(chunk.text)) for chunk in retriever.matching(query.missing or query.text, _HITS)]
    # Spaces are optional in a name, and "lab 1" is not "lab 12".
    return any(re.search(rf"\b{' ?'.join(name)}\b", text) for name in names for text in texts)
