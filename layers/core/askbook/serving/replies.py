"""The replies that are not answers."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from askbook.models.answers import Turn
from askbook.models.base import Frozen
from askbook.models.editions import DEFAULT_BOOK


class PastTurn(Turn):
    withheld: bool = Field(False, description="`answer` is empty, because it came from an edition that is not live.")


class Conversation(Frozen):
    session_id: str
    book: str = DEFAULT_BOOK
    turns: tuple[PastTurn, ...] = Field(description="Oldest first.")


class Health(Frozen):
    """Only a reader who may read the book is told of its edition."""

    status: Literal["ok"] = "ok"
    book: str | None = None
    edition: str | None = None
    pages: int | None = None
    chunks: int | None = None
    published_at: datetime | None = None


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


class InstructorNote(Frozen):
    """`answer_ids` are those of the request that it answers. `url` is relative to the API."""

    answer_ids: tuple[str, ...]
    title: str
    text: str
    url: str


class InstructorNotes(Frozen):
    notes: tuple[InstructorNote, ...]
