"""One request of Streamable HTTP. It keeps no state and replies with JSON, so it suits Lambda too."""

import asyncio
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from typing import Any

from aws_lambda_powertools.event_handler import Response
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings

Message = MutableMapping[str, Any]


def mcp_response(server: MCPServer[None], headers: Mapping[str, str], body: str) -> Response[str]:
    sent: list[Message] = []
    asyncio.run(_exchange(server, headers, body, sent))
    start, *parts = sent
    reply_headers = {name.decode(): value.decode() for name, value in start["headers"] if name != b"content-length"}
    content_type = reply_headers.pop("content-type", None)
    return Response(start["status"], content_type, b"".join(part["body"] for part in parts).decode(), reply_headers)


async def _exchange(server: MCPServer[None], headers: Mapping[str, str], body: str, sent: list[Message]) -> None:
    """Runs the SDK's ASGI application for one request."""
    # The route has checked the origin, and behind a gateway or a proxy the host may be any.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server.streamable_http_app(json_response=True, stateless_http=True, transport_security=security)
    lines = [(name.encode(errors="replace"), value.encode(errors="replace")) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b"", "headers": lines}
    incoming: asyncio.Queue[Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body.encode()})

    async def send(message: Message) -> None:
        sent.append(message)
        if message.get("more_body"):
            # Hang up on a subscription, which would stay open for ever. The tools never change, so nothing is lost.
            incoming.put_nowait({"type": "http.disconnect"})

    async with server.session_manager.run():
        with suppress(asyncio.CancelledError):
            await server.session_manager.handle_request(scope, incoming.get, send)
