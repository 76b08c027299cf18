"""Syntax rules for MDX: imports and exports, tags, and expressions in braces."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.markdown.components import html_of, is_markup, value_of
from askbook.reading.formats.markdown.context import (
    INTERRUPTS,
    code_html,
    context_of,
    line_start,
    line_text,
    replace_lines,
)
from askbook.reading.formats.markdown.javascript import STRING, Tag, expression_end, statement_end, string_value, tag_at

_IMPORT = re.compile(r"""import\s+(?:([\w$]+)?[\s,]*(?:\{[^{}]*\}|\*\s+as\s+\w+)?\s*from\s*)?['"]([^'"\n]+)['"];?""")
_EXPORT = re.compile(r"export\s+(?:(?:const|let|var)\s+[\w$]+\s*=|function\b|default\s+(?:function|[(\w]+\W)|\{)")
_CONSTANT = re.compile(rf"export\s+\w+\s+([\w$]+)\s*=\s*({STRING}|-?[\d.]+)")
_CODE_BLOCK_BODY = re.compile(r"(.*?)</CodeBlock>", re.DOTALL)
_RAW_TAGS = ("pre", "script", "style", "textarea", "svg", "math")
_RAW_HTML = re.compile(rf"<(?:!--|(?:{'|'.join(_RAW_TAGS)})\b)", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    r"</?(?:[A-Z]|(?:div|table|t[rdh]|thead|tbody|details|summary|[uo]l|li|p|h\d|figure|section)\b)"
)


def mdx_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "module", _module)
    parser.block.ruler.before("fence", "tags", _tags, {"alt": INTERRUPTS})
    parser.block.ruler.before("fence", "expression", _expression)
    parser.block.ruler.at("html_block", _html, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.push("unwrap", _unwrap_tags)
    parser.inline.ruler.before("html_inline", "tag", _inline_tag)
    parser.inline.ruler.before("html_inline", "inline_expression", _inline_expression)


def _line_at(state: StateBlock, line: int, position: int) -> int:
    """The line that holds a position at or after `line`."""
    while line < state.lineMax - 1 and state.eMarks[line] < position:
        line += 1
    return line


def _module(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    start, context = line_start(state, line), context_of(state)
    if found := _IMPORT.match(state.src, start):
        context.imports[found[1] or ""] = found[2]
        return replace_lines(state, "", _line_at(state, line, found.end()))
    if not _EXPORT.match(state.src, start):
        return False
    if constant := _CONSTANT.match(state.src, start):
        context.values[constant[1]] = string_value(constant[2]) or constant[2]
    return replace_lines(state, "", _line_at(state, line, statement_end(state.src, start)))


def _tags(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Tags with nothing else on their lines. What stands between them is Markdown."""
    position, context = line_start(state, line), context_of(state)
    if not state.src.startswith("<", position):
        return False
    tags: list[Tag] = []
    while (tag := tag_at(state.src, position)) and is_markup(tag, context) and tag.name not in _RAW_TAGS:
        if tag.name == "CodeBlock" and not tags and (body := _CODE_BLOCK_BODY.match(state.src, tag.end)):
            return silent or replace_lines(state, _code_block(state, tag, body[1]), _line_at(state, line, body.end()))
        tags.append(tag)
        last = _line_at(state, line, tag.end)
        position = state.skipSpaces(tag.end)
        if last < end and position >= state.eMarks[last]:
            if not context.is_mdx and not any(map(_holds_markdown, tags)):
                return False
            html = "" if silent else "".join(html_of(tag, context, block=True) for tag in tags)
            return silent or replace_lines(state, html, last)
    return False


def _html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark's block of HTML, except in MDX, where the text between tags is Markdown."""
    context = context_of(state)
    if not _RAW_HTML.match(line_text(state, line)):
        tag = tag_at(state.src, line_start(state, line))
        if context.is_mdx or (tag and not is_markup(tag, context)):
            return False
    return html_block(state, line, end, silent)


def _unwrap_tags(state: StateCore) -> None:
    """A `p` around a line that opens a larger element would close that element early."""
    for opener, inline, closer in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        if opener.type == "paragraph_open" and _BLOCK_TAG.match(inline.content):
            for token in (opener, closer):
                token.type, token.content, token.hidden = "html_block", "<hr>", False


def _holds_markdown(tag: Tag) -> bool:
    return not tag.name.islower() or "markdown" in tag.attributes


def _code_block(state: StateBlock, tag: Tag, body: str) -> str:
    body = body.strip()
    code = (value_of(body[1:-1], context_of(state)) or "") if body.startswith("{") else body
    return code_html(code, tag.attributes.get("language", ""), tag.attributes.get("title", ""))


def _expression(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """A comment or some code in braces, which unlike an inline one may hold blank lines."""
    start, context = line_start(state, line), context_of(state)
    text = line_text(state, line)
    if not (text.startswith("{/*") or (context.is_mdx and text.startswith("{"))):
        return False
    if (after := expression_end(state.src, start)) is None:
        return False
    last = _line_at(state, line, after)
    if last == line or state.src[after : state.eMarks[last]].strip():
        return False
    return replace_lines(state, escape(value_of(state.src[start + 1 : after - 1], context) or ""), last)


def _inline_tag(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "<" or not (tag := tag_at(state.src, state.pos)) or tag.end > state.posMax:
        return False
    if not silent and is_markup(tag, context_of(state)):
        opens_line = state.pos == 0 or not state.src[state.src.rfind("\n", 0, state.pos) + 1 : state.pos].strip()
        state.push("html_inline", "", 0).content = html_of(tag, context_of(state), block=opens_line)
    elif not silent:
        state.pending += state.src[state.pos : tag.end]
    state.pos = tag.end
    return True


def _inline_expression(state: StateInline, silent: bool) -> bool:
    context = context_of(state)
    if state.src[state.pos] != "{" or not (context.is_mdx or state.src.startswith("{/*", state.pos)):
        return False
    if (after := expression_end(state.src, state.pos)) is None or after > state.posMax:
        return False
    code = state.src[state.pos + 1 : after - 1]
    text = value_of(code, context)
    if text is None and not re.search(r"=>|\w\(|<\w|^(props|frontMatter)\.", code):
        return False
    if not silent:
        state.pending += text or ""
    state.pos = after
    return True
