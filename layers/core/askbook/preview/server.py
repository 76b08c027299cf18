"""Serves the preview to those who may read the book, and keeps it in step with its source."""

import re
import uuid
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from urllib.parse import unquote

from askbook.api.gateway import Gateway
from askbook.api.pages import refusal_page
from askbook.api.routes import ROUTES, routes_at
from askbook.errors import AskbookError, Unauthorized
from askbook.models.outline import READ
from askbook.preview.book import Preview, redirect
from askbook.reading.routes import path_of_url
from askbook.serving.http import HTML, HttpReply, HttpRequest, content, json_content
from askbook.serving.requests import BookRequest

STATUS = "/_askbook/status"
_SCRIPT = "/_askbook/live.js"
# live.js sets it once the reader has signed in.
_COOKIE = "askbook-credential"
_OPENING = re.compile(r"(?:\s|<!--.*?-->|<\?xml[^>]*>|<(?:!doctype|html|head)\b[^>]*>)*", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class _State:
    """An open page reloads when the `revision` changes, and shows the `problem`."""

    preview: Preview
    problem: str = ""
    revision: str = field(default_factory=lambda: uuid.uuid4().hex)


class PreviewServer:
    """The `Site` of the API's server. `show` and `report` may be called from another thread."""

    def __init__(self, preview: Preview, book: str) -> None:
        self._state = _State(preview)
        self._book = BookRequest(book=book)
        self._edition_read_for = ""

    def show(self, preview: Preview, problem: str = "") -> None:
        self._state = _State(preview, problem)

    def report(self, problem: str) -> None:
        self._state = replace(self._state, problem=problem)

    def __call__(self, request: HttpRequest, gateway: Gateway) -> HttpReply | None:
        state = self._state
        if request.path == _SCRIPT:
            return content("text/javascript", Path(__file__).with_name("live.js").read_bytes())
        # A site may have files under /figures/ or /widget/.
        if _is_api_call(request) and (("GET", request.path) in ROUTES or not state.preview.file_at(request.path)):
            return None
        # A compressed page could not be given its scripts.
        request = replace(request, headers={**request.headers, "accept-encoding": "identity"})
        try:
            if self._edition_read_for != state.revision:
                # The assistant would notice a new edition only after a second, and its release dates with it.
                gateway.assistant().health(self._book)
                self._edition_read_for = state.revision
            is_for_api = "GET" in routes_at(request.path) and not state.preview.file_at(request.path)
            reply = _edition_page(request, gateway) if is_for_api else self._from_source(request, gateway, state)
        except AskbookError as error:
            reply = refusal_page(error, request)
            if isinstance(error, Unauthorized) and _COOKIE in request.cookies:
                # A wrong code that stayed in the cookie would use up the reader's guesses.
                reply = reply.with_headers({"Set-Cookie": f"{_COOKIE}=; Max-Age=0; Path=/"})
        return reply and _with_script(reply, _SCRIPT, {"revision": state.revision})

    def _from_source(self, request: HttpRequest, gateway: Gateway, state: _State) -> HttpReply | None:
        path, preview, assistant = request.path, state.preview, gateway.assistant()
        credential = request.credential or unquote(request.cookies.get(_COOKIE, ""))
        # This raises unless the reader may read the book. It is not counted, since each open page keeps asking.
        live = assistant.browse(self._book, assistant.sign_in(request.address, credential), is_counted=False)
        if path == STATUS:
            return json_content({"revision": state.revision, "problem": state.problem})
        hidden = preview.hidden_by(live)
        if not (reply := preview.reply(path, hidden)):
            urls = [path_of_url(page.url) for page in live.contents.view().outline.pages]
            if preview.is_home(path) and urls and path not in urls:
                return redirect(urls[0])
            page = _edition_page(request, gateway)
            if not (page and page.status == 404 and (reply := preview.missing(hidden))):
                return page
        return _with_script(reply, "/widget.js", {"book": self._book.book, "token": credential}, " defer")


def without_source(request: HttpRequest, gateway: Gateway) -> HttpReply | None:
    if request.path == "/":
        return gateway.reply(replace(request, path="/chat"))
    return None if _is_api_call(request) else _edition_page(request, gateway)


def _is_own_page(path: str) -> bool:
    return path == "/chat" or path.startswith(READ)


def _is_api_call(request: HttpRequest) -> bool:
    """A book may have a page of its own at /health. A browser means that page, and a program the API."""
    return "GET" in routes_at(request.path) and not _is_own_page(request.path) and not request.accepts("text/html")


def _edition_page(request: HttpRequest, gateway: Gateway) -> HttpReply | None:
    """The page of /read that has this path in its URL, so that a citation's link leads somewhere."""
    if _is_own_page(request.path):
        return gateway.reply(request)
    reply = gateway.reply(replace(request, path=READ + request.path[1:]))
    is_for_reader = request.accepts("text/html") and "GET" not in routes_at(request.path)
    return reply if reply.status == 200 or is_for_reader else None


def _with_script(reply: HttpReply, address: str, data: dict[str, str | None], flags: str = "") -> HttpReply:
    """The script goes first, so that the widget wins over a line for the deployed API that a site may have."""
    if reply.headers.get("Content-Type") != HTML or isinstance(reply.body, bytes):
        return reply
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in data.items() if value)
    script = f'<script src="{address}"{attributes}{flags}></script>'
    return reply._replace(body=_OPENING.sub(lambda opening: opening[0] + script, reply.body, count=1))
