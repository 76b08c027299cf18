"""Serves the preview to those who may read the book, and keeps it in step with its source."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from urllib.parse import unquote

from askbook.api.server import HttpReply, PageRequest
from askbook.errors import AskbookError, ReaderLimited, Unauthorized
from askbook.preview.book import Preview
from askbook.preview.plain import bare_page, notice_page, sign_in_page
from askbook.preview.replies import WIDGET, file_reply, html_reply, page_reply
from askbook.preview.shown import Shown
from askbook.serving.requests import BookRequest

STATUS = "/_askbook/status"
_SCRIPT = "/_askbook/live.js"
# The sign-in form of page.html sets it.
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
        # Any other unknown path gets the API's own error.
        gets_404_page = "text/html" in request.headers.get("accept", "") and not request.is_route
        if not (path == STATUS or gets_404_page or state.preview.has(path)):
            return None
        credential = _credential(request)
        try:
            shown = self._admit(request, credential, state)
        except AskbookError as error:
            return _refusal(error, was_tried=bool(credential))
        if path == STATUS:
            return file_reply(
                "status.json", json.dumps({"revision": state.revision, "problem": state.problem}).encode()
            )
        reply = state.preview.reply(path, shown) or (state.preview.missing(shown) if gets_404_page else None)
        if reply is None or not reply.headers.get("Content-Type", "").startswith("text/html"):
            return reply
        script = f'<script src="{_SCRIPT}" data-revision="{state.revision}" defer></script>'
        tags = _widget(self._book.book, credential) + script
        return reply._replace(body=reply.body.replace(WIDGET.encode(), tags.encode(), 1))

    def _admit(self, request: PageRequest, credential: str | None, state: _State) -> Shown:
        """Raises unless the reader may read the book, and also if what is hidden cannot be learnt."""
        assistant = request.assistant()
        reader = assistant.sign_in(request.address, credential)
        if not reader.may_read(self._book.book or ""):
            raise Unauthorized("That token is not for this book.", ("token",))
        if self._edition_read_for != state.revision:
            # The assistant would notice a new edition only after a while, and its release dates with it.
            assistant.health(self._book)
            self._edition_read_for = state.revision
        return state.preview.shown_by(assistant.pinned(self._book, reader))


def without_pages(book: str | None) -> Callable[[PageRequest], HttpReply | None]:
    """For a book whose pages are elsewhere. It shows none of the book's text, so the widget does the signing in."""
    page = page_reply(bare_page())
    page = page._replace(body=page.body.replace(WIDGET.encode(), _widget(book, None).encode()))
    return lambda request: page if request.path == "/" else None


def _widget(book: str | None, credential: str | None) -> str:
    given = {"book": book, "token": credential}
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in given.items() if value)
    return WIDGET.replace(" defer", f"{attributes} defer")


def _credential(request: PageRequest) -> str | None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and given.strip():
        return given.strip()
    cookies = (cookie.strip().partition("=") for cookie in request.headers.get("cookie", "").split(";"))
    return next((unquote(value) for name, _, value in cookies if name == _COOKIE), None)


def _refusal(error: AskbookError, was_tried: bool) -> HttpReply:
    if not isinstance(error, Unauthorized):
        return html_reply(notice_page(str(error)))._replace(status=429 if isinstance(error, ReaderLimited) else 503)
    wanted = " or ".join({"code": "class code", "token": "token"}[method] for method in error.methods).capitalize()
    reply = html_reply(sign_in_page(wanted, str(error) if was_tried else ""))
    # A wrong code that stayed in the cookie would use up the reader's guesses.
    forget = {"Set-Cookie": f"{_COOKIE}=; Max-Age=0; Path=/", "WWW-Authenticate": "Bearer"}
    return HttpReply(401, {**reply.headers, **forget}, reply.body)
