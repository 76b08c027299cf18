"""Where a request comes from, and which pages may read the reply. On AWS, API Gateway sets the CORS headers."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from askbook.serving.http import HttpRequest
from askbook.settings.serving import is_loopback

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Content-Type, Authorization, Mcp-Protocol-Version, Mcp-Method, Mcp-Name",
    "Access-Control-Max-Age": "7200",
}
# A proxy or a tunnel adds one of these, or a header that starts with "x-forwarded-".
_PROXY_HEADERS = {"forwarded", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip"}


def may_be_forwarded(request: HttpRequest) -> bool:
    """Whether a request that reached a server on loopback may have come from another machine."""
    headers = request.headers
    pages = [f"http://{headers.get('host', 'localhost')}", *(headers[h] for h in ("origin", "referer") if h in headers)]
    return (
        any(name in _PROXY_HEADERS or name.startswith("x-forwarded-") for name in headers)
        or not all(map(_is_local, pages))
        # With no configuration nginx adds no header and replaces Host, but it speaks HTTP/1.0, as no browser does.
        or request.protocol == "HTTP/1.0"
    )


def origin_headers(origin: str, allowed: Sequence[str], local_pages: bool) -> dict[str, str]:
    if "*" in allowed:
        origin = "*"
    elif origin not in allowed and not (local_pages and _is_local(origin)):
        return {}
    return {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": "Retry-After"}


def _is_local(origin: str) -> bool:
    try:
        parts = urlsplit(origin)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and is_loopback(parts.hostname or "")
