"""Gemini's generation and embedding, with the rules and the empty 200s that its users meet."""

import base64
import json
import math
import re
from itertools import pairwise

from askbook.text.tokens import count_tokens
from tests.fakes.loopback import Events, Refusal, Response
from tests.fakes.models import HashEmbedder
from tests.fakes.replies import FakeLanguageModel, Search, Turn, spans_in

KEY = "gemini-key-0123456789abcdef"
SIGNATURE = b"\xfb\xff a thought"
_LEVELS = {"LOW", "MEDIUM", "HIGH"}
MODELS = {"gemini-3.5-flash-lite": _LEVELS | {"MINIMAL"}, "gemini-3.8-flash": _LEVELS, "gemini-4-neon": _LEVELS}
BETA_MODELS = MODELS | {"gemini-flash-latest": _LEVELS}
EMBED_MODEL = "gemini-embedding-2"
_THOUGHT_TOKENS = 20


def _error(code, status, message, *details):
    return Response(code, {"error": {"code": code, "status": status, "message": message, "details": list(details)}})


def _require(condition, message):
    if not condition:
        raise Refusal(_error(400, "INVALID_ARGUMENT", message))


def _field(value, name, default=None):
    """The SDK leaves some nested keys in snake case, and the service takes both."""
    return value.get(name, value.get(re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name), default))


def _parts(content, kind):
    return [part for part in content["parts"] if _field(part, kind) is not None]


def _candidate(finish, *parts, usage=None):
    content = {"content": {"role": "model", "parts": list(parts)}} if parts else {}
    return Response(200, {"candidates": [{**content, "finishReason": finish}], "usageMetadata": usage or {}})


def _piece(part):
    return {"candidates": [{"content": {"role": "model", "parts": [part]}}]}


def _quota(quota_id):
    kind = "type.googleapis.com/google.rpc."
    retry = {"@type": f"{kind}RetryInfo", "retryDelay": "19s"}
    failure = {"@type": f"{kind}QuotaFailure", "violations": [{"quotaId": quota_id, "quotaValue": "20"}]}
    return _error(429, "RESOURCE_EXHAUSTED", "quota exceeded", {"@type": f"{kind}Help", "links": []}, retry, failure)


def _check_turns(contents):
    _require(contents and all(content.get("parts") for content in contents), "a turn has no parts")
    _require(contents[-1]["role"] == "user", "the last turn must be the user's")
    for before, content in pairwise([{"parts": []}, *contents]):
        calls = _parts(before, "functionCall")
        for part in calls[:1]:
            signature = base64.urlsafe_b64decode(_field(part, "thoughtSignature", ""))
            _require(signature == SIGNATURE, "a function call lacks its thought signature")
        asked = [_field(part, "functionCall") for part in calls]
        given = [_field(part, "functionResponse") for part in _parts(content, "functionResponse")]
        names = [[(each.get("id"), each["name"]) for each in side] for side in (asked, given)]
        _require(names[0] == names[1], "function responses must match the calls before them")


def _turn(contents):
    last_said = max(n for n, content in enumerate(contents) if content["role"] == "user" and _parts(content, "text"))
    question = "".join(part["text"] for part in _parts(contents[last_said], "text"))
    since = [content for content in contents[last_said:] if content["role"] == "user"]
    return Turn(question, spans_in(since))


class FakeGemini(FakeLanguageModel):
    key = KEY
    texts_left_today = math.inf

    @property
    def env(self):
        return {"GEMINI_API_KEY": self.key, "GOOGLE_GEMINI_BASE_URL": self.url}

    def respond(self, request):
        if request.headers.get("x-goog-api-key") != self.key:
            return self.fault_bad_key(request)
        if re.fullmatch(rf"/v1/models/({EMBED_MODEL}|gemini-embedding-001):batchEmbedContents", request.path):
            return self._embed(request.body["requests"])
        route = re.fullmatch(r"/(v1|v1beta)/models/([^:]+):(?:generate|streamGenerate)Content", request.path)
        levels = route and (MODELS if route[1] == "v1" else BETA_MODELS).get(route[2])
        if not levels:
            return self.fault_unknown_model(request)
        body, config = request.body, request.body.get("generationConfig", {})
        mode = _field(body.get("toolConfig", {}), "functionCallingConfig", {}).get("mode", "AUTO")
        _require(int(request.headers.get("X-Server-Timeout", 10)) >= 10, "the least deadline is 10s")
        _require(_field(config.get("thinkingConfig", {}), "thinkingLevel", "LOW") in levels, "no such thinking level")
        structured = config.get("responseMimeType") == "application/json"
        _require(structured or "responseJsonSchema" not in config, "a schema needs the JSON type")
        _require(not (structured and mode == "ANY"), "a forced call cannot have the JSON type")
        _check_turns(body["contents"])
        return self._say(body, self.next_step(_turn(body["contents"]), must_search=mode == "ANY"))

    def answer(self, request):
        response = super().answer(request)
        if ":stream" not in request.path or not response or response.status != 200 or isinstance(response.body, bytes):
            return response
        return Response(200, Events(self._streamed(response.body)))

    def _streamed(self, whole):
        for candidate in whole.get("candidates", ()):
            for part in candidate.pop("content", {}).get("parts", ()):
                if "text" in part:
                    yield from self.pieces(part["text"], lambda text, part=part: _piece({**part, "text": text}))
                else:
                    yield _piece(part)
        yield whole

    def _embed(self, requests):
        _require(0 < len(requests) <= 100, "at most 100 requests can be in one batch")
        if len(requests) > self.texts_left_today:
            return _quota("EmbedContentRequestsPerDayPerProjectPerModel-FreeTier")
        self.texts_left_today -= len(requests)
        texts = [" ".join(part["text"] for part in each["content"]["parts"]) for each in requests]
        words = [re.sub(r"^task: search result \| query: |^title: | \| text:", "", text) for text in texts]
        embedder = HashEmbedder(dimensions=_field(requests[0], "outputDimensionality", 3072))
        return Response(200, {"embeddings": [{"values": v} for v in embedder.embed(words, "", 0).vectors]})

    def _say(self, body, step):
        part = {"text": step}
        if isinstance(step, Search):
            name = _field(body["tools"][0], "functionDeclarations")[0]["name"]
            call = {"id": f"call-{len(body['contents'])}", "name": name, "args": {"query": step.query}}
            part = {"functionCall": call, "thoughtSignature": base64.b64encode(SIGNATURE).decode()}
        shown = json.dumps([body.get("systemInstruction"), body["contents"]], ensure_ascii=False)
        usage = {
            "promptTokenCount": count_tokens(shown.replace("\\n", " ").replace('\\"', '"')),
            "candidatesTokenCount": count_tokens(str(step)),
            "thoughtsTokenCount": _THOUGHT_TOKENS,
        }
        if usage["candidatesTokenCount"] + _THOUGHT_TOKENS > body["generationConfig"].get("maxOutputTokens", 65536):
            return self.fault_cut(None)
        return _candidate("STOP", {"text": "Let me think.", "thought": True}, part, usage=usage)

    def fault_wrong_size(self, request):
        return Response(200, {"embeddings": [{"values": [0.5] * 8} for _ in request.body["requests"]]})

    def fault_bad_key(self, request):
        reason = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
        return _error(400, "INVALID_ARGUMENT", f"no such key: {request.headers.get('x-goog-api-key')}", reason)

    def fault_unknown_model(self, request):
        return _error(404, "NOT_FOUND", "no such model in this version of the API")

    def fault_rate_minute(self, request):
        return _quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")

    def fault_rate_day(self, request):
        return _quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")

    def fault_spending_cap(self, request):
        return _error(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its monthly spending cap.")

    def fault_server_error(self, request):
        return _error(503, "UNAVAILABLE", "overloaded")

    def fault_blocked(self, request):
        return Response(200, {"promptFeedback": {"blockReason": "SAFETY"}})

    def fault_safety(self, request):
        return _candidate("SAFETY")

    def fault_recitation(self, request):
        return _candidate("RECITATION")

    def fault_continuation(self, request):
        return _candidate("CONTINUATION", {"text": '{"answerable": true'})

    def fault_cut(self, request):
        return _candidate("MAX_TOKENS", {"text": '{"answerable": true, "claims": [{"te'})

    def fault_max_tokens(self, request):
        return _candidate("MAX_TOKENS", usage={"thoughtsTokenCount": 2048})

    def fault_empty(self, request):
        return _candidate("STOP")

    def fault_malformed(self, request):
        """Whole, but not the JSON that was asked for."""
        return _candidate("STOP", {"text": "Certainly! Here is the answer."})
