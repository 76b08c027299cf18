"""Each provider's every fault becomes the error that tells the caller what to do, after one request."""

import traceback

import pytest

from askbook.errors import BadReply, QuotaSpent, RateLimited, Rejected, Unavailable
from askbook.models.vectors import Search
from tests.adapters.samples import prompt
from tests.fakes.loopback import Response

# The fake, the call, and the settings that a bad key and an unknown model must name.
CALLS = {
    "cohere-embed": ("cohere", "COHERE_API_KEY", "ASKBOOK_EMBED_MODEL"),
    "cohere-rerank": ("cohere", "COHERE_API_KEY", "ASKBOOK_RERANK_MODEL"),
    "gemini-generate": ("gemini", "GEMINI_API_KEY", "ASKBOOK_GEMINI_MODEL"),
    "openai-generate": ("openai", "OPENAI_API_KEY", "ASKBOOK_OPENAI_MODEL"),
    "openai-embed": ("openai", "OPENAI_API_KEY", "ASKBOOK_OPENAI_EMBED_MODEL"),
    "qdrant-search": ("qdrant", "QDRANT_API_KEY", None),
}
ACTIONS = {
    "embed": lambda ports, timeout: ports.embedder.embed(["a fuse"], "search_query", timeout),
    "rerank": lambda ports, timeout: ports.reranker.rerank("fuse", ["a fuse", "a motor"], timeout),
    "generate": lambda ports, timeout: ports.generators[0].generate(prompt(), timeout),
    "search": lambda ports, timeout: ports.index.search("book", [Search((1, 0, 0), 1)], timeout),
}
MODELS = [call for call in CALLS if call != "qdrant-search"]


@pytest.fixture
def failure(request, use):
    def provoke(call, fault, timeout=10):
        name, action = call.split("-")
        fake = request.getfixturevalue(name)
        ports = use(fake, ASKBOOK_EMBEDDER="openai" if name == "openai" else "auto")
        if name == "qdrant":
            ports.index.create("book", 3)
        before = len(fake.requests)
        fake.inject(fault(fake) if callable(fault) else fault)
        with pytest.raises(Exception) as raised:
            ACTIONS[action](ports, timeout)
        assert len(fake.requests) - before <= 1
        assert not fake.key or fake.key not in "".join(traceback.format_exception(raised.value))
        fake.heal()
        assert ACTIONS[action](ports, 10)
        return raised.value

    return provoke


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("refuse", Unavailable),
        ("drop", Unavailable),
        ("server_error", Unavailable),
        ("bad_gateway", Unavailable),
        ("rate_minute", RateLimited),
        ("not_json", BadReply),
        ("wrong_shape", BadReply),
        (Response(200, []), BadReply),
        (Response(400, ["odd"]), Rejected),
    ],
)
def test_a_fault_becomes_its_kind_of_error(failure, call, fault, expected):
    assert type(failure(call, fault)) is expected


@pytest.mark.parametrize("call", CALLS)
def test_a_hang_ends_at_the_timeout(failure, call):
    error = failure(call, "hang", timeout=0.2)
    assert type(error) is Unavailable
    assert "within 0.2 s" in str(error) or "ReadTimeout" in str(error)


@pytest.mark.parametrize("call", CALLS)
def test_a_bad_key_names_its_variable(failure, call):
    error = failure(call, "bad_key")
    assert type(error) is Rejected
    assert CALLS[call][1] in str(error)


@pytest.mark.parametrize("call", MODELS)
def test_an_unknown_model_names_its_setting(failure, call):
    error = failure(call, "unknown_model")
    assert type(error) is Rejected
    assert CALLS[call][2] in str(error)


@pytest.mark.parametrize("call", MODELS)
def test_a_spent_quota_is_not_worth_retrying(failure, call):
    assert type(failure(call, "rate_day")) is QuotaSpent


@pytest.mark.parametrize("call", ["gemini-generate", "openai-generate", "qdrant-search"])
def test_the_wait_that_a_service_asks_for_is_passed_on(failure, call):
    assert failure(call, "rate_minute").retry_after == 19


@pytest.mark.parametrize("call", CALLS)
def test_a_wait_given_as_a_date_is_still_a_rate_limit(failure, call):
    assert type(failure(call, Response(429, {}, {"Retry-After": "Fri, 25 Dec 2026 04:00:00 GMT"}))) is RateLimited


@pytest.mark.parametrize("call", MODELS)
def test_a_services_words_are_kept_but_not_a_key_among_them(failure, call):
    def echo(fake):
        message = f"odd request from {fake.key}"
        return Response(400, {"message": message, "error": {"message": message}})

    assert "odd request from [key]" in str(failure(call, echo))


@pytest.mark.parametrize("call", ["gemini-generate", "openai-generate"])
@pytest.mark.parametrize("fault", ["blocked", "safety", "cut", "empty"])
def test_a_200_with_no_whole_text_is_a_bad_reply(failure, call, fault):
    assert type(failure(call, fault)) is BadReply


@pytest.mark.parametrize(
    ("call", "fault", "expected", "words"),
    [
        ("gemini-generate", "max_tokens", BadReply, "ASKBOOK_ANSWER_TOKENS"),
        ("gemini-generate", "recitation", BadReply, "RECITATION"),
        ("gemini-generate", "continuation", BadReply, "CONTINUATION"),
        ("cohere-embed", "wrong_size", BadReply, "8 dimensions, not 1024"),
        ("cohere-embed", Response(200, {"embeddings": {"float": [[0] * 1024]}}), BadReply, "zero"),
        ("cohere-rerank", "wrong_size", BadReply, "each document"),
        ("cohere-embed", "billing", QuotaSpent, "billing"),
        ("qdrant-search", "no_cluster", Rejected, "QDRANT_URL"),
        ("qdrant-search", "disk_full", Rejected, "disk"),
    ],
)
def test_a_providers_own_fault_is_explained(failure, call, fault, expected, words):
    error = failure(call, fault)
    assert type(error) is expected
    assert words in str(error)
