"""The API's description of itself."""

import json
from functools import lru_cache

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.event_handler.openapi.types import OpenAPIResponse
from pydantic import BaseModel

from askbook.api.errors import ErrorReply

EVENT_STREAM = "text/event-stream"

_SCHEMAS = "#/components/schemas/"
_MEANINGS = {
    400: "The body is not a JSON object in UTF-8.",
    401: "Sign-in is on, and no valid code or token for this book was sent.",
    404: "There is no such book, session or logged answer.",
    413: "The body is too large.",
    422: "A field is missing or wrong.",
    429: "This reader has asked too often.",
    503: "There is no edition, or a store cannot be reached.",
}


def replies(success: type[BaseModel] | None, *faults: int) -> dict[int, OpenAPIResponse]:
    """A route's replies: its model or 204, and its errors."""
    described: dict[int, OpenAPIResponse] = (
        {200: {"description": "Done.", "content": {"application/json": {"model": success}}}}
        if success
        else {204: {"description": "Done."}}
    )
    for status in faults:
        error = {"$ref": f"{_SCHEMAS}{ErrorReply.__name__}"}
        described[status] = {"description": _MEANINGS[status], "content": {"application/json": {"schema": error}}}
    if 429 in described:
        described[429]["headers"] = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
    return described


@lru_cache(maxsize=1)
def description_of(app: APIGatewayHttpResolver) -> str:
    summary = "Answers from a book, with each claim linked to the sentence it came from."
    document = json.loads(app.get_openapi_json_schema(title="askbook", version="1", summary=summary))
    events = {"type": "string", "description": "The events `sources` and `claim`, and last `answer` or `error`."}
    document["paths"]["/ask"]["post"]["responses"]["200"]["content"][EVENT_STREAM] = {"schema": events}
    # In OpenAPI, an empty requirement means that sign-in is optional.
    document["security"] = [{}, {"bearer": []}]
    document["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    # Powertools describes its own error shape, which no route sends.
    schemas = document["components"]["schemas"]
    for name in [name for name in schemas if name.endswith("ValidationError")]:
        del schemas[name]
    error = ErrorReply.model_json_schema(ref_template=f"{_SCHEMAS}{{model}}")
    schemas |= error.pop("$defs") | {ErrorReply.__name__: error}
    return json.dumps(document)
