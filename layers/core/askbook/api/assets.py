"""The widget's files, as a browser should cache them."""

import gzip
import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache

from aws_lambda_powertools.event_handler import Response

from askbook.api.errors import Refusal
from askbook.api.origins import ALLOW_ORIGIN
from askbook.widget.assets import asset

_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))")


def asset_response(name: str, request_headers: Mapping[str, str]) -> Response[bytes | str]:
    found = asset(name)
    if found is None:
        raise Refusal(404, "not_found", "The widget has no such file.")
    tag = _tag(found.body)
    # Any site may load these: they are the same for every book, and fonts and modules need the permission.
    headers = {
        "ETag": f"W/{tag}",
        "Cache-Control": "public, max-age=3600",
        "Vary": "Accept-Encoding",
        ALLOW_ORIGIN: "*",
    }
    if tag in request_headers.get("if-none-match", ""):
        return Response(304, None, "", headers)
    if found.content_type.startswith("font/"):
        return Response(200, found.content_type, found.body, headers)
    if accepts_gzip(request_headers):
        return Response(200, found.content_type, _packed(found.body), {**headers, "Content-Encoding": "gzip"})
    return Response(200, found.content_type, found.body.decode(), headers)


def accepts_gzip(request_headers: Mapping[str, str]) -> bool:
    return bool(_ACCEPTS_GZIP.search(request_headers.get("accept-encoding", "")))


@lru_cache(maxsize=64)
def _tag(body: bytes) -> str:
    return f'"{hashlib.sha256(body).hexdigest()[:20]}"'


@lru_cache(maxsize=8)
def _packed(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)
