"""Each way that a provider fails, through the real SDKs: the reader still gets the book's words, with their source."""

import json
import time

import pytest

from askbook.serving.context import FAILURES_BEFORE_COOLDOWN
from tests.api.stage import FUSE, logged
from tests.fakes.openai import FakeOpenAI
from tests.fakes.services import use

# By each fault, how many calls it should cost: a second only where trying again at once can help.
# There is one for each error that an adapter raises. tests/adapters has the other faults that lead to those errors.
ANY_PROVIDER = {"refuse": 0, "hang": 1, "server_error": 2, "rate_minute": 1, "rate_day": 1, "bad_key": 1, "not_json": 1}
COHERE = ANY_PROVIDER | {"wrong_size": 1}
GEMINI = ANY_PROVIDER | dict.fromkeys(("blocked", "cut", "empty", "malformed"), 1)


def deadline_for(fault):
    return {"request_deadline": 7, "model_timeout": 1} if fault == "hang" else {}


def outcome(answer):
    """The status and the skipped steps of an answer that must cite the right sentence."""
    assert answer["answer"].strip()
    assert any("rating of 3 A" in citation["quote"] for citation in answer["citations"])
    return answer["status"], answer["degraded"]


@pytest.mark.parametrize(("fault", "calls"), GEMINI.items())
def test_a_failing_generator_gives_quotes(keyed, fakes, capsys, fault, calls):
    api = keyed(**deadline_for(fault))
    fakes.gemini.inject(fault)
    assert outcome(api.ask(FUSE)) == ("quoted", ["generator"])
    assert len(fakes.gemini.calls()) == calls
    assert logged(capsys)[-1]["faults"]["generator"]


@pytest.mark.parametrize(("fault", "calls"), COHERE.items())
def test_a_failing_embedder_or_reranker_leaves_the_answer_cited(keyed, fakes, monkeypatch, fault, calls):
    for name in ("context.COOLDOWN", "guard.COOLDOWN", "guard._COOLDOWN_FOR_A_SPENT_QUOTA"):
        monkeypatch.setattr(f"askbook.serving.{name}", 0)
    api = keyed(**deadline_for(fault))
    for step, route in (("reranker", "rerank"), ("embedder", "embed")):
        fakes.cohere.heal()
        fakes.cohere.requests.clear()
        fakes.cohere.inject(fault, route=route)
        skipped = ["embedder", "reranker"] if fault == "refuse" else [step]
        assert outcome(api.ask(FUSE)) == ("answered", skipped)
        assert len(fakes.cohere.calls(route)) == calls
    found = api.post("/search", json={"query": FUSE}).json()
    assert "wrist fuse" in found["passages"][0]["text"]
    assert found["degraded"] == skipped


def test_with_every_provider_hanging_the_reply_keeps_the_deadline(keyed, fakes):
    api = keyed(request_deadline=6, model_timeout=60)
    fakes.cohere.inject("hang")
    fakes.gemini.inject("hang")
    started = time.monotonic()
    assert outcome(api.ask(FUSE)) == ("quoted", ["embedder", "reranker", "generator"])
    assert time.monotonic() - started < 6


def test_a_passing_fault_is_tried_again_but_only_once_in_a_request(keyed, fakes):
    api = keyed()
    fakes.gemini.inject("server_error", times=1)
    assert outcome(api.ask(FUSE)) == ("answered", [])
    fakes.cohere.inject("server_error", times=1)
    fakes.gemini.inject("server_error", times=1)
    assert outcome(api.ask(FUSE)) == ("quoted", ["generator"])


@pytest.mark.parametrize(
    ("fault", "calls"),
    [
        ("hang", FAILURES_BEFORE_COOLDOWN),
        ("bad_key", FAILURES_BEFORE_COOLDOWN),
        ("rate_minute", 1),
        ("rate_day", 1),
        ("blocked", 6),
    ],
)
def test_a_provider_that_keeps_failing_is_left_alone_unless_the_question_may_be_the_cause(keyed, fakes, fault, calls):
    api = keyed(model_timeout=0.5 if fault == "hang" else 8)
    fakes.gemini.inject(fault)
    assert [outcome(api.ask(FUSE)) for _ in range(6)] == [("quoted", ["generator"])] * 6
    assert len(fakes.gemini.calls()) == calls


def test_a_provider_is_used_again_after_its_rest(keyed, fakes, monkeypatch):
    monkeypatch.setattr("askbook.serving.context.COOLDOWN", 0.2)
    api = keyed()
    fakes.cohere.inject("server_error", route="embed")
    for _ in range(FAILURES_BEFORE_COOLDOWN):
        api.ask(FUSE)
    fakes.cohere.heal()
    time.sleep(0.2)
    assert [outcome(api.ask(FUSE)) for _ in range(2)] == [("answered", [])] * 2


@pytest.mark.parametrize(("mode", "after"), [("direct", 0), ("agent", 1)])
def test_the_second_generator_stands_in_for_the_first(keyed, fakes, monkeypatch, mode, after):
    with FakeOpenAI() as openai:
        use(monkeypatch, openai)
        api = keyed()
        fakes.gemini.inject("server_error", after=after)
        assert outcome(api.ask(FUSE, mode=mode)) == ("answered", [])
        assert len(openai.calls()) == 2  # It writes, and then judges.


def test_a_retired_model_is_named_in_the_log_with_its_setting(keyed, fakes, capsys):
    assert outcome(keyed(gemini_model="gemini-1.5-flash").ask(FUSE)) == ("quoted", ["generator"])
    assert "ASKBOOK_GEMINI_MODEL" in logged(capsys)[-1]["faults"]["generator"]


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")
def test_no_key_reaches_a_log_or_a_reply_even_when_a_provider_repeats_it(keyed, fakes, capsys, caplog, monkeypatch):
    fakes.qdrant.key = "qdrant-key-0123456789abcdef"
    use(monkeypatch, fakes.qdrant)
    caplog.set_level("INFO")
    api = keyed(log_prompts=True)
    replies = [api.ask(FUSE)]
    for fake in (fakes.cohere, fakes.gemini, fakes.qdrant):
        fake.inject("bad_key")
        replies += [api.post("/ask", json={"question": FUSE}).json(), api.get("/health").json()]
    seen = "".join([*capsys.readouterr(), caplog.text, json.dumps(replies)])
    for variable in ("COHERE_API_KEY", "GEMINI_API_KEY", "QDRANT_API_KEY"):
        assert variable in seen
    assert [fake.key for fake in vars(fakes).values() if fake.key in seen] == []
