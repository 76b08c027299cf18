"""What the syntax rules share: the state of the file being rendered, and helpers to read and rewrite it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.html.tabs import LABEL
from askbook.reading.sources.limits import Budget

# The blocks that a rule of ours may end without a blank line.
INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]
_FENCE = r"^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)[^\n]*\n(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
_SPAN = r"(?<![`\\])(?P<ticks>`++)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"


@dataclass
class Context:
    """`values` are the texts that `{name}` stands for. `load` gives an imported file's text, or `render`s it."""

    is_mdx: bool
    budget: Budget
    load: Callable[[str], str]
    render: Callable[[str, dict[str, str]], str]
    values: dict[str, str] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)
    tab_labels: dict[str, str] = field(default_factory=dict)
    closed_tags: frozenset[str] = frozenset()
    escapes_brackets: bool = False


def context_of(state: StateCore | StateBlock | StateInline) -> Context:
    context: Context = state.env["context"]
    return context


def line_start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def line_text(state: StateBlock, line: int) -> str:
    return state.src[line_start(state, line) : state.eMarks[line]].rstrip()


def line_at(state: StateBlock, line: int, position: int) -> int:
    """The line that holds a position at or after `line`."""
    while line < state.lineMax - 1 and state.eMarks[line] < position:
        line += 1
    return line


def push_html(state: StateBlock, html: str, next_line: int) -> bool:
    state.push("html_block", "", 0).content = html
    state.line = next_line
    return True


def push_label(state: StateBlock, markdown: str, line: int) -> None:
    if markdown:
        state.push("html_block", "", 0).content = f"<{LABEL}>"
        inline = state.push("inline", "", 0)
        inline.content, inline.children, inline.map = markdown, [], [line, line + 1]
        state.push("html_block", "", 0).content = f"</{LABEL}>"


def label_html(text: str) -> str:
    return f"<{LABEL}>{escape(text)}</{LABEL}>" if text else ""


def code_html(code: str, language: str, title: str = "") -> str:
    pre = f'<pre data-language="{escape(language)}">{escape(code)}</pre>'
    return f"<div>{label_html(title)}{pre}</div>"


def sub_outside_code(pattern: str, replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """Like `re.sub`. The pattern's groups must be named. It may itself start with a backtick."""
    if not re.search(pattern, text, re.MULTILINE):
        return text
    return re.sub(
        rf"{_FENCE}|(?P<wanted>{pattern})|{_SPAN}",
        lambda match: match[0] if match["wanted"] is None else replacement(match),
        text,
        flags=re.MULTILINE,
    )
