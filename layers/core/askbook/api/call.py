"""What a route is given: the request, who sent it, and a way to send part of its reply early."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic_core import from_json

from askbook.models.events import Event
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.serving.access import Reader
from askbook.serving.assistant import Assistant
from askbook.serving.http import JSON, HttpReply, HttpRequest, Refusal

# The longest question, with its context and every character escaped, is 144 KB.
MAX_BODY = 256 * 1024


class EventStream:
    """An answer's progress as server-sent events. With no `send`, as on Lambda, they are held until the reply."""

    def __init__(self, send: Callable[[HttpReply], object] | None = None) -> None:
        self.cancelled = threading.Event()
        # X-Accel-Buffering keeps nginx from holding the events back.
        self.headers = {"Content-Type": "text/event-stream; charset=utf-8", "X-Accel-Buffering": "no"}
        self.has_begun = False
        self._send = send
        self._held = ""

    def listen(self, event: Event) -> None:
        part = self.ending_with(event.name, event.model_dump_json())
        if self._send:
            self._send(part)
            self.has_begun = True
        else:
            self._held = str(part.body)

    def ending_with(self, name: str, data: str) -> HttpReply:
        """The events not yet sent, and then this one. `data` is JSON, so no line break in it can start another."""
        return HttpReply(200, self.headers, f"{self._held}event: {name}\ndata: {data}\n\n")


@dataclass(frozen=True)
class Call:
    """`names` are the variable parts of the path. `is_trusted` is false for a page of a site that is not allowed.

    Only the routes that need the ports or the assistant open them, so a wrong setting leaves the widget served.
    """

    request: HttpRequest
    names: Mapping[str, str]
    stream: EventStream
    is_public: bool
    is_trusted: bool
    ports: Callable[[], Ports]
    assistant: Callable[[], Assistant]

    def sign_in(self) -> Reader:
        """Raises Unauthorized if sign-in is on and the sender has no valid code or token."""
        return self.assistant().sign_in(self.request.address, self.request.credential, self.is_public)

    def fields(self) -> Json:
        """Those of a POST's body, which must be a small JSON object, or else those of the address."""
        request = self.request
        if request.method != "POST":
            return {**request.query, **self.names}
        # Any site may post a form, but JSON needs a CORS preflight. `curl -d` sends no origin, so it is let through.
        content_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if "origin" in request.headers and content_type != JSON:
            raise _malformed(f"A page must send the header Content-Type: {JSON}.")
        if len(request.body) > MAX_BODY:
            raise Refusal(413, "too_large", f"The body is over {MAX_BODY // 1024} KiB. Send a shorter one.")
        try:
            value = from_json(request.body, allow_inf_nan=False)
        except ValueError as error:
            raise _malformed(f"The body is not valid JSON in UTF-8 ({error}). Send a JSON object.") from None
        if not isinstance(value, dict):
            raise _malformed("The body is JSON but not an object. Send an object; /openapi.json lists its fields.")
        return value


def _malformed(message: str) -> Refusal:
    return Refusal(400, "malformed_request", message)
