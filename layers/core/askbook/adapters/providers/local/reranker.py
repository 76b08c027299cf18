"""The local cross-encoders, which score a question and a passage together."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from askbook.adapters.providers.local import RERANK_MODEL, RERANK_SCALE
from askbook.adapters.providers.local.encoder import Encoder
from askbook.adapters.providers.local.files import load_tokenizer
from askbook.models.vectors import Reranked
from askbook.ports import TIMEOUT, Price

MAX_TOKENS = 320


class LocalReranker:
    """The ms-marco MiniLM, for English."""

    provider = "local"
    name = RERANK_MODEL
    price = Price()
    scale = RERANK_SCALE

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Encoder] | None = None

    def load(self) -> tuple[Any, Encoder]:
        """Download and convert the model if need be, and get it ready."""
        with self._lock:
            self._loaded = self._loaded or (self._load_tokenizer(), Encoder(self.name))
            return self._loaded

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked:
        tokenizer, encoder = self.load()
        pairs = [tokenizer.encode(query, document) for document in documents]
        logits = encoder.logits(pairs)[:, 0].astype(float)
        return Reranked((1 / (1 + np.exp(-logits))).tolist(), tokens=sum(len(pair.ids) for pair in pairs))

    def _load_tokenizer(self) -> Any:
        return load_tokenizer(self.name, MAX_TOKENS)
