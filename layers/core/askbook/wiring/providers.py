"""Chooses the models, from the settings, the keys and the book's language."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from askbook.adapters.keys import ServiceKey
from askbook.adapters.providers import EARLY_EMBEDDERS, PROVIDERS, local
from askbook.errors import SettingsError
from askbook.models.editions import Edition
from askbook.ports import EmbedderSpec
from askbook.settings import Settings

Keys = Mapping[str, ServiceKey]


def embedder_spec(settings: Settings, keys: Keys, language: str, multilingual: bool) -> EmbedderSpec:
    """The embedder for a new edition. `multilingual` asks for multilingual models even for an English book."""
    provider = _by_keys(settings, keys) if settings.embedder == "auto" else settings.embedder
    return _spec_of(provider, settings, multilingual or language != "en")


def edition_spec(settings: Settings, keys: Keys, edition: Edition) -> EmbedderSpec:
    """The embedder that made an edition. If that cannot be used here, it is the one that a new edition would get."""
    current = embedder_spec(settings, keys, edition.language, edition.multilingual)
    if current.name == edition.embedder and edition.provider in ("", current.provider):
        return current
    provider = edition.provider or _early_provider(edition.embedder, settings)
    if not _is_usable(provider, settings, keys):
        return current
    return replace(_spec_of(provider, settings, current.multilingual), name=edition.embedder)


def reranker_for(settings: Settings, keys: Keys, embedder: EmbedderSpec) -> tuple[str, str] | None:
    """The provider and name of the reranker that goes with the embedder, since refusal is calibrated for the pair."""
    if not settings.rerank:
        return None
    if embedder.provider == "cohere" or (embedder.provider != "local" and keys["cohere_api_key"].may_exist()):
        return "cohere", settings.rerank_model
    name = local.MULTILINGUAL_RERANK_MODEL if embedder.multilingual else local.RERANK_MODEL
    return None if settings.deployed else ("local", name)


def writers(settings: Settings, keys: Keys) -> dict[str, str]:
    """The name of each language model that is configured now, by its provider, in order of preference."""
    names = {name: provider.writer(settings, keys[provider.key]) for name, provider in PROVIDERS.items()}
    return {provider: name for provider, name in names.items() if name}


def build(settings: Settings, keys: Keys, role: str, provider: str, name: str) -> Any:
    """`role` is the name of a class in the provider's module: Embedder, Reranker or Generator."""
    if provider != "local":
        return getattr(module_of(provider), role)(settings, keys[PROVIDERS[provider].key], name)
    if settings.deployed:
        raise SettingsError("The local embedder does not run on AWS. Set ASKBOOK_EMBEDDER to cohere, gemini or openai.")
    from askbook.adapters.providers.local import search

    is_multilingual = name in (local.MULTILINGUAL_EMBED_MODEL, local.MULTILINGUAL_RERANK_MODEL)
    return getattr(search, f"Multilingual{role}" if is_multilingual else f"Local{role}")()


def module_of(provider: str) -> Any:
    """Importing it imports the provider's SDK, which is slow."""
    try:
        return import_module(f"askbook.adapters.providers.{provider}")
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"A model of {provider} is configured, but the `{error.name}` package is missing. Install askbook's "
            f"`{provider}` extra; for a stack, see docs/deploy.md."
        ) from None


def _by_keys(settings: Settings, keys: Keys) -> str:
    """Cohere if it has a key. Otherwise a laptop embeds locally, and a stack with Gemini if that has a key."""
    if not settings.deployed:
        return "cohere" if settings.cohere_api_key else "local"
    has_only_gemini = not keys["cohere_api_key"].may_exist() and keys["gemini_api_key"].may_exist()
    return "gemini" if has_only_gemini else "cohere"


def _spec_of(provider: str, settings: Settings, multilingual: bool) -> EmbedderSpec:
    if provider == "local":
        name = local.MULTILINGUAL_EMBED_MODEL if multilingual else local.EMBED_MODEL
        return EmbedderSpec("local", name, max_tokens=256, batch=256, multilingual=multilingual)
    if provider in PROVIDERS and (describe := PROVIDERS[provider].embedder):
        return replace(describe(settings, multilingual), multilingual=multilingual)
    choices = ", ".join(name for name, each in PROVIDERS.items() if each.embedder)
    raise SettingsError(f"ASKBOOK_EMBEDDER is {provider!r}. Set it to one of auto, {choices}, local.")


def _early_provider(model: str, settings: Settings) -> str:
    """The provider that is configured with the model, or else that is known to have it. Empty if there is none."""
    configured = {each.embedder(settings, False).name: name for name, each in PROVIDERS.items() if each.embedder}
    known = {each: name for name, models in EARLY_EMBEDDERS.items() for each in models}
    return (known | configured).get(model, "")


def _is_usable(name: str, settings: Settings, keys: Keys) -> bool:
    if name == "local":
        return not settings.deployed
    return name in PROVIDERS and (not PROVIDERS[name].needs_key(settings) or keys[PROVIDERS[name].key].may_exist())
