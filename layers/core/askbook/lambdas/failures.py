"""Puts Step Functions' account of a failure into words for the author."""

import json
from contextlib import suppress

from askbook import errors
from askbook.models.prompts import Json

_TIMED_OUT = (
    "A function ran out of time. Publish again; if that fails too, split the largest file, "
    "or raise the stack's MemorySize, which also makes it faster."
)
_OUT_OF_MEMORY = "A function died, most likely for lack of memory. Raise the stack's MemorySize and deploy."
_LAMBDA_FAULTS = {
    "Sandbox.Timedout": _TIMED_OUT,
    "Lambda.Unknown": _TIMED_OUT,
    "MemoryError": _OUT_OF_MEMORY,
    "Runtime.OutOfMemory": _OUT_OF_MEMORY,
    "Runtime.ExitError": _OUT_OF_MEMORY,
    "Lambda.TooManyRequestsException": (
        "Lambda had no room to run a stage. Publish again, or ask AWS to raise the account's concurrent executions."
    ),
}
_ENDINGS = {
    "ABORTED": "The run was stopped in Step Functions. Publish again.",
    "TIMED_OUT": "The run passed the state machine's time limit. Publish again; what was embedded is kept.",
}


def explain(error: str, cause: str) -> str:
    # A function's own error comes as JSON, and Lambda's as a sentence.
    with suppress(ValueError, KeyError, TypeError):
        cause = json.loads(cause)["errorMessage"]
    if isinstance(getattr(errors, error, None), type):
        return cause
    return _LAMBDA_FAULTS.get(
        error, f"Unexpected {error}: {cause.rstrip('.')}. Publish again; if that fails too, read the function's log."
    )


def explain_end(execution: Json) -> str:
    """For an execution that ended without a chance to record why."""
    return _ENDINGS.get(execution["status"]) or explain(
        execution.get("error") or "failure", execution.get("cause") or "no cause was given"
    )
