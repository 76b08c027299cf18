"""What the syntax rules share: the state of the file being rendered, and helpers to read it and to write HTML."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.html.tree import DISPLAY_TEX, INLINE_TEX, LABEL
from askbook.reading.plan import PANDOC_TOOLS, SiteTool
from askbook.reading.sources.limits import Budget

# The blocks that a rule of ours may end without a blank line.
INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]
_FENCE = r"^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)[^\n]*\n(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
_SPAN = r"(?<![`\\])(?P<ticks>`++)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"


@dataclass
class Context:
    """`values` are the texts that `{name}` stands for. `load` gives an imported file's text, or `render`s it."""

    tool: SiteTool | None
    is_mdx: bool
    budget: Budget
    load: Callable[[str], str]
    render: Callable[[str, dict[str, str]], str]
    values: dict[str, str]
    closed_tags: frozenset[str]
    escapes_brackets: bool
    imports: dict[str, str] = field(default_factory=dict)
    tab_labels: dict[str, str] = field(default_factory=dict)

    @property
    def is_pandoc(self) -> bool:
        return self.tool in PANDOC_TOOLS


def context_of(state: StateCore | StateBlock | StateInline) -> Context:
    context: Context = state.env["context"]
    return context


def add_line_rule(parser: MarkdownIt, form: str, read: Callable[[StateBlock, re.Match[str], int, int], int]) -> None:
    """For a block that opens with a line of this form. `read` gets that line and the last, and gives the next one."""
    pattern = re.compile(form)

    def rule(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        match = pattern.fullmatch(line_text(state, line))
        if match and not silent:
            state.line = read(state, match, line, end)
        return bool(match)

    parser.block.ruler.before("fence", form, rule, {"alt": INTERRUPTS})


def add_inline_rule(parser: MarkdownIt, form: str, html: Callable[[StateInline, re.Match[str]], str]) -> None:
    """For text of this form, outside code, which stands for what `html` gives."""
    pattern = re.compile(form)

    def rule(state: StateInline, silent: bool) -> bool:
        if not (match := pattern.match(state.src, state.pos, state.posMax)):
            return False
        if not silent:
            content = html(state, match)
            state.push("html_inline", "", 0).content = content
        state.pos = match.end()
        return True

    parser.inline.ruler.after("strikethrough", form, rule)


def line_start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def line_text(state: StateBlock, line: int) -> str:
    return state.src[line_start(state, line) : state.eMarks[line]].rstrip()


def push_html(state: StateBlock, html: str) -> None:
    state.push("html_block", "", 0).content = html


def push_inline(state: StateBlock, tag: str, markdown: str) -> None:
    push_html(state, f"<{tag}>")
    inline = state.push("inline", "", 0)
    inline.content, inline.children = markdown, []
    push_html(state, f"</{tag}>")


def push_lines(state: StateBlock, first: int, end: int, indent: int) -> None:
    """Parse these lines as the blocks of a container."""
    outer = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, end
    state.md.block.tokenize(state, first, end)
    state.blkIndent, state.lineMax = outer


def replace_lines(state: StateBlock, html: str, last: int) -> bool:
    """End a block rule: the lines up to `last` stand for the HTML."""
    push_html(state, html)
    state.line = last + 1
    return True


def tex_html(tex: str, display: bool) -> str:
    tag = DISPLAY_TEX if display else INLINE_TEX
    return f"<{tag}>{escape(tex)}</{tag}>"


def label_html(text: str) -> str:
    return f"<{LABEL}>{escape(text)}</{LABEL}>" if text else ""


def code_html(code: str, language: str, title: str = "") -> str:
    pre = f'<pre data-language="{escape(language)}">{escape(code)}</pre>'
    return f"<div>{label_html(title)}{pre}</div>"


def sub_outside_code(pattern: str, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
    """Like `re.sub`. The pattern's groups must be named. It may itself start with a backtick."""
    if not re.search(pattern, text, re.MULTILINE):
        return text

    def replaced(match: re.Match[str]) -> str:
        if match["wanted"] is None:
            return match[0]
        return replacement if isinstance(replacement, str) else replacement(match)

    return re.sub(rf"{_FENCE}|(?P<wanted>{pattern})|{_SPAN}", replaced, text, flags=re.MULTILINE)
