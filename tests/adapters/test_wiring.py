import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from askbook import wiring
from askbook.errors import SettingsError

ON_LAMBDA = {"AWS_LAMBDA_FUNCTION_NAME": "query"}


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "local local"),
        ({"ASKBOOK_RERANK": "false"}, "local -"),
        ({"COHERE_API_KEY": "", "GEMINI_API_KEY": ""}, "local local"),
        ({"COHERE_API_KEY": "k", "GEMINI_API_KEY": "k"}, "cohere cohere gemini"),
        ({"COHERE_API_KEY": "k", "ASKBOOK_EMBEDDER": "local"}, "local local"),
        ({"OPENAI_API_KEY": "k"}, "local local"),
        ({"GEMINI_API_KEY": "k", "ASKBOOK_OPENAI_MODEL": "m"}, "local local gemini openai"),
        ({"ASKBOOK_EMBEDDER": "openai"}, "openai local"),
        ({"ASKBOOK_EMBEDDER": "openai", "COHERE_API_KEY": "k"}, "openai cohere"),
        ({"ASKBOOK_EMBEDDER": "openai", **ON_LAMBDA}, "openai -"),
        (ON_LAMBDA, "cohere cohere"),
    ],
)
def test_keys_choose_the_models(use, variables, expected):
    ports = use(**variables)
    models = (ports.embedder, ports.reranker, *ports.generators)
    assert " ".join(model.provider if model else "-" for model in models) == expected
    assert ports.embedder.name == ports.embedder_spec.name


@pytest.mark.parametrize(
    ("call", "variable"),
    [
        (lambda ports: ports.embedder.load(), "COHERE_API_KEY"),
        (lambda ports: ports.index.collections(), "ASKBOOK_WORK_BUCKET"),
        (lambda ports: ports.state, "ASKBOOK_TABLE"),
        (lambda ports: ports.blobs, "ASKBOOK_WORK_BUCKET"),
    ],
)
def test_on_lambda_nothing_local_stands_in(use, call, variable):
    with pytest.raises(SettingsError, match=variable):
        call(use(**ON_LAMBDA))


def test_a_missing_extra_says_how_to_get_it(use, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "askbook.adapters.providers.openai", raising=False)
    with pytest.raises(SettingsError, match="`openai` extra"):
        use(ASKBOOK_EMBEDDER="openai").embedder.load()


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("COHERE_API_KEY", "hush\nhush"),
        ("GEMINI_API_KEY", "“hush”"),
        ("QDRANT_URL", "localhost:6333"),
        ("QDRANT_URL", "http://localhost:hush"),
        ("QDRANT_URL", "https://user:hush@qdrant.example"),
        ("OPENAI_BASE_URL", "https://api.example/v1?key=hush"),
        ("ASKBOOK_SECRETS", "hush"),
    ],
)
def test_a_malformed_key_or_address_is_named_but_not_shown(use, variable, value):
    with pytest.raises(SettingsError, match=variable) as raised:
        use(**{variable: value})
    assert "hush" not in str(raised.value)


def test_a_pasted_key_loses_its_newline_and_never_prints(use):
    ports = use(COHERE_API_KEY=" hush\n")
    assert ports.keys["cohere_api_key"].get() == "hush"
    assert "hush" not in f"{ports.settings!r} {ports.settings.model_dump_json()} {ports.keys} {vars(ports.embedder)}"


def test_racing_threads_get_one_adapter(use, monkeypatch):
    monkeypatch.setattr(wiring.stores, "index", lambda *_: time.sleep(0.05) or object())
    ports = use()
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda _: ports.index, range(4)))) == 1


def test_the_laptops_stores_import_no_sdk_until_a_search():
    script = (
        "import sys; from askbook.wiring import wiring_for; ports = wiring_for(None);"
        "ports.state, ports.blobs, ports.index, ports.generators;"
        "print(*sys.modules.keys() & {'botocore', 'cohere', 'google.genai', 'openai', 'qdrant_client'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
