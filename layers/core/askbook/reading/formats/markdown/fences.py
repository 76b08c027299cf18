"""Fenced blocks: code, and the fences that stand for something else."""

import re
from collections.abc import Callable
from html import escape

from askbook.reading.formats.markdown.containers import default_label
from askbook.reading.formats.markdown.context import code_html, label_html
from askbook.reading.formats.markdown.formulas import tex_html
from askbook.reading.formats.markdown.knitr import chunk_html
from askbook.reading.formats.markdown.tables import TABLE_DIRECTIVES, table_html
from askbook.reading.plan import PANDOC_TOOLS, Tool

_TITLE = re.compile(r"""(?:title|filename)=(?:"([^"]*)"|'([^']*)'|(\S+))|^[\w+#-]+(?:\{[^}]*\})?\s+\[(.+)\]""")
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_OPTIONS = re.compile(r"\A(?:---\n.*?\n---\n|(?::[\w-]+:[^\n]*\n)+)", re.DOTALL)
_CODE_DIRECTIVES = ("code", "code-block", "code-cell", "sourcecode", "mermaid", "eval-rst")
_NAVIGATION_DIRECTIVES = ("toctree", "tableofcontents", "contents", "bibliography", "index", "raw")
_MARKER_LINE = re.compile(
    r"^[ \t]*(?://|#|/\*|\{/\*|<!--|--|%)\s*highlight-(?:next-line|start|end)\b.*\n|[ \t]*(?://|#) \[!code [^\]]+\]",
    re.MULTILINE,
)
_HIDDEN_RUST = re.compile(r"^[ \t]*#(?: .*)?\n", re.MULTILINE)
_OPTION = re.compile(r"^:?([\w-]+): *(.*)", re.MULTILINE)


def fence_html(
    info: str, body: str, tool: Tool | None, render: Callable[[str], str], load: Callable[[str], str]
) -> str:
    if info == "mdx-code-block":
        return render(body)
    if info == "math":
        return tex_html(body, display=True)
    if tool in PANDOC_TOOLS:
        if (chunk := chunk_html(info, body, render)) is not None:
            return chunk
    elif (directive := _DIRECTIVE.fullmatch(info)) and directive[1] not in ("r", "python", "julia", "bash"):
        return _directive_html(directive[1], directive[2], body, render, load)
    language = re.split(r"[^\w+#-]", info.lstrip("{. "))[0]
    if tool == "mdbook" and language == "rust":
        body = _HIDDEN_RUST.sub("", body)
    title = _TITLE.search(info)
    return code_html(_MARKER_LINE.sub("", body), language, title[title.lastindex or 0] if title else "")


def _directive_html(
    name: str, argument: str, body: str, render: Callable[[str], str], load: Callable[[str], str]
) -> str:
    """A MyST directive."""
    options = match[0] if (match := _OPTIONS.match(body)) else ""
    body = body[len(options) :]
    if name in _NAVIGATION_DIRECTIVES:
        return ""
    if name == "only" and "html" not in argument.replace("not html", ""):
        return f"<div hidden>{render(body)}</div>"
    if name in _CODE_DIRECTIVES and re.search(r"tags:[^:]*remove[-_](cell|input)", options):
        return f"<div hidden>{escape(body)}</div>"
    if name in _CODE_DIRECTIVES:
        caption = re.search(r"caption: (.*)", options)
        return code_html(body, "mermaid" if name == "mermaid" else argument, caption[1] if caption else "")
    if name in TABLE_DIRECTIVES:
        fields = dict(_OPTION.findall(options))
        table = table_html(name, load(fields["file"].strip()) if "file" in fields else body, fields, render)
        classes = f"{name} {fields.get('class', '')}"
        return f'<div class="{escape(classes)}">{render(argument)}{table}</div>'
    if name == "math":
        return tex_html(f"{argument}\n{body}", display=True)
    if name in ("figure", "image"):
        alt = dict(_OPTION.findall(options)).get("alt", "")
        argument = f'<img src="{escape(argument)}" alt="{escape(alt)}">'
    classes = " ".join([name, *re.findall(r"class: (.*)", options)])
    label = label_html(default_label(name))
    content = f"<figcaption>{render(body)}</figcaption>" if name == "figure" else render(body)
    return f'<div class="{escape(classes)}">{label}{render(argument)}{content}</div>'
