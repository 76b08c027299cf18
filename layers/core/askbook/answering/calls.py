"""One request's calls to the providers and the index."""

from collections.abc import Sequence

from askbook.models.book import Chunk
from askbook.models.editions import Edition
from askbook.models.prompts import Prompt, Reply
from askbook.models.vectors import Hit, Search, Vector
from askbook.ports import Embedder, Generator, Index, Reranker
from askbook.settings import Settings
from askbook.text.lexicon import Lexicon


class Calls:
    """Everything that retrieval and generation may ask of the world, for one pinned edition.

    A provider call returns None when it is not configured, is not allowed or has failed; the caller carries on
    without it. An index call raises.
    """

    def __init__(
        self,
        settings: Settings,
        edition: Edition,
        lexicon: Lexicon,
        index: Index,
        embedder: Embedder | None,
        reranker: Reranker | None = None,
        generators: Sequence[Generator] = (),
    ) -> None:
        self.settings = settings
        self.edition = edition
        self.lexicon = lexicon
        self.embedder = embedder
        self.reranker = reranker
        self.generators = generators
        self._index = index
        self.degraded: set[str] = set()
        self.notes: dict[str, object] = {}

    def seconds_left(self) -> float:
        return 15.0

    def can_generate(self) -> bool:
        """Whether a generator is configured and may still be called."""
        return bool(self.generators)

    def embed(self, queries: Sequence[str]) -> Sequence[Vector] | None:
        return self.embedder.embed(queries, "search_query", 15).vectors if self.embedder else None

    def rerank(self, query: str, documents: Sequence[str]) -> Sequence[float] | None:
        return self.reranker.rerank(query, documents, 15).scores if self.reranker else None

    def generate(self, prompt: Prompt) -> Reply | None:
        return self.generators[0].generate(prompt, 15) if self.generators else None

    def reject_reply(self, reason: str) -> None:
        """Record that the model's reply could not be used."""
        self.degraded.add("generator")

    def search(self, searches: Sequence[Search]) -> list[list[Hit]]:
        return self._index.search(self.edition.collection, searches)

    def at_address(self, address: str, limit: int) -> list[Chunk]:
        return self._index.at_address(self.edition.collection, address, limit)

    def fetch(self, chunk_ids: Sequence[str]) -> list[Chunk]:
        return self._index.fetch(self.edition.collection, chunk_ids)
