"""An HTTP request and its reply, the same whether API Gateway or `askbook serve` carried them."""

import base64
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from askbook.errors import RequestError
from askbook.models.prompts import Json

JSON = "application/json"
HTML = "text/html; charset=utf-8"

_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))")


@dataclass(frozen=True)
class HttpRequest:
    """Header names are in lower case. `address` is the sender's."""

    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    address: str
    protocol: str
    body: bytes = b""

    @classmethod
    def from_event(cls, event: Json) -> Self:
        """From an event of API Gateway's HTTP API, with payload 2.0."""
        http, text = event["requestContext"]["http"], event.get("body") or ""
        headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
        if cookies := event.get("cookies"):
            headers["cookie"] = "; ".join(cookies)
        try:
            body = base64.b64decode(text) if event.get("isBase64Encoded") else text.encode()
        except ValueError:
            body = b""  # A route that needs a body refuses an empty one.
        query, address = event.get("queryStringParameters") or {}, http.get("sourceIp", "")
        return cls(http["method"], event["rawPath"], query, headers, address, http.get("protocol", ""), body)

    @property
    def credential(self) -> str | None:
        """The class code or token."""
        scheme, _, credential = self.headers.get("authorization", "").strip().partition(" ")
        return credential.strip() if scheme.lower() == "bearer" else None

    @property
    def cookies(self) -> dict[str, str]:
        # `http.cookies` drops every cookie after one that it cannot parse.
        pairs = (cookie.strip().partition("=") for cookie in self.headers.get("cookie", "").split(";"))
        return {name: value for name, _, value in pairs}

    @property
    def accepts_gzip(self) -> bool:
        return bool(_GZIP.search(self.headers.get("accept-encoding", "")))

    def accepts(self, media_type: str) -> bool:
        """Whether the client names that type. A browser that opens a page names text/html, and a program does not."""
        return media_type in self.headers.get("accept", "").lower()


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: str | bytes = ""

    @property
    def data(self) -> bytes:
        return self.body.encode() if isinstance(self.body, str) else self.body

    def with_headers(self, headers: Mapping[str, str]) -> "HttpReply":
        """The reply's own headers win."""
        return self._replace(headers={**headers, **self.headers})

    def as_event(self) -> Json:
        """What a function returns to API Gateway."""
        is_binary = isinstance(self.body, bytes)
        body = base64.b64encode(self.data).decode() if is_binary else self.body
        return {"statusCode": self.status, "headers": dict(self.headers), "body": body, "isBase64Encoded": is_binary}


def content(content_type: str, body: str | bytes, status: int = 200) -> HttpReply:
    return HttpReply(status, {"Content-Type": content_type}, body)


def json_content(value: Json) -> HttpReply:
    return content(JSON, json.dumps(value))


class Refusal(RequestError):
    """A request that is refused with this status and error code."""

    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers or {}


def not_found(message: str) -> Refusal:
    return Refusal(404, "not_found", message)
