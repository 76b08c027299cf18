"""The local embedder for English: all-MiniLM-L6-v2."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from askbook.adapters.providers.local import COSINE_SCALE, EMBED_MODEL
from askbook.adapters.providers.local.encoder import Encoder
from askbook.adapters.providers.local.files import load_tokenizer
from askbook.errors import TextTooLong
from askbook.models.vectors import Embedded, InputType
from askbook.ports import TIMEOUT, Price


class LocalEmbedder:
    provider = "local"
    # Editions and the vector cache know the model by the name of its ONNX copy, whose vectors match these.
    name = EMBED_MODEL
    weights = "sentence-transformers/all-MiniLM-L6-v2"
    max_tokens = 256
    price = Price()
    scale = COSINE_SCALE

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Encoder] | None = None

    def load(self) -> tuple[Any, Encoder]:
        """Download and convert the model if need be, and get it ready."""
        with self._lock:
            self._loaded = self._loaded or (self._load_tokenizer(), Encoder(self.weights))
            return self._loaded

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        tokenizer, encoder = self.load()
        encoded = [tokenizer.encode(text) for text in texts]
        if input_type == "search_document" and any(tokens.overflowing for tokens in encoded):
            raise TextTooLong(f"A passage is over the {self.max_tokens} tokens that {self.name} reads.")
        means = [states.mean(axis=0) for states in encoder.states(encoded)]
        vectors = [(mean / np.linalg.norm(mean)).tolist() for mean in means]
        return Embedded(vectors, tokens=sum(len(tokens.ids) for tokens in encoded))

    def _load_tokenizer(self) -> Any:
        return load_tokenizer(self.weights, self.max_tokens)
