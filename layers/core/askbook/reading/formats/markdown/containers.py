"""Syntax rules for admonitions, tabs and folded blocks, and for `{.class #id}`, as the common generators spell them."""

import re
from collections.abc import Iterable
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from askbook.reading.formats.html.tree import LABEL
from askbook.reading.formats.markdown.context import (
    add_inline_rule,
    add_line_rule,
    context_of,
    push_html,
    push_inline,
    push_lines,
)

# A box is a `div` once it is parsed. Until then it has a tag of our own, which a stray `</div>` cannot close.
BOX = "askbook-box"
BOX_END = f"<hr></{BOX}>"

_COLONS = (
    r"(?::{3,}|/{3,}(?= *$| [\w-]+ *(?:\||$)))\s*(?P<kind>[\w-]*)"
    r"\s*(?:\[(?P<label>.*)\])?\s*(?P<attributes>\{.*\})?[\s|]*(?P<rest>.*)"
)
_INDENTED = r"""(!!!|\?\?\?\+?|===[+!]?)\s*(?=[\w"])([\w -]*?)\s*(?:"(.*)")?"""
_LIQUID = r"\{%-?\s*(end)?(hint|tabs?|code|content-ref|stepper|step|raw|embed)\b(.*?)-?%\}"
# Lines that only instruct the generator, such as `[TOC]`, a MyST target or an abbreviation.
_INSTRUCTION = r"(?i)\[\[?_?toc_?\]\]?|\([\w:.-]+\)=|\*\[[^\]]+\]:.*|\{:[^}]*\}"
_HEADING_ATTRIBUTES = re.compile(r"\s*\\?\{(?:/\*|:)?\s*((?:[#.][^\s{}*]+\s*|-\s*|\w+=\S+?\s*)+)(?:\*/)?\}\s*$")
_TRAILING_ATTRIBUTES = r"(?:(?<=[)\]`])\{:?|(?<=[*_])\{:) ?(?:[#.][a-zA-Z]|[\w-]+=)[^{}\n]*\}"
_SPAN_ATTRIBUTES = re.compile(r"\]\{((?:[.#]|style=)[^{}\n]*)\}")
_TITLE = re.compile(r"""title=(["'])(.*?)\1""")
_NAMES = (("id", re.compile(r"[{\s]#([\w:-]+)")), ("name", re.compile(r'name="([^"]*)"')))
_KINDS = re.compile(r"note|tip|info|warning|danger|caution|important|hint|attention|error|seealso|example|success")
_HIDDEN = re.compile(r"""visibility\s*[=:]\s*["']?hidden|display\s*:\s*none""")
_CONDITION = re.compile(r"""\b(when|unless)-(format|profile|meta)=["']?([\w:.-]+)""")
_WEB = ("html", "revealjs")


def container_plugin(parser: MarkdownIt) -> None:
    add_line_rule(parser, _COLONS, _colons)
    add_line_rule(parser, _INDENTED, _indented)
    add_line_rule(parser, _LIQUID, _liquid)
    add_line_rule(parser, _INSTRUCTION, lambda _state, _match, line, _end: line + 1)
    add_inline_rule(parser, r"\A\[!(\w+)\][+-]?[ \t]*", lambda _, alert: f"{alert[1].capitalize()}<br>")
    add_inline_rule(parser, _TRAILING_ATTRIBUTES, _trailing_attributes)
    parser.inline.ruler.after("link", "span", _span)
    parser.core.ruler.after("block", "heading_attributes", _heading_attributes)


def box_html(classes: Iterable[str], attributes: str = "") -> str:
    names = "".join(f' {name}="{escape(found[1])}"' for name, form in _NAMES if (found := form.search(attributes)))
    return f'<{BOX} class="{escape(" ".join(classes))}"{names}>'


def default_label(kind: str) -> str:
    return kind.capitalize() if _KINDS.fullmatch(kind.lower()) else ""


def _title_in(attributes: str) -> str:
    return found[2] if (found := _TITLE.search(attributes)) else ""


def _classes_in(attributes: str) -> list[str]:
    """The classes of `{.class name="value"}`, and `hidden` if it keeps its element off the web page.

    Which of Quarto's profiles builds the students' site is not known, so what any one of them alone shows is hidden.
    """
    classes = re.findall(r"(?<![^{\s])\.([\w-]+)", attributes)
    conditions = _CONDITION.findall(attributes)
    holds = all((when == "when") == (about == "format" and value.startswith(_WEB)) for when, about, value in conditions)
    is_hidden = ("content-hidden" if holds else "content-visible") in classes or _HIDDEN.search(attributes)
    return [*classes, "hidden"] if is_hidden else classes


def _colons(state: StateBlock, match: re.Match[str], line: int, _end: int) -> int:
    """`:::tip[Title]`, `::: {.callout-note}` and `/// tab | Title`, or the bare marks that close one."""
    kind, attributes, rest = match["kind"], match["attributes"] or "", match["rest"]
    if kind or attributes:
        classes = _classes_in(f".{kind} {attributes}")
        named = next(filter(None, (default_label(name.removeprefix("callout-")) for name in classes)), "")
        push_html(state, box_html(classes, attributes))
        push_inline(state, LABEL, match["label"] or rest.removesuffix(":::") or _title_in(attributes) or named)
    if not (kind or attributes) or rest.endswith(":::"):
        push_html(state, BOX_END)
    return line + 1


def _indented(state: StateBlock, match: re.Match[str], line: int, end: int) -> int:
    """MkDocs' `!!! note "Title"`, `??? note` and `=== "Tab"`, whose content is indented."""
    kind, _, words = match[2].partition(" ")
    label = match[3] if match[3] is not None else words if words and "inline" not in words else kind.capitalize()
    last = line + 1
    while last < end and (state.isEmpty(last) or state.sCount[last] > state.sCount[line]):
        last += 1
    indents = [state.sCount[inner] for inner in range(line + 1, last) if not state.isEmpty(inner)]
    push_html(state, box_html(["admonition", match[2]]))
    push_inline(state, LABEL, label)
    push_lines(state, line + 1, last, min([*indents, state.sCount[line] + 4]))
    push_html(state, BOX_END)
    return last


def _liquid(state: StateBlock, match: re.Match[str], line: int, _end: int) -> int:
    """GitBook's `{% hint %}` and `{% tab title="…" %}`."""
    push_html(state, BOX_END if match[1] else box_html([match[2]]))
    push_inline(state, LABEL, _title_in(match[3]))
    return line + 1


def _heading_attributes(state: StateCore) -> None:
    """`data-section-class` holds the classes that are for the heading's whole section."""
    for opener, token in zip(state.tokens, state.tokens[1:], strict=False):
        if opener.type == "heading_open" and (match := _HEADING_ATTRIBUTES.search(token.content[-300:])):
            token.content = token.content.removesuffix(match[0])
            classes = _classes_in(match[1]) + ["unnumbered"] * ("-" in match[1].split())
            opener.attrSet("class", " ".join(classes))
            if given := re.search(r"#(\S+)", match[1]):
                opener.attrSet("id", given[1])
            if "hidden" in classes or (classes and context_of(state).is_pandoc):
                opener.attrSet("data-section-class", " ".join(classes))


def _trailing_attributes(state: StateInline, attributes: re.Match[str]) -> str:
    """Of those after a link, code or a picture, only a picture's title is text."""
    if state.tokens and state.tokens[-1].type == "image":
        state.tokens[-1].attrSet("data-title", _title_in(attributes[0]))
    return ""


def _span(state: StateInline, silent: bool) -> bool:
    """Pandoc's `[words]{.class}`."""
    if silent or state.src[state.pos] != "[" or (end := state.md.helpers.parseLinkLabel(state, state.pos)) < 0:
        return False
    if not (match := _SPAN_ATTRIBUTES.match(state.src, end, state.posMax)):
        return False
    state.push("html_inline", "", 0).content = f'<span class="{escape(" ".join(_classes_in(match[1])))}">'
    outer, state.pos, state.posMax = state.posMax, state.pos + 1, end
    state.md.inline.tokenize(state)
    state.pos, state.posMax = match.end(), outer
    state.push("html_inline", "", 0).content = "</span>"
    return True
