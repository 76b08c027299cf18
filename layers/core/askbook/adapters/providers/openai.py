"""An embedder and a generator at any OpenAI-compatible endpoint."""

import base64
import json
import math
import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import httpx2
import openai
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletion

from askbook.adapters.providers.hosted import POOL, Hosted
from askbook.errors import ServiceError, SettingsError
from askbook.models.figures import Picture
from askbook.models.prompts import Json, Message, OnText, Prompt, Reply, Said, ToolCall
from askbook.models.vectors import Embedded, InputType
from askbook.ports import TIMEOUT, Scale
from askbook.text.tokens import count_tokens

_URL = "https://api.openai.com/v1"
_THINKING_ROOM = 2048
_TOP_P = 0.8
# These models refuse tools on chat completions unless their reasoning is off.
_TOOLS_NEED_NO_REASONING = re.compile(r"\bgpt-(?:5\.(?:[6-9]|\d\d)|[6-9](?!\d))")


@lru_cache(maxsize=2)
def _shared_client(url: str, key: str) -> openai.OpenAI:
    http = httpx2.Client(limits=httpx2.Limits(**POOL))
    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)


class _Endpoint(Hosted):
    provider, title, url_variable = "openai", "The OpenAI-compatible endpoint", "OPENAI_BASE_URL"
    http, sdk_errors = httpx2, (openai.OpenAIError,)

    def _connect(self) -> openai.OpenAI:
        if self._settings.openai_url:
            return _shared_client(self._settings.openai_url, self._key.get() or "no-key-given")  # The SDK needs one.
        return _shared_client(_URL, self._key.require())

    def _failure(self, error: openai.OpenAIError, timeout: float) -> ServiceError:
        if isinstance(error, openai.APITimeoutError):
            return self._timed_out(timeout)
        if isinstance(error, openai.APIConnectionError):
            return self._unreachable(error.__cause__ or error)
        if not isinstance(error, openai.APIStatusError):
            return self._bad_reply(f"is malformed ({type(error).__name__})")
        if error.code == "insufficient_quota":
            return self._quota_spent("billing quota")
        detail = error.body.get("message") if isinstance(error.body, dict) else error.body
        return self._refusal(error.status_code, detail, error.response.headers.get("retry-after"))


class Embedder(_Endpoint):
    model_variable = "ASKBOOK_OPENAI_EMBED_MODEL"
    scale = Scale(0.3, 0.2)  # An estimate, not measured.
    _known_to_read = 120  # At first, the tokens that every embedding model reads.

    def _client(self) -> Any:
        return self._connect().embeddings

    def embed(self, texts: Sequence[str], input_type: InputType, timeout: float = TIMEOUT) -> Embedded:
        if not texts:
            return Embedded([])
        # Checked here, because some servers refuse an overlong text and others silently cut it.
        fitted = [self._fitted(text) for text in texts]
        if input_type == "search_document" and fitted != list(texts):
            raise self._too_long()
        if input_type == "search_document" and self._settings.openai_url:
            self._require_read_whole(max(texts, key=count_tokens), timeout)
        return self._vectors(fitted, timeout)

    def _require_read_whole(self, text: str, timeout: float) -> None:
        """A server that cuts a text gives it the same vector whatever its ending."""
        if (count := count_tokens(text)) <= self._known_to_read:
            return
        one, other = self._vectors([text, text[: len(text) * 19 // 20] + " Or else not."], timeout).vectors
        if math.dist(one, other) < 0.002 * math.hypot(*one):
            raise SettingsError(
                f"{self.title} ignores the end of a passage of {count} tokens. "
                f"Set ASKBOOK_OPENAI_EMBED_TOKENS to the most that {self.name} reads, such as 128."
            )
        self._known_to_read = count

    def _vectors(self, texts: list[str], timeout: float) -> Embedded:
        with self._calling(timeout):
            reply = self._client().create(model=self.name, input=texts, encoding_format="float", timeout=timeout)
            vectors = [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
            self._check_vectors(vectors, len(texts))
            return Embedded(vectors, int(getattr(reply.usage, "prompt_tokens", 0) or 0))

    def _fitted(self, text: str) -> str:
        limit = self._settings.openai_embed_tokens
        while len(text.encode()) > limit and (count := count_tokens(text)) > limit:
            text = text[: len(text) * limit // count]
        return text


class Generator(_Endpoint):
    model_variable = "ASKBOOK_OPENAI_MODEL"
    _takes_sampling = True

    def _client(self) -> Any:
        return self._connect().chat.completions

    def generate(self, prompt: Prompt, timeout: float = TIMEOUT, on_text: OnText | None = None) -> Reply:
        first, *rest = _messages(prompt.messages)
        if prompt.pictures:
            first["content"] = [{"type": "text", "text": first["content"]}, *map(_image_part, prompt.pictures)]
        messages = [{"role": "system", "content": prompt.system}, first, *rest]
        limit = max(self._settings.answer_tokens, prompt.tokens) + _THINKING_ROOM
        request = {"model": self.name, "messages": messages, **_output_options(prompt)}
        if prompt.tools and _TOOLS_NEED_NO_REASONING.search(self.name):
            request["reasoning_effort"] = "none"
        deadline = time.monotonic() + timeout
        # Ollama knows only `max_tokens`. OpenAI's reasoning models refuse it and sampling, and name the parameter.
        sampling = {"max_tokens": limit, "temperature": self._settings.temperature, "top_p": _TOP_P}
        with self._calling(timeout):
            if self._takes_sampling:
                try:
                    return self._reply(self._complete(request | sampling, timeout, on_text))
                except openai.BadRequestError as error:
                    if error.param not in sampling:
                        raise
                    self._takes_sampling = False
            left = max(deadline - time.monotonic(), 0.001)
            return self._reply(self._complete(request | {"max_completion_tokens": limit}, left, on_text))

    def _complete(self, request: Json, timeout: float, on_text: OnText | None) -> Any:
        if on_text is None:
            return self._client().create(**request, timeout=timeout)
        state, text, finish = ChatCompletionStreamState(), "", None
        pieces = self._client().create(**request, stream=True, stream_options={"include_usage": True}, timeout=timeout)
        with pieces:
            for piece in pieces:
                state.handle_chunk(piece)
                for choice in piece.choices[:1]:
                    text, finish = text + (choice.delta.content or ""), choice.finish_reason or finish
                    on_text(text)
        if finish is None:
            raise self._bad_reply("ended early")
        return state.current_completion_snapshot

    def _reply(self, completion: ChatCompletion) -> Reply:
        choice = completion.choices[0]
        if choice.finish_reason == "length":
            raise self._cut_reply()
        if choice.finish_reason == "content_filter" or choice.message.refusal:
            raise self._bad_reply("was blocked")
        text = choice.message.content or ""
        calls = tuple(
            ToolCall(call.function.name, {**json.loads(call.function.arguments or "{}")}, call.id)
            for call in choice.message.tool_calls or ()
            if call.type != "custom"
        )
        if not text.strip() and not calls:
            raise self._bad_reply("is empty")
        used = [int(getattr(completion.usage, name, 0) or 0) for name in ("prompt_tokens", "completion_tokens")]
        return Reply(text, calls, input_tokens=used[0], output_tokens=used[1])


def _output_options(prompt: Prompt) -> Json:
    schema = {"name": "reply", "strict": True, "schema": prompt.schema}
    structured = {"response_format": {"type": "json_schema", "json_schema": schema}}
    if not prompt.tools:
        return structured if prompt.schema else {}
    functions = [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in prompt.tools
    ]
    tools = {"tools": [{"type": "function", "function": each} for each in functions], "tool_choice": prompt.tool_use}
    return tools if prompt.tool_use == "required" else tools | structured


def _messages(messages: Sequence[Message]) -> Iterator[Json]:
    """A call made by another provider may have no id, so it gets one from its place."""
    for turn, message in enumerate(messages):
        if isinstance(message, Said):
            yield {"role": "user" if message.role == "user" else "assistant", "content": message.text}
        elif isinstance(message, Reply):
            calls = [_call(call, call.id or f"call_{turn}_{place}") for place, call in enumerate(message.calls)]
            yield {"role": "assistant", "content": message.text, **({"tool_calls": calls} if calls else {})}
        else:
            for place, (call, result) in enumerate(message.results):
                content = json.dumps(result, ensure_ascii=False)
                yield {"role": "tool", "tool_call_id": call.id or f"call_{turn - 1}_{place}", "content": content}


def _image_part(picture: Picture) -> Json:
    address = f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"
    return {"type": "image_url", "image_url": {"url": address}}


def _call(call: ToolCall, call_id: str) -> Json:
    function = {"name": call.name, "arguments": json.dumps(dict(call.arguments))}
    return {"id": call_id, "type": "function", "function": function}
