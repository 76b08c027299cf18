import ssl
from dataclasses import replace
from time import sleep
from unittest.mock import Mock

import pytest
from google import genai
from google.genai import errors

from askbook.errors import QuotaSpent, RateLimited, Rejected
from askbook.models.prompts import Reply, ToolCall
from askbook.serving.live import load_models
from tests.adapters.samples import QUESTION, after_search, cited, first_round, prompt


def test_a_prompt_goes_out_with_its_system_text_and_schema(use, gemini):
    reply = use(gemini).generators[0].generate(prompt(), 10)
    body = gemini.requests[0].body
    assert body["systemInstruction"]["parts"] == [{"text": prompt().system}]
    assert [turn["role"] for turn in body["contents"]] == [message.role for message in prompt().messages]
    assert body["generationConfig"]["responseJsonSchema"] == prompt().schema
    assert cited(reply) == [[1]]  # Which also shows that the thought is not part of the text.
    assert reply.input_tokens > 100


def test_thoughts_count_as_output(use, gemini):
    gemini.script = ["word"]
    assert use(gemini).generators[0].generate(prompt(), 10).output_tokens == 21


def test_the_generation_settings_are_sent(use, gemini):
    settings = {"TEMPERATURE": 0.7, "ANSWER_TOKENS": 100, "GEMINI_SAFETY": "BLOCK_NONE"}
    use(gemini, **{f"ASKBOOK_{name}": value for name, value in settings.items()}).generators[0].generate(prompt(), 10)
    body = gemini.requests[0].body
    sent = [body["generationConfig"][name] for name in ("temperature", "maxOutputTokens")]
    assert sent == [0.7, 100 + 1024]
    assert [setting["threshold"] for setting in body["safetySettings"]] == ["BLOCK_NONE"] * 4


def test_a_short_timeout_works_though_the_sdk_alone_would_be_refused(use, gemini):
    plain = genai.Client(api_key=gemini.key, http_options={"base_url": gemini.url, "timeout": 3000})
    with plain, pytest.raises(errors.ClientError, match="10s"):
        plain.models.generate_content(model="gemini-3.5-flash-lite", contents="hello")
    assert cited(use(gemini).generators[0].generate(prompt(), 3)) == [[1]]


@pytest.mark.parametrize(
    ("model", "thinking", "sent"),
    [
        ("gemini-3.5-flash-lite", "lowest", ["MINIMAL"]),
        ("models/gemini-3.8-flash", "lowest", ["LOW"]),
        ("gemini-4-neon", "lowest", ["LOW"]),
        ("gemini-flash-latest", "lowest", ["LOW"]),
        ("gemini-3.8-flash", "high", ["HIGH"]),
        ("gemini-3.8-flash", "default", []),
    ],
)
def test_each_model_gets_a_route_and_a_thinking_level_that_it_takes(use, gemini, model, thinking, sent):
    use(gemini, ASKBOOK_GEMINI_MODEL=model, ASKBOOK_GEMINI_THINKING=thinking).generators[0].generate(prompt(), 10)
    assert list(gemini.requests[0].body["generationConfig"].get("thinkingConfig", {}).values()) == sent


def test_googles_other_variables_change_neither_key_nor_service(use, gemini):
    ports = use(gemini, GOOGLE_API_KEY="another", GOOGLE_GENAI_USE_VERTEXAI="true")
    assert cited(ports.generators[0].generate(prompt(), 10)) == [[1]]


@pytest.mark.parametrize("tool_use", ["auto", "none"])
def test_a_forced_call_is_replayed_with_its_signature(use, gemini, tool_use):
    generator = use(gemini).generators[0]
    searched = generator.generate(first_round(), 10)
    assert [(call.name, call.arguments) for call in searched.calls] == [
        ("retrieve_documents", {"query": QUESTION["question"]})
    ]
    assert cited(generator.generate(after_search(searched, tool_use), 10)) == [[1]]
    assert gemini.requests[1].body["toolConfig"]["functionCallingConfig"]["mode"] == tool_use.upper()
    assert gemini.connections == 1


def test_a_call_that_lost_its_signature_would_be_refused(use, gemini):
    generator = use(gemini).generators[0]
    searched = generator.generate(first_round(), 10)
    stripped = searched.native.model_copy(deep=True)
    stripped.parts[-1].thought_signature = None
    with pytest.raises(Rejected, match="signature"):
        generator.generate(after_search(replace(searched, native=stripped)), 10)


def test_another_providers_call_is_told_as_text(use, gemini):
    searched = Reply(calls=(ToolCall("retrieve_documents", {"query": "fuse"}, "call_1"),))
    assert use(gemini).generators[0].generate(after_search(searched), 10).text
    assert "rated at 3 A" in gemini.requests[0].body["contents"][-1]["parts"][0]["text"]


def test_no_sampling_setting_is_sent_unless_it_is_set(use, gemini):
    use(gemini).generators[0].generate(prompt(), 10)
    assert not {"temperature", "topP", "topK"} & set(gemini.requests[0].body["generationConfig"])


def test_a_streamed_reply_grows_to_the_whole_one_without_the_thoughts(use, gemini):
    generator, seen = use(gemini).generators[0], []
    reply, whole = generator.generate(prompt(), 10, seen.append), generator.generate(prompt(), 10)
    assert len(seen) > 2
    assert all(reply.text.startswith(text) for text in seen)
    assert (seen[-1], reply.input_tokens, reply.output_tokens) == (whole.text, whole.input_tokens, whole.output_tokens)


def test_a_streamed_call_keeps_its_signature(use, gemini):
    generator = use(gemini).generators[0]
    searched = generator.generate(first_round(), 10, lambda text: None)
    assert cited(generator.generate(after_search(searched), 10)) == [[1]]


def test_each_text_gets_a_vector_of_its_own_and_a_query_is_near_its_document(use, gemini):
    embedder = use(gemini, ASKBOOK_EMBEDDER="gemini").embedder
    documents = embedder.embed(["Power\nwrist fuse", "Drive\nbelt motor"], "search_document", 10)
    query = embedder.embed(["wrist fuse"], "search_query", 10).vectors[0]
    near, far = (sum(a * b for a, b in zip(query, vector, strict=True)) for vector in documents.vectors)
    assert near > 0.7 > far
    assert documents.tokens > 0


def test_the_embedder_and_the_generator_share_one_client_and_one_reading_of_the_certificates(use, gemini, monkeypatch):
    monkeypatch.setattr(genai, "Client", clients := Mock(wraps=genai.Client))
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", readings := Mock(side_effect=lambda *_: sleep(0.05)))
    monkeypatch.setattr(ssl, "create_default_context", ssl.create_default_context.__wrapped__)  # Without the cache.
    monkeypatch.setenv("SSL_CERT_FILE", "certificates.pem")
    load_models(use(gemini, ASKBOOK_EMBEDDER="gemini", ASKBOOK_RERANK="false", ASKBOOK_VERIFIER="off"))
    assert (clients.call_count, readings.call_count) == (1, 1)


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("spending_cap", QuotaSpent, "spending cap"),
        ("rate_day", QuotaSpent, "midnight Pacific"),
        ("rate_minute", RateLimited, "Wait a minute"),
    ],
)
def test_each_429_says_how_long_it_lasts(use, gemini, fault, kind, words):
    gemini.inject(fault)
    with pytest.raises(kind, match=words):
        use(gemini).generators[0].generate(prompt(), 10)


def test_the_first_embedding_model_gets_a_task_type_and_no_prefix(use, gemini):
    embedder = use(gemini, ASKBOOK_EMBEDDER="gemini", ASKBOOK_GEMINI_EMBED_MODEL="gemini-embedding-001").embedder
    embedder.embed(["Power\nwrist fuse"], "search_document", 10)
    embedder.embed(["fuse"], "search_query", 10)
    sent = [request.body["requests"][0] for request in gemini.requests]
    assert [(each["taskType"], each["content"]["parts"][0]["text"]) for each in sent] == [
        ("RETRIEVAL_DOCUMENT", "Power\nwrist fuse"),
        ("RETRIEVAL_QUERY", "fuse"),
    ]
