"""Instant in-process models, for tests that are not about a model."""

import json
import math
import re
from zlib import crc32

from askbook.adapters.providers import PRICES
from askbook.languages import analyzer_for
from askbook.models.prompts import Reply, Said
from askbook.models.vectors import Embedded, Reranked
from askbook.ports import Price, Scale
from tests.fakes.judge import is_for_judge, judge_reply

# Those of the real models, whose modules would import their SDKs.
COSINE_SCALES = {
    "local": Scale(0.35, 0.2),
    "cohere": Scale(0.3, 0.2),
    "gemini": Scale(0.55, 0.15),
    "openai": Scale(0.3, 0.2),
}
RERANK_SCALES = {"local": Scale(-7.0, 5.0), "cohere": Scale(-2.0, 1.5)}
terms_of = analyzer_for("en").terms


class HashEmbedder:
    """Texts that share terms get near vectors. `batches` records each call."""

    def __init__(self, provider="local", name="Xenova/all-MiniLM-L6-v2", dimensions=384):
        self.provider, self.name, self.dimensions = provider, name, dimensions
        self.price, self.scale = PRICES.get(name, Price()), COSINE_SCALES[provider]
        self.batches = []

    def embed(self, texts, input_type, timeout=None):
        self.batches.append((input_type, list(texts)))
        return Embedded([self._vector(text) for text in texts], tokens=sum(len(text.split()) for text in texts))

    def _vector(self, text):
        vector = [0.0] * self.dimensions
        for term in set(terms_of(text)) or {""}:
            vector[crc32(term.encode()) % self.dimensions] += 1
        length = math.hypot(*vector)
        return [value / length for value in vector]


class OverlapReranker:
    """Scores a document by the share of the query's terms that it holds."""

    def __init__(self, provider="local", name="cross-encoder/ms-marco-MiniLM-L6-v2"):
        self.provider, self.name = provider, name
        self.price, self.scale = PRICES.get(name, Price()), RERANK_SCALES[provider]
        self.queries = []

    def rerank(self, query, documents, timeout=None):
        self.queries.append(query)
        wanted = set(terms_of(query))
        shares = [len(wanted & set(terms_of(document))) / max(len(wanted), 1) for document in documents]
        return Reranked([1 / (1 + math.exp(11 - 20 * share)) for share in shares])


class ScriptedGenerator:
    """Plays back its script: a Reply, a dict to send as JSON, an error to raise, or a function of the prompt.

    Past the script's end it answers with the first span that it was shown.
    """

    def __init__(self, *script, provider="gemini", name="gemini-3.5-flash-lite"):
        self.provider, self.name = provider, name
        self.price = PRICES.get(name, Price())
        self.script = list(script)
        self.judge = judge_reply
        self.prompts = []

    def generate(self, prompt, timeout=None, on_text=None):
        self.prompts.append(prompt)
        last = prompt.messages[-1]
        if isinstance(last, Said) and is_for_judge(last.text):
            return Reply(json.dumps(self.judge(last.text)), input_tokens=200, output_tokens=20)
        step = self.script.pop(0) if self.script else _first_span
        step = step(prompt) if callable(step) else step
        if isinstance(step, Exception):
            raise step
        reply = Reply(json.dumps(step), input_tokens=1000, output_tokens=50) if isinstance(step, dict) else step
        for end in range(0, len(reply.text) + 8, 8) if on_text else ():
            on_text(reply.text[:end])
        return reply


def spans_shown(prompt, whole=False):
    """The first line, or the `whole`, of each numbered span in the prompt's last message, by number."""
    last = prompt.messages[-1]
    if isinstance(last, Said):
        text = last.text
    else:
        text = "\n".join(passage["text"] for _, result in last.results for passage in result.get("passages", []))
    rest = r"(?s:.*?)(?=\n\[\d+\] |\n\n## |\n</book>|\Z)" if whole else ".*"
    return {int(number): span for number, span in re.findall(rf"^\[(\d+)\] ({rest})", text, re.MULTILINE)}


def _first_span(prompt):
    claims = [{"text": text, "spans": [number]} for number, text in spans_shown(prompt).items()][:1]
    return {"answerable": bool(claims), "claims": claims}
