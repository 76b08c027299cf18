"""What a generator fills in before it parses a page: variables, and the shortcodes of Quarto and Hugo."""

import re
from collections.abc import Callable, Mapping
from html import escape

from askbook.reading.formats.markdown.containers import default_label
from askbook.reading.formats.markdown.context import sub_outside_code
from askbook.reading.plan import SiteTool
from askbook.reading.sources.limits import Budget

_VARIABLE = r"\{\{ *(?P<name>[$\w.-]+) *\}\}|\{sub-ref\}`(?P<role>[\w-]+)`"
# Where MyST, VitePress and MkDocs' macros find a page's own values.
_SCOPES = ("", "myst.substitutions.", "substitutions.")
_PAGE_PREFIX = re.compile(r"^(\$frontmatter|page\.meta)\.")
_SHORTCODE = re.compile(
    r"\{\{\{(?P<braced><[^\n]{1,500}?>)\}\}\}|\{\{(?P<open>[<%])/\*(?P<shown>.{1,2000}?)\*/(?P<close>[>%])\}\}"
    r"|\{\{[<%] *(?P<closing>/)? *(?P<name>[\w/.-]+)(?P<arguments>(?:(?!\{\{[<%]).){0,2000}?)[>%]\}\}",
    re.DOTALL,
)
_CLOSED = re.compile(r"\{\{[<%] */ *([\w/.-]+)")
_ARGUMENT = re.compile(r"""(?:([\w-]+)=)?(?:"((?:\\.|[^"\\])*)"|`([^`]*)`|([^\s"`]+))""")
_LABELS = ("title", "label", "header", "tabName", "name", "summary")
_FENCED = {"highlight": None, "mermaid": "mermaid", "code": None}
_DEEPEST_VALUE = 3


def filled_in(
    text: str, tool: SiteTool | None, values: Mapping[str, str], budget: Budget, warn: Callable[[str], None]
) -> str:
    """`values` are the project's variables and the page's front matter."""
    if "{{" not in text and "{sub-ref}" not in text:
        return text

    def value_of(name: str) -> str | None:
        value = next((values[scope + name] for scope in _SCOPES if scope + name in values), None)
        budget.spend(len(value or "") / 20)
        return value

    def variable(match: re.Match[str]) -> str:
        value = value_of(_PAGE_PREFIX.sub("", match["name"] or match["role"]))
        return match[0] if value is None else value

    if tool in ("hugo", "quarto"):
        paired = set(_CLOSED.findall(text))
        return _SHORTCODE.sub(lambda match: _shortcode(match, paired, value_of, warn), text)
    for _ in range(_DEEPEST_VALUE):
        text = sub_outside_code(_VARIABLE, variable, text)
    return text


def _shortcode(
    match: re.Match[str], paired: set[str], value_of: Callable[[str], str | None], warn: Callable[[str], None]
) -> str:
    if match["name"] is None:
        # The page is showing how a shortcode is written.
        return "{{" + (match["braced"] or match["open"] + match["shown"] + match["close"]) + "}}"
    name = match["name"]
    found = [
        (key, quoted or raw or bare) for key, quoted, raw, bare in _ARGUMENT.findall(match["arguments"].rstrip("/"))
    ]
    named: dict[str, str] = dict(found)
    unnamed = [value for key, value in found if not key]
    first = next(iter(unnamed), "")
    if name in paired:
        return _wrapper(match, named, unnamed)
    if name in ("var", "meta", "param"):
        if (value := value_of(first)) is None:
            warn(f"uses the variable {first}, which has no value")
        return value or ""
    if name in ("ref", "relref"):
        return first or named.get("path", "")
    if name == "figure":
        words = " ".join(filter(None, map(named.get, ("title", "caption")))) or named.get("alt", "")
        return f'<figure><img src="{escape(named.get("src", ""))}"><figcaption>\n\n{words}\n\n</figcaption></figure>'
    if name == "kbd":
        return first or " or ".join(named.values())
    if name not in ("pagebreak", "video", "youtube", "vimeo", "toc", "children", "section", "icon", "fa"):
        warn(f"uses the shortcode {name}, whose output only the built site has")
    return str(named.get("text", ""))


def _wrapper(match: re.Match[str], named: dict[str, str], unnamed: list[str]) -> str:
    """One end of a shortcode that has content. On a line of its own it is a box, with its name as a class."""
    name, text = match["name"], match.string
    before = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
    is_alone = not before.strip() and not text[match.end() : match.end() + 80].partition("\n")[0].strip()
    if name in _FENCED:
        language = _FENCED[name] or named.get("lang") or next(iter(unnamed), "")
        return f"````{'' if match['closing'] else language}" if is_alone else "`"
    if name in ("katex", "math"):
        return "$$" if is_alone else "$"
    if match["closing"]:
        return ":::" if is_alone else "</askbook-part>"
    classes = re.sub(r"[^\w-]", "-", name)
    if not is_alone:
        return f'<askbook-part class="{escape(classes)}">'
    words = [*unnamed, *filter(None, map(named.get, ("type", "color", "style")))]
    label = next(filter(None, map(named.get, _LABELS)), "") or (unnamed[-1] if unnamed and name != "tabs" else "")
    label = default_label(label) or label or next(filter(None, map(default_label, words)), "")
    return f":::{classes}[{' '.join(label.split())}]"
