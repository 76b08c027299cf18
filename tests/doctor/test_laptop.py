import shutil
import sys

import pytest
from click.testing import CliRunner

from askbook import wiring
from askbook.adapters.providers.local import search
from askbook.cli.main import main
from askbook.errors import Rejected, SourceError
from askbook.publishing.pipeline import publish
from tests.fakes.issuer import FakeIssuer
from tests.fakes.loopback import Response
from tests.fakes.models import HashEmbedder, OverlapReranker
from tests.fakes.openai import FakeOpenAI
from tests.fakes.services import use


@pytest.fixture(autouse=True)
def instant_local_models(monkeypatch):
    monkeypatch.setattr(search, "LocalEmbedder", HashEmbedder)
    monkeypatch.setattr(search, "LocalReranker", OverlapReranker)


@pytest.fixture
def keyless(monkeypatch, book):
    publish(book, ports := use(monkeypatch))
    return ports


@pytest.fixture
def keyed(monkeypatch, book, fakes):
    publish(book, use(monkeypatch, *vars(fakes).values()))
    return fakes


def test_keyless_and_healthy_it_exits_0(keyless):
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0
    assert [line.split()[0] for line in result.output.splitlines()[:9]] == ["ok"] * 3 + ["skipped"] * 2 + ["ok"] * 4
    assert result.output.endswith("Ready to answer.\n")


def test_before_a_publish_it_says_how_and_writes_nothing(doctor, home):
    report = doctor()
    assert report.failed == ["edition"]
    assert "askbook ingest" in report.said["edition"]
    assert not home.exists()


def test_each_model_costs_one_small_call(doctor, keyed):
    keyed.cohere.requests.clear()
    assert doctor().failed == []
    calls = [*keyed.cohere.requests, *keyed.gemini.requests]
    assert [call.path.rpartition("/")[2] for call in calls] == [
        "embed",
        "rerank",
        "gemini-3.5-flash-lite:generateContent",
    ]
    assert sum(call.size for call in calls) < 2000


@pytest.mark.parametrize(
    ("variable", "value", "failed"),
    [
        ("ASKBOOK_GEMINI_MODEL", "gemini-1.5-flash", ["generator"]),
        ("ASKBOOK_RERANK_MODEL", "rerank-english-v2.0", ["reranker"]),
        ("ASKBOOK_EMBED_MODEL", "embed-english-v2.0", ["embedder"]),
        ("GEMINI_API_KEY", "wrong", ["generator"]),
        ("COHERE_API_KEY", "wrong", ["embedder", "reranker"]),
        ("ASKBOOK_MODEL_TIMEOUT", "soon", ["settings"]),
    ],
)
def test_a_wrong_setting_fails_only_its_parts_and_is_named(doctor, keyed, monkeypatch, variable, value, failed):
    monkeypatch.setenv(variable, value)
    report = doctor()
    assert report.failed == failed
    assert variable in report.said[failed[0]]


def test_an_unreachable_qdrant_is_reported_once(doctor, keyed):
    keyed.qdrant.inject("refuse")
    report = doctor()
    assert report.failed == ["index"]
    assert "QDRANT_URL" in report.said["index"]
    assert report.said["edition"].startswith("skipped")


def test_a_lost_collection_is_mended_by_the_remedy_given(doctor, keyed, book):
    keyed.qdrant.collections.clear()
    report = doctor()
    assert report.failed == ["edition"]
    assert "askbook ingest" in report.said["edition"]
    publish(book, wiring.wiring_for(None))
    assert doctor().failed == []


def test_an_edition_is_checked_with_the_embedder_that_made_it(doctor, keyless, fakes, monkeypatch):
    use(monkeypatch, fakes.cohere)
    assert doctor().failed == []


def test_a_named_book_is_checked_under_its_id(doctor, monkeypatch, book, fakes):
    use(monkeypatch, fakes.cohere)
    publish(book, wiring.wiring_for(None), book="robots")
    assert doctor().said["edition"].startswith("ok: robots: ")


def test_the_remedy_for_a_named_book_publishes_that_book(doctor, keyed, book):
    publish(book, wiring.wiring_for(None), book="robots")
    keyed.qdrant.collections.clear()
    assert "`askbook ingest SOURCE --book robots`" in doctor().said["edition"]


def test_an_endpoint_that_now_gives_another_size_is_noticed(doctor, monkeypatch, book):
    with FakeOpenAI() as openai:
        publish(book, use(monkeypatch, openai, ASKBOOK_EMBEDDER="openai"))
        openai.inject("wrong_size", route="embeddings")
        assert "1536 dimensions, but text-embedding-3-small now gives 8" in doctor().said["edition"]


def test_the_fallback_is_checked_too(doctor, keyed, monkeypatch):
    with FakeOpenAI("Not JSON.") as openai:
        use(monkeypatch, openai)
        report = doctor()
    assert report.failed == ["fallback"]
    assert "ASKBOOK_OPENAI_MODEL" in report.said["fallback"]


def test_a_missing_extra_does_not_stop_the_other_checks(doctor, keyless, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "askbook.adapters.providers.openai", raising=False)
    with FakeOpenAI() as openai:
        use(monkeypatch, openai)
        report = doctor()
    assert (report.failed, report.said["edition"][:2]) == (["generator"], "ok")


@pytest.mark.parametrize(
    ("fault", "status"), [("rate_minute", "warning"), ("rate_day", "failed"), (Response(500, {}), "failed")]
)
def test_a_busy_minute_is_only_a_warning(doctor, keyed, fault, status):
    keyed.gemini.inject(fault)
    assert doctor().said["generator"].startswith(status)


def test_a_model_slower_than_readers_wait_is_a_warning(doctor, keyed, monkeypatch):
    keyed.gemini.delay = 0.05
    monkeypatch.setenv("ASKBOOK_MODEL_TIMEOUT", "0.01")
    assert doctor().said["generator"].startswith("warning: gemini-3.5-flash-lite (gemini) took")


@pytest.mark.parametrize(
    ("variable", "advice"),
    [
        ("ASKBOOK_GEMNI_MODEL", "Did you mean ASKBOOK_GEMINI_MODEL?"),
        ("GOOGLE_API_KEY", "set GEMINI_API_KEY"),
        ("QDRANT_API_KEY", "without QDRANT_URL"),
    ],
)
def test_a_variable_that_does_nothing_is_a_warning(doctor, keyless, monkeypatch, variable, advice):
    monkeypatch.setenv(variable, "my-key-0123")
    report = doctor()
    assert report.failed == []
    assert advice in report.said["settings"]


def test_a_failed_ingest_is_a_warning_since_the_live_edition_still_answers(doctor, keyless, book, tmp_path):
    for page in (tmp_path / "book").iterdir():
        page.write_text("<!-- To be written. -->")
    with pytest.raises(SourceError):
        publish(book, keyless)
    report = doctor()
    assert (report.failed, report.said["last publish"][:7]) == ([], "warning")


def test_a_home_that_is_a_file_fails_the_storage(doctor, keyless, home):
    shutil.rmtree(home)
    home.write_text("a file")
    report = doctor()
    assert report.failed == ["storage"]
    assert "ASKBOOK_HOME" in report.said["storage"]


def test_a_local_verifier_that_cannot_be_loaded_fails_and_the_judge_needs_no_check(doctor, keyed, monkeypatch):
    def offline(*_):
        raise Rejected("There is no cached copy of the model.")

    monkeypatch.setattr("askbook.adapters.providers.local.verifier.load_tokenizer", offline)
    monkeypatch.setenv("ASKBOOK_VERIFIER", "local")
    assert doctor().said["verifier"] == "failed: There is no cached copy of the model."
    monkeypatch.setenv("ASKBOOK_VERIFIER", "judge")
    assert "verifier" not in doctor().said


@pytest.mark.parametrize(
    ("variable", "path", "said"),
    [
        ("ASKBOOK_TOKEN_ISSUER", "/", "Fetched 1 signing key. Every account there is let in"),
        ("ASKBOOK_TOKEN_ISSUER", "/another-tenant", "does not give the keys"),
        ("ASKBOOK_JWKS_URL", "/kyes", "404: Not Found. Check ASKBOOK_JWKS_URL"),
    ],
)
def test_a_provider_s_keys_are_really_fetched(doctor, monkeypatch, variable, path, said):
    with FakeIssuer() as issuer:
        monkeypatch.setenv("ASKBOOK_TOKEN_ISSUER", issuer.url)
        monkeypatch.setenv("ASKBOOK_TOKEN_AUDIENCE", "askbook")
        monkeypatch.setenv(variable, issuer.url + path)
        found = doctor().said["sign-in"]
    assert (said in found, found.startswith("ok")) == (True, path == "/")
