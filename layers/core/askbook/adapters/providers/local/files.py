"""Fetches a local model's files from Hugging Face, by name."""

import logging
from pathlib import Path
from typing import Any

from askbook.errors import Rejected

_log = logging.getLogger(__name__)


def model_file(model: str, name: str) -> Path:
    """The file from the Hugging Face cache, downloaded only if it is not there."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    cached = try_to_load_from_cache(model, name)
    if isinstance(cached, str):
        return Path(cached)
    _log.info("Downloading %s of %s, once.", name, model)
    try:
        # Fails at once when offline, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(model, name), timeout=60)
        return Path(hf_hub_download(model, name))
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise Rejected(
            f"There is no network connection to Hugging Face, and no cached copy of the model {model} "
            f"({type(error).__name__}). Connect once to download it; after that askbook works offline."
        ) from None


def load_tokenizer(model: str, max_tokens: int) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer
