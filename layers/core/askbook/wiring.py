"""The one place that builds adapters. Each is imported and built on first use."""

from functools import cached_property

from askbook.ports import Blobs, Embedder, Generator, Index, Reranker, State
from askbook.settings import Settings


class Wiring:
    """The ports that the settings choose."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def embedder(self) -> Embedder:
        from askbook.adapters.local_embedder import LocalEmbedder

        return LocalEmbedder()

    @cached_property
    def reranker(self) -> Reranker | None:
        from askbook.adapters.local_reranker import LocalReranker

        return LocalReranker() if self.settings.rerank else None

    @cached_property
    def generators(self) -> tuple[Generator, ...]:
        """In order of preference."""
        return ()

    @cached_property
    def index(self) -> Index:
        raise NotImplementedError

    @cached_property
    def blobs(self) -> Blobs:
        raise NotImplementedError

    @cached_property
    def state(self) -> State:
        raise NotImplementedError
