"""Syntax rules for MyST's directives, such as ```{note} and :::{figure}, and roles, such as {math}`x`."""

import csv
import io
import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from askbook.errors import SourceError
from askbook.reading.formats.html.tree import LABEL
from askbook.reading.formats.markdown.containers import BOX_END, box_html, default_label
from askbook.reading.formats.markdown.context import (
    add_inline_rule,
    add_line_rule,
    code_html,
    context_of,
    line_text,
    push_html,
    push_inline,
    push_lines,
    tex_html,
)

_OPTIONS = re.compile(r"(?:---\n.*?\n---\n|(?::[\w-]+:[^\n]*\n)+)?", re.DOTALL)
_OPTION = re.compile(r"^:?([\w-]+): *(.*?) *$", re.MULTILINE)
_CODE = ("code", "code-block", "code-cell", "sourcecode", "mermaid", "eval-rst")
_NOT_TEXT = ("toctree", "tableofcontents", "contents", "bibliography", "index", "raw")


def myst_plugin(parser: MarkdownIt, is_pandoc: bool) -> None:
    # In Quarto and R Markdown, ```{name} opens a chunk of code.
    fence = ":{3,}" if is_pandoc else r":{3,}|(?:`{3,}|~{3,})(?!\s*\{(?:r|python|julia|bash)\})"
    add_line_rule(parser, rf"({fence})\s*\{{([\w:-]+)\}}\s*(.*)", _directive)
    add_inline_rule(parser, r"\{([\w:-]+)\}`([^`]+)`", _role)


def _directive(state: StateBlock, opener: re.Match[str], line: int, end: int) -> int:
    fence, name, argument = opener.groups()
    last = next((inner for inner in range(line + 1, end) if _closes(state, inner, fence) or _leaves(state, inner)), end)
    # A directive's lines are gone through again at each level of nesting.
    context_of(state).budget.spend((last - line) / 10)
    content = state.getLines(line + 1, last, state.sCount[line], True)
    head = found[0] if (found := _OPTIONS.match(content)) else ""
    options, body = dict(_OPTION.findall(head)), content[len(head) :]
    is_removed = re.search(r"tags:[^:]*remove[-_](cell|input)|(?m:^:hidden:)", head) or (
        name == "only" and "html" not in argument.replace("not html", "")
    )
    push_html(state, box_html([name, options.get("class", ""), "hidden" if is_removed else ""]))
    if name in _CODE:
        push_html(state, code_html(body, "mermaid" if name == "mermaid" else argument, options.get("caption", "")))
    elif name == "math":
        push_html(state, tex_html(f"{argument}\n{body}", display=True))
    elif name not in _NOT_TEXT:
        _push_opening(state, name, argument, options)
        if name == "csv-table":
            _push_csv_table(state, body, options)
        else:
            start = len(state.tokens)
            push_lines(state, line + 1 + head.count("\n"), last, state.blkIndent)
            if name == "list-table":
                _turn_lists_into_table(state, start, _header_rows(options))
    push_html(state, BOX_END)
    return last + (last < end and not _leaves(state, last))


def _closes(state: StateBlock, line: int, fence: str) -> bool:
    text = line_text(state, line)
    return text.startswith(fence) and not text.strip(fence[0])


def _leaves(state: StateBlock, line: int) -> bool:
    """Whether the line is outside the list item that the directive is in."""
    return state.sCount[line] < state.blkIndent and not state.isEmpty(line)


def _push_opening(state: StateBlock, name: str, argument: str, options: dict[str, str]) -> None:
    """The argument is a figure's picture, the first words of a note, or else a title."""
    if name in ("figure", "image"):
        push_html(state, f'<img src="{escape(argument)}" alt="{escape(options.get("alt", ""))}"><figcaption>')
    elif label := default_label(name):
        push_inline(state, LABEL, label)
        push_inline(state, "p", argument)
    elif name != "only":
        push_inline(state, LABEL, argument)


def _header_rows(options: dict[str, str]) -> int:
    stated = options.get("header-rows", "")
    return int(stated[:3]) if stated.isdecimal() else 0


def _turn_lists_into_table(state: StateBlock, start: int, header_rows: int) -> None:
    """The tokens from `start` on are a list of rows, each of which holds a list of cells."""
    row = 0
    for token in state.tokens[start:]:
        if "list" in token.type and (depth := token.level - state.level) < 4:
            row += depth == 1 and token.nesting == 1
            token.tag, token.hidden = ("table", "tr", "", "th" if row <= header_rows else "td")[depth], depth == 2


def _push_csv_table(state: StateBlock, body: str, options: dict[str, str]) -> None:
    text = context_of(state).load(options["file"]) if "file" in options else body
    delimiter = options.get("delim", ",")
    header = _csv_rows(options.get("header", ""), ",")
    rows = header + _csv_rows(text, {"tab": "\t", "space": " "}.get(delimiter, delimiter[:1] or ","))
    push_html(state, "<table>")
    for index, row in enumerate(rows):
        push_html(state, "<tr>")
        for cell in row:
            push_inline(state, "th" if index < _header_rows(options) + len(header) else "td", cell)
    push_html(state, "</table>")


def _csv_rows(text: str, delimiter: str) -> list[list[str]]:
    try:
        return [row for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True) if row]
    except (csv.Error, ValueError) as error:
        raise SourceError(f"it has a csv-table that is not valid CSV: {error}") from None


def _role(_: StateInline, role: re.Match[str]) -> str:
    name, text = role.groups()
    if name == "math":
        return tex_html(text, display=False)
    if name in ("sub", "sup", "subscript", "superscript"):
        return f"<{name[:3]}>{escape(text)}</{name[:3]}>"
    # As in {ref}`words <target>`.
    return escape(re.sub(r"\s*<[^<>]*>$", "", text))
