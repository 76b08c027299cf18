"""What a client may send. HTTP, the CLI and Python share these checks."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from askbook.errors import RequestError
from askbook.models.answers import Mode, Question, TaskName, Turn
from askbook.models.base import Frozen

R = TypeVar("R", bound=Frozen)

_ID_PATTERN = r"^[A-Za-z0-9_-]+$"
_NOT_BLANK = r"[^\x00-\x20\x7f-\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]"
_PATTERN_ADVICE = {_ID_PATTERN: "may hold only letters, digits, - and _", _NOT_BLANK: "is blank"}


def _whole(value: object) -> object:
    """Accept 5.0 for 5, since JSON has only one kind of number."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Count = Annotated[int, Field(ge=1, le=20, strict=True), BeforeValidator(_whole)]
Id = Annotated[str, Field(min_length=1, max_length=64, pattern=_ID_PATTERN)]
Words = Annotated[str, Field(min_length=1, max_length=2000, pattern=_NOT_BLANK)]
Address = Annotated[str, Field(max_length=2000)]
PageName = Annotated[str, Field(min_length=1, max_length=2000, pattern=_NOT_BLANK)]


class Scope(Frozen):
    """Part of a book. A page or folder is named by its path or its URL, and a section by its heading's URL."""

    # Reject unknown keys, or a typo in `scope` would search the whole book.
    model_config = ConfigDict(extra="forbid")

    within: tuple[PageName, ...] = Field((), max_length=100, description="Only these pages, folders or sections.")
    up_to: PageName | None = Field(None, description="The last page allowed, in reading order.")


class BookRequest(Frozen):
    """Says which book, version and locale a request is for."""

    book: Id | None = Field(
        None, description="Absent: the book whose address holds `page_url`, else `default`, else the only book."
    )
    page_url: Address | None = Field(
        None, description="The page being read. It is favoured, and its version and locale are used."
    )


class AskRequest(BookRequest):
    question: Words
    session_id: Id | None = Field(None, description="From an earlier answer. An unknown id starts a new session.")
    selected_text: str | None = Field(
        None, max_length=5000, description="Words of the book that the question is about."
    )
    mode: Mode = Field("direct", description="`agent` lets the model search several times, and costs more.")
    scope: Scope | None = None
    task: TaskName | None = Field(None, description="Absent: read from the question.")
    retry: bool = Field(False, strict=True, description="Replace the session's last turn, if it asked the same.")
    browser_id: Id | None = Field(
        None, description="A random id that the client keeps, so that readers at one address each have their own limit."
    )

    def as_question(self, history: tuple[Turn, ...] = ()) -> Question:
        selected = (self.selected_text or "").strip() or None
        return Question(
            text=self.question.strip(),
            history=history,
            selected_text=selected,
            page_url=self.page_url or None,
            mode=self.mode,
            task=self.task,
        )


class SearchRequest(BookRequest):
    query: Words
    k: Count = Field(5, description="How many passages to return.")
    history: list[Words] = Field([], max_length=5, description="Earlier questions, oldest first.")
    scope: Scope | None = None

    def as_question(self) -> Question:
        turns = tuple(Turn(question=earlier, answer="", status="quoted") for earlier in self.history)
        return Question(text=self.query.strip(), history=turns, page_url=self.page_url or None)


class HandoffRequest(Frozen):
    answer_id: Id
    comment: str | None = Field(None, max_length=2000, description="Only the instructor sees it.")
    book: Id | None = Field(None, description="The answer's `book`. Absent: every book's log is tried.")


class FeedbackRequest(HandoffRequest):
    helpful: bool = Field(strict=True)


class NotesRequest(BookRequest):
    answer_ids: str = Field(max_length=2000, description="Those that were handed off, separated by commas.")


class SessionRequest(Frozen):
    session_id: Id


class BooksRequest(Frozen):
    """It has no fields."""


def checked(kind: type[R], /, **fields: object) -> R:
    """Build a request, or raise a RequestError that names each wrong field."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise RequestError(explain(error.errors())) from None


def explain(faults: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's findings in plain words, without repeating what was sent."""
    return f"The request is wrong: {'; '.join(map(_explain_one, list(faults)[:5]))}. Correct it and send it again."


def _explain_one(fault: Mapping[str, Any]) -> str:
    field = ".".join(map(str, fault["loc"])) or "body"
    advice = {
        "missing": "is required",
        "extra_forbidden": "is not a field",
        "tuple_type": "should be a list",
        "model_type": "should be an object",
        "string_too_short": "is empty",
        "string_unicode": "is not valid Unicode",
        "string_pattern_mismatch": _PATTERN_ADVICE.get(fault.get("ctx", {}).get("pattern", "")),
    }.get(fault["type"])
    return f"`{field}` {advice or fault['msg'].partition(' ')[2].replace(' after validation', '')}"
