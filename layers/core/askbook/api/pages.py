"""`/chat` and `/read`. A browser cannot send a credential when it opens a page, so a refusal is a page too."""

import gzip
import re
from collections.abc import Callable
from datetime import UTC, datetime

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from askbook.api.assets import accepts_gzip
from askbook.api.errors import Refusal, error_response
from askbook.editions.books import UnknownBook
from askbook.errors import EditionError, ReaderLimited, RequestError, Unauthorized
from askbook.models.outline import READ
from askbook.pages import layout
from askbook.pages.content import open_pages, page_named, visible_page
from askbook.serving.access import bearer
from askbook.serving.assistant import Assistant
from askbook.serving.live import OpenEdition
from askbook.serving.requests import ID_PATTERN, BookRequest

# Should any of the book's text ever get through unescaped, it still runs no script. Any site may frame the pages.
POLICY = "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; base-uri 'none'"


def page_response(assistant: Callable[[], Assistant], request: APIGatewayProxyEventV2) -> Response[bytes | str]:
    headers, query = request.headers, request.query_string_parameters
    credential = bearer(headers)
    try:
        reader = assistant().sign_in(str(request.request_context.http.get("sourceIp", "")), credential)
        book = query.get("book") or None
        if book and not (len(book) <= 64 and re.fullmatch(ID_PATTERN, book)):
            raise UnknownBook("There is no such book. Check the address.")
        return _page(assistant().pinned(BookRequest(book=book), reader), reader.as_of or datetime.now(UTC), request)
    except Unauthorized as refusal:
        language = headers.get("accept-language", "")[:2].lower()
        response = _html(401, layout.sign_in_page(refusal, bool(credential), language), request)
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    except (RequestError, EditionError, ReaderLimited, UnknownBook) as error:
        page = layout.notice_page("The page cannot be shown", str(error))
        return _html(error_response(error).status_code, page, request)


def _page(live: OpenEdition, now: datetime, request: APIGatewayProxyEventV2) -> Response[bytes | str]:
    query = request.query_string_parameters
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
        raise Refusal(404, "not_found", "The page has no such printed sheet.")
    return Response(200, "application/json", sheet.model_dump_json())


def _html(status: int, html: str, request: APIGatewayProxyEventV2) -> Response[bytes | str]:
    """A long PDF's text fits a Lambda function's reply only when it is compressed."""
    kind, headers = "text/html; charset=utf-8", {"Content-Security-Policy": POLICY, "Referrer-Policy": "same-origin"}
    if accepts_gzip(request.headers):
        return Response(status, kind, gzip.compress(html.encode(), 4), {**headers, "Content-Encoding": "gzip"})
    return Response(status, kind, html, headers)
