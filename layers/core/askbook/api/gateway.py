"""The API as a function of an API Gateway event (HTTP API, payload 2.0). `askbook serve` calls the same function."""

import base64
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic_core import from_json

from askbook.api.errors import Refusal, cause_of, error_response
from askbook.api.lti import add_lti_routes, error_page
from askbook.api.origins import PREFLIGHT, may_be_forwarded, origin_headers
from askbook.api.routes import Caller, EventStream, Resolver, is_open, make_resolver
from askbook.api.telemetry import Telemetry
from askbook.errors import AskbookError
from askbook.models.outline import READ
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.serving.access import Reader, bearer
from askbook.serving.assistant import Assistant
from askbook.serving.trace import without_keys

# The longest question, with its context and every character escaped, is 144 KB.
MAX_BODY = 256 * 1024

_JSON = "application/json"
_DEFAULT_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Vary": "Origin"}


class Gateway:
    """Safe to call from many threads. Unless it is `public`, it trusts local pages and sets no limits on the author."""

    def __init__(self, open_ports: Callable[[], Ports], public: bool, metrics: bool) -> None:
        self._open_ports = open_ports
        self._public = public
        self._telemetry = Telemetry(metrics)
        self._current: tuple[Ports, Assistant] | None = None
        self._lock = threading.Lock()
        self._idle = [self._new_resolver()]
        self.methods_at = self._idle[0].methods_at

    def __call__(self, event: Json, context: Any = None, stream: EventStream | None = None) -> Json:
        """With a `stream` that has begun, the reply's body is only what is left to send."""
        headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
        stream, for_origin = stream or EventStream(), self._origin_headers(headers.get("origin"))
        stream.headers |= _DEFAULT_HEADERS | for_origin
        reply = self._reply({**event, "headers": headers}, context, stream, "origin" not in headers or bool(for_origin))
        if stream.has_begun and reply["statusCode"] != 200:
            reply = _plain(stream.ending_with("error", reply["body"]))
        reply["headers"] = _DEFAULT_HEADERS | for_origin | reply["headers"]
        return reply

    def assistant(self) -> Assistant:
        """One Assistant is kept until the ports change, so that it remembers the edition and failing providers."""
        with self._lock:
            ports = self._open_ports()
            if self._current is None or self._current[0] is not ports:
                self._current = (ports, Assistant(ports, self._telemetry.observe))
            return self._current[1]

    def _origin_headers(self, origin: str | None) -> dict[str, str]:
        if origin is not None:
            with suppress(AskbookError):
                return origin_headers(origin, self._open_ports().settings.allowed_origins, not self._public)
        return {}

    def _reply(self, event: Json, context: Any, stream: EventStream, is_trusted: bool) -> Json:
        request = APIGatewayProxyEventV2(event)
        method, methods = request.http_method, self.methods_at(request.path)
        try:
            is_browsing = method == "GET" and "text/html" in request.headers.get("accept", "")
            if is_browsing and not methods and not request.path.startswith(READ):
                # The citations of a book with no site are relative, so on the API they lead to its own pages.
                return self._reply({**event, "rawPath": READ + request.path}, context, stream, is_trusted)
            if not methods:
                raise _no_route()
            if method == "OPTIONS":
                return _plain(Response(204, body="", headers={**PREFLIGHT, "Allow": ", ".join(methods)}))
            if method == "HEAD" and "GET" in methods:
                return self._reply(_as_get(event), context, stream, is_trusted)
            if method not in methods:
                allow = ", ".join(methods)
                raise Refusal(405, "method_not_allowed", f"This route takes {allow}.", {"Allow": allow})
            caller = Caller(self._reader(request), stream, is_trusted)
            takes_json = method == "POST" and not _is_lti(request.path)
            return self._resolve(_with_checked_body(event) if takes_json else event, context, caller)
        except Exception as error:
            return _plain(self._failed(error, request))

    def _reader(self, request: APIGatewayProxyEventV2) -> Reader:
        address = str(request.request_context.http.get("sourceIp", ""))
        if is_open(request.path) or _is_lti(request.path):
            return Reader(address)
        protocol = str(request.request_context.http.get("protocol", ""))
        is_public = self._public or may_be_forwarded(request.headers, protocol)
        return self.assistant().sign_in(address, bearer(request.headers), is_public)

    def _resolve(self, event: Json, context: Any, caller: Caller) -> Json:
        # A resolver holds its request's state, so each request borrows one. Powertools keeps the event on the class;
        # the instance's own attribute hides that from other threads.
        try:
            resolver = self._idle.pop()
        except IndexError:
            resolver = self._new_resolver()
        resolver.current_event, resolver.caller = APIGatewayProxyEventV2(event), caller
        try:
            return resolver.resolve(event, context)
        finally:
            self._idle.append(resolver)

    def _new_resolver(self) -> Resolver:
        resolver = make_resolver(self.assistant)
        add_lti_routes(resolver, self._open_ports)
        resolver.exception_handler(Exception)(lambda error: self._failed(error, resolver.current_event))
        resolver.not_found(lambda error: error_response(_no_route()))
        return resolver

    def _failed(self, error: Exception, request: APIGatewayProxyEventV2) -> Response[str]:
        response = error_response(error)
        if response.status_code >= 500:
            cause = without_keys(self._current[0].settings, cause_of(error)) if self._current else cause_of(error)
            # Log only the path's first part, since a session's id lets anyone read that conversation.
            route = "/".join(request.path.split("/")[:2])
            self._telemetry.failure(f"{request.http_method} {route}", response.status_code, cause)
        return error_page(error, response.status_code) if _is_lti(request.path) else response


def make_handler(open_ports: Callable[[], Ports]) -> Gateway:
    """The query Lambda's handler. `open_ports` is called for each request; a failure to open them is a 503."""
    return Gateway(open_ports, public=True, metrics=True)


def _is_lti(path: str) -> bool:
    return path.startswith("/lti/")


def _with_checked_body(event: Json) -> Json:
    """The event, with its body as text that is known to parse. Anything but a small JSON object is refused."""
    headers = event["headers"]
    # Any site may post a form, but JSON needs a CORS preflight. `curl -d` sends no origin, so it is let through.
    if "origin" in headers and headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
        raise _malformed(f"A page must send the header Content-Type: {_JSON}.")
    body = _bytes_of(event)
    if len(body) > MAX_BODY:
        raise Refusal(413, "too_large", f"The body is over {MAX_BODY // 1024} KiB. Send a shorter one.")
    try:
        value = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise _malformed(f"The body is not valid JSON in UTF-8 ({error}). Send a JSON object.") from None
    if not isinstance(value, dict):
        raise _malformed("The body is JSON but not an object. Send an object; /openapi.json lists its fields.")
    return {**event, "body": body.decode(), "isBase64Encoded": False, "headers": {**headers, "content-type": _JSON}}


def _bytes_of(event: Json) -> bytes:
    body: str = event.get("body") or ""
    try:
        return base64.b64decode(body) if event.get("isBase64Encoded") else body.encode(errors="surrogatepass")
    except ValueError:
        raise _malformed("The event says that its body is base64, and it is not.") from None


def _malformed(message: str) -> Refusal:
    return Refusal(400, "malformed_request", message)


def _no_route() -> Refusal:
    return Refusal(404, "not_found", "There is no such route. /openapi.json lists them.")


def _as_get(event: Json) -> Json:
    context = event["requestContext"]
    return {**event, "requestContext": {**context, "http": {**context["http"], "method": "GET"}}}


def _plain(response: Response[str]) -> Json:
    return {
        "statusCode": response.status_code,
        "headers": response.headers,
        "body": response.body,
        "isBase64Encoded": False,
    }
