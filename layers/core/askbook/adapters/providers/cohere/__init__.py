"""Cohere: an embedder and a reranker."""

from importlib import import_module

from askbook.adapters.keys import Key
from askbook.adapters.providers import Embedding, Provider
from askbook.ports import Embedder, EmbedderSpec, Price, Reranker, Scale
from askbook.settings import Settings

PRICES = {
    "embed-english-v3.0": Price(0.10),
    "embed-v4.0": Price(0.12),
    "embed-v5.0-fast": Price(0.08),
    "rerank-v5.0-fast": Price(0.02),
    "rerank-v5.0-pro": Price(0.05),
}
_EMBED_MODELS = (
    *("embed-english-v3.0", "embed-english-light-v3.0", "embed-multilingual-v3.0", "embed-multilingual-light-v3.0"),
    *("embed-v4.0", "embed-v5.0-fast", "embed-v5.0-pro"),
)
# Rerankers before the fifth generation are billed by the search, at about this many US dollars.
SEARCH_UNIT_PRICE = 0.002
# Estimated from Cohere's published examples, not measured.
COSINE_SCALE = Scale(0.3, 0.2)
RERANK_SCALE = Scale(-2.0, 1.5)


def embedder_spec(settings: Settings, multilingual: bool = False) -> EmbedderSpec:
    # Only the third generation has models for English alone.
    name = settings.embed_model.replace("-english-", "-multilingual-") if multilingual else settings.embed_model
    return EmbedderSpec("cohere", name, max_tokens=512, batch=96)


def make_embedder(settings: Settings, spec: EmbedderSpec, key: Key) -> Embedder:
    from askbook.adapters.providers.cohere.client import CohereEmbedder

    return CohereEmbedder(settings, spec, key)


def make_reranker(settings: Settings, key: Key) -> Reranker:
    from askbook.adapters.providers.cohere.client import CohereReranker

    return CohereReranker(settings, key)


PROVIDER = Provider(
    "cohere_api_key",
    Embedding(embedder_spec, make_embedder, _EMBED_MODELS),
    preload=lambda: import_module("askbook.adapters.providers.cohere.client"),
)
