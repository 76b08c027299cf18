"""The real providers, for those whose keys are set: `make test-live`. Each makes a few small paid calls."""

import math

import pytest

from askbook.errors import Rejected, TextTooLong
from tests.adapters.samples import FACT, QUESTION, after_search, cited, first_round, prompt

pytestmark = pytest.mark.live

OTHER = "Bread rises as its yeast ferments."
TIMEOUT = 60
PROVIDER_VARIABLES = (
    "COHERE_",
    "CO_API_",
    "GEMINI_",
    "GOOGLE_GEMINI_",
    "OPENAI_",
    "ASKBOOK_OPENAI_",
    "ASKBOOK_GEMINI_",
)
MODEL_VARIABLES = ("ASKBOOK_EMBED_MODEL", "ASKBOOK_RERANK_MODEL")


@pytest.fixture
def live(use, given_environment):
    def ports(needed, **changes):
        if not given_environment.get(needed):
            pytest.skip(f"{needed} is not set")
        wanted = (*PROVIDER_VARIABLES, *MODEL_VARIABLES)
        return use(**{name: value for name, value in given_environment.items() if name.startswith(wanted)} | changes)

    return ports


@pytest.fixture(params=[("gemini", "GEMINI_API_KEY"), ("openai", "ASKBOOK_OPENAI_MODEL")], ids=lambda pair: pair[0])
def generator(request, live):
    provider, needed = request.param
    return next(each for each in live(needed).generators if each.provider == provider)


@pytest.mark.parametrize(
    ("provider", "needed"), [("cohere", "COHERE_API_KEY"), ("openai", "ASKBOOK_OPENAI_EMBED_MODEL")]
)
def test_a_question_lies_nearer_its_answer(live, provider, needed):
    embedder = live(needed, ASKBOOK_EMBEDDER=provider).embedder
    [query] = embedder.embed([QUESTION.text], "search_query", TIMEOUT).vectors
    answer, other = embedder.embed([FACT, OTHER], "search_document", TIMEOUT).vectors
    assert math.dist(query, answer) < math.dist(query, other)


def test_cohere_takes_a_full_chunk_and_refuses_a_longer_one(live):
    embedder = live("COHERE_API_KEY", ASKBOOK_EMBED_MODEL="embed-english-v3.0").embedder
    assert len(embedder.embed(["word " * 500], "search_document", TIMEOUT).vectors[0]) == 1024
    with pytest.raises(TextTooLong):
        embedder.embed(["word " * 600], "search_document", TIMEOUT)


def test_cohere_ranks_the_answer_first(live):
    other, answer = live("COHERE_API_KEY").reranker.rerank(QUESTION.text, [OTHER, FACT], TIMEOUT).scores
    assert answer > other


def test_a_model_cites_the_span_that_answers(generator):
    assert [1] in cited(generator.generate(prompt(), TIMEOUT))


def test_a_model_searches_when_forced_and_answers_from_the_result(generator):
    searched = generator.generate(first_round(), TIMEOUT)
    assert searched.calls[0].name == "retrieve_documents"
    assert [1] in cited(generator.generate(after_search(searched, "none"), TIMEOUT))
    reply = generator.generate(after_search(searched, "auto"), TIMEOUT)
    assert reply.calls or [1] in cited(reply)


def test_gemini_takes_a_timeout_under_its_least_deadline(live):
    assert live("GEMINI_API_KEY").generators[0].generate(prompt(), 9).text


@pytest.mark.parametrize("setting", ["GEMINI_API_KEY", "ASKBOOK_GEMINI_MODEL"])
def test_geminis_refusals_are_recognised(live, setting):
    with pytest.raises(Rejected, match=f"(valid one in|Set) {setting}"):
        live("GEMINI_API_KEY", **{setting: "gemini-no-such-thing"}).generators[0].generate(prompt(), TIMEOUT)
