"""The page itself. It holds nothing of any book, so it is served with no sign-in."""

import base64
import hashlib
from functools import cache
from importlib.resources import files


@cache
def page() -> tuple[str, str]:
    """Its HTML, and its Content-Security-Policy."""
    html, style, script = (_read("teaching", f"page.{kind}") for kind in ("html", "css", "js"))
    # The report is shown in a frame, which inherits this policy.
    digests = (hashlib.sha256(text.encode()).digest() for text in (script, _read("insights", "report.js")))
    scripts = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    # Files are uploaded to S3, which is another origin.
    policy = f"default-src 'none'; script-src {scripts}; style-src 'unsafe-inline'; frame-src 'self'; connect-src *"
    return html.replace("/* page.css */", style).replace("/* page.js */", script), policy


def _read(package: str, name: str) -> str:
    return files(f"askbook.{package}").joinpath(name).read_text(encoding="utf-8")
