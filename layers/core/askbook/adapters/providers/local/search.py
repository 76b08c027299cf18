"""The local embedders and rerankers: one pair for English, and one for every other language."""

import threading
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from askbook.adapters.providers import local
from askbook.adapters.providers.local.encoder import Encoder, Encoding
from askbook.adapters.providers.local.files import load_tokenizer, model_file
from askbook.errors import TextTooLong
from askbook.models.vectors import Embedded, InputType, Reranked
from askbook.ports import TIMEOUT, Price, Scale
from askbook.text.scripts import without_reading_aids

# The ids of XLM-RoBERTa's special tokens.
_START, _END, _UNKNOWN = 0, 2, 3


class _LocalModel:
    """`weights` is the model's name on Hugging Face. Each `scale` is fitted to labelled questions."""

    provider = "local"
    price = Price()
    weights: str
    max_tokens: int
    tokenizer: Any = staticmethod(load_tokenizer)

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Encoder] | None = None

    def load(self) -> tuple[Any, Encoder]:
        """Download and convert the model if need be, and get it ready."""
        with self._lock:
            self._loaded = self._loaded or (self.tokenizer(self.weights, self.max_tokens), Encoder(self.weights))
            return self._loaded


class LocalEmbedder(_LocalModel):
    # Editions and the vector cache know the model by the name of its ONNX copy, whose vectors match these.
    name = local.EMBED_MODEL
    weights = "sentence-transformers/all-MiniLM-L6-v2"
    max_tokens = 256
    scale = Scale(0.35, 0.2)

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        tokenizer, encoder = self.load()
        encoded = [tokenizer.encode(text) for text in texts]
        if input_type == "search_document" and any(tokens.overflowing for tokens in encoded):
            raise TextTooLong(f"A passage is over the {self.max_tokens} tokens that {self.name} reads.")
        means = [states.mean(axis=0) for states in encoder.states(encoded)]
        vectors = [(mean / np.linalg.norm(mean)).tolist() for mean in means]
        return Embedded(vectors, tokens=sum(len(tokens.ids) for tokens in encoded))


class LocalReranker(_LocalModel):
    """A cross-encoder, which scores a question and a passage together."""

    name = weights = local.RERANK_MODEL
    max_tokens = 320
    scale = Scale(-7.0, 5.0)

    def rerank(self, query: str, documents: Sequence[str], timeout: float = TIMEOUT) -> Reranked:
        tokenizer, encoder = self.load()
        pairs = [tokenizer.encode(query, document) for document in documents]
        logits = encoder.logits(pairs).astype(float)
        return Reranked((1 / (1 + np.exp(-logits))).tolist(), tokens=sum(len(pair.ids) for pair in pairs))


class _Tokenizer:
    """XLM-RoBERTa's, for both models. SentencePiece loads it in far less time and memory than `tokenizers` does."""

    def __init__(self, model: str, max_tokens: int) -> None:
        self._pieces = _sentencepiece()
        self._max_tokens = max_tokens

    def encode(self, text: str, pair: str | None = None) -> Encoding:
        ids = self._ids(text)
        if pair is not None:
            second = self._ids(pair)
            ids = [*ids[: max(self._max_tokens // 2, self._max_tokens - 4 - len(second))], _END, _END, *second]
        kept = [_START, *ids[: self._max_tokens - 2], _END]
        return SimpleNamespace(ids=kept, type_ids=[0] * len(kept), overflowing=len(ids) > self._max_tokens - 2)

    def _ids(self, text: str) -> list[int]:
        # The models' ids are SentencePiece's plus one, except for the unknown token.
        return [piece + 1 if piece else _UNKNOWN for piece in self._pieces.encode(without_reading_aids(text))]


@cache
def _sentencepiece() -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_file=str(model_file(local.MULTILINGUAL_EMBED_MODEL, "sentencepiece.bpe.model")))


class MultilingualEmbedder(LocalEmbedder):
    name = weights = local.MULTILINGUAL_EMBED_MODEL
    # Twice what the chunker aims for, since it only estimates this model's tokens.
    max_tokens = 512
    tokenizer = _Tokenizer


class MultilingualReranker(LocalReranker):
    name = weights = local.MULTILINGUAL_RERANK_MODEL
    scale = Scale(-3.5, 4.0)
    tokenizer = _Tokenizer
