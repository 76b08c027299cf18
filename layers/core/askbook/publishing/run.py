"""What a stage is given: the `Run`, a small record that passes from stage to stage, and the `Job` to work with."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from askbook.models.base import FORMAT, Frozen, Stored
from askbook.models.config import ConfigFile
from askbook.models.editions import DEFAULT_BOOK, BookFacts, Edition
from askbook.models.gate import GateReport
from askbook.ports import Ports

Stage = Literal["clean", "chunk", "embed", "upsert"]
RunStatus = Literal["running", "published", "unchanged", "checked", "rebuilt", "superseded", "failed"]
Activity = Literal["crawl", "read", "transcribe", "chunk", "embed", "index", "check"]
# Begins the source of a book that is uploaded on the instructor's page. What follows names a version of its material.
MATERIAL = "teach:"


def is_material(source: str) -> bool:
    return source.startswith(MATERIAL)


class Request(Frozen):
    """`source` names a whole book. After a rollback, requests that are not `explicit` are ignored.

    With `notes_only` the source is not read: the live edition is published again with the instructor's present notes.
    """

    source: str
    book: str = DEFAULT_BOOK
    base_url: str | None = None
    config: ConfigFile | None = None
    explicit: bool = False
    force: bool = False
    reveal: bool = False
    notes_only: bool = False


class Run(BookFacts, Stored):
    """Cursors, counts and the fields of the edition being made. The text and the vectors stay in Blobs.

    `more` asks for the same stage again. A `check` builds an edition and commits nothing. A run that `rebuilds` an
    edition makes a new collection for it from what Blobs holds. `source_version` identifies the files being read.
    `untranscribed` is set when a model left scans unread, to the remedy for those that it did not try.
    """

    id: str
    ticket: int
    collection: str
    request: Request
    check: bool = False
    rebuilds: str | None = None
    status: RunStatus = "running"
    more: bool = False
    source_version: str = ""
    batches: int = 0
    untranscribed: str = ""
    pages: int = 0
    chunks: int = 0
    digest: str = ""
    provider: str = ""
    embedder: str = ""
    embedded: int = 0
    dimensions: int = 0
    indexed: int = 0

    @property
    def edition(self) -> str:
        return self.rebuilds or self.id

    @property
    def version(self) -> str:
        return hashlib.sha256(f"{FORMAT}\0{self.embedder}\0{self.digest}".encode()).hexdigest()

    def key(self, name: str) -> str:
        """Where Blobs holds a file that only this run needs."""
        return f"runs/{self.id}/{name}"

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


@dataclass(frozen=True)
class Progress:
    """`done` of `total` pages or chunks. `total` is None when it is not known."""

    activity: Activity
    done: int = 0
    total: int | None = None


@dataclass(frozen=True)
class Waiting:
    """A passing fault, and how long until the next try."""

    cause: str
    seconds: float


ProgressListener = Callable[[Progress | Waiting], None]

# Takes the ports, the question file's name and bytes, the new edition, the live one, and a function that it asks
# after each question whether to stop. If it stopped it returns None, and the next call goes on from there.
Gate = Callable[[Ports, str, bytes, Edition, Edition | None, Callable[[], bool]], GateReport | None]


def ignore(event: Progress | Waiting) -> None:
    """The listener of a run that nobody watches."""


@dataclass(frozen=True)
class Job:
    """A stage asks `out_of_time` only after each step, so that every call gets something done."""

    ports: Ports
    out_of_time: Callable[[], bool] = lambda: False
    gate: Gate | None = None
    tell: ProgressListener = ignore
