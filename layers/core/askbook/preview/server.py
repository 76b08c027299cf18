"""Serves the preview to those who may read the book, and keeps it in step with its source."""

import json
import uuid
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from urllib.parse import unquote

from askbook.api.server import HttpReply, PageRequest
from askbook.errors import AskbookError, ReaderLimited, Unauthorized
from askbook.models.outline import READ
from askbook.pages.layout import notice_page, sign_in_page
from askbook.preview.book import Preview
from askbook.preview.replies import WIDGET, file_reply, html_reply, redirect
from askbook.reading.routes import path_of_url
from askbook.serving.access import bearer
from askbook.serving.requests import BookRequest

STATUS = "/_askbook/status"
_SCRIPT = "/_askbook/live.js"
# live.js sets it once the reader has signed in.
_COOKIE = "askbook-credential"


@dataclass(frozen=True)
class _State:
    """An open page reloads when the `revision` changes, and shows the `problem`."""

    preview: Preview
    problem: str = ""
    revision: str = field(default_factory=lambda: uuid.uuid4().hex)


class PreviewServer:
    """The fallback of the API's server. `show` and `report` may be called from another thread."""

    def __init__(self, preview: Preview, book: str) -> None:
        self._state = _State(preview)
        self._book = BookRequest(book=book)
        self._edition_read_for = ""

    def show(self, preview: Preview, problem: str = "") -> None:
        self._state = _State(preview, problem)

    def report(self, problem: str) -> None:
        self._state = replace(self._state, problem=problem)

    def __call__(self, request: PageRequest) -> HttpReply | None:
        state, path = self._state, request.path
        if path == _SCRIPT:
            return file_reply(path, Path(__file__).with_name("live.js").read_bytes())
        credential = _credential(request)
        try:
            self._open_newest(request, state)
            reply = self._reply(request, credential, state)
        except AskbookError as error:
            reply = _refusal(error, was_tried=bool(credential))
        if reply is None or not reply.headers.get("Content-Type", "").startswith("text/html"):
            return reply
        script = f'<script src="{_SCRIPT}" data-revision="{state.revision}"></script>'
        # The script of /read adds the widget itself.
        old, new = (WIDGET, _widget(self._book.book, credential)) if WIDGET.encode() in reply.body else ("<title>",) * 2
        return reply._replace(body=reply.body.replace(old.encode(), (script + new).encode(), 1))

    def _open_newest(self, request: PageRequest, state: _State) -> None:
        """The assistant would notice a new edition only after a while, and its release dates with it."""
        if self._edition_read_for != state.revision and (not request.is_route or request.path.startswith(READ)):
            request.assistant().health(self._book)
            self._edition_read_for = state.revision

    def _reply(self, request: PageRequest, credential: str | None, state: _State) -> HttpReply | None:
        path, preview = request.path, state.preview
        if request.is_route and not preview.has(path):
            return _edition_page(request)
        # This raises unless the reader may read the book, and also if what is hidden cannot be learnt.
        assistant = request.assistant()
        live = assistant.pinned(self._book, assistant.sign_in(request.address, credential))
        if path == STATUS:
            status = {"revision": state.revision, "problem": state.problem}
            return file_reply("status.json", json.dumps(status).encode())
        shown = preview.shown_by(live)
        if reply := preview.reply(path, shown):
            return reply
        urls = [path_of_url(page.url) for page in live.contents.view().outline.pages]
        if preview.is_home(path) and urls and path not in urls:
            return redirect(urls[0])
        reply = _edition_page(request)
        return (reply and reply.status == 404 and preview.missing(shown)) or reply


def without_source(request: PageRequest) -> HttpReply | None:
    return request.from_api("/chat") if request.path == "/" else _edition_page(request)


def _edition_page(request: PageRequest) -> HttpReply | None:
    """The page of /read that has this path in its URL, so that a citation's link leads somewhere."""
    if request.path == "/chat" or request.path.startswith(READ):
        return request.from_api(request.path)
    reply = request.from_api(f"{READ}/{request.path[1:]}")
    # Programs get the API's own reply at any other path.
    is_for_reader = "text/html" in request.headers.get("accept", "") and not request.is_route
    return reply if reply.status == 200 or is_for_reader else None


def _widget(book: str | None, credential: str | None) -> str:
    given = {"book": book, "token": credential}
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in given.items() if value)
    return WIDGET.replace(" defer", f"{attributes} defer")


def _credential(request: PageRequest) -> str | None:
    cookies = (cookie.strip().partition("=") for cookie in request.headers.get("cookie", "").split(";"))
    return bearer(request.headers) or next((unquote(value) for name, _, value in cookies if name == _COOKIE), None)


def _refusal(error: AskbookError, was_tried: bool) -> HttpReply:
    if not isinstance(error, Unauthorized):
        page = notice_page("The page cannot be shown now", str(error))
        return html_reply(page)._replace(status=429 if isinstance(error, ReaderLimited) else 503)
    reply = html_reply(sign_in_page(error, was_tried))
    # A wrong code that stayed in the cookie would use up the reader's guesses.
    forget = {"Set-Cookie": f"{_COOKIE}=; Max-Age=0; Path=/"} if was_tried else {}
    return HttpReply(401, {**reply.headers, **forget, "WWW-Authenticate": "Bearer"}, reply.body)
