"""The local embedder and reranker for books and questions that are not in English."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from askbook.adapters.providers import local
from askbook.adapters.providers.local.embedder import LocalEmbedder
from askbook.adapters.providers.local.files import model_file
from askbook.adapters.providers.local.reranker import MAX_TOKENS, LocalReranker
from askbook.text.scripts import without_reading_aids

_START, _END, _UNKNOWN = 0, 2, 3


@dataclass(frozen=True)
class _Tokens:
    ids: list[int]
    overflowing: bool

    @property
    def type_ids(self) -> list[int]:
        return [0] * len(self.ids)


class _Tokenizer:
    """XLM-RoBERTa's, for both models. SentencePiece loads it in far less time and memory than `tokenizers` does."""

    def __init__(self, max_tokens: int) -> None:
        self._pieces = _sentencepiece()
        self._max_tokens = max_tokens

    def encode(self, text: str, pair: str | None = None) -> _Tokens:
        ids = self._ids(text)
        if pair is not None:
            second = self._ids(pair)
            ids = [*ids[: max(self._max_tokens // 2, self._max_tokens - 4 - len(second))], _END, _END, *second]
        return _Tokens([_START, *ids[: self._max_tokens - 2], _END], overflowing=len(ids) > self._max_tokens - 2)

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
    scale = local.MULTILINGUAL_COSINE_SCALE

    def _load_tokenizer(self) -> Any:
        return _Tokenizer(self.max_tokens)


class MultilingualReranker(LocalReranker):
    name = local.MULTILINGUAL_RERANK_MODEL
    scale = local.MULTILINGUAL_RERANK_SCALE

    def _load_tokenizer(self) -> Any:
        return _Tokenizer(MAX_TOKENS)
