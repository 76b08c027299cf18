"""One download: redirects followed by hand, a conditional request, and a meaning for each status."""

import hashlib
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime

from askbook.crawling.urls import normalise
from askbook.errors import EditionError, RateLimited, SourceError, Unavailable
from askbook.models.base import Stored
from askbook.ports import Blobs, Fetcher, Response
from askbook.reading.sources.decoding import decode_text

AGENT = "askbook"

_MOST_REDIRECTS = 10
# Larger replies are not cached, since caching one holds it in memory three times.
_LARGEST_COPY = 32 << 20
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True)
class Download:
    """`url` is where the redirects ended, and `moved_to` the one that was not followed, if any.

    `body` is None if it was over the limit. `status` is never one that asking again might change.
    """

    url: str
    status: int
    content_type: str = ""
    body: bytes | None = None
    moved_to: str = ""

    @property
    def is_html(self) -> bool:
        media_type = self.content_type.partition(";")[0].strip().lower()
        if media_type in ("", "application/octet-stream", "binary/octet-stream"):
            return self.looks_like_html
        return media_type in ("text/html", "application/xhtml+xml")

    @property
    def looks_like_html(self) -> bool:
        return any(mark in (self.body or b"")[:1024].lower() for mark in (b"<!doctype html", b"<html"))

    def text(self) -> str:
        header = Message()
        header["content-type"] = self.content_type
        return decode_text(self.body or b"", header.get_content_charset())


class _Copy(Stored):
    """The first line of a cached reply; the compressed body follows it."""

    content_type: str
    conditions: dict[str, str]


@dataclass(frozen=True)
class Downloader:
    fetcher: Fetcher
    blobs: Blobs
    timeout: float

    def get(self, url: str, max_bytes: int, admit: Callable[[str], str | None]) -> Download:
        """`admit` gives the address to go on to after a redirect, or None to stop."""
        deadline = time.monotonic() + self.timeout
        at = url
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._conditional_get(at, max_bytes, max(deadline - time.monotonic(), 0.01))
            if response.status not in _REDIRECTS or "location" not in response.headers:
                return _download(at, response)
            target = normalise(response.headers["location"], at)
            following = admit(target) if target else None
            if following is None:
                return Download(at, response.status, moved_to=target or "an address that is not on the web")
            at = following
        raise SourceError(f"{url} redirects without end. Repair it, or leave it out with ASKBOOK_EXCLUDE.")

    def _conditional_get(self, url: str, max_bytes: int, timeout: float) -> Response:
        key = f"crawl/{hashlib.sha256(url.encode()).hexdigest()}"
        copy, body = self._cached(key, max_bytes)
        headers = {"User-Agent": AGENT, **(copy.conditions if copy else {})}
        response = self.fetcher.get(url, headers, max_bytes, timeout)
        if response.status == 304 and copy:
            return Response(200, {"content-type": copy.content_type}, body)
        conditions = _conditions(response.headers) if response.status == 200 else {}
        if conditions and response.body is not None and len(response.body) <= _LARGEST_COPY:
            fresh = _Copy(content_type=response.headers.get("content-type", ""), conditions=conditions)
            self.blobs.put(key, fresh.model_dump_json().encode() + b"\n" + zlib.compress(response.body, 1))
        elif copy and response.status < 429:
            self.blobs.delete([key])
        return response

    def _cached(self, key: str, max_bytes: int) -> tuple[_Copy | None, bytes]:
        """A damaged or outdated copy is ignored, and the page is downloaded again."""
        header, _, packed = (self.blobs.get(key) or b"").partition(b"\n")
        with suppress(ValueError, zlib.error, EditionError):
            body, copy = zlib.decompress(packed), _Copy.model_validate_json(header)
            if len(body) <= max_bytes:
                return copy, body
        return None, b""


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers that make the next request for this page conditional."""
    if headers.get("etag") and headers["etag"].isascii():
        return {"If-None-Match": headers["etag"]}
    with suppress(KeyError, ValueError, TypeError):
        # Last-Modified has whole seconds. If the page was saved in this same second, another edit would keep the date.
        if parsedate_to_datetime(headers["last-modified"]) < parsedate_to_datetime(headers["date"]):
            return {"If-Modified-Since": headers["last-modified"]}
    return {}


def _download(url: str, response: Response) -> Download:
    if response.status == 429:
        wait = response.headers.get("retry-after", "")
        raise RateLimited(
            f"{url} answered 429, too many requests. Lower ASKBOOK_CRAWL_CONCURRENCY.",
            float(wait) if wait.isdecimal() else None,
        )
    if response.status >= 500 or response.status == 408:
        raise Unavailable(f"{url} answered {response.status}. Publish again when the site is well.")
    return Download(url, response.status, response.headers.get("content-type", ""), response.body)
