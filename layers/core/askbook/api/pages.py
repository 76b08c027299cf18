"""`/chat` and `/read`. A browser cannot send a credential when it opens a page, so a refusal is a page too."""

import gzip
import re
from datetime import UTC, datetime

from askbook.api.call import Call
from askbook.api.errors import error_reply
from askbook.editions.books import UnknownBook
from askbook.errors import EditionError, ReaderLimited, RequestError, Unauthorized
from askbook.models.editions import BOOK_ID
from askbook.models.outline import READ
from askbook.pages import layout
from askbook.pages.content import open_pages, page_named, visible_page
from askbook.serving.http import HTML, JSON, HttpReply, HttpRequest, content, not_found
from askbook.serving.live import OpenEdition
from askbook.serving.requests import BookRequest

# Should any of the book's text ever get through unescaped, it still runs no script. Any site may frame the pages.
_POLICY = "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; base-uri 'none'"
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin", "X-Robots-Tag": "noindex"}


def book_page(call: Call) -> HttpReply:
    request = call.request
    try:
        reader, book = call.sign_in(), request.query.get("book") or None
        if book and not re.fullmatch(BOOK_ID, book):
            raise UnknownBook("There is no such book. Check the address.")
        live = call.assistant().browse(BookRequest(book=book), reader)
        return _page(live, reader.as_of or datetime.now(UTC), request)
    except (Unauthorized, RequestError, EditionError, ReaderLimited) as error:
        return refusal_page(error, request)


def refusal_page(error: Exception, request: HttpRequest) -> HttpReply:
    """With the status and headers that the API would give the error."""
    if isinstance(error, Unauthorized):
        language = request.headers.get("accept-language", "")[:2].lower()
        page = layout.sign_in_page(error, bool(request.credential), language)
    else:
        page = layout.notice_page("The page cannot be shown", str(error))
    status, headers, _ = error_reply(error)
    return _html(status, page, request).with_headers(headers)


def _page(live: OpenEdition, now: datetime, request: HttpRequest) -> HttpReply:
    query = request.query
    if request.path == "/chat":
        return _html(200, layout.chat_page(live, now), request)
    page = page_named(open_pages(live, now), request.path[len(READ) :])
    if page is None:
        return _html(404, layout.missing_page(live, now), request)
    if "sheet" not in query:
        return _html(200, layout.read_page(live, page, now, as_text="text" in query), request)
    from askbook.pages.printed import draw_sheet  # PDFium would slow every cold start.

    shown, is_number = visible_page(live, page), re.fullmatch(r"[1-9][0-9]{0,5}", query["sheet"])
    if not (shown.pdf and is_number and (sheet := draw_sheet(live, shown, int(query["sheet"])))):
        raise not_found("The page has no such printed sheet.")
    return content(JSON, sheet.model_dump_json())


def _html(status: int, html: str, request: HttpRequest) -> HttpReply:
    """A long PDF's text fits a Lambda function's reply only when it is compressed."""
    if request.accepts_gzip:
        packed = gzip.compress(html.encode(), 4)
        return content(HTML, packed, status).with_headers(_HEADERS | {"Content-Encoding": "gzip"})
    return content(HTML, html, status).with_headers(_HEADERS)
