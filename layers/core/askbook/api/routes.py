"""The routes. Each of the `OPERATIONS` signs the reader in, checks its request and makes one call to the Assistant."""

import gzip
import hashlib
import re
from collections.abc import Callable, Hashable
from functools import cache, lru_cache, partial
from typing import cast

from askbook.api.call import Call
from askbook.api.openapi import EVENT_STREAM, Operation, describe
from askbook.api.pages import book_page
from askbook.errors import Unauthorized
from askbook.models.answers import Answer, SearchResult
from askbook.serving import replies, requests
from askbook.serving.access import STRANGER
from askbook.serving.assistant import Assistant
from askbook.serving.http import JSON, HttpReply, Refusal, content, json_content, not_found
from askbook.serving.requests import AskRequest, BookRequest, NotesRequest, SessionRequest, checked
from askbook.widget.assets import asset

Handler = Callable[[Call], HttpReply]

_SESSION = "/sessions/{session_id}"
OPERATIONS = (
    Operation("POST", "/ask", "Answer from the book", Assistant.ask, AskRequest, Answer),
    Operation("POST", "/search", "Find passages", Assistant.search, requests.SearchRequest, SearchResult),
    Operation("POST", "/feedback", "Rate an answer", Assistant.feedback, requests.FeedbackRequest),
    Operation("POST", "/handoff", "Ask the instructor", Assistant.handoff, requests.HandoffRequest),
    Operation("GET", "/handoff", "Read the replies", Assistant.handoff_notes, NotesRequest, replies.InstructorNotes),
    Operation("GET", "/books", "List the books", Assistant.books, requests.BooksRequest, replies.BookList),
    Operation("GET", "/outline", "List a book's pages", Assistant.outline, BookRequest, replies.BookOutline),
    Operation("GET", "/health", "Name the live edition", Assistant.health, BookRequest, replies.Health),
    Operation("GET", _SESSION, "Read a conversation", Assistant.get_session, SessionRequest, replies.Conversation),
    Operation("DELETE", _SESSION, "Forget a conversation", Assistant.delete_session, SessionRequest),
)


def _operate(operation: Operation, call: Call) -> HttpReply:
    reader = call.sign_in()
    result = operation.perform(call.assistant(), checked(operation.takes, **call.fields()), reader)
    return content(JSON, result.model_dump_json()) if result else HttpReply(204, {})


def _ask(call: Call) -> HttpReply:
    reader, stream, is_streamed = call.sign_in(), call.stream, call.request.accepts(EVENT_STREAM)
    request, listener = checked(AskRequest, **call.fields()), stream.listen if is_streamed else None
    answer = call.assistant().ask(request, reader, listener, stream.cancelled).model_dump_json()
    return stream.ending_with("answer", answer) if is_streamed else content(JSON, answer)


def _health(call: Call) -> HttpReply:
    """A monitor needs no sign-in to learn that the API works."""
    try:
        reader = call.sign_in()
    except Unauthorized:
        reader = STRANGER
    return content(JSON, call.assistant().health(checked(BookRequest, **call.fields()), reader).model_dump_json())


def _figure(call: Call) -> HttpReply:
    reader = call.sign_in()
    picture = call.assistant().figure(call.names["name"], checked(BookRequest, **call.fields()), reader)
    if picture is None:
        raise not_found("The book shows no such figure now. Ask the question again.")
    # Not for long, and in no shared cache, since the author may hide it again.
    caching = {"Cache-Control": "private, max-age=600", "Vary": "Origin, Authorization"}
    return content(picture.media_type, picture.data).with_headers(caching)


def _mcp(call: Call) -> HttpReply:
    from askbook.api.mcp import make_server, mcp_reply  # The SDK would slow every cold start.

    reader, assistant = call.sign_in(), call.assistant()
    call.fields()  # This refuses a body that is too large, or that any site could have posted.
    if not call.is_trusted:
        raise Refusal(403, "forbidden", "Pages of this site may not call /mcp. See ASKBOOK_ALLOWED_ORIGINS.")
    ask, search = partial(assistant.ask, reader=reader), partial(assistant.search, reader=reader)
    return mcp_reply(make_server(ask, search, call.request.query.get("book")), call.request)


def _lti(call: Call) -> HttpReply:
    from askbook.lti.tool import tool_for  # Its cryptography library would slow every cold start.

    return tool_for(cast(Hashable, call.ports())).reply(call.request)


def _widget_file(call: Call) -> HttpReply:
    found = asset(call.names.get("name", "widget.js"))
    if found is None:
        raise not_found("The widget has no such file.")
    tag = _tag(found.body)
    headers = {"ETag": f"W/{tag}", "Cache-Control": "public, max-age=3600", "Vary": "Accept-Encoding"}
    # Any site may load these: they are the same for every book, and fonts and modules need the permission.
    headers["Access-Control-Allow-Origin"] = "*"
    if tag in call.request.headers.get("if-none-match", ""):
        return HttpReply(304, headers)
    if found.content_type.startswith("font/"):
        return content(found.content_type, found.body).with_headers(headers)
    if call.request.accepts_gzip:
        return content(found.content_type, _packed(found.body)).with_headers(headers | {"Content-Encoding": "gzip"})
    return content(found.content_type, found.body.decode()).with_headers(headers)


@lru_cache(maxsize=64)
def _tag(body: bytes) -> str:
    return f'"{hashlib.sha256(body).hexdigest()[:20]}"'


@lru_cache(maxsize=64)
def _packed(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)


ROUTES: dict[tuple[str, str], Handler] = {(one.method, one.path): partial(_operate, one) for one in OPERATIONS} | {
    # These two operations need more than `_operate` does.
    ("POST", "/ask"): _ask,
    ("GET", "/health"): _health,
    ("GET", "/figures/{name}"): _figure,
    ("POST", "/mcp"): _mcp,
    ("GET", "/chat"): book_page,
    ("GET", "/read/*"): book_page,
    # The rest give no text of a book or a reader, and need no sign-in.
    ("GET", "/lti/login"): _lti,
    ("POST", "/lti/login"): _lti,
    ("GET", "/lti/launch"): _lti,
    ("POST", "/lti/launch"): _lti,
    ("GET", "/lti/keys"): _lti,
    ("GET", "/lti/config"): _lti,
    ("GET", "/openapi.json"): lambda _: json_content(describe(OPERATIONS)),
    ("GET", "/widget.js"): _widget_file,
    ("GET", "/widget/{name}"): _widget_file,
}


def routes_at(path: str) -> dict[str, tuple[Handler, dict[str, str]]]:
    """By method: the handler, and the variable parts of the path."""
    return {
        method: (handler, match.groupdict())
        for (method, template), handler in ROUTES.items()
        if (match := _pattern(template).fullmatch(path))
    }


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template.replace(".", r"\.").replace("*", ".*")))
