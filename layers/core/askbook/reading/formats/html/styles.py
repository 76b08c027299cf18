"""Finds a page's style sheets, and reads from them the rules that hide and show elements."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple
from weakref import WeakKeyDictionary

from askbook.reading.formats.html.tree import Document, Element
from askbook.reading.routes import is_external, path_of_url
from askbook.reading.sources.files import Files
from askbook.reading.sources.kinds import MIB

# For one style sheet, and for all those of a page.
MAX_CSS_BYTES = 4 * MIB
HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?(?:[a-z]+|%)?\s*(?:[;!]|$)|(?:left|top|text-indent)\s*:\s*-\d{4,}px)"
)
_DECLARATION = re.compile(r"(?<![\w-])(display|visibility|opacity|font-size|left|top|text-indent|animation)\s*:[^;]*")
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]+)["')\s]*+(?!print)""")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
# Also what Docusaurus adds to selectors to give them weight.
_NO_SYNTAX = re.compile(r""""[{}]"|'[{}]'|:not\(#\\#\)""")
_TOKEN = re.compile(r"([^{}]*+)([{}]|\Z)")
_ON_EVERY_SCREEN = re.compile(r"@layer.*|@media\s+(only\s+)?(screen|all|not\s+print)")
_ON_PAPER = re.compile(r"@media\s+(only\s+)?print[^,]*")
_PSEUDO_ELEMENT = re.compile(r"::|:(before|after|first-l)")
_STATE = re.compile(r"(?<!\\):(?!root|is\(|where\(|first-|last-|nth-)")
_ANY_OF = re.compile(r":(?:is|where)\(([^()]*,[^()]*)\)")
_NAME = re.compile(r"[.#\[](?:\\.|[\w-])+")
_NOT_NAMES = re.compile(r":not\([^()]*\)|[~|^$*]?=[^\]]*")
# These serve fonts and libraries, and so none of an author's rules.
_LIBRARY_HOST = re.compile(r"//[^/]*(font|typekit|cdnjs|unpkg|bootstrap|jquery)|jsdelivr\.net/(?!gh/)|katex|mathjax")
_NOT_FOR_THE_SITE = re.compile(r"(?<![a-z])(print|pdf|epub|instructor|teacher)")
_DEEPEST_RULE = 10
_LONGEST_SELECTOR = 300
_MOST_SHEETS = 100
# The style sheets of each open source, with the text of those read so far. Most pages link to the same ones.
_SHEETS: WeakKeyDictionary[Files, dict[str, str]] = WeakKeyDictionary()


class StyleRule(NamedTuple):
    """One property that one selector sets. It `is_conditional` if it needs a state, such as `:hover`, or a screen size.

    `names` are the classes, ids and attributes in the selector, as in `{".a", "#b", "[c"}`. `subject` are those that
    the matched element itself must have.
    """

    selector: str
    names: frozenset[str]
    subject: frozenset[str]
    property: str
    hides: bool
    is_important: bool
    is_conditional: bool


def load_style_sheets(document: Document, path: str, files: Files, is_crawled: bool = False) -> None:
    """Give the document the style sheets of the page at `path`, in the order in which a browser applies them."""
    seen: set[str] = set()
    document.css = []

    def add(link: str, linked_from: str) -> None:
        found = _find(files, link, linked_from)
        if found is None or (is_external(link) and not _is_copy(found, link)):
            # A file that a folder lacks hides nothing, but a crawl may have been forbidden to fetch it.
            document.has_unread_css |= (is_crawled or is_external(link)) and not _LIBRARY_HOST.search(link)
        if found is None or found in seen:
            return
        if len(seen) < _MOST_SHEETS and max(files.sizes[found], sum(map(len, document.css))) < MAX_CSS_BYTES:
            seen.add(found)
            add_text(_read(files, found), found)
        else:
            document.has_unread_css = True

    def add_text(css: str, own_path: str) -> None:
        for link in imports_of(css):
            add(link, own_path)
        document.css.append(css)

    for element in style_elements(document):
        if element.tag == "link":
            add(element.get("href", ""), path)
        else:
            add_text(element.text or "", path)


def project_style_sheets(files: Files, *folders: str) -> list[str]:
    """The style sheets in a generator's project. Each generator names them in its own way, so all are taken."""
    room = MAX_CSS_BYTES
    taken: list[str] = []
    # The shortest are the author's own. They go last, where they override a theme's.
    for path in sorted(_sheets_of(files), key=files.sizes.__getitem__):
        if path.startswith(folders) and not _NOT_FOR_THE_SITE.search(posixpath.basename(path)):
            room -= files.sizes[path]
            taken[:0] = [_read(files, path)] if room > 0 else []
    return taken


def style_elements(document: Document) -> Iterator[Element]:
    """The `style` and `link` elements that apply on a screen."""
    for element in document.root.iter("style", "link"):
        relations = element.get("rel", "").lower().split()
        is_sheet = element.tag == "style" or ("stylesheet" in relations and "alternate" not in relations)
        # `media="print" onload="this.media='all'"` is a way to load a sheet late.
        if is_sheet and (element.get("media") != "print" or element.get("onload")):
            yield element


def file_of_sheet(link: str) -> str:
    """The path under which a crawl keeps the style sheet at a link, which need not end in `.css`."""
    return path_of_url(link).removesuffix(".css") + ".css"


@lru_cache(maxsize=64)
def imports_of(css: str) -> list[str]:
    return _IMPORT.findall(_COMMENT.sub("", css)) if "@import" in css else []


def _sheets_of(files: Files) -> dict[str, str]:
    if files not in _SHEETS:
        _SHEETS[files] = {path: "" for path in files.sizes if path.endswith((".css", ".scss"))}
    return _SHEETS[files]


def _read(files: Files, path: str) -> str:
    sheets = _sheets_of(files)
    # Only its selectors matter, so its encoding does not.
    sheets[path] = sheets[path] or files.read(path).decode("utf-8-sig", "ignore")
    return sheets[path]


def _find(files: Files, link: str, linked_from: str) -> str | None:
    """The file whose path ends most like the link, which may have the site's host and base path in front."""
    wanted = posixpath.normpath(posixpath.join("/", posixpath.dirname(linked_from), file_of_sheet(link)))
    named = [path for path in _sheets_of(files) if posixpath.basename(path) == posixpath.basename(wanted)]
    named.sort(key=len)
    return max(named, key=lambda path: len(posixpath.commonprefix([f"/{path}"[::-1], wanted[::-1]])), default=None)


def _is_copy(path: str, link: str) -> bool:
    """Whether a file has the link's folder as well as its name. Many unrelated sheets are called `style.css`."""
    own, linked = (name.strip("/").split("/")[::-1][:2] for name in (path, file_of_sheet(link)))
    return all(one == other for one, other in zip(own, linked, strict=False))


@lru_cache(maxsize=8)
def rules_of(sheets: tuple[str, ...]) -> list[StyleRule]:
    """The rules that bear on whether an element is seen on a screen.

    Most pages have the same sheets, and a theme may have more than are cached one by one.
    """
    return [rule for css in sheets for rule in _rules_of_sheet(css)]


@lru_cache(maxsize=64)
def _rules_of_sheet(css: str) -> list[StyleRule]:
    rules: list[StyleRule] = []
    opened: list[str] = []
    for text, brace in _TOKEN.findall(_NO_SYNTAX.sub("", _COMMENT.sub("", css))):
        declarations, _, prelude = text.rpartition(";") if brace == "{" else (text, "", "")
        matches = _DECLARATION.finditer(declarations.lower())
        # An animation is how a transparent element fades in.
        found = {match[1].replace("animation", "opacity"): match[0] for match in matches}
        if found and len(opened) < _DEEPEST_RULE:
            rules += _rules(opened, found)
        if brace == "{":
            opened.append(prelude.strip())
        elif opened:
            opened.pop()
    return rules


def _rules(opened: list[str], declarations: dict[str, str]) -> Iterator[StyleRule]:
    """`opened` holds the selectors and at-rules around the declarations, outermost first."""
    at_rules = [prelude for prelude in opened if prelude.startswith("@")]
    nested = [prelude for prelude in opened if not prelude.startswith("@")]
    if not nested or any(map(_ON_PAPER.fullmatch, at_rules)):
        return
    parents = [parent[-200:].rpartition(",")[2] for parent in nested[:-1]]
    for own in chain.from_iterable(map(_alternatives, re.split(r",(?![^()]{0,200}\))", nested[-1]))):
        selector = " ".join([*parents, own.strip()]).replace(" &", "").strip()
        if len(selector) > _LONGEST_SELECTOR or _PSEUDO_ELEMENT.search(selector):
            continue
        plain = _NOT_NAMES.sub("", selector)
        names, subject = _names_in(plain), _names_in(re.split(r"[\s>+~]", plain)[-1])
        is_conditional = bool(_STATE.search(selector)) or not all(map(_ON_EVERY_SCREEN.fullmatch, at_rules))
        for name, text in declarations.items():
            yield StyleRule(selector, names, subject, name, bool(HIDING_STYLE.match(text)), "!" in text, is_conditional)


def _alternatives(selector: str) -> Iterator[str]:
    """`p:is(.a, .b)` as `p:is(.a)` and `p:is(.b)`, since a rule stands for elements that have all of its names."""
    if len(selector) > _LONGEST_SELECTOR:
        return iter(())
    choices = [
        [f":is({one.strip()})" for one in part.split(",")] if place % 2 else [part]
        for place, part in enumerate(_ANY_OF.split(selector))
    ]
    # Several lists multiply, so a selector gives no more rules than a plain list of its length could.
    return map("".join, islice(product(*choices), len(selector) // 2 + 1))


def _names_in(selector: str) -> frozenset[str]:
    return frozenset(name.replace("\\", "") for name in _NAME.findall(selector))
