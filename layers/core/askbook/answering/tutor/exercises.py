"""Finds the exercises that a question may be about, so that the tutor hints at them and never works them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.sums import values_in
from askbook.editions.exercises import divide_page
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.models.outline import OutlinePage
from askbook.retrieval.book_index import SetExercise, SetExercises
from askbook.retrieval.places import mentioned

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


def exercises_for(question: Question, here: OutlinePage | None, toolkit: Toolkit) -> Exercises:
    wants_hint, retriever = question.task == "hint", toolkit.retriever
    if not wants_hint and not any(page.hints_only for page in toolkit.retriever.outline.pages):
        return Exercises()
    own = f"{question.selected_text or ''} {question.text}"
    said = own if values_in([own]) and not wants_hint else f"{_stuck_on(question, wants_hint)} {own}"
    named, rest, _ = mentioned(said, toolkit.retriever.outline, here, retriever.lexicon)
    pages = named.pages if named else [here] if here else []
    exercises, positions = retriever.exercises, dict[str, int]()
    alike = exercises.like(said, _MOST_SHOWN)
    if wants_hint and pages and not pages[0].hints_only and not any(_is_same(said, one, exercises) for one in alike):
        exercises, positions = _of_open_page(pages[0], toolkit)
        alike = exercises.like(said, _MOST_SHOWN)
    similar = [one for one in alike if exercises.likeness(said, one) >= _RELATED]
    same = [one for one in similar if _is_same(said, one, exercises)]
    on_page = exercises.on(pages)
    numbers = _NUMBER.findall(rest)
    by_number = [one for number in reversed(numbers) for one in on_page if one.number == number]
    meant = same or by_number or (on_page if len(on_page) == 1 else [])
    # "I hand in hw 2 late, and would have had 90" names the page, but its number is the reader's own.
    is_named = bool(named and on_page) and bool(by_number or not numbers)
    shown = list(dict.fromkeys([*meant, *similar, *on_page]))[:_MOST_SHOWN]
    if positions and not meant:
        return Exercises()
    return Exercises(
        statements=tuple(f"{one.page.title}: {one.text[:_STATEMENT_CHARACTERS]}" for one in shown),
        topic=meant[0].text if meant and (wants_hint or same or is_named) else "",
        is_asked=bool(same) and question.task not in ("summary", "quiz"),
        is_graded=bool(same or is_named or (wants_hint and meant)),
        solved_in=range(positions[meant[0].text], pages[0].stop) if positions else range(0),
    )


def _of_open_page(page: OutlinePage, toolkit: Toolkit) -> tuple[SetExercises, dict[str, int]]:
    """Its exercises, and the position of each. Its solutions are in the index, and a hint is better without them."""
    lexicon, chunks = toolkit.retriever.lexicon, toolkit.retriever.index.at_positions([page.positions], _MOST_CHUNKS)
    found = divide_page(chunks, lexicon.analyzer).statements if chunks else ()
    return SetExercises([(page, one) for one in found], lexicon), {one.text: one.position for one in found}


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
