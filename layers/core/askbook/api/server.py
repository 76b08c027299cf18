"""The API under uvicorn. Each request runs on a thread, since everything below is synchronous."""

import asyncio
import gc
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import uvicorn

from askbook.api.call import MAX_BODY, EventStream
from askbook.api.gateway import Gateway
from askbook.api.teach import TeachApi
from askbook.editions.books import book_to_publish
from askbook.errors import AskbookError, Cancelled, EditionError, ServiceError, SettingsError
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.run import Request
from askbook.reading.sources.kinds import MIB
from askbook.serving.http import HttpReply, HttpRequest
from askbook.serving.question_log import note_server
from askbook.settings.serving import is_loopback

# Requests mostly wait for providers, so there are far more threads than cores.
_THREADS = 256
_BODY_SECONDS = 10
_UPLOAD_SECONDS = 3600
_SILENT_SECONDS = 15
_CLOSING_SECONDS = 1

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Json], Awaitable[None]]
# Serves the pages that stand beside the API. It sees each GET and HEAD first, and gives None to leave one to the API.
SiteHandler = Callable[[HttpRequest, Gateway], HttpReply | None]


class App:
    """An ASGI application."""

    def __init__(self, gateway: Gateway, teach: TeachApi, site: SiteHandler | None) -> None:
        self.gateway, self._teach, self._site = gateway, teach, site
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="askbook-request")

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        loop, request = asyncio.get_running_loop(), _request_of(scope)
        limits = (MAX_BODY, _BODY_SECONDS)
        if (request.method, request.path) == ("PUT", "/teach/file"):
            # Only an instructor may make the server hold a large body.
            with suppress(AskbookError):
                book = await loop.run_in_executor(self._threads, self._teach.admit, request)
                limits = (book.settings.max_upload_mb * MIB, _UPLOAD_SECONDS)
        request = replace(request, body=await _read_body(receive, *limits))
        parts: asyncio.Queue[HttpReply | None] = asyncio.Queue()
        stream = EventStream(lambda part: loop.call_soon_threadsafe(parts.put_nowait, part))
        watcher = asyncio.create_task(_cancel_on_disconnect(receive, stream))
        last = loop.run_in_executor(self._threads, self._reply, request, stream)
        last.add_done_callback(lambda _: parts.put_nowait(None))
        try:
            await _send_reply(send, parts, last)
        finally:
            watcher.cancel()

    def _reply(self, request: HttpRequest, stream: EventStream) -> HttpReply:
        if f"{request.path}/".startswith("/teach/"):
            return self._teach.reply(request)
        if self._site and request.method in ("GET", "HEAD") and (page := self._site(request, self.gateway)):
            return page
        try:
            return self.gateway.reply(request, stream)
        except Cancelled:
            return HttpReply(499, {})


def make_app(ports: Ports, host: str = "127.0.0.1", site: SiteHandler | None = None) -> App:
    """On any `host` but loopback, or behind a trusted proxy, every request has the limits of a public API."""
    is_public = not is_loopback(host) or bool(ports.settings.trusted_proxies)
    teach = TeachApi(lambda: ports, partial(_start_publish, ports))
    return App(Gateway(lambda: ports, public=is_public, metrics=False), teach, site)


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
    ports: Ports, host: str, port: int, site: SiteHandler | None = None, ready: Callable[[str], None] | None = None
) -> None:
    """Load the models and the edition, listen, tell `ready` the address, and serve until interrupted."""
    app = make_app(ports, host, site)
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


def _request_of(scope: Mapping[str, Any]) -> HttpRequest:
    """Without its body."""
    query = dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True))
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    address, protocol = (scope.get("client") or ("",))[0], f"HTTP/{scope['http_version']}"
    return HttpRequest(scope["method"], scope["path"], query, headers, address, protocol)


async def _read_body(receive: Receive, most: int, seconds: int) -> bytes:
    """Stops once the body is too large or too slow. Its route then refuses it as too large or as cut off."""
    body = bytearray()
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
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
    part = await parts.get()
    first = part or await last
    if not part and first.status not in (204, 304):
        first = first.with_headers({"Content-Length": str(len(first.data))})
    headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in first.headers.items()]
    await send({"type": "http.response.start", "status": first.status, "headers": headers})
    while part:
        await send({"type": "http.response.body", "body": part.data, "more_body": True})
        try:
            part = await asyncio.wait_for(parts.get(), _SILENT_SECONDS)
        except TimeoutError:
            part = HttpReply(200, {}, ":\n\n")  # A comment, so that a proxy does not give up on a slow model.
    await send({"type": "http.response.body", "body": (await last).data})
