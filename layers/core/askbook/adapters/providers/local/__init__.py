"""Small models that run on this machine, with no key."""

from askbook.errors import SettingsError
from askbook.ports import Embedder, EmbedderSpec, Reranker, Scale
from askbook.settings import Settings

EMBED_MODEL = "Xenova/all-MiniLM-L6-v2"
RERANK_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_EMBED_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_RERANK_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# Fitted to labelled questions.
COSINE_SCALE = Scale(0.35, 0.2)
RERANK_SCALE = Scale(-7.0, 5.0)
MULTILINGUAL_COSINE_SCALE = Scale(0.35, 0.2)
MULTILINGUAL_RERANK_SCALE = Scale(-3.5, 4.0)


def embedder_spec(settings: Settings) -> EmbedderSpec:
    return EmbedderSpec("local", EMBED_MODEL, max_tokens=256, batch=256)


def make_embedder(settings: Settings, spec: EmbedderSpec) -> Embedder:
    if settings.deployed:
        raise SettingsError("The local embedder does not run on AWS. Set ASKBOOK_EMBEDDER to cohere, gemini or openai.")
    from askbook.adapters.providers.local import search

    return search.MultilingualEmbedder() if spec.name == MULTILINGUAL_EMBED_MODEL else search.LocalEmbedder()


def make_reranker(name: str) -> Reranker:
    from askbook.adapters.providers.local import search

    return search.MultilingualReranker() if name == MULTILINGUAL_RERANK_MODEL else search.LocalReranker()
