"""The API under uvicorn: each request becomes the event that API Gateway would send, and runs on a thread."""

import asyncio
import base64
import gc
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import uvicorn

from askbook.api.gateway import MAX_BODY, Gateway
from askbook.api.routes import EventStream
from askbook.api.teach import TeachApi, is_teach_path
from askbook.editions.books import book_to_publish
from askbook.errors import AskbookError, Cancelled, EditionError, ServiceError, SettingsError
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.run import Request
from askbook.reading.sources.kinds import MIB
from askbook.serving.assistant import Assistant
from askbook.serving.question_log import note_server
from askbook.settings.serving import is_loopback

# Requests mostly wait for providers, so there are far more threads than cores.
_THREADS = 256
_BODY_SECONDS = 10
_UPLOAD_SECONDS = 3600
_SILENT_SECONDS = 15
_CLOSING_SECONDS = 1

Scope = Mapping[str, Any]
Receive = Callable[[], Awaitable[Scope]]
Send = Callable[[Json], Awaitable[None]]


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class PageRequest(NamedTuple):
    """A GET or HEAD that may be for a page. If the API has that path too (`is_route`), only a real page should win.

    `from_api` gives the API's reply to the same request at another path.
    """

    path: str
    headers: Mapping[str, str]
    address: str
    is_route: bool
    assistant: Callable[[], Assistant]
    from_api: Callable[[str], HttpReply]


Fallback = Callable[[PageRequest], HttpReply | None]


class App:
    """An ASGI application. `fallback` serves the pages that stand beside the API."""

    def __init__(self, gateway: Gateway, teach: TeachApi, fallback: Fallback | None) -> None:
        self.gateway = gateway
        self._teach = teach
        self._fallback = fallback
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="askbook-request")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        loop = asyncio.get_running_loop()
        is_upload = (scope["method"], scope["path"]) == ("PUT", "/teach/file")
        limits = await loop.run_in_executor(self._threads, self._upload_limits, scope) if is_upload else ()
        event = _event(scope, await _read_body(receive, *limits))
        parts: asyncio.Queue[HttpReply | None] = asyncio.Queue()

        def send_now(headers: Mapping[str, str], text: str) -> None:
            loop.call_soon_threadsafe(parts.put_nowait, HttpReply(200, headers, text.encode()))

        stream = EventStream(send_now)
        watcher = asyncio.create_task(_cancel_on_disconnect(receive, stream))
        last = loop.run_in_executor(self._threads, self._reply, event, stream)
        last.add_done_callback(lambda _: parts.put_nowait(None))
        try:
            await _send_reply(send, parts, last)
        finally:
            watcher.cancel()

    def _upload_limits(self, scope: Scope) -> tuple[int, int]:
        """In bytes and seconds. Only an instructor may make the server hold a large body."""
        with suppress(AskbookError):
            return self._teach.admit(_event(scope, b"")).settings.max_upload_mb * MIB, _UPLOAD_SECONDS
        return MAX_BODY, _BODY_SECONDS

    def _reply(self, event: Json, stream: EventStream) -> HttpReply:
        http = event["requestContext"]["http"]
        if self._fallback is None or is_teach_path(http["path"]) or http["method"] not in ("GET", "HEAD"):
            return self._from_api(event, stream)
        is_route = "GET" in self.gateway.methods_at(http["path"])

        def from_api(path: str) -> HttpReply:
            headers = event["headers"] | {"accept-encoding": "identity"}
            return self._from_api(event | {"rawPath": path, "headers": headers}, stream)

        request = PageRequest(
            http["path"], event["headers"], http["sourceIp"], is_route, self.gateway.assistant, from_api
        )
        # A book may have pages of its own at /health or under /sessions/. A browser that asks for HTML means those.
        if not is_route or "text/html" in request.headers.get("accept", ""):
            return self._fallback(request) or self._from_api(event, stream)
        reply = self._from_api(event, stream)
        return (self._fallback(request) or reply) if reply.status in (404, 422) else reply

    def _from_api(self, event: Json, stream: EventStream) -> HttpReply:
        try:
            reply = self._teach(event) if is_teach_path(event["rawPath"]) else self.gateway(event, stream=stream)
        except Cancelled:
            return HttpReply(499, {}, b"")
        content = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else reply["body"].encode()
        return HttpReply(int(reply["statusCode"]), reply["headers"], content)


def make_app(ports: Ports, host: str = "127.0.0.1", fallback: Fallback | None = None) -> App:
    """On any `host` but loopback, or behind a trusted proxy, every request has the limits of a public API."""
    is_public = not is_loopback(host) or bool(ports.settings.trusted_proxies)
    teach = TeachApi(lambda: ports, partial(_start_publish, ports))
    return App(Gateway(lambda: ports, public=is_public, metrics=False), teach, fallback)


def _start_publish(ports: Ports, request: Request) -> None:
    from askbook.teaching.local import start  # It imports every reader, which a server may never need.

    start(ports, request)


def make_server(app: App, trusted_proxies: tuple[str, ...] = ()) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        # Left to its default, uvicorn would believe any local client that claims to be someone else.
        proxy_headers=bool(trusted_proxies),
        forwarded_allow_ips=list(trusted_proxies),
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise SettingsError(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
    # Without this, a reply's headers and body are two packets, and the second waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    ports: Ports, host: str, port: int, fallback: Fallback | None = None, ready: Callable[[str], None] | None = None
) -> None:
    """Load the models and the edition, listen, tell `ready` the address, and serve until interrupted."""
    app = make_app(ports, host, fallback)
    try:
        app.gateway.assistant().health()
    except (EditionError, ServiceError) as error:
        # The author can publish, or mend a store, while the server runs, so start anyway.
        print(f"Warning: questions will get 503 for now. {error}", file=sys.stderr)
    # The models and the edition are never garbage, and the collector would stall requests while it scanned them.
    gc.freeze()
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        with suppress(AskbookError):
            note_server(book_to_publish(ports).state, _url("127.0.0.1" if host in ("0.0.0.0", "::") else host, port))
        if ready:
            ready(_url(host, port))
        threading.Thread(target=_keep_closing, args=(app.gateway, stopped := threading.Event()), daemon=True).start()
        try:
            make_server(app, ports.settings.trusted_proxies).run([listener])
        finally:
            stopped.set()


def _url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _keep_closing(gateway: Gateway, stopped: threading.Event) -> None:
    """Without this, a removed book's text would stay in the temporary folder until someone asked for that book."""
    while not stopped.wait(_CLOSING_SECONDS):
        with suppress(AskbookError):
            gateway.assistant().close_replaced()


async def _read_body(receive: Receive, most: int = MAX_BODY, seconds: int | None = None) -> bytes:
    """Stops once the body is too large or too slow. The gateway then refuses it as too large or as cut-off JSON."""
    body = bytearray()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds or _BODY_SECONDS):
            while len(body) <= most:
                message = await receive()
                body += message.get("body", b"")
                if not message.get("more_body"):
                    break
    return bytes(body)


async def _cancel_on_disconnect(receive: Receive, stream: EventStream) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    stream.cancelled.set()


async def _send_reply(send: Send, parts: "asyncio.Queue[HttpReply | None]", last: Awaitable[HttpReply]) -> None:
    """Send the parts of a stream as they come, and then the rest. Most replies have no parts."""
    if (part := await parts.get()) is None:
        status, headers, body = await last
        length = {} if status in (204, 304) else {"Content-Length": str(len(body))}
        await send(_start(status, {**headers, **length}))
        await send({"type": "http.response.body", "body": body})
        return
    await send(_start(part.status, part.headers))
    while part:
        await send({"type": "http.response.body", "body": part.body, "more_body": True})
        try:
            part = await asyncio.wait_for(parts.get(), _SILENT_SECONDS)
        except TimeoutError:
            part = HttpReply(200, {}, b":\n\n")  # A comment, so that a proxy does not give up on a slow model.
    await send({"type": "http.response.body", "body": (await last).body})


def _start(status: int, headers: Mapping[str, str]) -> Json:
    lines = {name.lower(): value for name, value in headers.items()}
    encoded = [(name.encode(), value.encode("latin-1")) for name, value in lines.items()]
    return {"type": "http.response.start", "status": status, "headers": encoded}


def _event(scope: Scope, body: bytes) -> Json:
    http = {"method": scope["method"], "path": scope["path"], "sourceIp": (scope.get("client") or ("",))[0]}
    return {
        "version": "2.0",
        "rawPath": scope["path"],
        "queryStringParameters": dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)),
        "headers": {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]},
        "requestContext": {"stage": "$default", "http": {**http, "protocol": f"HTTP/{scope.get('http_version')}"}},
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }
