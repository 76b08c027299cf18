"""Requests to a site: within its bounds and its robots.txt, and conditional where a reply is cached."""

import hashlib
import json
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import cached_property

from protego import Protego

from askbook.crawling.urls import normalise, origin_of, within
from askbook.errors import RateLimited, SourceError, Unavailable
from askbook.ports import Ports, Response
from askbook.reading.sources.decoding import decode_text

AGENT = "askbook"

_LONGEST_DELAY = 20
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


@dataclass(frozen=True)
class Site:
    """Pages come from under the folder `top`. Sitemaps and robots.txt may be anywhere on its host."""

    ports: Ports
    top: str
    robots_txt: str = ""

    @cached_property
    def robots(self) -> Protego:
        return Protego.parse(self.robots_txt)

    @property
    def delay(self) -> float:
        """Seconds that robots.txt asks for between pages."""
        return min(self.robots.crawl_delay(AGENT) or 0, _LONGEST_DELAY)

    def allows(self, url: str) -> bool:
        return self.robots.can_fetch(url, AGENT)

    def admit(self, url: str) -> str | None:
        inside = within(self.top, url)
        return inside if inside and self.allows(inside) else None

    def page(self, url: str, max_bytes: int) -> Download:
        if self.delay:
            time.sleep(self.delay)
        return self._get(url, max_bytes, self.admit)

    def host_file(self, url: str, max_bytes: int) -> Download | None:
        """A file such as robots.txt, or None if it is missing. Hosts may answer that with 403 or their home page."""
        found = self._get(url, max_bytes, lambda target: within(origin_of(self.top), target))
        # By its bytes, since servers often give any file the content type of HTML.
        return found if found.status == 200 and not found.looks_like_html else None

    def _get(self, url: str, max_bytes: int, admit: Callable[[str], str | None]) -> Download:
        """`admit` gives the address to go on to after a redirect, or None to stop."""
        deadline = time.monotonic() + self.ports.settings.crawl_timeout
        at = url
        for _ in range(_MOST_REDIRECTS + 1):
            response = _conditional_get(self.ports, at, max_bytes, max(deadline - time.monotonic(), 0.01))
            if response.status not in _REDIRECTS or "location" not in response.headers:
                return _settled(at, response)
            target = normalise(response.headers["location"], at)
            following = admit(target) if target else None
            if following is None:
                return Download(at, response.status, moved_to=target or "an address that is not on the web")
            at = following
        raise SourceError(f"{url} redirects without end. Repair it, or leave it out with ASKBOOK_EXCLUDE.")


def _conditional_get(ports: Ports, url: str, max_bytes: int, timeout: float) -> Response:
    """A cached reply is a line of JSON, with its content type and conditions, and then its compressed body."""
    key = f"crawl/{hashlib.sha256(url.encode()).hexdigest()}"
    header, _, packed = (ports.blobs.get(key) or b"").partition(b"\n")
    try:
        copy, body = json.loads(header), zlib.decompress(packed)
        asked = copy["conditions"] if len(body) <= max_bytes else {}
    except (ValueError, KeyError, zlib.error):
        asked = {}
    response = ports.fetcher.get(url, {"User-Agent": AGENT, **asked}, max_bytes, timeout)
    if response.status == 304 and asked:
        return Response(200, {"content-type": copy["content_type"]}, body)
    conditions = _conditions(response.headers) if response.status == 200 else {}
    if conditions and response.body is not None and len(response.body) <= _LARGEST_COPY:
        fresh = {"content_type": response.headers.get("content-type", ""), "conditions": conditions}
        ports.blobs.put(key, json.dumps(fresh).encode() + b"\n" + zlib.compress(response.body, 1))
    elif asked and response.status < 429:
        ports.blobs.delete([key])
    return response


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers that make the next request for this page conditional."""
    if headers.get("etag") and headers["etag"].isascii():
        return {"If-None-Match": headers["etag"]}
    with suppress(KeyError, ValueError, TypeError):
        # Last-Modified has whole seconds. If the page was saved in this same second, another edit would keep the date.
        if parsedate_to_datetime(headers["last-modified"]) < parsedate_to_datetime(headers["date"]):
            return {"If-Modified-Since": headers["last-modified"]}
    return {}


def _settled(url: str, response: Response) -> Download:
    """Raises if asking again might get another reply."""
    if response.status == 429:
        wait = response.headers.get("retry-after", "")
        raise RateLimited(
            f"{url} answered 429, too many requests. Lower ASKBOOK_CRAWL_CONCURRENCY.",
            float(wait) if wait.isdecimal() else None,
        )
    if response.status >= 500 or response.status == 408:
        raise Unavailable(f"{url} answered {response.status}. Publish again when the site is well.")
    return Download(url, response.status, response.headers.get("content-type", ""), response.body)
