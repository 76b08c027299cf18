import pytest

from askbook.errors import Unavailable
from askbook.models.prompts import Reply, ToolCall
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.fakes.models import ScriptedGenerator, spans_shown


def searching(*queries, name="retrieve_documents"):
    return Reply(calls=tuple(ToolCall(name, {"query": query}) for query in queries), native=object())


def ask(shelf, generator, **settings):
    return shelf.ask("What does the supply give?", generator=generator, mode="agent", settings=settings)


def test_the_first_search_is_forced_and_spans_from_every_round_can_be_cited(shelf):
    seen = {}

    def search_again(prompt):
        seen.update(spans_shown(prompt))
        return searching("belt wanders")

    def answer_both(prompt):
        numbers = {text: number for number, text in (seen | spans_shown(prompt)).items()}
        cited = [numbers["The wrist fuse has a rating of 3 A."], numbers["A belt wanders when its rollers are skewed."]]
        return {"answerable": True, "claims": [{"text": "Both.", "spans": [*cited, 999]}]}

    first = searching("wrist fuse")
    generator = ScriptedGenerator(first, search_again, answer_both)
    answer = ask(shelf, generator, verifier="off")
    assert [citation.path for citation in answer.citations] == ["01-arm.md", "02-belt.md"]
    assert [prompt.tool_use for prompt in generator.prompts] == ["required", "auto", "auto"]
    assert first in generator.prompts[-1].messages
    _, result = generator.prompts[1].messages[-1].results[0]
    assert set(result["passages"][0]) == {"text", "source_url", "chunk_id"}


def test_a_model_that_searches_for_ever_is_stopped_and_the_book_is_quoted(shelf):
    generator = ScriptedGenerator(*[searching("supply")] * 20)
    answer = ask(shelf, generator)
    assert (answer.status, answer.degraded) == ("quoted", ("generator",))
    assert [prompt.tool_use for prompt in generator.prompts] == ["required", "auto", "auto", "none"]


def test_with_little_time_left_the_model_must_answer(shelf):
    generator = ScriptedGenerator(searching("supply"))
    assert ask(shelf, generator, request_deadline=5).status == "answered"
    assert generator.prompts[1].tool_use == "none"


@pytest.mark.parametrize(
    "script",
    [
        [{"answerable": False, "claims": []}],
        [{"answerable": True, "claims": [{"text": "From memory.", "spans": [1]}]}],
        [searching("supply"), Unavailable("down"), Unavailable("down")],
    ],
)
def test_an_agent_that_skips_the_search_or_fails_is_replaced_by_quotes(shelf, script):
    assert ask(shelf, ScriptedGenerator(*script)).status == "quoted"


def test_insufficient_context_ends_in_a_refusal(shelf):
    assert ask(shelf, ScriptedGenerator(searching("supply"), {"answerable": False, "claims": []})).status == "not_found"


@pytest.mark.parametrize("call", [searching("x", name="open_url"), searching(None), searching(*"abcd")])
def test_a_bad_call_gets_an_error_that_the_model_can_read(shelf, call):
    generator = ScriptedGenerator(call)
    ask(shelf, generator)
    assert "error" in generator.prompts[1].messages[-1].results[-1][1]


def test_the_agent_pays_for_no_search_that_it_does_not_see(shelf):
    ports = shelf.ports(ScriptedGenerator(searching("belt wanders")), cache_hours=0)
    assert Assistant(ports).ask(AskRequest(question="Why is it off centre?", mode="agent")).status == "answered"
    assert (len(ports.embedder.batches), ports.reranker.queries) == (1, ["belt wanders"])
