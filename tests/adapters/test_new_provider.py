"""A provider is one module and one line in `PROVIDERS`."""

import sys
from types import SimpleNamespace

import pytest

import askbook
from askbook.adapters.providers import PROVIDERS, Provider
from askbook.editions.pointer import live_edition
from askbook.errors import SettingsError
from askbook.ports import EmbedderSpec
from askbook.wiring import wiring_for
from tests.fakes.models import HashEmbedder, ScriptedGenerator


def make_embedder(settings, key, name):
    assert key.require() == "toy-key"
    embedder = HashEmbedder()
    embedder.provider, embedder.name = "toy", name
    return embedder


MODULE = SimpleNamespace(
    Embedder=make_embedder, Generator=lambda settings, key, name: ScriptedGenerator(provider="toy", name=name)
)
# Its model has a name that looks like one of Cohere's.
SPEC = EmbedderSpec("toy", "embed-toy", max_tokens=256, batch=8)
TOY = Provider("TOY_API_KEY", lambda settings, multilingual: SPEC, lambda settings, key: "toy-writer")


def test_a_toy_provider_embeds_and_writes_and_its_edition_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "askbook.adapters.providers.toy", MODULE)
    monkeypatch.setitem(PROVIDERS, "toy", TOY)
    for name, value in {"TOY_API_KEY": "toy-key", "ASKBOOK_RERANK": "false", "ASKBOOK_VERIFIER": "off"}.items():
        monkeypatch.setenv(name, value)
    (page := tmp_path / "wrist.md").write_text("# Wrist\n\nThe wrist fuse is rated 3 A.\n")

    monkeypatch.setenv("ASKBOOK_EMBEDDER", "toy")
    askbook.publish(page)
    monkeypatch.delenv("ASKBOOK_EMBEDDER")

    assert live_edition(wiring_for(None).state).provider == "toy"
    assert askbook.ask("What is the wrist fuse rated?").status == "answered"


def test_an_unknown_embedder_is_refused_with_the_choices(monkeypatch):
    monkeypatch.setenv("ASKBOOK_EMBEDDER", "gemnii")
    with pytest.raises(SettingsError, match="one of auto, cohere, gemini, openai, local"):
        wiring_for(None).embedder.load()
