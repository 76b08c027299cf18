"""The R and Python that Quarto and R Markdown would run. Nothing is run: only what the source states is read."""

import codecs
import re
from collections.abc import Callable
from html import escape

from askbook.reading.formats.markdown.context import code_html, sub_outside_code
from askbook.reading.formats.markdown.crossrefs import NAMES, caption

COMPUTED = "[computed value]"

_STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_INLINE = r"(?<!`)`(?:r|\{(?:r|python|julia)\}) +[^`]{1,2000}`"
_LITERAL = re.compile(rf"`r +(?:if *\((?:knitr::)?is_(html|latex)_output\(\)\) *)?(?=[^`]{{2,2000}}`)({_STRING}) *`")
_HEADER = re.compile(r"\{ *(?P<engine>[\w=]+)[ ,]*(?P<label>[\w:./-]+(?= *[,}]| +[\w.]+ *=))?")
_HEADER_OPTION = re.compile(rf"([\w.]+) *= *({_STRING}|\w+)")
_CELL_OPTION = re.compile(r"^(?:#|//|%%)\| *(?:([\w.-]+) *[:=] *(.*)|.*)\n", re.MULTILINE)
_TABLE_CAPTION = re.compile(rf"\bcaption *= *({_STRING})")
_GRAPHICS = re.compile(rf"include_graphics\( *(?:c\( *)?({_STRING})")
_HIDING = ("false", "f")


def without_inline_code(text: str) -> str:
    """A string stands for itself, also within code, where it is how a book shows R Markdown without running it."""

    def literal(match: re.Match[str]) -> str:
        return "" if match[1] == "latex" else _unquoted(match[2])

    return sub_outside_code(_INLINE, COMPUTED, _LITERAL.sub(literal, text))


def _unquoted(value: str) -> str:
    if not re.fullmatch(_STRING, value):
        return value
    return re.sub(r"""\\(x[2-7][0-9a-fA-F]|[n\\'"])""", lambda m: codecs.decode(m[0], "unicode_escape"), value[1:-1])


def chunk_html(info: str, body: str, render: Callable[[str], str]) -> str | None:
    """The code of a chunk, if it is shown, and the caption of what it draws. None if the fence is only code."""
    if not (header := _HEADER.match(info)):
        return None
    stated = [*_HEADER_OPTION.findall(info), *_CELL_OPTION.findall(body)]
    options = {name.replace(".", "-"): _unquoted(value.strip()) for name, value in stated}
    engine, label = header["engine"], options.get("label") or header["label"] or ""
    if engine.startswith("=") or options.get("include", "").lower() in _HIDING:
        return body if engine == "=html" else ""
    if engine in ("block", "block2", "asis", "proof", "remark", "solution") or engine.title() in NAMES.values():
        return f'<div class="{escape(engine)}" {_named(label, options)}>{render(body)}</div>'
    code = "" if options.get("echo", "").lower() in _HIDING else code_html(_CELL_OPTION.sub("", body), engine)
    if options.get("eval", "").lower() in _HIDING:
        return code
    table = options.get("tbl-cap") or (
        _unquoted(found[1]) if "kable" in body and (found := _TABLE_CAPTION.search(body)) else ""
    )
    captions = (("fig", options.get("fig-cap")), ("tab", table))
    code += "".join(f'<p><img src="{escape(_unquoted(path))}"></p>' for path in _GRAPHICS.findall(body))
    return code + "".join(render(_caption(kind, label, text)) for kind, text in captions if text)


def _named(label: str, options: dict[str, str]) -> str:
    return f'id="{escape(label)}" name="{escape(options.get("name", ""))}"'


def _caption(kind: str, label: str, text: str) -> str:
    """Quarto's labels start with their kind, and bookdown puts it in front."""
    key = label if re.match(r"(fig|tbl)-", label) else f"{kind}:{label}"
    return caption(kind, key) + text
