"""Which pages may read the API's replies. On AWS the gateway applies the same list and drops these headers."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

ALLOW_ORIGIN = "Access-Control-Allow-Origin"

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Max-Age": "7200",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def origin_headers(origin: str, allowed: Sequence[str], local_pages: bool) -> dict[str, str]:
    if "*" in allowed:
        origin = "*"
    elif origin not in allowed and not (local_pages and _is_local(origin)):
        return {}
    return {ALLOW_ORIGIN: origin, "Access-Control-Expose-Headers": "Retry-After"}


def _is_local(origin: str) -> bool:
    try:
        parts = urlsplit(origin)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and is_loopback(parts.hostname or "")
