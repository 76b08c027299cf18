"""One very small call to each model."""

import json
import time

from askbook.doctor.findings import CheckWarning, NotChecked
from askbook.errors import BadReply
from askbook.models.prompts import Prompt, Said
from askbook.models.verdicts import Hypothesis, Premise, Verifier
from askbook.ports import Generator, Model, Reranker

TIMEOUT = 30

# One boolean, so that even a model that rambles stops after a few tokens.
_SCHEMA = {
    "type": "object",
    "properties": {"answerable": {"type": "boolean"}},
    "required": ["answerable"],
    "additionalProperties": False,
}
_PROMPT = Prompt("Reply in JSON.", (Said("user", 'Set "answerable" to false.'),), _SCHEMA)


def named(model: Model) -> str:
    return f"{model.name} ({model.provider})"


def check_reranker(reranker: Reranker | None) -> str:
    if reranker is None:
        raise NotChecked("Off, so passages keep the order of the search.")
    reranker.rerank("book", ["book"], TIMEOUT)
    return f"{named(reranker)} answers."


def check_verifier(verifier: Verifier) -> str:
    verifier.check([Hypothesis("It is a book.", frozenset(), (Premise(1, "This is a book."),))], TIMEOUT)
    return f"{verifier.name} (local) answers."


def check_generator(generator: Generator, model_timeout: float) -> str:
    started = time.monotonic()
    reply = generator.generate(_PROMPT, max(TIMEOUT, model_timeout))
    seconds = time.monotonic() - started
    try:
        json.loads(reply.text)["answerable"]
    except (ValueError, LookupError, TypeError):
        raise BadReply(
            f"{named(generator)} did not reply in the JSON asked for. "
            f"Set ASKBOOK_{generator.provider.upper()}_MODEL to a model that has structured output."
        ) from None
    if seconds > model_timeout:
        raise CheckWarning(
            f"{named(generator)} took {seconds:.1f} s, and readers get quotes after {model_timeout:g} s. "
            "Raise ASKBOOK_MODEL_TIMEOUT and ASKBOOK_REQUEST_DEADLINE, or choose a faster model."
        )
    return f"{named(generator)} answers in {seconds:.1f} s."
