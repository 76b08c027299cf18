"""The routes under /teach. On a stack they have a Lambda of their own."""

import logging
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import TypeVar
from urllib.parse import urlencode

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from askbook.api.errors import cause_of, error_reply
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
from askbook.serving.context import RequestContext
from askbook.serving.http import HTML, JSON, HttpReply, HttpRequest, Refusal, content, json_content, not_found
from askbook.serving.requests import Id, explain
from askbook.serving.tokens import TokenChecker, mint, signed_in_link, signing_key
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
        return self.reply(HttpRequest.from_event(event)).as_event()

    def reply(self, request: HttpRequest) -> HttpReply:
        try:
            reply = self._route(request)
        except Exception as error:
            reply = error_reply(error)
            if reply.status >= 500:
                logging.getLogger(__name__).error("%s", without_keys(self.open_ports().settings, cause_of(error)))
        return reply.with_headers(_HEADERS)

    def admit(self, request: HttpRequest) -> Ports:
        """The ports of the book that the request names, if its sender teaches that book. A class code never does."""
        ports, token = self.open_ports(), request.credential
        if not token or not TokenChecker.is_token(token):
            raise Unauthorized(_HOW_TO_ENTER, ("token",))
        taught = TokenChecker(ports).reader(RequestContext(ports.settings), request.address, token).teaches
        book = request.query.get("book") or min(taught, default="")
        if book not in taught:
            raise Refusal(403, "forbidden", f"You do not teach this book. {_HOW_TO_ENTER}")
        return for_book(ports, book)

    def _route(self, request: HttpRequest) -> HttpReply:
        method, path = request.method, request.path.removeprefix("/teach").strip("/")
        if (method, path) == ("GET", ""):
            html, policy = page()
            return content(HTML, html).with_headers({"Content-Security-Policy": policy})
        book = self.admit(request)
        match method, path:
            case "GET", "book":
                return json_content(overview(book))
            case "GET", "report" | "report.html":
                return _report(book, request.query, as_page=path == "report.html")
            case "GET", "handoffs":
                return json_content({"groups": notes.waiting(book)})
            case "GET", "askbook.toml":
                live = live_edition(book.state)
                return content("application/toml", as_toml(load_config(book.blobs, live) if live else BookConfig()))
            case "POST", "preview":
                return json_content({"url": self._preview(book, _body(request, _Preview).at or datetime.now(UTC))})
            case "POST", "uploads":
                return json_content(self._uploads(book, _body(request, changes.Offer)))
            case "PUT", "file" if not self.upload_url:
                return _store(book, request)
            case "POST", _:
                self._act(book, path, request)
                return json_content(overview(book))
        raise not_found("There is no such route.")

    def _act(self, book: Ports, action: str, request: HttpRequest) -> None:
        match action:
            case "change":
                changes.change(book, self.start, _body(request, changes.Change))
            case "confirm":
                changes.confirm(book, self.start, _body(request, _Confirmation).run)
            case "discard":
                changes.discard(book, self.start)
            case "rollback":
                changes.roll_back(book, self.start)
            case "publish":
                changes.publish(book, self.start)
            case "notes/save":
                notes.save_note(book, self.start, _body(request, notes.NoteEdit))
            case "notes/withdraw":
                notes.withdraw(book, self.start, _body(request, notes.Ids))
            case "notes/publish":
                notes.publish_notes(book, self.start)
            case "handoffs/dismiss":
                notes.dismiss(book, _body(request, notes.Ids))
            case _:
                raise not_found("There is no such route.")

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


def _report(book: Ports, query: Mapping[str, str], as_page: bool) -> HttpReply:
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
            return content(HTML, "".join(as_html(report, newest, server="")))
        return content(JSON, "".join(as_json(report, newest)))


def _own_url(book: str, upload: Upload) -> str:
    return f"/teach/file?{urlencode({'book': book, 'id': upload.id, 'size': upload.size})}"


def _store(book: Ports, request: HttpRequest) -> HttpReply:
    query, data = request.query, request.body
    if not re.fullmatch(r"[0-9]{1,12}-[0-9a-f]{16}", query.get("id", "")) or query.get("size") != str(len(data)):
        raise RequestError("The file did not arrive whole, or is over the limit. Upload it again.")
    changes.store(book, query["id"], data)
    return json_content({})


def _body(request: HttpRequest, kind: type[Body]) -> Body:
    try:
        return kind.model_validate_json(request.body)
    except ValidationError as error:
        raise RequestError(explain(error.errors())) from None
