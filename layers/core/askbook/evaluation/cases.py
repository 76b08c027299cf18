"""The labelled questions of a question file."""

import difflib
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from askbook.errors import SourceError
from askbook.evaluation.entries import entries_in, file_bytes, validated
from askbook.models.answers import Question, Turn
from askbook.models.base import Frozen
from askbook.models.gate import QUESTION_FILES

_REMARKS = ("note", "notes", "comment", "style")


def _listed(separators: str) -> BeforeValidator:
    """Accept a list, or one string of separated items, as a spreadsheet cell must be."""

    def split(value: object) -> object:
        items = re.split(separators, str(value)) if isinstance(value, str | int | float) else value
        return [item for item in items if str(item).strip()] if isinstance(items, list) else items

    return BeforeValidator(split)


SentenceList = Annotated[tuple[str, ...], _listed(r"[;|\n]")]
# A comma between digits belongs to the number.
Phrases = Annotated[tuple[str, ...], _listed(r"[;|\n]|(?<!\d),|,(?!\d)")]


class Gold(Frozen):
    """A place that answers the question: a page, the words on it, or both."""

    page: str | None = None
    evidence: str | None = None


class Case(Frozen):
    """An answer must hold every one of `contains`, and any one of `answers`."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: str
    question: str = Field(min_length=1, max_length=2000)
    history: SentenceList = ()
    selected_text: str | None = None
    page_url: str | None = None
    kind: str | None = None
    answerable: bool = True
    out_of_scope: bool = False
    contains: Phrases = ()
    pages: Phrases = ()
    reference: str | None = None
    page: str | None = None
    evidence: str | None = None
    also: tuple[Gold, ...] = ()
    answers: SentenceList = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.out_of_scope and (self.contains or self.pages):
            raise ValueError("a question that is out of scope cannot expect words or pages")
        return self

    @property
    def in_scope(self) -> bool:
        return self.answerable and not self.out_of_scope

    @property
    def group(self) -> str:
        """What the report files the question under."""
        return self.kind or ("answerable" if self.in_scope else "out-of-scope")

    @property
    def recent_history(self) -> tuple[str, ...]:
        """The earlier questions that are asked again, each at the price of an answer."""
        return self.history[-2:]

    @property
    def golds(self) -> tuple[Gold, ...]:
        own = Gold(page=self.page, evidence=self.evidence)
        return tuple(gold for gold in (own, *self.also) if gold.page or gold.evidence)

    @property
    def expected_pages(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.pages, *(gold.page for gold in self.golds if gold.page))))

    @property
    def expected_words(self) -> tuple[str, ...]:
        return self.contains or self.answers or tuple(gold.evidence for gold in self.golds if gold.evidence)

    @property
    def searchable(self) -> bool:
        """Whether the labels say what a search should bring back."""
        return self.in_scope and bool(self.expected_pages or self.expected_words)

    def as_question(self, history: Sequence[Turn] = ()) -> Question:
        """Without a `history`, the earlier questions have no answers, which a search does not need."""
        turns = tuple(history or (Turn(question=asked, answer="", status="quoted") for asked in self.recent_history))
        return Question(text=self.question, history=turns, selected_text=self.selected_text, page_url=self.page_url)


def read_questions(path: Path) -> list[Case]:
    """The questions in a file, or in the question file of a book's folder."""
    if path.is_dir():
        path = next((path / name for name in QUESTION_FILES if (path / name).is_file()), path / QUESTION_FILES[0])
    return parse_questions(str(path), file_bytes(path))


def parse_questions(name: str, data: bytes) -> list[Case]:
    """A misspelt field is an error, since the question would otherwise pass without its label."""
    entries, known = entries_in(name, data, "question"), list(Case.model_fields)
    for place, fields in entries:
        for key in fields:
            if (meant := difflib.get_close_matches(key, known, 1, 0.8)) and meant[0] not in fields:
                raise SourceError(f"{name}, {place}: there is no field `{key}`. Did you mean `{meant[0]}`?")
    if unknown := sorted({key for _, fields in entries for key in fields}.difference(known, _REMARKS)):
        logging.getLogger(__name__).warning("%s: ignored %r. The fields are %s.", name, unknown, ", ".join(known))
    return [validated(Case, name, place, fields) for place, fields in entries]
