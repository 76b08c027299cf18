"""The files that a browser fetches: `/widget.js`, and `/widget/NAME` for a language, a quiz, math or `/read`."""

import gzip
import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_HERE = Path(__file__).parent
_KATEX = _HERE / "katex"
_JAVASCRIPT = "text/javascript; charset=utf-8"
_FILES = (
    (_HERE / "built", "*.js", _JAVASCRIPT),
    (_HERE / "pages", "*.js", _JAVASCRIPT),
    (_HERE / "pages", "*.css", "text/css; charset=utf-8"),
    (_HERE / "locales", "*.json", "application/json; charset=utf-8"),
    (_KATEX, "*.woff2", "font/woff2"),
)


class Asset(NamedTuple):
    body: bytes
    content_type: str


def asset(name: str) -> Asset | None:
    """`widget.js`, `study.js`, a language such as `es.json`, `math.js` or one of the fonts that `math.js` names."""
    if name == "math.js":
        return _math()
    if name == "mermaid.js":
        return _mermaid()
    for folder, pattern, content_type in _FILES:
        if name in {file.name for file in folder.glob(pattern)}:
            return Asset((folder / name).read_bytes(), content_type)
    return None


@cache
def _mermaid() -> Asset:
    return Asset(gzip.decompress((_HERE / "mermaid/mermaid.tiny.js.gz").read_bytes()), _JAVASCRIPT)


@cache
def _math() -> Asset:
    """KaTeX as a module. Its fonts are renamed, so that they cannot clash with a KaTeX that the book's site loads."""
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
