"""What publishing and answering need from the world.

Every implementation is thread safe, retries nothing, and raises only `askbook.errors`. Timeouts are in seconds.
"""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypedDict, Unpack

from askbook.models.book import Chunk
from askbook.models.editions import Edition
from askbook.models.prompts import Json, OnText, Prompt, Reply
from askbook.models.vectors import Embedded, Engine, Hit, InputType, Point, Ranges, Reranked, Search
from askbook.models.verdicts import Verifier
from askbook.settings import Settings

TIMEOUT = 60.0


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float = 0.0
    output: float = 0.0


class Scale(NamedTuple):
    """Puts a model's scores on a common scale, where 0 is borderline and 1 is clearly relevant."""

    borderline: float
    spread: float

    def strength(self, score: float) -> float:
        return (score - self.borderline) / self.spread


@dataclass(frozen=True)
class EmbedderSpec:
    """What is known of an embedder without loading it. `batch` is the most texts in a call.

    `multilingual` is set when the book or its author calls for models, reranker included, that read any language.
    """

    provider: str
    name: str
    max_tokens: int
    batch: int
    multilingual: bool = False


class Model(Protocol):
    """Every `provider` but "local" is paid for. `price` is zero if it is not known."""

    provider: str
    name: str
    price: Price


class Embedder(Model, Protocol):
    scale: Scale  # Of its cosines.

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        """Embed one batch. A query over the limit is cut; a document over it raises TextTooLong."""


class Reranker(Model, Protocol):
    scale: Scale  # Of the log-odds of its scores.

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked: ...


class Generator(Model, Protocol):
    def generate(self, prompt: Prompt, timeout: float = TIMEOUT, on_text: OnText | None = None) -> Reply:
        """Return text or tool calls. A blocked, cut or empty reply raises BadReply.

        With `on_text` the reply is streamed, and it is given all the text so far each time that more comes.
        """


class IndexReader(Protocol):
    """Collections of points. Reading one that does not exist raises CollectionMissing."""

    def search(self, collection: str, searches: Sequence[Search], timeout: float = 10) -> list[list[Hit]]:
        """Run several searches in one round trip; each list is best first."""

    def in_order(
        self, collection: str, address: str | None, within: Ranges | None, limit: int, timeout: float = 10
    ) -> list[Chunk]:
        """The first chunks in reading order that have the `address` and lie `within` the ranges, if those are given."""

    def fetch(self, collection: str, chunk_ids: Sequence[str], timeout: float = 10) -> list[Chunk]:
        """Those of the chunks that exist, in the order asked."""


class Index(IndexReader, Protocol):
    def create(self, collection: str, dimensions: int) -> None:
        """Make the collection and its payload indexes, unless they exist."""

    def upsert(self, collection: str, points: Sequence[Point]) -> None: ...

    def finish(self, collection: str) -> Engine:
        """Put the collection in its final form, after the last upsert. Calling it again changes nothing."""

    def count(self, collection: str, timeout: float = 10) -> int: ...

    def verify(self, collection: str) -> int:
        """Count after reading what is stored afresh. Any damage raises CollectionMissing."""

    def collections(self) -> list[str]: ...

    def drop(self, collection: str) -> None:
        """Delete the collection, if it exists."""

    def close(self, collection: str) -> None:
        """Free what this process holds of the collection. A later search opens it again."""


class Blobs(Protocol):
    """Bytes under keys such as `runs/7/pages.json`. A write is whole or absent."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...

    def delete(self, keys: Sequence[str]) -> None: ...

    def sizes(self, prefix: str) -> dict[str, int]:
        """The size of each blob under the prefix, in key order."""


# A group and a name within it. On AWS, permissions are granted by group.
Key = tuple[str, str]


@dataclass(frozen=True)
class Record:
    value: Json
    revision: int


def new_revision() -> int:
    """Random, so that a record that was deleted and made again never matches a revision read before."""
    return secrets.randbits(52) + 1


class State(Protocol):
    """Small records, strongly consistent. Past `expires_at` (epoch seconds) one counts as absent, even if stored."""

    def get(self, key: Key) -> Record | None: ...

    def put(self, key: Key, value: Json, expires_at: float | None = None) -> None: ...

    def replace(self, key: Key, value: Json, revision: int | None, expires_at: float | None = None) -> bool:
        """Write only if the record still has `revision` (None: is absent), and say whether it did."""

    def delete(self, key: Key) -> None: ...

    def take(self, key: Key, amount: int, limit: int, expires_at: float) -> bool:
        """Add to a counter, unless that would pass `limit`, and say whether it did. Never reuse an expired key."""

    def scan(self, group: str) -> Iterator[tuple[str, Json]]:
        """The name and value of each record of the group, by name."""


@dataclass(frozen=True)
class Response:
    """Header names are in lower case. `body` is None if it was over the limit."""

    status: int
    headers: Mapping[str, str]
    body: bytes | None


class Fetcher(Protocol):
    def get(self, url: str, headers: Mapping[str, str], max_bytes: int, timeout: float) -> Response:
        """One request, with no redirect followed. No reply, or no whole reply within `timeout`, raises Unavailable."""


class Overrides(TypedDict, total=False):
    embedder: Embedder
    reranker: Reranker | None
    generators: tuple[Generator, ...]
    verifier: Verifier | None
    index: Index
    blobs: Blobs
    state: State
    fetcher: Fetcher


class Ports(Protocol):
    """Every port of one installation. `askbook.wiring` builds each on first use."""

    def replace(self, **overrides: Unpack[Overrides]) -> "Ports":
        """A copy with these ports in place of its own."""

    def secret(self, field: str) -> str | None:
        """A secret setting, from the environment or the key store. Raises if the store cannot be read."""

    def for_language(self, language: str, multilingual: bool = False) -> "Ports":
        """A copy with the models for a new edition. `multilingual` asks for multilingual ones even for English."""

    def for_edition(self, edition: Edition) -> "Ports":
        """A copy with the models that made the edition. If those cannot be used here, `embedder.name` differs."""

    @property
    def settings(self) -> Settings: ...
    @property
    def embedder_spec(self) -> EmbedderSpec: ...
    @property
    def chunking_spec(self) -> EmbedderSpec: ...
    @property
    def embedder(self) -> Embedder: ...
    @property
    def reranker(self) -> Reranker | None: ...
    @property
    def generators(self) -> tuple[Generator, ...]: ...
    @property
    def verifier(self) -> Verifier | None: ...
    @property
    def index(self) -> Index: ...
    @property
    def blobs(self) -> Blobs: ...
    @property
    def state(self) -> State: ...
    @property
    def fetcher(self) -> Fetcher: ...
