"""The API's description of itself, at /openapi.json."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from pydantic.json_schema import models_json_schema

from askbook.api.errors import ErrorReply
from askbook.models.base import Frozen
from askbook.models.prompts import Json
from askbook.serving.access import Reader
from askbook.serving.assistant import Assistant
from askbook.serving.http import JSON

EVENT_STREAM = "text/event-stream"

_SCHEMAS = "#/components/schemas/"
_BODY_FAULTS = {400: "The body is not a JSON object in UTF-8.", 413: "The body is too large."}
_FAULTS = {
    401: "Sign-in is on, and no valid code or token for this book was sent.",
    404: "There is no such book, session or logged answer.",
    422: "A field is missing or wrong.",
    429: "This reader has asked too often.",
    503: "There is no edition, or a store cannot be reached.",
}


class Operation(NamedTuple):
    """A route that `takes` a request, from its body or else its address, and `gives` JSON or else a 204."""

    method: str
    path: str
    summary: str
    perform: Callable[[Assistant, Any, Reader], Frozen | None]
    takes: type[Frozen]
    gives: type[Frozen] | None = None


@cache
def describe(operations: tuple[Operation, ...]) -> Json:
    paths: dict[str, Json] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _described(operation)
    events = {"type": "string", "description": "The events `sources` and `claim`, and last `answer` or `error`."}
    paths["/ask"]["post"]["responses"][200]["content"][EVENT_STREAM] = {"schema": events}
    models = [one.takes for one in operations if one.method == "POST"]
    models += [ErrorReply, *(one.gives for one in operations if one.gives)]
    _, schemas = models_json_schema([(model, "validation") for model in models], ref_template=f"{_SCHEMAS}{{model}}")
    summary = "Answers from a book, with each claim linked to the sentence it came from."
    bearer = {"bearer": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "askbook", "version": "1", "summary": summary},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": bearer},
        # The empty requirement means that sign-in is optional.
        "security": [{}, {"bearer": []}],
    }


def _described(operation: Operation) -> Json:
    has_body = operation.method == "POST"
    faults = _FAULTS | _BODY_FAULTS if has_body else _FAULTS
    replies = {status: {"description": meaning, **_holding(ErrorReply)} for status, meaning in faults.items()}
    replies[429]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    if operation.gives:
        replies[200] = {"description": "Done.", **_holding(operation.gives)}
    else:
        replies[204] = {"description": "Done."}
    described = {"summary": operation.summary, "operationId": operation.perform.__name__, "responses": replies}
    if has_body:
        return described | {"requestBody": {"required": True, **_holding(operation.takes)}}
    fields = operation.takes.model_json_schema()
    parameters = [
        {
            "name": name,
            "in": "path" if f"{{{name}}}" in operation.path else "query",
            "required": name in fields.get("required", ()),
            "schema": schema,
        }
        for name, schema in fields["properties"].items()
    ]
    return described | {"parameters": parameters}


def _holding(model: type[Frozen]) -> Json:
    return {"content": {JSON: {"schema": {"$ref": _SCHEMAS + model.__name__}}}}
