"""Syntax rules that keep TeX away from Markdown's emphasis and escapes."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.markdown.context import context_of, line_text, replace_lines, tex_html

_LONGEST_FORMULA = 200  # lines
_ENVIRONMENT = re.compile(r"\\begin\{([a-zA-Z]+\*?)\}")
_AFTER_FORMULA = re.compile(r"\s*(\([\w:.-]+\)|\{#[^}]*\})?")
_DISPLAY = re.compile(r"\$\$((?:\\.|[^$\\]|\$(?!\$))+)\$\$", re.DOTALL)
# Pandoc's rule, which leaves "$5 and $10" alone; then GitHub's form; then padded, if it is plainly TeX.
_INLINE = re.compile(
    r"\$(?![\s`])((?:\\.|[^$\\`])+)(?<!\s)\$(?!\d)|\$`([^`]+)`\$|\$(?=[^$`]*(?:\\[a-zA-Z]|[_^]\{))([^$`\d][^$`]*)\$(?!\d)",
    re.DOTALL,
)
_BRACKETED = re.compile(r"\\?\\\((.{1,2000}?)\\?\\\)|\\?\\\[(.{1,2000}?)\\?\\\]", re.DOTALL)
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]{2}|(?<!\\)[_^=]|^\s*[a-zA-Z]\s*$")


def formula_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "formula", _block, {"alt": ["paragraph", "blockquote", "list"]})
    parser.inline.ruler.before("escape", "inline_formula", _inline)


def _block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    first = line_text(state, line)
    if environment := _ENVIRONMENT.match(first):
        opener, closer = "", f"\\end{{{environment[1]}}}"
    elif first.startswith("$$") or first == "\\[":
        opener, closer = first[:2], "$$" if first.startswith("$$") else "\\]"
    else:
        return False
    # Within a paragraph, these may be the end or the middle of a formula that began after some words.
    if silent and (environment or state.src.count("$$", state.bMarks[state.line], state.bMarks[line]) % 2):
        return False
    lines = []
    for last in range(line, min(end, line + _LONGEST_FORMULA)):
        tex, found, rest = line_text(state, last)[len(opener) if last == line else 0 :].partition(closer)
        lines.append(tex + (found if environment else ""))
        if found:
            is_whole = bool(_AFTER_FORMULA.fullmatch(rest))
            return is_whole and (silent or replace_lines(state, tex_html("\n".join(lines), True), last))
    return False


def _inline(state: StateInline, silent: bool) -> bool:
    start = state.src[state.pos]
    if start == "$":
        match = _DISPLAY.match(state.src, state.pos, state.posMax) or _INLINE.match(state.src, state.pos, state.posMax)
    elif start == "\\" and not context_of(state).escapes_brackets:
        match = _BRACKETED.match(state.src, state.pos, state.posMax)
    else:
        return False
    if not match or (start == "\\" and not _LOOKS_LIKE_TEX.search(match[match.lastindex or 0])):
        return False
    if not silent:
        display = match.re is _DISPLAY or (start == "\\" and match.lastindex == 2)
        state.push("html_inline", "", 0).content = tex_html(match[match.lastindex or 0], display)
    state.pos = match.end()
    return True
