"""Google's Gemini: a language model and an embedder."""

from datetime import UTC, datetime
from importlib import import_module

from askbook.adapters.keys import Key
from askbook.adapters.providers import Embedding, Generation, Provider
from askbook.ports import Embedder, EmbedderSpec, Generator, Price, Scale
from askbook.settings import Settings

PRICES = {
    "gemini-embedding-2": Price(0.20),
    "gemini-3.5-flash-lite": Price(0.30, 2.50),
    "gemini-3.8-flash": Price(0.75, 3.75) if datetime.now(UTC).year < 2027 else Price(1.50, 7.50),
    "gemini-4-hydrogen": Price(1.50, 7.50),
    "gemini-4-neon": Price(3.00, 15.00),
    "gemini-helium": Price(1.50, 7.50),
}
_EMBED_MODELS = ("gemini-embedding-001", "gemini-embedding-2", "gemini-embedding-2-preview")
# An estimate, not measured.
COSINE_SCALE = Scale(0.55, 0.15)


def embedder_spec(settings: Settings, multilingual: bool = False) -> EmbedderSpec:
    # The model silently cuts a text at 8,192 of its own tokens, which this limit never reaches.
    # A batch of 100 is allowed, but would need a free key's whole minute, and fail whenever a reader had asked.
    return EmbedderSpec("gemini", settings.gemini_embed_model.removeprefix("models/"), max_tokens=2048, batch=50)


def make_embedder(settings: Settings, spec: EmbedderSpec, key: Key) -> Embedder:
    from askbook.adapters.providers.gemini.client import GeminiEmbedder

    return GeminiEmbedder(settings, spec, key)


def make_generator(settings: Settings, key: Key) -> Generator:
    from askbook.adapters.providers.gemini.client import GeminiGenerator

    return GeminiGenerator(settings, key)


PROVIDER = Provider(
    "gemini_api_key",
    Embedding(embedder_spec, make_embedder, _EMBED_MODELS),
    Generation(make_generator),
    preload=lambda: import_module("askbook.adapters.providers.gemini.client"),
)
