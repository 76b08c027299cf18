"""Any OpenAI-compatible endpoint: an embedder and a language model."""

from importlib import import_module
from importlib.util import find_spec

from askbook.adapters.keys import Key
from askbook.adapters.providers import Embedding, Generation, Provider
from askbook.errors import SettingsError
from askbook.ports import Embedder, EmbedderSpec, Generator, Scale
from askbook.settings import Settings

_EMBED_MODELS = ("text-embedding-3-small", "text-embedding-3-large", "text-embedding-ada-002")
# An estimate, not measured.
COSINE_SCALE = Scale(0.3, 0.2)


def embedder_spec(settings: Settings, multilingual: bool = False) -> EmbedderSpec:
    return EmbedderSpec("openai", settings.openai_embed_model, settings.openai_embed_tokens, batch=64)


def make_embedder(settings: Settings, spec: EmbedderSpec, key: Key) -> Embedder:
    _require_sdk()
    from askbook.adapters.providers.openai.client import OpenAIEmbedder

    return OpenAIEmbedder(settings, spec, key)


def make_generator(settings: Settings, key: Key) -> Generator:
    _require_sdk()
    from askbook.adapters.providers.openai.client import OpenAIGenerator

    return OpenAIGenerator(settings, key)


def _require_sdk() -> None:
    if find_spec("openai") is None:
        raise SettingsError(
            "An OpenAI-compatible model is configured, but the `openai` package is missing. Install askbook's "
            "`openai` extra; for a stack, see docs/deploy.md."
        )


PROVIDER = Provider(
    "openai_api_key",
    Embedding(embedder_spec, make_embedder, _EMBED_MODELS),
    Generation(make_generator, is_on=lambda settings, key: bool(settings.openai_model)),
    needs_key=lambda settings: settings.openai_url is None,
    preload=lambda: import_module("askbook.adapters.providers.openai.client"),
)
