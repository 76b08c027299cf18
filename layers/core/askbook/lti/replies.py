"""The small pages that a browser is sent during a launch."""

import json
import secrets
from collections.abc import Mapping
from html import escape
from pathlib import Path

from askbook.models.prompts import Json
from askbook.serving.http import HTML, HttpReply

_STYLE = (
    ":root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; background: Canvas }"
    "main { max-width: 34rem; margin: 12vh auto 0; padding: 0 1rem; overflow-wrap: anywhere }"
    "h1 { font-size: 1.4rem } button { font: inherit; padding: .5rem 1rem }"
)


def error_page(error: Exception, status: int) -> HttpReply:
    """`status` is what the API would give for the error."""
    if status >= 500:
        advice = "Try again in a few minutes. If it goes on, tell whoever set askbook up: its log has the cause."
        return notice(status, "askbook is not available", advice)
    return notice(400 if status == 422 else status, "askbook could not sign you in", str(error))


def notice(status: int, title: str, *paragraphs: str) -> HttpReply:
    return _page(status, title, "".join(f"<p>{escape(text)}</p>" for text in paragraphs))


def step(task: Json, action: str, fields: Mapping[str, str]) -> HttpReply:
    """A page on which `steps.js` does the `task`. Its form is shown only to a login that cannot go on in a frame."""
    inputs = "".join(f'<input type="hidden" name="{escape(k)}" value="{escape(v)}">' for k, v in fields.items())
    form = (
        f'<form method="post" action="{escape(action)}" data-task="{escape(json.dumps(task))}" hidden>'
        f"{inputs}<p>Your browser does not let askbook sign you in inside this page.</p>"
        "<button>Open in a new window</button></form>"
        "<noscript><p>askbook needs JavaScript.</p></noscript>"
    )
    return _page(200, "Opening askbook", form, Path(__file__).with_name("steps.js").read_text(encoding="utf-8"))


def _page(status: int, title: str, content: str, script: str = "") -> HttpReply:
    nonce = secrets.token_urlsafe()
    headers = {
        "Content-Type": HTML,
        "Content-Security-Policy": f"default-src 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'",
        # With no-referrer, the page's own form would be posted with no origin, and the launch checks that origin.
        "Referrer-Policy": "strict-origin",
    }
    body = (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<title>{escape(title)}</title><style nonce="{nonce}">{_STYLE}</style>'
        f"<main><h1>{escape(title)}</h1>{content}</main>"
    )
    return HttpReply(status, headers, body + (script and f'<script type="module" nonce="{nonce}">{script}</script>'))
