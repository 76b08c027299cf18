"""Finds the exercises that a question may be about, so that they get a hint and are never worked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from askbook.answering.tutor.sums import values_in
from askbook.editions.exercises import divide_page
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.outline import OutlinePage
from askbook.retrieval.book_index import SetExercise, SetExercises
from askbook.retrieval.places import Place, mentioned, page_at
from askbook.retrieval.retriever import Retriever
from askbook.text.addresses import NAMED_PLACE, place_address

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_MOST_SHOWN = 3
_STATEMENT_CHARACTERS = 1000
_MOST_CHUNKS = 300
# Shares of a statement's words. From the first, the model and the judge are shown it and decide. From the second,
# or from the third if the question also has its numbers, code takes the question for that exercise.
_RELATED, _SAME, _SAME_WITH_NUMBERS = 0.1, 0.6, 0.2


@dataclass(frozen=True)
class Exercises:
    """`statements` are for the prompt, the likeliest first. `topic` is the statement to search for, if one is meant.

    `is_asked` when the question is one of them, and `is_graded` also when it only names their page.
    `solved_in` holds the positions where an open page may give the solution.
    """

    statements: tuple[str, ...] = ()
    topic: str = ""
    is_asked: bool = False
    is_graded: bool = False
    solved_in: range = range(0)

    def without_solutions(self, chunks: Iterable[Chunk]) -> list[Chunk]:
        return [chunk for chunk in chunks if chunk.position not in self.solved_in]


def exercises_for(question: Question, retriever: Retriever) -> Exercises:
    wants_hint, outline = question.task == "hint", retriever.outline
    if not wants_hint and not any(page.hints_only for page in outline.pages):
        return Exercises()
    own = f"{question.selected_text or ''} {question.text}"
    said = own if values_in([own]) and not wants_hint else f"{_stuck_on(question, wants_hint)} {own}"
    here = page_at(question.page_url, outline)
    named, rest, _ = mentioned(said, outline, here, retriever.lexicon)
    numbers = _NUMBER.findall(rest)
    pages = named.pages if named else [here] if here else []
    exercises = retriever.exercises
    if wants_hint and not any(_is_same(said, one, exercises) for one in exercises.like(said, _MOST_SHOWN)):
        pages = pages or _pages_with(rest, retriever)
        exercises = _of_open_page(pages[0], retriever) if pages and not pages[0].hints_only else exercises
    similar = [one for one in exercises.like(said, _MOST_SHOWN) if exercises.likeness(said, one) >= _RELATED]
    same = [one for one in similar if _is_same(said, one, exercises)]
    on_page = exercises.on(pages)
    by_name = _named(on_page, numbers, named)
    meant = same or by_name or (on_page if len(on_page) == 1 else [])
    # "I hand in hw 2 late, and would have had 90" names the page, but its number is the reader's own.
    is_named = bool(named and on_page) and bool(by_name or not numbers)
    is_open = exercises is not retriever.exercises
    # A page of teaching may have one rhetorical question, which is not the "exercise 1" that the reader names.
    if is_open and not (same or by_name or (meant and not NAMED_PLACE.search(rest))):
        return Exercises()
    shown = list(dict.fromkeys([*meant, *similar, *on_page]))[:_MOST_SHOWN]
    return Exercises(
        statements=tuple(f"{one.page.title}: {one.text[:_STATEMENT_CHARACTERS]}" for one in shown),
        topic=meant[0].text if meant and (wants_hint or same or is_named) else "",
        is_asked=bool(same) and question.task not in ("summary", "quiz"),
        is_graded=bool(same or is_named or (wants_hint and meant)),
        solved_in=range(meant[0].position, meant[0].page.stop) if is_open else range(0),
    )


def _named(on_page: Sequence[SetExercise], numbers: Sequence[str], place: Place | None) -> list[SetExercise]:
    """The exercises with one of the numbers, or else in the section named, such as one headed "Problem 2"."""
    by_number = [one for number in reversed(numbers) for one in on_page if one.number == number]
    return by_number or [one for one in on_page if place and place.is_section and place.holds(one.position)]


def _pages_with(text: str, retriever: Retriever) -> list[OutlinePage]:
    """The page that has the "exercise 2.1" of the text, if just one has."""
    if not (label := NAMED_PLACE.search(text)):
        return []
    address, pages = place_address(label), retriever.outline.pages
    paths = {one.page.path for one in retriever.exercises.on(pages) if one.number == address.split()[1]}
    paths |= {chunk.path for chunk in retriever.index.at_address(address, _MOST_CHUNKS)}
    return [page for page in pages if paths == {page.path}]


def _of_open_page(page: OutlinePage, retriever: Retriever) -> SetExercises:
    """The exercises of a page that is not `hints_only`. Its solutions are in the index, and would spoil a hint."""
    # Imported here, so that a question that wants no hint is answered without the English word lists.
    from askbook.languages.textbook import is_exercise

    chunks = retriever.index.at_positions([page.positions], _MOST_CHUNKS)
    sections = {chunk.position: chunk.section for chunk in chunks}
    found = divide_page(chunks, retriever.analyzer).statements if chunks else ()
    # `divide_page` takes any numbered line for an exercise, but on a page of teaching most are steps or headings.
    kept = [(page, one) for one in found if is_exercise(one.text, sections[one.position])]
    return SetExercises(kept, retriever.lexicon)


def _stuck_on(question: Question, wants_hint: bool) -> str:
    """What the reader said in the hints just before, since "and then?" is still about the same exercise."""
    turns = list(takewhile(lambda turn: turn.task == "hint", reversed(question.history)))
    turns = list(question.history[-len(turns) - 1 :]) if wants_hint and not question.selected_text else turns
    return " ".join(f"{turn.selected_text or ''} {turn.question}" for turn in turns)


def _is_same(said: str, exercise: SetExercise, exercises: SetExercises) -> bool:
    numbers = values_in([exercise.text]) - values_in([exercise.number])
    shared = numbers & values_in([said])
    has_its_numbers = len(shared) >= 2 and 2 * len(shared) > len(numbers)
    return exercises.likeness(said, exercise) >= (_SAME_WITH_NUMBERS if has_its_numbers else _SAME)
