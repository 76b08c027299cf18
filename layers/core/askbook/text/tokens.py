"""Counts tokens as the embedders do, with no download."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from askbook.text.scripts import HAN, HANGUL, HIRAGANA, KATAKANA, MARKS, ScriptPattern

# WordPiece gives one unknown token for a longer word, which would let a blob of any size pass as one token.
_BLOB = re.compile(r"[^\W_]{100,}")
# About one token each of XLM-RoBERTa, whose vocabulary the multilingual embedders use.
_MULTILINGUAL_TOKEN = ScriptPattern(
    rf"[{HAN}{HANGUL}]|[{HIRAGANA}{KATAKANA}]{{1,2}}|(?:[^\W\d_{HAN}{HANGUL}{HIRAGANA}{KATAKANA}]|[{MARKS}]){{1,4}}|\d{{1,3}}|\S"
)


@cache
def vocabulary() -> dict[str, int]:
    """The vocabulary of Google's bert-base-uncased (Apache 2.0)."""
    lines = files("askbook.text").joinpath("wordpiece.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")
    return dict(zip(lines, range(len(lines)), strict=True))


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    tokenizer = Tokenizer(models.WordPiece(vocabulary(), unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def count_tokens(text: str) -> int:
    """The number of tokens for an English BERT model. Texts joined by white space count as the sum of their counts."""
    return len(_tokenizer().encode(text)) + sum(len(blob) for blob in _BLOB.findall(text))


def estimate_multilingual_tokens(text: str) -> int:
    """Estimated from the length of each word, since the multilingual models' vocabulary would add 5 MB."""
    return len(_MULTILINGUAL_TOKEN.for_text(text).findall(text))
