"""The exercises of the `hints_only` pages in view. The index gives none of their text, and this gives no solution."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from askbook.editions.exercises import Statement
from askbook.languages import Lexicon
from askbook.models.outline import OutlinePage


@dataclass(frozen=True)
class SetExercise:
    """`number` is as the page gives it, such as "2" or "1.3", or empty. `text` is the statement, with its label."""

    page: OutlinePage
    number: str
    text: str


class SetExercises:
    def __init__(self, found: Sequence[tuple[OutlinePage, Statement]] = (), lexicon: Lexicon | None = None) -> None:
        self._wordings = {SetExercise(page, each.number, each.text): each.wording for page, each in found}
        self._lexicon = lexicon or Lexicon()

    def on(self, pages: Iterable[OutlinePage]) -> list[SetExercise]:
        """The exercises of those pages, in reading order."""
        paths = {page.path for page in pages}
        return [exercise for exercise in self._wordings if exercise.page.path in paths]

    def like(self, text: str, k: int) -> list[SetExercise]:
        """The `k` exercises most like the text, best first. One that shares no word with it is left out."""
        said = set(self._lexicon.analyzer.terms(text))
        scores = {
            exercise: self._lexicon.coverage(said, wording) + self._lexicon.coverage(statement, said)
            for exercise, (statement, wording) in self._terms.items()
            if not said.isdisjoint(wording)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)[:k]

    def likeness(self, text: str, exercise: SetExercise) -> float:
        """The share of the statement's words that the text has, from 0 to 1. Rare words count for more."""
        return self._lexicon.coverage(self._terms[exercise][0], set(self._lexicon.analyzer.terms(text)))

    @cached_property
    def _terms(self) -> dict[SetExercise, tuple[set[str], set[str]]]:
        terms = self._lexicon.analyzer.terms
        return {each: (set(terms(each.text)), set(terms(wording))) for each, wording in self._wordings.items()}
