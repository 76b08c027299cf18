"""The routes under /teach, as a function of an API Gateway event. On a stack they have a Lambda of their own."""

import base64
import json
import logging
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import TypeVar
from urllib.parse import urlencode

from aws_lambda_powertools.event_handler import Response
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from askbook.api.errors import Refusal, cause_of, error_response
from askbook.editions.books import book_of, for_book
from askbook.editions.files import load_config
from askbook.editions.pointer import live_edition
from askbook.errors import Rejected, RequestError, SettingsError, Unauthorized
from askbook.insights.as_html import as_html
from askbook.insights.gather import gather_insights, open_log
from askbook.insights.report import as_json
from askbook.models.base import Frozen
from askbook.models.config import BookConfig
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.serving.access import bearer
from askbook.serving.context import Breakers, RequestContext
from askbook.serving.own_tokens import mint, signed_in_link, signing_key
from askbook.serving.requests import Id, explain
from askbook.serving.tokens import TokenChecker
from askbook.serving.trace import without_keys
from askbook.teaching import changes, notes
from askbook.teaching.material import Upload
from askbook.teaching.overview import overview
from askbook.teaching.page import page
from askbook.teaching.source import as_toml

Body = TypeVar("Body", bound=BaseModel)
# Gives the address at which a browser may PUT one file of a book.
UploadUrl = Callable[[str, Upload], str]

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
_HTML = "text/html; charset=utf-8"
_HOW_TO_ENTER = "Open this page from your course in the LMS, or from the link that `askbook teach` prints."
# A Lambda's reply may be 6 MB.
_LISTED_QUESTIONS = 1000
_PREVIEW_SECONDS = 3600


class _Confirmation(Frozen):
    run: Id


class _Preview(Frozen):
    at: AwareDatetime | None = Field(None, ge=datetime(1971, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))


@dataclass(frozen=True)
class TeachApi:
    """With no `upload_url`, files are uploaded to this API itself."""

    open_ports: Callable[[], Ports]
    start: changes.Start
    upload_url: UploadUrl | None = None

    def __call__(self, event: Json) -> Json:
        try:
            reply = self._reply(event)
        except Exception as error:
            reply = error_response(error)
            if reply.status_code >= 500:
                logging.getLogger(__name__).error("%s", without_keys(self.open_ports().settings, cause_of(error)))
        headers = _HEADERS | dict(reply.headers)
        return {"statusCode": reply.status_code, "headers": headers, "body": reply.body, "isBase64Encoded": False}

    def admit(self, event: Json) -> Ports:
        """The ports of the book that the request names, if its sender teaches that book. A class code never does."""
        ports, address = self.open_ports(), event["requestContext"]["http"]["sourceIp"]
        token, tokens = bearer(event["headers"]), TokenChecker(ports.settings, ports.state)
        if not token or not tokens.is_token(token):
            raise Unauthorized(_HOW_TO_ENTER, ("token",))
        secret = None if tokens.is_own(token) else ports.secret("token_secret")
        taught = tokens.reader(RequestContext(ports.settings, Breakers()), address, token, secret, ("token",)).teaches
        book = _query(event).get("book") or min(taught, default="")
        if book not in taught:
            raise Refusal(403, "forbidden", f"You do not teach this book. {_HOW_TO_ENTER}")
        return for_book(ports, book)

    def _reply(self, event: Json) -> Response[str]:
        method, path = event["requestContext"]["http"]["method"], event["rawPath"].removeprefix("/teach").strip("/")
        if (method, path) == ("GET", ""):
            html, policy = page()
            return Response(200, _HTML, html, {"Content-Security-Policy": policy})
        book = self.admit(event)
        match method, path:
            case "GET", "book":
                return _json(overview(book))
            case "GET", "report" | "report.html":
                return _report(book, _query(event), as_page=path == "report.html")
            case "GET", "handoffs":
                return _json({"groups": notes.waiting(book)})
            case "GET", "askbook.toml":
                live = live_edition(book.state)
                return Response(
                    200, "application/toml", as_toml(load_config(book.blobs, live) if live else BookConfig())
                )
            case "POST", "preview":
                return _json({"url": self._preview(book, _body(event, _Preview).at or datetime.now(UTC))})
            case "POST", "uploads":
                return _json(self._uploads(book, _body(event, changes.Offer)))
            case "PUT", "file" if not self.upload_url:
                return _store(book, event)
            case "POST", _:
                self._act(book, path, event)
                return _json(overview(book))
        raise _no_route()

    def _act(self, book: Ports, action: str, event: Json) -> None:
        match action:
            case "change":
                changes.change(book, self.start, _body(event, changes.Change))
            case "confirm":
                changes.confirm(book, self.start, _body(event, _Confirmation).run)
            case "discard":
                changes.discard(book, self.start)
            case "rollback":
                changes.roll_back(book, self.start)
            case "publish":
                changes.publish(book, self.start)
            case "notes/save":
                notes.save_note(book, self.start, _body(event, notes.NoteEdit))
            case "notes/withdraw":
                notes.withdraw(book, self.start, _body(event, notes.Ids))
            case "notes/publish":
                notes.publish_notes(book, self.start)
            case "handoffs/dismiss":
                notes.dismiss(book, _body(event, notes.Ids))
            case _:
                raise _no_route()

    def _uploads(self, book: Ports, offer: changes.Offer) -> Json:
        url_of, accepted = self.upload_url or _own_url, changes.accept(book, offer)
        return {path: {"id": upload.id, "url": url_of(book_of(book), upload)} for path, upload in accepted.items()}

    def _preview(self, book: Ports, at: datetime) -> str:
        try:
            key, name = signing_key(self.open_ports().state), book_of(book)
        except Rejected:
            # On a stack only the command line may make the key.
            raise SettingsError("The stack has no signing key yet. Run `askbook teach --stack NAME` once.") from None
        token = mint(key, f"preview {secrets.token_hex(8)}", _PREVIEW_SECONDS, [name], as_of=int(at.timestamp()))
        return signed_in_link("/chat", name, token)


def is_teach_path(path: str) -> bool:
    return path == "/teach" or path.startswith("/teach/")


def _report(book: Ports, query: Mapping[str, str], as_page: bool) -> Response[str]:
    if not re.fullmatch(r"([1-9][0-9]{0,4})?", days := query.get("days", "")):
        raise RequestError("`days` must be a whole number, from 1.")
    with open_log(book, int(days) if days else None) as log:
        # Asking the gaps again would spend model calls each time that the page is opened.
        report, newest = gather_insights(book, log, recheck=None), islice(reversed(log), _LISTED_QUESTIONS)
        caveats = list(report.notes)
        if report.unanswered:
            caveats.append("A question that went unanswered stays listed, even if new material or a note answers it.")
        if report.totals.questions > _LISTED_QUESTIONS:
            caveats.append(f"The figures count every question, but only the newest {_LISTED_QUESTIONS:,} are listed.")
        report = report.model_copy(update={"notes": tuple(caveats)})
        if as_page:
            return Response(200, _HTML, "".join(as_html(report, newest, server="")))
        return Response(200, "application/json", "".join(as_json(report, newest)))


def _own_url(book: str, upload: Upload) -> str:
    return f"/teach/file?{urlencode({'book': book, 'id': upload.id, 'size': upload.size})}"


def _store(book: Ports, event: Json) -> Response[str]:
    query, data = _query(event), _bytes(event)
    if not re.fullmatch(r"[0-9]{1,12}-[0-9a-f]{16}", query.get("id", "")) or query.get("size") != str(len(data)):
        raise RequestError("The file did not arrive whole, or is over the limit. Upload it again.")
    changes.store(book, query["id"], data)
    return _json({})


def _query(event: Json) -> Mapping[str, str]:
    return event.get("queryStringParameters") or {}


def _bytes(event: Json) -> bytes:
    body: str = event.get("body") or ""
    return base64.b64decode(body) if event.get("isBase64Encoded") else body.encode(errors="replace")


def _body(event: Json, kind: type[Body]) -> Body:
    try:
        return kind.model_validate_json(_bytes(event))
    except ValidationError as error:
        raise RequestError(explain(error.errors())) from None


def _json(value: Json) -> Response[str]:
    return Response(200, "application/json", json.dumps(value))


def _no_route() -> Refusal:
    return Refusal(404, "not_found", "There is no such route.")
