"""Syntax rules for admonitions, tabs and folded blocks, in the spellings of the common generators."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from askbook.reading.formats.markdown.context import INTERRUPTS, line_text, push_html, push_label
from askbook.reading.formats.markdown.tables import TABLE_DIRECTIVES

_COLONS = re.compile(
    r"(?::{3,}|/{3,}(?= *$| [\w-]+ *(?:\||$)))"
    r"\s*(?:\{(?P<directive>[\w-]+)\}|(?P<kind>[\w-]+))?"
    r"\s*(?:\[(?P<label>.*)\])?\s*(?P<attributes>\{.*\})?[\s|]*(?P<rest>.*)"
)
_INDENTED = re.compile(r"""(!!!|\?\?\?\+?|===[+!]?)\s*(?=[\w"])([\w -]*?)\s*(?:"(.*)")?""")
_LIQUID = re.compile(r"\{%-?\s*(end)?(hint|tabs?|code|content-ref|stepper|step|raw|embed)\b(.*?)-?%\}")
_OPTION = re.compile(r":([\w-]+):(?:\s+(.*))?")
_TITLE = re.compile(r"""title=["']([^"']*)["']""")
_NAMES = (("id", re.compile(r"[{\s]#([\w:-]+)")), ("name", re.compile(r'name="([^"]*)"')))
_KINDS = re.compile(r"note|tip|info|warning|danger|caution|important|hint|attention|error|seealso|example|success")
_HIDDEN = re.compile(r"""\.(?:hidden|d-none)(?![\w-])|visibility\s*[=:]\s*["']?hidden|display\s*:\s*none""")
_CONDITION = re.compile(r"""\b(when|unless)-(format|profile|meta)=["']?([\w:.-]+)""")
_WEB = ("html", "revealjs")
_CONTENTS_MARK = re.compile(
    r"\[\[?_?toc_?\]\]?|\{:\s*toc\}|\([\w:.-]+\)=|\*\[[^\]]+\]:(?=\s*$)|\{:[^}]*\}", re.IGNORECASE
)


def container_plugin(parser: MarkdownIt) -> None:
    for rule in (_colons, _indented, _liquid, _mark):
        parser.block.ruler.before("table", rule.__name__, rule, {"alt": INTERRUPTS})


def _open(state: StateBlock, classes: str, label: str, line: int, attributes: str = "") -> None:
    names = "".join(f' {name}="{escape(found[1])}"' for name, form in _NAMES if (found := form.search(attributes)))
    hidden = " hidden" * hides(f"{attributes} .{' .'.join(classes.split())}")
    state.push("html_block", "", 0).content = f'<askbook-box class="{escape(classes)}"{names}{hidden}><hr>'
    push_label(state, label, line)


def hides(attributes: str) -> bool:
    """Whether Pandoc's `{.class name="value"}` keeps its element off the web page.

    Which of Quarto's profiles builds the students' site is not known, so what any one of them alone shows is hidden.
    """
    if _HIDDEN.search(attributes):
        return True
    if not (kind := re.search(r"\.content-(hidden|visible)\b", attributes)):
        return False
    conditions = _CONDITION.findall(attributes)
    holds = all((when == "when") == (about == "format" and value.startswith(_WEB)) for when, about, value in conditions)
    return holds == (kind[1] == "hidden")


def _close(state: StateBlock, next_line: int) -> bool:
    # Ends the list or quotation that a lazy closing line may be in, as well as the paragraph.
    return push_html(state, "<hr></askbook-box>", next_line)


def default_label(kind: str) -> str:
    return kind.capitalize() if _KINDS.fullmatch(kind.lower()) else ""


def _colons(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """`:::tip[Title]`, `::: {.callout-note}`, `:::{note}` and `/// tab | Title`, or the bare marks that close one."""
    if state.is_code_block(line) or not (match := _COLONS.fullmatch(line_text(state, line))):
        return False
    if silent:
        return True
    kind, attributes = match["directive"] or match["kind"] or "", match["attributes"] or ""
    if not (kind or attributes):
        return _close(state, line + 1)
    if match["directive"] in (*TABLE_DIRECTIVES, "figure", "image"):
        return _as_fence(state, line, end)
    classes = [kind, *re.findall(r"[{\s]\.([\w-]+)", attributes)]
    title = _TITLE.search(attributes)
    label = match["label"] or match["rest"].removesuffix(":::") or (title[1] if title else "")
    following = line + 1
    while match["directive"] and following < end and (option := _OPTION.fullmatch(line_text(state, following))):
        classes += (option[2] or "").split() if option[1] == "class" else []
        following += 1
    named = next(filter(None, (default_label(name.removeprefix("callout-")) for name in classes)), "")
    _open(state, " ".join(classes), label or named, line, attributes)
    state.line = following
    return _close(state, following) if match["rest"].endswith(":::") else True


def _as_fence(state: StateBlock, line: int, end: int) -> bool:
    """A directive whose content is not Markdown as it stands."""
    opener = line_text(state, line)
    info = opener.lstrip(":")
    marks = opener.removesuffix(info)
    last = next((inner for inner in range(line + 1, end) if line_text(state, inner) == marks), end)
    token = state.push("fence", "code", 0)
    token.info, token.content = info, state.getLines(line + 1, last, state.sCount[line], True)
    state.line = min(last + 1, end)
    return True


def _indented(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """MkDocs' `!!! note "Title"`, `??? note` and `=== "Tab"`, whose content is indented."""
    if state.is_code_block(line) or not (match := _INDENTED.fullmatch(line_text(state, line))):
        return False
    if silent:
        return True
    kind, _, words = match[2].partition(" ")
    label = match[3] if match[3] is not None else words if words and "inline" not in words else kind.capitalize()
    _open(state, f"admonition {match[2]}", label, line)
    last = line + 1
    while last < end and (state.isEmpty(last) or state.sCount[last] > state.sCount[line]):
        last += 1
    indents = [state.sCount[inner] for inner in range(line + 1, last) if not state.isEmpty(inner)]
    if indents:
        outer = state.blkIndent, state.lineMax
        state.blkIndent, state.lineMax = min(*indents, state.sCount[line] + 4), last
        state.md.block.tokenize(state, line + 1, last)
        state.blkIndent, state.lineMax = outer
    return _close(state, last)


def _liquid(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """GitBook's `{% hint %}` and `{% tab title="…" %}`."""
    if state.is_code_block(line) or not (match := _LIQUID.fullmatch(line_text(state, line))):
        return False
    if silent:
        return True
    if match[1]:
        return _close(state, line + 1)
    title = _TITLE.search(match[3])
    _open(state, match[2], title[1] if title else "", line)
    state.line = line + 1
    return True


def _mark(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """A line that only instructs the generator, such as `[TOC]` or a MyST target."""
    if state.is_code_block(line) or not _CONTENTS_MARK.fullmatch(line_text(state, line)):
        return False
    return silent or push_html(state, "", line + 1)
