"""The files that a browser fetches: `/widget.js`, and `/widget/NAME` when an answer has math."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from askbook.widget.bundle import bundle

_HERE = Path(__file__).parent
_KATEX = _HERE / "katex"
_JAVASCRIPT = "text/javascript; charset=utf-8"


class Asset(NamedTuple):
    body: bytes
    content_type: str


def asset(name: str) -> Asset | None:
    """`widget.js`, `math.js` or one of the fonts that `math.js` names."""
    if name == "widget.js":
        return _widget()
    if name == "math.js":
        return _math()
    if name in {font.name for font in _KATEX.glob("*.woff2")}:
        return Asset((_KATEX / name).read_bytes(), "font/woff2")
    return None


@cache
def _widget() -> Asset:
    return Asset(bundle(_HERE / "src" / "main.js").encode(), _JAVASCRIPT)


@cache
def _math() -> Asset:
    """KaTeX as a module with fonts of its own name, so that it cannot disturb the KaTeX of the book's site."""
    script = (_KATEX / "katex.min.js").read_text("utf-8")
    styles = (_KATEX / "katex.min.css").read_text("utf-8")
    styles = re.sub(r"src:url\(fonts/([\w-]+\.woff2)\)[^;}]*", r"src:url(\1)", styles)
    styles = re.sub(r"(?<!url\()KaTeX_", "askbook_KaTeX_", styles)
    licence = (_KATEX / "LICENSE").read_text("utf-8")
    module = (
        f"/*! KaTeX\n{licence}*/\nconst exports = {{}}, module = {{ exports }};\n{script};\n"
        f"export const katex = module.exports, styles = {json.dumps(styles)};\n"
    )
    return Asset(module.encode(), _JAVASCRIPT)
