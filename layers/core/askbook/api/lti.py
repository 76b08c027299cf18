"""The routes under /lti. They take forms from other sites and need no sign-in, and their errors are pages."""

import base64
import json
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, cast
from urllib.parse import parse_qsl, urlsplit

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from askbook.api.routes import Resolver
from askbook.errors import RequestError
from askbook.lti import replies
from askbook.ports import Ports
from askbook.settings.serving import is_loopback

if TYPE_CHECKING:
    from askbook.lti.tool import LtiTool, Visit


def add_lti_routes(app: Resolver, open_ports: Callable[[], Ports]) -> None:
    # `askbook.lti.tool` and `.messages` load a cryptography library, so they are imported only when they are used.
    def tool() -> "LtiTool":
        return _tool_for(cast(Hashable, open_ports()))

    @app.get("/lti/login", include_in_schema=False, enable_validation=False)
    @app.post("/lti/login", include_in_schema=False, enable_validation=False)
    def login() -> Response[str]:
        return _response(tool().login(_visit(app.current_event)))

    # A GET is a bookmark or a reload, and is refused with advice.
    @app.get("/lti/launch", include_in_schema=False, enable_validation=False)
    @app.post("/lti/launch", include_in_schema=False, enable_validation=False)
    def launch() -> Response[str]:
        if app.current_event.http_method != "POST":
            raise RequestError("This address is for an LMS. Open askbook from the link in your course.")
        return _response(tool().launch(_visit(app.current_event)))

    @app.get("/lti/keys", include_in_schema=False, enable_validation=False)
    def keys() -> Response[str]:
        return Response(200, "application/json", json.dumps(tool().public_keys()))

    @app.get("/lti/config", include_in_schema=False, enable_validation=False)
    def config() -> Response[str]:
        from askbook.lti.messages import canvas_config

        return Response(200, "application/json", json.dumps(canvas_config(_own_address(app.current_event)), indent=2))


def error_page(error: Exception, status: int) -> Response[str]:
    """`status` is what the API would give for the error."""
    if status >= 500:
        advice = "Try again in a few minutes. If it goes on, tell whoever set askbook up: its log has the cause."
        return _response(replies.notice(status, "askbook is not available", advice))
    return _response(replies.notice(400 if status == 422 else status, "askbook could not sign you in", str(error)))


@lru_cache(maxsize=1)
def _tool_for(ports: Ports) -> "LtiTool":
    from askbook.lti.tool import LtiTool

    return LtiTool(ports)


def _visit(event: APIGatewayProxyEventV2) -> "Visit":
    from askbook.lti.tool import Visit

    body = event.body or ""
    form = base64.b64decode(body).decode(errors="replace") if event.is_base64_encoded else body
    fields = {**event.query_string_parameters, **dict(parse_qsl(form, keep_blank_values=True))}
    # API Gateway moves the cookies out of their header.
    pairs = (cookie.strip().partition("=") for cookie in event.cookies or event.headers.get("cookie", "").split(";"))
    is_framed = event.headers.get("sec-fetch-dest") in ("iframe", "frame")
    cookies = {name: value for name, _, value in pairs}
    return Visit(_own_address(event), fields, cookies, event.headers.get("origin"), is_framed)


def _own_address(event: APIGatewayProxyEventV2) -> str:
    """A false Host misleads only its sender, since an LMS posts a launch to no address but those registered with it."""
    host = event.headers.get("host") or event.request_context.get("domainName", "localhost")
    is_plain = is_loopback(urlsplit(f"//{host}").hostname or "") and event.headers.get("x-forwarded-proto") != "https"
    return f"{'http' if is_plain else 'https'}://{host}"


def _response(reply: replies.LtiReply) -> Response[str]:
    return Response(reply.status, None, reply.body, reply.headers)
