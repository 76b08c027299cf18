"""Syntax rules that keep TeX away from Markdown's emphasis and escapes."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.markdown.context import add_inline_rule, context_of, line_text, replace_lines, tex_html

_LONGEST_FORMULA = 200  # lines
_ENVIRONMENT = re.compile(r"\\begin\{([a-zA-Z]+\*?)\}")
_AFTER_FORMULA = re.compile(r"\s*(\([\w:.-]+\)|\{#[^}]*\})?")
_DISPLAY = r"(?s)\$\$((?:\\.|[^$\\]|\$(?!\$))+)\$\$"
_INLINE = (
    # Pandoc's rule, which leaves "$5 and $10" alone.
    r"(?s)\$(?![\s`])((?:\\.|[^$\\`])+)(?<!\s)\$(?!\d)"
    # GitHub's form.
    r"|\$`([^`]+)`\$"
    # With spaces inside the dollars, if it is plainly TeX.
    r"|\$(?=[^$`]*(?:\\[a-zA-Z]|[_^]\{))([^$`\d][^$`]*)\$(?!\d)"
)
_BRACKETED = re.compile(r"\\?\\\((.{1,2000}?)\\?\\\)|\\?\\\[(.{1,2000}?)\\?\\\]", re.DOTALL)
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]{2}|(?<!\\)[_^=]|^\s*[a-zA-Z]\s*$")


def formula_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "formula", _block, {"alt": ["paragraph", "blockquote", "list"]})
    parser.inline.ruler.before("escape", "bracketed_formula", _bracketed)
    add_inline_rule(parser, _DISPLAY, lambda _, match: tex_html(match[1], display=True))
    add_inline_rule(parser, _INLINE, lambda _, match: tex_html(match[match.lastindex or 0], display=False))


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


def _bracketed(state: StateInline, silent: bool) -> bool:
    r"""`\(x\)` and `\[x\]`, which may also be only brackets that were escaped."""
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    if not match or context_of(state).escapes_brackets or not _LOOKS_LIKE_TEX.search(match[1] or match[2]):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = tex_html(match[1] or match[2], display=bool(match[2]))
    state.pos = match.end()
    return True
