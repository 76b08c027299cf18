"""A provider is one module, which gives a `Provider`, and one line in `PROVIDERS`."""

import pytest

import askbook
from askbook.adapters.providers import Embedding, Generation, Provider
from askbook.editions.pointer import live_edition
from askbook.errors import SettingsError
from askbook.ports import EmbedderSpec
from askbook.wiring import wiring_for
from askbook.wiring.providers import PROVIDERS
from tests.fakes.models import HashEmbedder, ScriptedGenerator


def make_embedder(settings, spec, key):
    assert key.require() == "toy-key"
    embedder = HashEmbedder()
    embedder.provider, embedder.name = spec.provider, spec.name
    return embedder


# Its model has a name that looks like one of Cohere's.
TOY = Provider(
    "TOY_API_KEY",
    Embedding(lambda settings, multilingual: EmbedderSpec("toy", "embed-toy", max_tokens=256, batch=8), make_embedder),
    Generation(lambda settings, key: ScriptedGenerator(provider="toy", name="toy-writer")),
)


def test_a_toy_provider_embeds_and_writes_and_its_edition_keeps_it(tmp_path, monkeypatch):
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
