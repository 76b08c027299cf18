"""Takes a request to its route, and turns a failure into a reply. The query function and `askbook serve` share it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from askbook.api.call import Call, EventStream
from askbook.api.errors import cause_of, error_reply
from askbook.api.routes import routes_at
from askbook.api.telemetry import log_failure, log_trace
from askbook.errors import AskbookError
from askbook.lti.replies import error_page
from askbook.models.outline import READ
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.serving.assistant import Assistant
from askbook.serving.http import HttpReply, HttpRequest, Refusal, not_found
from askbook.serving.trace import without_keys
from askbook.settings.serving import is_loopback

# On AWS, API Gateway sets the CORS headers itself.
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Content-Type, Authorization, Mcp-Protocol-Version, Mcp-Method, Mcp-Name",
    "Access-Control-Max-Age": "7200",
}
# A proxy or a tunnel adds one of these, or a header that starts with "x-forwarded-".
_PROXY_HEADERS = {"forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip"}
_DEFAULT_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Vary": "Origin"}


class Gateway:
    """Safe to call from many threads. Unless it is `public`, it trusts local pages and sets no limits on the author."""

    def __init__(self, open_ports: Callable[[], Ports], public: bool, metrics: bool) -> None:
        self._open_ports = open_ports
        self._public = public
        self._observe = partial(log_trace, with_metrics=metrics)
        self._current: tuple[Ports, Assistant] | None = None
        self._lock = threading.Lock()

    def __call__(self, event: Json, context: object = None) -> Json:
        return self.reply(HttpRequest.from_event(event)).as_event()

    def reply(self, request: HttpRequest, stream: EventStream | None = None) -> HttpReply:
        """With a `stream` that has begun, the reply's body is only what is left to send."""
        stream, for_origin = stream or EventStream(), self._origin_headers(request.headers.get("origin"))
        stream.headers |= _DEFAULT_HEADERS | for_origin
        try:
            reply = self._route(request, stream, is_trusted="origin" not in request.headers or bool(for_origin))
        except Exception as error:
            reply = self._failed(error, request)
            if stream.has_begun:
                reply = stream.ending_with("error", str(reply.body))
        return reply.with_headers(_DEFAULT_HEADERS | for_origin)

    def assistant(self) -> Assistant:
        """One Assistant is kept until the ports change, so that it remembers the edition and failing providers."""
        with self._lock:
            ports = self._open_ports()
            if self._current is None or self._current[0] is not ports:
                self._current = (ports, Assistant(ports, self._observe))
            return self._current[1]

    def _origin_headers(self, origin: str | None) -> dict[str, str]:
        """Those that let a page of that origin read the reply, or none if it may not."""
        if not origin:
            return {}
        try:
            allowed = self._open_ports().settings.allowed_origins
        except AskbookError:
            return {}
        if "*" in allowed:
            origin = "*"
        elif origin not in allowed and (self._public or not _is_local(origin)):
            return {}
        return {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": "Retry-After"}

    def _route(self, request: HttpRequest, stream: EventStream, is_trusted: bool) -> HttpReply:
        method = "GET" if request.method == "HEAD" else request.method
        if method == "GET" and request.accepts("text/html") and not routes_at(request.path):
            # The citations of a book with no site are relative, so on the API they lead to its own pages.
            request = replace(request, path=READ + request.path[1:])
        if not (routes := routes_at(request.path)):
            raise not_found("There is no such route. /openapi.json lists them.")
        allow = {"Allow": ", ".join(routes)}
        if method == "OPTIONS":
            return HttpReply(204, PREFLIGHT | allow)
        if method not in routes:
            raise Refusal(405, "method_not_allowed", f"This route takes {allow['Allow']}.", allow)
        (handle, names), is_public = routes[method], self._public or _may_be_forwarded(request)
        return handle(Call(request, names, stream, is_public, is_trusted, self._open_ports, self.assistant))

    def _failed(self, error: Exception, request: HttpRequest) -> HttpReply:
        reply = error_reply(error)
        if reply.status >= 500:
            cause = without_keys(self._current[0].settings, cause_of(error)) if self._current else cause_of(error)
            # Log only the path's first part, since a session's id lets anyone read that conversation.
            route = "/".join(request.path.split("/")[:2])
            log_failure(f"{request.method} {route}", reply.status, cause)
        return error_page(error, reply.status) if request.path.startswith("/lti/") else reply


def make_handler(open_ports: Callable[[], Ports]) -> Gateway:
    """The query Lambda's handler. `open_ports` is called for each request; a failure to open them is a 503."""
    return Gateway(open_ports, public=True, metrics=True)


def _may_be_forwarded(request: HttpRequest) -> bool:
    """Whether a request that reached a server on loopback may have come from another machine."""
    headers = request.headers
    pages = [f"http://{headers.get('host', 'localhost')}", *(headers[h] for h in ("origin", "referer") if h in headers)]
    return (
        any(name in _PROXY_HEADERS or name.startswith("x-forwarded-") for name in headers)
        or not all(map(_is_local, pages))
        # With no configuration nginx adds no header and replaces Host, but it speaks HTTP/1.0, as no browser does.
        or request.protocol == "HTTP/1.0"
    )


def _is_local(origin: str) -> bool:
    try:
        parts = urlsplit(origin)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and is_loopback(parts.hostname or "")
