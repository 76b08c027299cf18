"""The routes. Each validates, makes one call and returns a typed result."""

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.openapi.params import Path, Query
from pydantic import BaseModel

from askbook.api.assets import asset_response
from askbook.api.errors import Refusal
from askbook.api.openapi import EVENT_STREAM, description_of, replies
from askbook.api.pages import page_response
from askbook.models.answers import Answer, SearchResult
from askbook.models.events import Event
from askbook.serving.access import Reader
from askbook.serving.assistant import Assistant
from askbook.serving.replies import BookList, BookOutline, Conversation, Health, InstructorNotes
from askbook.serving.requests import (
    ID_PATTERN,
    AskRequest,
    BookRequest,
    FeedbackRequest,
    HandoffRequest,
    SearchRequest,
    checked,
)

SessionId = Annotated[str, Path(min_length=1, max_length=64, pattern=ID_PATTERN)]
BookId = Annotated[str | None, Query(min_length=1, max_length=64, pattern=ID_PATTERN)]
AnswerIds = Annotated[str, Query(max_length=2000, description="Separated by commas.")]
PageUrl = Annotated[str | None, Query(max_length=2000)]

_READ = (401, 404, 422, 429, 503)
_POSTED = (400, 413, *_READ)
# These routes give no text of a book or a reader. Every other route needs sign-in, if that is on.
# The pages check it themselves, so that they can show a form.
_OPEN = ("health", "openapi.json", "widget.js", "widget", "chat", "read")
# X-Accel-Buffering keeps nginx from holding the events back.
_STREAM_HEADERS = {"Content-Type": f"{EVENT_STREAM}; charset=utf-8", "X-Accel-Buffering": "no"}

# Sends part of a reply at once. The headers count only the first time.
SendNow = Callable[[Mapping[str, str], str], None]


class EventStream:
    """An answer's progress as server-sent events. With no `send`, as on Lambda, they are held until the reply."""

    def __init__(self, send: SendNow | None = None) -> None:
        self.cancelled = threading.Event()
        self.headers = dict(_STREAM_HEADERS)
        self.has_begun = False
        self._send = send
        self._held: list[str] = []

    def listen(self, event: Event) -> None:
        text = _frame(event.name, event.model_dump_json())
        if self._send:
            self._send(self.headers, text)
            self.has_begun = True
        else:
            self._held.append(text)

    def ending_with(self, name: str, value: BaseModel | str) -> Response[str]:
        """The reply's body: any held events, and then this last one. A `value` that is a string is JSON already."""
        last = _frame(name, value if isinstance(value, str) else value.model_dump_json())
        return Response(200, None, "".join(self._held) + last, dict(_STREAM_HEADERS))


@dataclass(frozen=True)
class Caller:
    """What the gateway knows of a request's sender. `is_trusted` is false for a page of a site that is not allowed."""

    reader: Reader
    stream: EventStream
    is_trusted: bool


class Resolver(APIGatewayHttpResolver):
    """Remembers its routes, for OPTIONS and for replies of 405."""

    caller: Caller

    def __init__(self) -> None:
        super().__init__(enable_validation=True)
        self._methods: list[tuple[re.Pattern[str], str]] = []

    def route(self, rule: str, method: Any, *options: Any, **named: Any) -> Any:
        pattern = re.sub(r"<\w+>", r"[^/\\s]+", re.escape(rule)).replace(r"\.\*", ".*")
        self._methods.append((re.compile(pattern), method))
        return super().route(rule, method, *options, **named)

    def methods_at(self, path: str) -> tuple[str, ...]:
        return tuple(method for pattern, method in self._methods if pattern.fullmatch(path))


def is_open(path: str) -> bool:
    return path.split("/")[1] in _OPEN


def make_resolver(assistant: Callable[[], Assistant]) -> Resolver:
    app = Resolver()
    _add_questions(app, assistant)
    _add_handoffs(app, assistant)
    _add_books(app, assistant)
    _add_sessions(app, assistant)
    _add_mcp(app, assistant)
    _add_pages(app, assistant)
    _add_files(app)
    return app


def _add_questions(app: Resolver, assistant: Callable[[], Assistant]) -> None:
    @app.post("/ask", summary="Answer from the book", operation_id="ask", responses=replies(Answer, *_POSTED))
    def ask(request: AskRequest) -> Response[str]:
        stream, streaming = app.caller.stream, EVENT_STREAM in app.current_event.headers.get("accept", "").lower()
        answer = assistant().ask(request, app.caller.reader, stream.listen if streaming else None, stream.cancelled)
        if streaming:
            return stream.ending_with("answer", answer)
        return Response(200, "application/json", answer.model_dump_json())

    @app.post("/search", summary="Find passages", operation_id="search", responses=replies(SearchResult, *_POSTED))
    def search(request: SearchRequest) -> SearchResult:
        return assistant().search(request, app.caller.reader)

    @app.post("/feedback", summary="Rate an answer", operation_id="feedback", responses=replies(None, *_POSTED))
    def feedback(request: FeedbackRequest) -> Response[str]:
        assistant().feedback(request, app.caller.reader)
        return Response(204, body="")


def _add_handoffs(app: Resolver, assistant: Callable[[], Assistant]) -> None:
    @app.post("/handoff", summary="Ask the instructor", operation_id="handoff", responses=replies(None, *_POSTED))
    def handoff(request: HandoffRequest) -> Response[str]:
        if not assistant().hand_off(request, app.caller.reader):
            raise Refusal(404, "not_found", "That question is not in the log, so it cannot be sent. Ask it again.")
        return Response(204, body="")

    found = replies(InstructorNotes, *_READ)

    @app.get("/handoff", summary="Read the instructor's replies", operation_id="handoff_notes", responses=found)
    def handoff_notes(answer_ids: AnswerIds, book: BookId = None) -> InstructorNotes:
        return assistant().notes_for(answer_ids.split(","), BookRequest(book=book), app.caller.reader)


def _add_books(app: Resolver, assistant: Callable[[], Assistant]) -> None:
    @app.get("/books", summary="List the books", operation_id="books", responses=replies(BookList, 401, 422, 429, 503))
    def books() -> BookList:
        return assistant().books(app.caller.reader)

    @app.get("/outline", summary="List a book's pages", operation_id="outline", responses=replies(BookOutline, *_READ))
    def outline(book: BookId = None, page_url: PageUrl = None) -> BookOutline:
        return assistant().outline(BookRequest(book=book, page_url=page_url), app.caller.reader)

    @app.get("/figures/<name>", include_in_schema=False, enable_validation=False)
    def figure(name: str) -> Response[bytes]:
        request = checked(BookRequest, book=app.current_event.query_string_parameters.get("book"))
        picture = assistant().figure(name, request, app.caller.reader)
        if picture is None:
            raise Refusal(404, "not_found", "The book shows no such figure now. Ask the question again.")
        # Not for long, and in no shared cache, since the author may hide it again.
        headers = {"Cache-Control": "private, max-age=600", "Vary": "Origin, Authorization"}
        return Response(200, picture.media_type, picture.data, headers)

    faults = (404, 422, 503)

    @app.get("/health", summary="Name the live edition", operation_id="health", responses=replies(Health, *faults))
    def health(book: BookId = None, page_url: PageUrl = None) -> Health:
        return assistant().health(BookRequest(book=book, page_url=page_url))


def _add_sessions(app: Resolver, assistant: Callable[[], Assistant]) -> None:
    path = "/sessions/<session_id>"

    @app.get(path, summary="Read a conversation", operation_id="get_session", responses=replies(Conversation, *_READ))
    def get_session(session_id: SessionId) -> Conversation:
        conversation = assistant().conversation(session_id, app.caller.reader)
        if conversation is None:
            raise Refusal(404, "not_found", "There is no such session, or it has expired. Ask to start a new one.")
        return conversation

    @app.delete(path, summary="Forget a conversation", operation_id="delete_session", responses=replies(None, *_READ))
    def delete_session(session_id: SessionId) -> Response[str]:
        assistant().forget(session_id, app.caller.reader)
        return Response(204, body="")


def _add_mcp(app: Resolver, assistant: Callable[[], Assistant]) -> None:
    @app.post("/mcp", include_in_schema=False, enable_validation=False)
    def mcp() -> Response[str]:
        from askbook.api.mcp.http import mcp_response
        from askbook.api.mcp.tools import make_server

        event, reader = app.current_event, app.caller.reader
        if not app.caller.is_trusted:
            raise Refusal(403, "forbidden", "Pages of this site may not call /mcp. See ASKBOOK_ALLOWED_ORIGINS.")
        ask, search = partial(assistant().ask, reader=reader), partial(assistant().search, reader=reader)
        server = make_server(ask, search, event.query_string_parameters.get("book"))
        return mcp_response(server, event.headers, event.body or "")


def _add_pages(app: Resolver, assistant: Callable[[], Assistant]) -> None:
    @app.get("/chat", include_in_schema=False, enable_validation=False)
    @app.get("/read/.*", include_in_schema=False, enable_validation=False)
    def page() -> Response[bytes | str]:
        return page_response(assistant, app.current_event)


def _add_files(app: Resolver) -> None:
    @app.get("/openapi.json", include_in_schema=False, enable_validation=False)
    def openapi() -> Response[str]:
        return Response(200, "application/json", description_of(app))

    @app.get("/widget.js", include_in_schema=False, enable_validation=False)
    def widget() -> Response[bytes | str]:
        return asset_response("widget.js", app.current_event.headers)

    @app.get("/widget/<name>", include_in_schema=False, enable_validation=False)
    def widget_file(name: str) -> Response[bytes | str]:
        return asset_response(name, app.current_event.headers)


def _frame(name: str, data: str) -> str:
    """JSON escapes line breaks, so nothing in the data can start another event."""
    return f"event: {name}\ndata: {data}\n\n"
