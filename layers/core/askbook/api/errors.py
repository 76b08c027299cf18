"""The one place where failures become status codes."""

import traceback

from pydantic import Field

from askbook.editions.books import UnknownBook
from askbook.errors import AskbookError, EditionError, ReaderLimited, RequestError, SettingsError, Unauthorized
from askbook.models.base import Frozen
from askbook.serving.http import JSON, HttpReply, Refusal, content

UNAVAILABLE = "Service temporarily unavailable"


class Problem(Frozen):
    code: str
    message: str
    detail: str | None = Field(None, description="With a 503 that the book's author can mend: the cause and remedy.")
    sign_in: tuple[str, ...] | None = Field(None, description="With a 401: `code`, `token` or both.")


class ErrorReply(Frozen):
    error: Problem


def error_reply(error: Exception) -> HttpReply:
    match error:
        case Refusal():
            return _reply(error.status, error.code, str(error)).with_headers(error.headers)
        case RequestError():
            return _reply(422, "invalid_request", str(error))
        case Unauthorized():
            refusal = _reply(401, "unauthorized", str(error), sign_in=error.methods)
            return refusal.with_headers({"WWW-Authenticate": "Bearer"})
        case UnknownBook():
            return _reply(404, "not_found", str(error))
        case ReaderLimited():
            return _reply(429, "rate_limited", str(error)).with_headers({"Retry-After": str(error.retry_after)})
        case EditionError() | SettingsError():
            return _reply(503, "unavailable", UNAVAILABLE, detail=str(error))
        case AskbookError():
            # A store's message may name hosts and tables, so only the log has it.
            return _reply(503, "unavailable", UNAVAILABLE)
    return _reply(500, "internal", "askbook has a bug. The server's log says where.")


def cause_of(error: Exception) -> str:
    """For the log. An unforeseen error's message may hold anything, so only its kind and place are given."""
    if isinstance(error, AskbookError):
        return str(error)
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


def _reply(status: int, code: str, message: str, **more: object) -> HttpReply:
    problem = Problem.model_validate({"code": code, "message": message, **more})
    return content(JSON, ErrorReply(error=problem).model_dump_json(exclude_none=True), status)
