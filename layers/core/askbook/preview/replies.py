"""The preview's HTTP replies."""

import mimetypes
import re
from urllib.parse import quote

from askbook.api.server import HttpReply
from askbook.reading.sources.decoding import decode_text
from askbook.reading.sources.kinds import format_of

WIDGET = '<script src="/widget.js" defer></script>'

_OPENING = re.compile(r"(?:\s|<!--.*?-->|<\?xml[^>]*>|<(?:!doctype|html|head)\b[^>]*>)*", re.IGNORECASE | re.DOTALL)


def page_reply(html: str) -> HttpReply:
    """The widget goes first, so that it wins over a line for the deployed API that the site may have."""
    opening = _OPENING.match(html)
    at = opening.end() if opening else 0
    return html_reply(f"{html[:at]}{WIDGET}{html[at:]}")


def html_reply(html: str) -> HttpReply:
    return _reply("text/html; charset=utf-8", html.encode())


def file_reply(path: str, content: bytes) -> HttpReply:
    if format_of(path) == "html":
        return page_reply(decode_text(content))
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return _reply(f"{kind}; charset=utf-8" if kind in ("text/plain", "text/vtt") else kind, content)


def is_asset(path: str) -> bool:
    """A picture, a film, a font, a style or a script."""
    kind = mimetypes.guess_type(path)[0] or ""
    return bool(re.match(r"(image|video|audio|font)/|.*/(css|javascript|wasm)$", kind))


def redirect(path: str) -> HttpReply:
    """`path` is not yet percent-encoded."""
    return HttpReply(302, {"Location": quote(path)}, b"")


def _reply(content_type: str, body: bytes) -> HttpReply:
    return HttpReply(200, {"Content-Type": content_type, "Cache-Control": "private, no-cache"}, body)
