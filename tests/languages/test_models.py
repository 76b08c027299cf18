"""Which models an edition is published with, and answered with."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from askbook.adapters.providers import local
from askbook.models.editions import Edition
from tests.fakes.models import HashEmbedder
from tests.fakes.services import use

ENGLISH = local.EMBED_MODEL, local.RERANK_MODEL
MULTILINGUAL = local.MULTILINGUAL_EMBED_MODEL, local.MULTILINGUAL_RERANK_MODEL
COHERE = {"COHERE_API_KEY": "k"}
GEMINI = {"GEMINI_API_KEY": "k"}
STACK = {"AWS_LAMBDA_FUNCTION_NAME": "query"}


def models(ports):
    return ports.embedder.name, ports.reranker and ports.reranker.name


def edition(embedder, **fields):
    sizes = {"ticket": 1, "dimensions": 4, "pages": 1, "chunks": 1, "published_at": datetime.now(UTC)}
    return Edition(id="1", collection="c", version="v", source="s", embedder=embedder, **sizes, **fields)


@pytest.mark.parametrize(
    ("variables", "language", "multilingual", "expected"),
    [
        ({}, "en", False, ENGLISH),
        ({}, "en", True, MULTILINGUAL),
        ({}, "zh", False, MULTILINGUAL),
        (GEMINI, "en", False, ENGLISH),
        (COHERE, "en", False, ("embed-english-v3.0", "rerank-v5.0-fast")),
        (COHERE, "es", False, ("embed-multilingual-v3.0", "rerank-v5.0-fast")),
        (COHERE | {"ASKBOOK_EMBED_MODEL": "embed-v4.0"}, "es", False, ("embed-v4.0", "rerank-v5.0-fast")),
        (GEMINI | {"ASKBOOK_EMBEDDER": "gemini"}, "es", False, ("gemini-embedding-2", MULTILINGUAL[1])),
        (STACK | GEMINI, "en", False, ("gemini-embedding-2", None)),
        (STACK | GEMINI | COHERE, "en", False, ("embed-english-v3.0", "rerank-v5.0-fast")),
    ],
)
def test_the_language_and_the_keys_choose_a_new_edition_s_models(
    monkeypatch, variables, language, multilingual, expected
):
    assert models(use(monkeypatch, **variables).for_language(language, multilingual)) == expected


@pytest.mark.parametrize(
    ("variables", "published", "expected"),
    [
        ({"ASKBOOK_MULTILINGUAL": "true", "ASKBOOK_LANGUAGE": "zh"}, edition(ENGLISH[0]), ENGLISH),
        (COHERE, edition(ENGLISH[0]), ENGLISH),
        ({}, edition(MULTILINGUAL[0], multilingual=True), MULTILINGUAL),
        (COHERE, edition(MULTILINGUAL[0], language="zh"), MULTILINGUAL),
        (STACK | GEMINI | COHERE, edition("gemini-embedding-2"), ("gemini-embedding-2", "rerank-v5.0-fast")),
        (COHERE, edition("embed-v4.0"), ("embed-v4.0", "rerank-v5.0-fast")),
    ],
)
def test_an_edition_keeps_the_models_that_made_it(monkeypatch, variables, published, expected):
    assert models(use(monkeypatch, **variables).for_edition(published)) == expected


@pytest.mark.parametrize(("variables", "embedder"), [({}, "embed-english-v3.0"), (STACK | COHERE, ENGLISH[0])])
def test_an_embedder_that_cannot_be_used_here_is_not_claimed(monkeypatch, variables, embedder):
    assert use(monkeypatch, **variables).for_edition(edition(embedder)).embedder.name != embedder


def test_copies_share_their_models_and_keep_those_given(monkeypatch):
    ports, mine = use(monkeypatch), HashEmbedder()
    assert ports.for_language("es").embedder is ports.for_edition(edition(MULTILINGUAL[0], language="zh")).embedder
    assert ports.for_language("es").state is ports.state
    assert ports.replace(embedder=mine).for_language("es").embedder is mine
    assert models(ports.for_language("es").replace(generators=())) == MULTILINGUAL
    assert models(ports) == ENGLISH


def test_a_stack_with_one_key_imports_one_sdk(monkeypatch):
    use(monkeypatch, **STACK, **GEMINI)
    script = (
        "import sys; from askbook.wiring import wiring_for; ports = wiring_for(None);"
        "ports.import_sdks(every=False); ports.embedder, ports.reranker, ports.generators;"
        "print(*sys.modules.keys() & {'cohere', 'google.genai', 'openai', 'ctranslate2'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["google.genai"]
