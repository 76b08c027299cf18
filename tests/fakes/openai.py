"""The chat and embedding routes of an OpenAI-compatible endpoint."""

import json

from askbook.text.tokens import count_tokens
from tests.fakes.loopback import Events, Refusal, Response
from tests.fakes.models import HashEmbedder
from tests.fakes.replies import FakeLanguageModel, Search, Turn, spans_in

KEY = "openai-key-0123456789abcdef"
CHAT_MODEL, REASONING_MODEL, EMBED_MODEL = "chat-model", "reasoning-model", "text-embedding-3-small"


def _error(status, message, code=None, param=None, headers=None):
    return Response(
        status, {"error": {"message": message, "type": "error", "code": code, "param": param}}, headers or {}
    )


def _require(condition, message, param=None):
    if not condition:
        raise Refusal(_error(400, message, param=param))


def _choice(finish, usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": None, **message}}
    return Response(200, {"id": "fake", "object": "chat.completion", "choices": [choice], "usage": usage})


def _piece(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "fake", "object": "chat.completion.chunk", "created": 0, "model": "fake", "choices": [choice]}


def _check_strict(schema):
    if schema.get("type") == "object":
        _require(schema.get("additionalProperties") is False, "strict objects must be closed", "response_format")
        _require(set(schema.get("required", ())) == set(schema["properties"]), "all are required", "response_format")
    for value in schema.values():
        if isinstance(value, dict):
            _check_strict(value)


def _check_tool_messages(messages):
    waiting = set()
    for message in messages:
        if message["role"] == "tool":
            _require(message["tool_call_id"] in waiting, "a tool message answers no call", "messages")
            waiting.remove(message["tool_call_id"])
        else:
            _require(not waiting, "a call has no tool message", "messages")
            waiting = {call["id"] for call in message.get("tool_calls", ())}
    _require(not waiting, "a call has no tool message", "messages")


def _turn(messages):
    last_said = max(number for number, message in enumerate(messages) if message["role"] == "user")
    results = [json.loads(message["content"]) for message in messages[last_said:] if message["role"] == "tool"]
    content = messages[last_said]["content"]
    question = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return Turn(question, spans_in(question, results))


class FakeOpenAI(FakeLanguageModel):
    """`env` turns on the generator; add ASKBOOK_EMBEDDER=openai for the embedder. With `key` None, any key passes."""

    key = KEY

    @property
    def env(self):
        key = {"OPENAI_API_KEY": self.key} if self.key else {}
        return {**key, "OPENAI_BASE_URL": f"{self.url}/v1", "ASKBOOK_OPENAI_MODEL": CHAT_MODEL}

    def respond(self, request):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return self.fault_bad_key(request)
        route = (request.path, request.body.get("model"))
        if route == ("/v1/embeddings", EMBED_MODEL):
            return self._embed(request.body["input"])
        if route in [("/v1/chat/completions", model) for model in (CHAT_MODEL, REASONING_MODEL, "gpt-6")]:
            return self._chat(request.body)
        return self.fault_unknown_model(request)

    def answer(self, request):
        response = super().answer(request)
        if request.body.get("stream") and response and isinstance(response.body, dict) and "choices" in response.body:
            return Response(200, Events(self._streamed(response.body, request.body)))
        return response

    def _streamed(self, whole, asked):
        message, finish = (whole["choices"][0][name] for name in ("message", "finish_reason"))
        calls = [{"index": number, **call} for number, call in enumerate(message.pop("tool_calls", ()))]
        text = message.pop("content") or ""
        yield _piece({**message, "tool_calls": calls or None})
        yield from self.pieces(text, lambda piece: _piece({"content": piece}))
        yield _piece({}, finish)
        if asked.get("stream_options", {}).get("include_usage"):
            yield {**_piece({}), "choices": [], "usage": whole["usage"]}
        yield "[DONE]"

    def _embed(self, texts):
        _require(0 < len(texts) <= 2048 and all(texts), "between 1 and 2,048 texts are allowed, none empty", "input")
        counts = [count_tokens(text) for text in texts]
        _require(max(counts) <= 8192, "a text exceeds the model's context", "input")
        vectors = HashEmbedder(dimensions=1536).embed(texts, "search_document", 0).vectors
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return Response(200, {"object": "list", "data": data[::-1], "usage": {"prompt_tokens": sum(counts)}})

    def _chat(self, body):
        if body["model"] == REASONING_MODEL:
            for name in ("max_tokens", "temperature", "top_p"):
                _require(name not in body, "this model does not take the parameter", name)
        if body["model"] == "gpt-6" and body.get("tools"):
            _require(body.get("reasoning_effort") == "none", "tools need no reasoning", "reasoning_effort")
        _require("tool_choice" not in body or body.get("tools"), "a choice needs tools", "tool_choice")
        if (wanted := body.get("response_format", {}).get("json_schema", {})).get("strict"):
            _check_strict(wanted["schema"])
        _check_tool_messages(body["messages"])
        step = self.next_step(_turn(body["messages"]), must_search=body.get("tool_choice") == "required")
        shown = " ".join(message["content"] for message in body["messages"])
        usage = {"prompt_tokens": count_tokens(shown), "completion_tokens": count_tokens(str(step))}
        if not isinstance(step, Search):
            return _choice("stop", usage, content=step)
        function = {"name": body["tools"][0]["function"]["name"], "arguments": json.dumps({"query": step.query})}
        call = {"id": f"call-{len(body['messages'])}", "type": "function", "function": function}
        return _choice("tool_calls", usage, tool_calls=[call])

    def fault_bad_key(self, request):
        return _error(401, f"no such key: {request.headers.get('Authorization')}", "invalid_api_key")

    def fault_unknown_model(self, request):
        return _error(404, "no such model", "model_not_found")

    def fault_rate_minute(self, request):
        return _error(429, "too many calls", "rate_limit_exceeded", headers={"Retry-After": "19"})

    def fault_rate_day(self, request):
        return _error(429, "no credit is left", "insufficient_quota")

    def fault_server_error(self, request):
        return _error(503, "overloaded")

    def fault_blocked(self, request):
        return _choice("stop", refusal="I cannot help with that.")

    def fault_safety(self, request):
        return _choice("content_filter")

    def fault_cut(self, request):
        return _choice("length", content='{"answerable": true, "claims": [{"te')

    def fault_empty(self, request):
        return _choice("stop", content="")

    def fault_malformed(self, request):
        return _choice("stop", content="Certainly! Here is the answer.")

    def fault_wrong_size(self, request):
        data = [{"index": index, "embedding": [0.5] * (8 + index)} for index in range(len(request.body["input"]))]
        return Response(200, {"data": data})
