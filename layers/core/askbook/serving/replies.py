"""The replies that are not answers."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import Field

from askbook.editions.instructor_notes import Note, notes_url
from askbook.models.answers import Turn
from askbook.models.base import Frozen
from askbook.models.editions import DEFAULT_BOOK, Edition
from askbook.serving.live import OpenEdition
from askbook.serving.scope.view import View
from askbook.serving.sessions import Session


class PastTurn(Turn):
    withheld: bool = Field(False, description="`answer` is empty, because it came from an edition that is not live.")


class Conversation(Frozen):
    session_id: str
    book: str = DEFAULT_BOOK
    turns: tuple[PastTurn, ...] = Field(description="Oldest first.")


class Health(Frozen):
    status: Literal["ok"] = "ok"
    edition: str
    book: str = DEFAULT_BOOK
    pages: int
    chunks: int
    published_at: datetime


class ListedBook(Frozen):
    id: str
    title: str
    language: str


class BookList(Frozen):
    books: tuple[ListedBook, ...]


class ListedHeading(Frozen):
    text: str
    level: int = Field(description="The page's title is level 1.")
    url: str


class ListedPage(Frozen):
    path: str
    url: str
    title: str
    place: tuple[str, ...] = Field(description='The numbers that the book shows, such as "Module 1", "Chapter 3".')
    headings: tuple[ListedHeading, ...]
    hints_only: bool = Field(False, description="Its exercises get hints, never answers, a summary or a quiz.")


class BookOutline(Frozen):
    book: str
    edition: str
    title: str
    language: str
    starters: tuple[str, ...] = Field(description="The author's questions for an empty chat.")
    pages: tuple[ListedPage, ...] = Field(description="In reading order.")
    has_model: bool = Field(description="Whether a language model writes the answers.")
    logs_questions: bool = Field(description="Whether readers' questions are kept for the author.")
    contact: str | None = Field(None, description="Where to take a personal matter.")


def conversation(session: Session, live_edition: str) -> Conversation:
    turns = tuple(
        PastTurn(**turn.model_dump(exclude={"edition"}), withheld=saved.edition != live_edition)
        for turn, saved in zip(session.history(live_edition), session.turns, strict=True)
    )
    return Conversation(session_id=session.id, book=session.book, turns=turns)


def listed_book(book: str, edition: Edition) -> ListedBook:
    return ListedBook(id=book, title=edition.title or book, language=edition.language)


class InstructorNote(Frozen):
    """`answer_ids` are those of the request that it answers. `url` is relative to the API."""

    answer_ids: tuple[str, ...]
    title: str
    text: str
    url: str


class InstructorNotes(Frozen):
    notes: tuple[InstructorNote, ...]


def instructor_notes(book: str, notes: Iterable[Note], answer_ids: Iterable[str]) -> InstructorNotes:
    asked = set(answer_ids)
    return InstructorNotes(
        notes=tuple(
            InstructorNote(answer_ids=own, title=note.title, text=note.text, url=f"{notes_url(book)}#{note.anchor}")
            for note in notes
            if (own := tuple(filter(asked.__contains__, note.answers)))
        )
    )


def book_outline(book: str, live: OpenEdition, view: View) -> BookOutline:
    listed = listed_book(book, live.edition)
    return BookOutline(
        book=book,
        edition=live.edition.id,
        title=listed.title,
        language=listed.language,
        starters=view.starters,
        pages=tuple(ListedPage.model_validate(page, from_attributes=True) for page in view.outline.pages),
        has_model=bool(live.ports.generators),
        logs_questions=live.ports.settings.question_log,
        contact=live.config.contact,
    )
