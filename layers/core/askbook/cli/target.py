"""The assistant that a command talks to: this machine's, or a deployed stack's."""

from urllib.parse import urlencode

import click

from askbook.cli.common import warn
from askbook.errors import RequestError
from askbook.models.answers import Answer, SearchResult
from askbook.models.prompts import Json
from askbook.serving.assistant import Assistant
from askbook.serving.replies import Health
from askbook.serving.requests import AskRequest, BookRequest, R, SearchRequest, checked
from askbook.serving.trace import Trace
from askbook.wiring import open_stack, wiring_for


class Deployed:
    """Goes through the stack's public API, as a reader does."""

    def __init__(self, name: str) -> None:
        self._stack = open_stack(name)

    def ask(self, request: AskRequest, **streaming: object) -> Answer:
        """The API gives an answer all at once, so there is nothing to listen to or to cancel."""
        return Answer.model_validate(self._stack.call("POST", "/ask", _body(request)))

    def search(self, request: SearchRequest) -> SearchResult:
        return SearchResult.model_validate(self._stack.call("POST", "/search", _body(request)))

    def health(self, request: BookRequest) -> Health:
        return Health.model_validate(self._stack.call("GET", f"/health?{urlencode(_body(request))}".rstrip("?")))


def assistant_for(stack: str | None) -> Assistant | Deployed:
    return Deployed(stack) if stack else Assistant(wiring_for(None), observe=_warn_of_faults)


def from_options(kind: type[R], within: tuple[str, ...] = (), up_to: str | None = None, **fields: object) -> R:
    """Build a request from a command's options. A wrong one is wrong usage."""
    if within or up_to is not None:
        fields["scope"] = {"within": within, "up_to": up_to}
    try:
        return checked(kind, **fields)
    except RequestError as error:
        raise click.UsageError(str(error)) from None


def _body(request: BookRequest) -> Json:
    return request.model_dump(mode="json", exclude_defaults=True)


def _warn_of_faults(trace: Trace) -> None:
    for reason in dict.fromkeys(trace["faults"].values()):
        warn(f"Warning: {reason}")
