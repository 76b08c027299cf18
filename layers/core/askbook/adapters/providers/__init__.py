"""What is known of each hosted provider without importing its SDK, so that every Lambda function can read it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from askbook.adapters.keys import ServiceKey
from askbook.adapters.providers import local
from askbook.ports import EmbedderSpec, Price
from askbook.settings import Settings

# Gemini's embedder silently cuts a text at 8,192 of its own tokens, which this many of ours never reach.
GEMINI_TOKENS = 2048


@dataclass(frozen=True)
class Provider:
    """A service whose module, in this package and of the same name, has an `Embedder`, a `Generator` or both.

    `key` is the setting, or else the variable, that holds its key. `embedder` describes the configured embedder, or
    with its flag one that reads any language. `writer` names the language model, if that is turned on.
    """

    key: str
    embedder: Callable[[Settings, bool], EmbedderSpec] | None = None
    writer: Callable[[Settings, ServiceKey], str | None] = lambda settings, key: None
    needs_key: Callable[[Settings], bool] = lambda settings: True


def _cohere_embedder(settings: Settings, multilingual: bool) -> EmbedderSpec:
    # Only the third generation has models for English alone.
    name = settings.embed_model.replace("-english-", "-multilingual-") if multilingual else settings.embed_model
    return EmbedderSpec("cohere", name, max_tokens=512, batch=96)


def _gemini_embedder(settings: Settings, multilingual: bool) -> EmbedderSpec:
    # A batch of 100 is allowed, but would need a free key's whole minute, and fail whenever a reader had asked.
    return EmbedderSpec("gemini", settings.gemini_embed_model.removeprefix("models/"), GEMINI_TOKENS, batch=50)


def _gemini_writer(settings: Settings, key: ServiceKey) -> str | None:
    return settings.gemini_model.removeprefix("models/") if key.may_exist() else None


def _openai_embedder(settings: Settings, multilingual: bool) -> EmbedderSpec:
    return EmbedderSpec("openai", settings.openai_embed_model, settings.openai_embed_tokens, batch=64)


# By their name in ASKBOOK_EMBEDDER. Their language models are tried in this order.
PROVIDERS = {
    "cohere": Provider("cohere_api_key", _cohere_embedder),
    "gemini": Provider("gemini_api_key", _gemini_embedder, _gemini_writer),
    "openai": Provider(
        "openai_api_key",
        _openai_embedder,
        writer=lambda settings, key: settings.openai_model,
        needs_key=lambda settings: settings.openai_url is None,
    ),
}

# As listed in December 2026. ASKBOOK_PRICES adds to them and corrects them.
PRICES = {
    "embed-english-v3.0": Price(0.10),
    "embed-v4.0": Price(0.12),
    "embed-v5.0-fast": Price(0.08),
    "rerank-v5.0-fast": Price(0.02),
    "rerank-v5.0-pro": Price(0.05),
    "gemini-embedding-2": Price(0.20),
    "gemini-3.5-flash-lite": Price(0.30, 2.50),
    "gemini-3.8-flash": Price(0.75, 3.75) if datetime.now(UTC).year < 2027 else Price(1.50, 7.50),
    "gemini-4-hydrogen": Price(1.50, 7.50),
    "gemini-4-neon": Price(3.00, 15.00),
    "gemini-helium": Price(1.50, 7.50),
}

# An edition of format 1 or 2 has its model's name but not its provider's.
EARLY_EMBEDDERS = {
    "cohere": (
        *("embed-english-v3.0", "embed-english-light-v3.0", "embed-multilingual-v3.0", "embed-multilingual-light-v3.0"),
        *("embed-v4.0", "embed-v5.0-fast", "embed-v5.0-pro"),
    ),
    "gemini": ("gemini-embedding-001", "gemini-embedding-2", "gemini-embedding-2-preview"),
    "openai": ("text-embedding-3-small", "text-embedding-3-large", "text-embedding-ada-002"),
    "local": (local.EMBED_MODEL, local.MULTILINGUAL_EMBED_MODEL),
}
