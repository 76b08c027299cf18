import pytest

from askbook.errors import BadReply, Rejected, SettingsError, TextTooLong
from askbook.models.prompts import Reply, ToolCall
from askbook.text.tokens import count_tokens
from tests.adapters.samples import QUESTION, after_search, cited, first_round, prompt
from tests.fakes.loopback import Response
from tests.fakes.openai import REASONING_MODEL


def test_a_prompt_gets_a_structured_reply(use, openai):
    reply = use(openai).generators[0].generate(prompt(), 10)
    body = openai.requests[0].body
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert body["response_format"]["json_schema"]["schema"] == prompt().schema
    assert (body["temperature"], cited(reply)) == (0.2, [[1]])
    assert reply.input_tokens > reply.output_tokens > 0


def test_the_agents_call_is_forced_and_then_answered(use, openai):
    generator = use(openai).generators[0]
    searched = generator.generate(first_round(), 10)
    assert [call.arguments for call in searched.calls] == [{"query": QUESTION["question"]}]
    assert cited(generator.generate(after_search(searched), 10)) == [[1]]
    assert openai.connections == 1


def test_it_takes_over_from_gemini_in_mid_conversation(use, gemini, openai):
    first, second = use(gemini, openai).generators
    assert cited(second.generate(after_search(first.generate(first_round(), 10)), 10)) == [[1]]


def test_calls_without_ids_are_given_some(use, openai):
    calls = tuple(ToolCall("retrieve_documents", {"query": query}) for query in ("fuse", "wrist"))
    assert cited(use(openai).generators[0].generate(after_search(Reply(calls=calls)), 10)) == [[1]]


@pytest.mark.parametrize("arguments", ['{"query": ', '["fuse"]'])
def test_broken_arguments_are_a_bad_reply(use, openai, arguments):
    call = {"id": "1", "type": "function", "function": {"name": "retrieve_documents", "arguments": arguments}}
    openai.inject(Response(200, {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [call]}}]}))
    with pytest.raises(BadReply):
        use(openai).generators[0].generate(first_round(), 10)


def test_a_model_that_refuses_sampling_is_asked_without_it_from_then_on(use, openai):
    generator = use(openai, ASKBOOK_OPENAI_MODEL=REASONING_MODEL).generators[0]
    assert [cited(generator.generate(prompt(), 10)) for _ in range(2)] == [[[1]], [[1]]]
    assert ["max_completion_tokens" in request.body for request in openai.requests] == [False, True, True]


def test_an_endpoint_of_your_own_needs_no_key(use, openai):
    openai.key = None
    assert cited(use(openai).generators[0].generate(prompt(), 10)) == [[1]]


def test_openai_itself_needs_one(use):
    with pytest.raises(SettingsError, match="OPENAI_API_KEY"):
        use(ASKBOOK_EMBEDDER="openai").embedder.load()


def test_vectors_come_in_the_order_given(use, openai):
    embedder = use(openai, ASKBOOK_EMBEDDER="openai").embedder
    both = embedder.embed(["fuse", "motor"], "search_document", 10)
    assert both.vectors[0] == embedder.embed(["fuse"], "search_query", 10).vectors[0] != both.vectors[1]
    assert both.tokens == 2


def test_vectors_of_unequal_size_are_a_bad_reply(use, openai):
    openai.inject("wrong_size")
    with pytest.raises(BadReply, match="dimensions"):
        use(openai, ASKBOOK_EMBEDDER="openai").embedder.embed(["a", "b"], "search_document", 10)


def test_a_long_document_is_refused_before_a_server_can_cut_it_and_a_long_query_is_cut(use, openai):
    embedder = use(openai, ASKBOOK_EMBEDDER="openai", ASKBOOK_OPENAI_EMBED_TOKENS=100).embedder
    with pytest.raises(TextTooLong):
        embedder.embed(["word " * 101], "search_document", 10)
    embedder.embed(["word " * 9000], "search_query", 10)
    assert [count_tokens(request.body["input"][0]) for request in openai.requests] == [100]


def test_a_streamed_reply_grows_to_the_whole_one(use, openai):
    generator, seen = use(openai).generators[0], []
    reply, whole = generator.generate(prompt(), 10, seen.append), generator.generate(prompt(), 10)
    assert len(seen) > 2
    assert (seen[-1], reply.text, reply.output_tokens) == (whole.text, whole.text, whole.output_tokens)
    assert generator.generate(first_round(), 10, seen.append).calls[0].arguments == {"query": QUESTION["question"]}


def test_a_reasoning_model_is_told_not_to_reason_when_it_has_tools(use, openai):
    assert use(openai, ASKBOOK_OPENAI_MODEL="gpt-6").generators[0].generate(first_round(), 10).calls
    assert openai.requests[-1].body["reasoning_effort"] == "none"


def test_a_missing_key_is_not_called_a_wrong_one(use, openai, monkeypatch):
    use(openai)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(Rejected, match="OPENAI_API_KEY is not set"):
        use().generators[0].generate(prompt(), 10)


def test_a_server_that_cuts_a_passage_stops_the_publish_but_still_answers(use, openai, monkeypatch):
    passage = " ".join(["Each gear turns the next one."] * 25)
    assert use(openai, ASKBOOK_EMBEDDER="openai").embedder.embed([passage], "search_document", 10).vectors
    whole = openai._embed
    monkeypatch.setattr(openai, "_embed", lambda texts: whole([text[:500] for text in texts]))
    embedder = use(openai, ASKBOOK_EMBEDDER="openai").embedder
    with pytest.raises(SettingsError, match="ASKBOOK_OPENAI_EMBED_TOKENS"):
        embedder.embed(["Short.", passage], "search_document", 10)
    assert embedder.embed([passage], "search_query", 10).vectors
