"""A CommonMark parser with the extensions that books use."""

import re
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from askbook.reading.formats.dialect import subscript, superscript
from askbook.reading.formats.html.tree import MAX_NESTING
from askbook.reading.formats.markdown.components import is_markup
from askbook.reading.formats.markdown.containers import container_plugin, hides
from askbook.reading.formats.markdown.context import context_of, line_start, line_text
from askbook.reading.formats.markdown.formulas import formula_plugin
from askbook.reading.formats.markdown.javascript import tag_at
from askbook.reading.formats.markdown.limits import limits_plugin
from askbook.reading.formats.markdown.mdx import mdx_plugin

_RAW_HTML = re.compile(r"<(?:!--|(?:pre|script|style|textarea|svg|math)\b)", re.IGNORECASE)
_HEADING_ATTRIBUTES = re.compile(r"\s*\\?\{(?:/\*|:)?\s*((?:[#.][^\s{}*]+\s*|-\s*|\w+=\S+?\s*)+)(?:\*/)?\}\s*$")
_TRAILING_ATTRIBUTES = re.compile(r"(?:(?<=[)\]`])\{:?|(?<=[*_])\{:) ?(?:[#.][a-zA-Z]|[\w-]+=)[^{}\n]*\}")
_TITLED_PICTURE = re.compile(r'(!\[[^][\n]{0,2000}\]\([^{}\n]{1,4000}\))\{[^{}\n]{0,500}?title="([^"{}\n]+)"[^{}\n]*\}')
_SPAN = re.compile(r"\[([^][]+)\]\{((?:[.#]|style=)[^{}\n]*)\}")
_RAISED = re.compile(r"([~^])(?!\[)((?:\\ |[^\s~^$`]){1,60})\1(?!~)")
_ALERT = re.compile(r"\[!(\w+)\][+-]?[ \t]*")
_ROLE = re.compile(r"\{([\w:-]+)\}`([^`]+)`")


@cache
def parser_for(is_mdx: bool, is_pandoc: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    for plugin in (deflist_plugin, formula_plugin, container_plugin, mdx_plugin):
        parser.use(plugin)
    parser.use(footnote_plugin, inline=is_pandoc)
    if is_pandoc:
        parser.inline.ruler.after("strikethrough", "raised", _raised)
    # The plugin's own "[1]" would pass for one of an answer's citations.
    parser.add_render_rule("footnote_ref", lambda _, tokens, index, *__: _footnote_mark(tokens[index].meta["id"] + 1))
    parser.block.ruler.at("html_block", _html, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.after("block", "attributes", _take_attributes)
    parser.use(limits_plugin)
    # MDX has no indented code, so that the content of a component may be indented.
    return parser.disable("code") if is_mdx else parser


def _footnote_mark(number: int) -> str:
    return f'<sup><a href="#fn{number}">{number}</a></sup>'


def _html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """In MDX, the text between tags is Markdown."""
    context = context_of(state)
    if not _RAW_HTML.match(line_text(state, line)):
        tag = tag_at(state.src, line_start(state, line))
        if context.is_mdx or (tag and not is_markup(tag, context)):
            return False
    return html_block(state, line, end, silent)


def _take_attributes(state: StateCore) -> None:
    """Remove the marks that a generator would act on, such as `{#id}`, before they are taken for text."""
    for opener, token in zip(state.tokens, state.tokens[1:], strict=False):
        if token.type != "inline":
            continue
        if opener.type == "heading_open" and (match := _HEADING_ATTRIBUTES.search(token.content[-300:])):
            token.content = token.content.removesuffix(match[0])
            if given := re.search(r"#(\S+)", match[1]):
                opener.attrSet("id", given[1])
            if {"-", ".unnumbered"}.intersection(match[1].split()):
                opener.attrSet("class", "unnumbered")
            if hides(match[1]):
                opener.attrSet("data-hidden-section", "")
        if alert := _ALERT.match(token.content):
            token.content = f"{alert[1].capitalize()}<br>{token.content[alert.end() :]}"
        if "{" in token.content:
            token.content = _without_marks(token.content)


def _without_marks(text: str) -> str:
    text = _ROLE.sub(_role, text) if not text.startswith("`") or text.count("`") > 2 else text
    text = _TITLED_PICTURE.sub(lambda one: f'<askbook-part data-title="{one[2]}">{one[1]}</askbook-part>', text)
    text = _SPAN.sub(lambda span: span[0] if _is_literal(text, span.start()) else _span(span), text)
    return _TRAILING_ATTRIBUTES.sub(lambda mark: mark[0] if _is_literal(text, mark.start()) else "", text)


def _span(span: re.Match[str]) -> str:
    return f"<askbook-part hidden>{span[1]}</askbook-part>" if hides(span[2]) else span[1]


def _raised(state: StateInline, silent: bool) -> bool:
    """Pandoc's `H~2~O` and `10^3^`."""
    if not (match := _RAISED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        tag, text = "sub" if match[1] == "~" else "sup", match[2].replace("\\ ", " ").strip("*_") or match[2]
        state.push("html_inline", "", 0).content = f"<{tag}>{escape(text)}</{tag}>"
    state.pos = match.end()
    return True


def _is_literal(text: str, position: int) -> bool:
    return bool(text.count("`", 0, position) % 2 or text.count("$", 0, position) % 2 or "$$" in text)


def _role(match: re.Match[str]) -> str:
    """A MyST role, such as {math}`x` or {ref}`words <target>`."""
    if _is_literal(match.string, match.start()):
        return match[0]
    if match[1] == "math":
        return f"${match[2]}$"
    if match[1] in ("sub", "sup", "subscript", "superscript"):
        return (subscript if match[1].startswith("sub") else superscript)(match[2])
    return re.sub(r"\s*<[^<>]*>$", "", match[2])
