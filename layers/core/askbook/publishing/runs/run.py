"""A request to publish, and the small record that passes from stage to stage."""

import hashlib
from typing import Any, Literal, Self

from askbook.models.base import FORMAT, Frozen, Stored
from askbook.models.config import ConfigFile
from askbook.models.editions import DEFAULT_BOOK

Stage = Literal["clean", "chunk", "embed", "upsert"]
Status = Literal["running", "published", "unchanged", "checked", "rebuilt", "superseded", "failed"]
# Begins the source of a book that is uploaded on the instructor's page. What follows names a version of its material.
MATERIAL = "teach:"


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


class Run(Stored):
    """Keys, cursors and counts; the text and the vectors stay in Blobs.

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
    status: Status = "running"
    more: bool = False
    source_version: str = ""
    batches: int = 0
    untranscribed: str = ""
    title: str = ""
    site: str = ""
    language: str = "en"
    analysis: int = 1
    multilingual: bool = False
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

    @property
    def plan_key(self) -> str:
        return self.key("plan.json.gz")

    @property
    def config_key(self) -> str:
        return self.key("config.json.gz")

    @property
    def questions_prefix(self) -> str:
        return self.key("questions/")

    def batch_key(self, batch: int) -> str:
        return self.key(f"batches/{batch}.json.gz")

    def picture_key(self, name: str) -> str:
        return self.key(f"pictures/{name}")

    def key(self, name: str) -> str:
        """Where Blobs holds a file that only this run needs."""
        return f"runs/{self.id}/{name}"

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)
