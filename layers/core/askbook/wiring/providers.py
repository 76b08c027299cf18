"""Chooses the models, from the settings, the keys and the book's language."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from askbook.adapters.keys import Key
from askbook.adapters.providers import Embedding, Provider, cohere, gemini, local, openai
from askbook.errors import SettingsError
from askbook.models.editions import Edition
from askbook.ports import Embedder, EmbedderSpec, Generator, Reranker
from askbook.settings import Settings

Keys = Mapping[str, Key]

# The hosted providers, by their name in ASKBOOK_EMBEDDER. Their language models are tried in this order.
PROVIDERS: dict[str, Provider] = {
    "cohere": cohere.PROVIDER,
    "gemini": gemini.PROVIDER,
    "openai": openai.PROVIDER,
}


def embedder_spec(settings: Settings, keys: Keys, language: str, multilingual: bool) -> EmbedderSpec:
    """The embedder for a new edition. `multilingual` asks for multilingual models even for an English book."""
    provider = _by_keys(settings, keys) if settings.embedder == "auto" else settings.embedder
    return _spec_of(provider, settings, multilingual or language != "en")


def edition_spec(settings: Settings, keys: Keys, edition: Edition) -> EmbedderSpec:
    """The embedder that made an edition. If that cannot be used here, it is the one that a new edition would get."""
    current = embedder_spec(settings, keys, edition.language, edition.multilingual)
    if current.name == edition.embedder and edition.provider in ("", current.provider):
        return current
    provider = edition.provider or _provider_listing(edition.embedder, settings)
    if not _is_usable(provider, settings, keys):
        return current
    return replace(_spec_of(provider, settings, current.multilingual), name=edition.embedder)


def embedder(settings: Settings, spec: EmbedderSpec, keys: Keys) -> Embedder:
    if spec.provider == "local":
        return local.make_embedder(settings, spec)
    return _embeddings()[spec.provider].build(settings, spec, keys[PROVIDERS[spec.provider].key])


def reranker(settings: Settings, spec: EmbedderSpec, keys: Keys) -> tuple[str, Callable[[], Reranker]] | None:
    """The name and builder of the reranker that goes with the embedder, since refusal is calibrated for the pair."""
    if not settings.rerank:
        return None
    key = keys["cohere_api_key"]
    if spec.provider == "cohere" or (spec.provider != "local" and key.may_exist()):
        return settings.rerank_model, partial(cohere.make_reranker, settings, key)
    name = local.MULTILINGUAL_RERANK_MODEL if spec.multilingual else local.RERANK_MODEL
    return None if settings.deployed else (name, partial(local.make_reranker, name))


def generators(settings: Settings, keys: Keys) -> dict[str, Callable[[], Generator]]:
    """How to build each language model that is configured now, in order of preference."""
    return {
        name: partial(provider.writing.build, settings, keys[provider.key])
        for name, provider in PROVIDERS.items()
        if provider.writing and provider.writing.is_on(settings, keys[provider.key])
    }


def preload(settings: Settings, keys: Keys | None = None) -> None:
    """Import the SDKs that the keys call for, or without `keys` all that are installed."""
    used = set(PROVIDERS)
    if keys is not None:
        used &= {*generators(settings, keys), embedder_spec(settings, keys, "en", False).provider}
    for name in used:
        with suppress(ModuleNotFoundError):  # The first request says how to install it.
            PROVIDERS[name].preload()


def _by_keys(settings: Settings, keys: Keys) -> str:
    """Cohere if it has a key. Otherwise a laptop embeds locally, and a stack with Gemini if that has a key."""
    if not settings.deployed:
        return "cohere" if settings.cohere_api_key else "local"
    has_only_gemini = not keys["cohere_api_key"].may_exist() and keys["gemini_api_key"].may_exist()
    return "gemini" if has_only_gemini else "cohere"


def _embeddings() -> dict[str, Embedding]:
    return {name: provider.embedding for name, provider in PROVIDERS.items() if provider.embedding}


def _spec_of(provider: str, settings: Settings, multilingual: bool) -> EmbedderSpec:
    if provider == "local":
        spec = local.embedder_spec(settings)
        return replace(spec, name=local.MULTILINGUAL_EMBED_MODEL, multilingual=True) if multilingual else spec
    if embedding := _embeddings().get(provider):
        return replace(embedding.spec(settings, multilingual), multilingual=multilingual)
    choices = ", ".join(["auto", *_embeddings(), "local"])
    raise SettingsError(f"ASKBOOK_EMBEDDER is {provider!r}. Set it to one of {choices}.")


def _provider_listing(model: str, settings: Settings) -> str:
    """For an edition of format 1 or 2, which has only its model's name. Empty if no provider lists that model."""
    if model in (local.EMBED_MODEL, local.MULTILINGUAL_EMBED_MODEL):
        return "local"
    configured = {embedding.spec(settings, False).name: name for name, embedding in _embeddings().items()}
    listed = {each: name for name, embedding in _embeddings().items() for each in embedding.models}
    return (listed | configured).get(model, "")


def _is_usable(name: str, settings: Settings, keys: Keys) -> bool:
    if name == "local":
        return not settings.deployed
    return name in _embeddings() and (not PROVIDERS[name].needs_key(settings) or keys[PROVIDERS[name].key].may_exist())
