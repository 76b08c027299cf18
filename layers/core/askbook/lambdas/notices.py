"""Reads what AWS sends the trigger: the queue's messages, and Step Functions' account of a failure."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from askbook import errors
from askbook.lambdas.sources import join_source, source_of
from askbook.models.prompts import Json
from askbook.publishing.runs.run import Run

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


@dataclass(frozen=True)
class SourceChanged:
    """A book's source changed `at` that time. `event` is the same each time that one change is delivered."""

    book: str
    source: str
    at: float
    event: str
    is_deletion: bool


@dataclass(frozen=True)
class CrawlDue:
    """The schedule for every book that is a site."""

    at: float


@dataclass(frozen=True)
class CheckDue:
    """The daily check of the live collections."""


@dataclass(frozen=True)
class Ended:
    """An execution that failed, timed out or was stopped."""

    run: Run
    cause: str


@dataclass(frozen=True)
class Misplaced:
    """A new file that is no part of any book."""

    key: str


Notice = SourceChanged | CrawlDue | CheckDue | Ended | Misplaced | None


def read_notice(message: Json) -> Notice:
    """None if there is nothing to do. A message of no known form raises ValueError, KeyError or TypeError."""
    event, sent = json.loads(message["body"]), int(message["attributes"]["SentTimestamp"]) / 1000
    match event["detail-type"]:
        case "Object Created" | "Object Deleted":
            return _changed_object(event, sent)
        case "Crawl":
            return CrawlDue(sent)
        case "Check":
            return CheckDue()
        case "Step Functions Execution Status Change":
            given = json.loads(event["detail"].get("input") or "{}")
            return Ended(Run.model_validate(given["run"]), explain_end(event["detail"])) if "run" in given else None
    raise ValueError(f"unknown detail-type {event['detail-type']!r}")


def _changed_object(event: Json, sent: float) -> Notice:
    bucket, changed = event["detail"]["bucket"]["name"], event["detail"]["object"]
    key, is_deletion = changed["key"], event["detail-type"] == "Object Deleted"
    source = source_of(key)
    if source is None:
        return None if is_deletion or key.endswith("/") else Misplaced(key)
    if is_deletion and not source.key.endswith("/"):
        return None
    # S3 gives the time in whole seconds, so the queue's timestamp orders the events of one second.
    second = datetime.fromisoformat(event["time"]).timestamp()
    at = min(max(sent, second), second + 0.999)
    name = hashlib.sha256(json.dumps([is_deletion, changed], sort_keys=True).encode()).hexdigest()[:16]
    return SourceChanged(source.book, join_source(bucket, source.key), at, name, is_deletion)


def explain(error: str, cause: str) -> str:
    """A failure in words for the author."""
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
