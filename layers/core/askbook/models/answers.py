"""What a reader asks, and what comes back."""

from datetime import UTC, date, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from askbook.models.base import Frozen
from askbook.models.book import Passage

NOT_FOUND = "Information not found in the book."

Status = Literal["answered", "quoted", "not_found"]
Mode = Literal["direct", "agent"]
TaskName = Literal["answer", "summary", "quiz", "hint"]
Support = Literal["supported", "doubtful", "unchecked"]
ClaimKind = Literal["book", "worked"]
Degraded = Literal["embedder", "reranker", "generator", "verifier", "sessions", "budget"]


class Claim(Frozen):
    text: str = Field(description="Markdown: prose with `code` and $TeX$, a list item, a table or a code block.")
    citations: tuple[int, ...] = Field(description="The `n` of each citation that supports the claim.")
    uncertain: bool = Field(False, description="Whether `support` is `doubtful`.")
    support: Support = Field(
        "unchecked", description="Whether the claim follows from its quotes; `unchecked` if no check of meaning ran."
    )
    kind: ClaimKind = Field("book", description="`worked` if it applies what its quotes say to the reader's own case.")


class CitedFigure(Frozen):
    url: str = Field(description="A PNG or JPEG, relative to the API. It needs sign-in, as a question does.")
    caption: str = Field(description="Markdown: its caption, or else its description or the text beside it.")


class Citation(Frozen):
    n: int
    label: str
    quote: str = Field(description="The book's own words.")
    url: str = Field(description="Opens the section and highlights the quote.")
    path: str
    title: str
    section: tuple[str, ...]
    chunk_id: str
    figure: CitedFigure | None = Field(None, description="The picture that the quote goes with.")
    transcribed: bool = Field(False, description="The quote is a model's reading of a scanned page.")


class Related(Frozen):
    """A section of the book, to read."""

    label: str
    url: str
    path: str
    title: str
    section: tuple[str, ...]


class QuizItem(Frozen):
    question: str
    choices: tuple[str, ...] = Field((), description="Empty for a short answer.")
    answer: str
    citations: tuple[int, ...] = Field(description="The `n` of each citation that decides the answer.")
    support: Support = Field("supported", description="`unchecked` if a model wrote it and no check of meaning ran.")


class Draft(Frozen):
    """An answer before it is given to one reader in one session."""

    status: Status
    answer: str = Field(description="`claims`, rendered as text.")
    claims: tuple[Claim, ...] = ()
    citations: tuple[Citation, ...] = ()
    related: tuple[Related, ...] = ()
    task: TaskName = "answer"
    closest: bool = Field(False, description="The quotes are the closest that was found, and may not be the answer.")
    notice: str | None = Field(None, description="A line for the reader that claims nothing about the subject.")
    small_talk: bool = Field(False, description="The message was no question, so `notice` is the whole reply.")
    suggestions: tuple[str, ...] = Field((), description="Up to three questions that the book does answer.")
    quiz: tuple[QuizItem, ...] = ()


class ClaimCounts(Frozen):
    """What became of the claims that a model wrote. A repeated claim counts once."""

    written: int = 0
    supported: int = Field(0, description="Includes those that were re-cited.")
    recited: int = Field(0, description="Supported, but by other spans than the model cited.")
    doubtful: int = 0
    unchecked: int = 0
    dropped: int = 0
    citations_offered: int = 0
    citations_valid: int = 0

    def __add__(self, other: "ClaimCounts") -> "ClaimCounts":
        return ClaimCounts(**{name: count + getattr(other, name) for name, count in self})


class Diagnostics(Frozen):
    """What the logs say of an answer. `dropped` holds the claims that the checks took out."""

    prompt_version: str | None = None
    relevance: float | None = None
    off_topic: bool = False
    claims: ClaimCounts = ClaimCounts()
    dropped: tuple[str, ...] = ()
    nearest: Related | None = None


class Result(Frozen):
    """What a task returns. `faults` gives, for each step that was skipped, the reason."""

    draft: Draft
    diagnostics: Diagnostics = Diagnostics()
    faults: dict[Degraded, str] = Field({})


class Answer(Draft):
    answer_id: str
    session_id: str
    edition: str
    book: str = "default"
    contact: str | None = Field(None, description="On a refusal, where the book's author says to ask instead.")
    degraded: tuple[Degraded, ...] = Field((), description="Configured steps that were skipped.")


class Turn(Frozen):
    """One remembered exchange."""

    question: str
    answer: str
    status: Status
    chunk_ids: tuple[str, ...] = Field((), description="The passages that the answer cited.")
    selected_text: str | None = None
    task: TaskName = "answer"


class Question(Frozen):
    """A question with its context. `history` is oldest first. `as_of` stands in for the present time."""

    text: str
    history: tuple[Turn, ...] = ()
    selected_text: str | None = None
    page_url: str | None = None
    mode: Mode = "direct"
    task: TaskName | None = None
    as_of: datetime | None = None

    def today(self, timezone: str | None) -> date:
        return (self.as_of or datetime.now(UTC)).astimezone(ZoneInfo(timezone) if timezone else UTC).date()


class ScoredPassage(Passage):
    score: float = Field(description="Orders the passages of one reply; not comparable between replies.")


class SearchResult(Frozen):
    passages: tuple[ScoredPassage, ...]
    edition: str
    book: str = "default"
    degraded: tuple[Degraded, ...] = ()
