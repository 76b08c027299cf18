"""What is logged of one answer or search. It holds no words of the reader's unless prompts are logged."""

from collections.abc import Callable
from dataclasses import asdict, replace

from pydantic import SecretStr

from askbook.models.answers import Answer, Diagnostics, SearchResult
from askbook.models.prompts import Json, Prompt, Reply
from askbook.serving.context import RequestContext
from askbook.settings import Settings

# docs/api.md lists its fields, under "Logs and metrics".
Trace = Json
Observer = Callable[[Trace], None]


def trace_of(
    settings: Settings, context: RequestContext, reply: Answer | SearchResult, found: Diagnostics, cached: bool = False
) -> Trace:
    seconds, counts = {"total": context.elapsed(), **context.seconds}, found.claims
    trace = {
        "status": "searched",
        **reply.model_dump(include={"status", "task", "book", "edition", "answer_id"}),
        "cached": cached,
        "degraded": sorted(context.degraded),
        "faults": {step: without_keys(settings, str(reason)) for step, reason in context.faults.items()},
        "milliseconds": {step: round(taken * 1000, 1) for step, taken in seconds.items()},
        "input_tokens": context.usage.input_tokens,
        "output_tokens": context.usage.output_tokens,
        "cost": round(context.usage.cost, 8),
        "valid_citations": counts.citations_valid / counts.citations_offered if counts.citations_offered else None,
        "claims": counts.model_dump() if counts.written else None,
        "relevance": found.relevance,
        "prompt_version": found.prompt_version,
        "exchanges": [_exchange(*exchange) for exchange in context.exchanges if settings.log_prompts] or None,
    }
    return {name: value for name, value in trace.items() if value is not None}


def without_keys(settings: Settings, text: str) -> str:
    """A provider's message may repeat the key that it refused."""
    for _, value in settings:
        if isinstance(value, SecretStr) and value.get_secret_value():
            text = text.replace(value.get_secret_value(), "[key]")
    return text


def _exchange(prompt: Prompt, reply: Reply) -> Json:
    turns = [
        asdict(replace(said, native=None) if isinstance(said, Reply) else said) for said in (*prompt.messages, reply)
    ]
    return {"system": prompt.system, "messages": turns[:-1], "reply": turns[-1]}
