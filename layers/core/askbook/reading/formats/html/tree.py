"""Parsing HTML, and finding and changing its elements."""

import re
from collections import Counter
from functools import cache, cached_property, lru_cache

from cssselect import HTMLTranslator
from lxml import etree

from askbook.errors import SourceError
from askbook.reading.sources.limits import Budget

Element = etree._Element

MAX_NESTING = 200
TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep; look for tags that are never closed"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# Tags of our own: the title of a tab, an admonition or a listing, and a formula.
LABEL, INLINE_TEX, DISPLAY_TEX = "block-label", "inline-tex", "display-tex"

_DOCUMENT_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_DECLARATIONS = re.compile(r"<!DOCTYPE[^<>\[]*\[.*?\]\s*>", re.DOTALL)
_MATHML_PREFIX = re.compile(r"(</?)(?:m|mml|math|mathml):")
_START_TAG = re.compile(r"<[a-zA-Z][^\s/>]*+[\s/][^>]*")
_ATTRIBUTE_VALUE = re.compile(r'="[^"<>]*"')
_ATTRIBUTE = re.compile(r"[\s/][^\s/<]")
_LONG_TEXT = 100_000
_PIECE = re.compile(rf".{{1,{_LONG_TEXT}}}\S*", re.DOTALL)
_INVISIBLE = re.compile("[\u200b\u2060\u00ad\ufeff]")
_ADDED_IN_PARSING = {"html", "head", "body", "div", "section"}
_CLASS = re.compile(r"\.((?:\\.|[\w-])+)")
_CLASSES = etree.XPath(".//@class", smart_strings=False)
_PSEUDO_CLASS = re.compile(r"(?<!\\):[\w-]+(\([^)]*\))?")
_TOO_DEEP = etree.XPath(f"boolean({'/'.join(['*'] * MAX_NESTING)})")


class Document:
    """A parsed page. The HTML parser never loads a DTD or resolves an entity that a file declares."""

    def __init__(self, html: str, budget: Budget) -> None:
        self.size, self.budget = _size_of_tree(html), budget
        budget.spend(self.size)
        if "/MathML" in html:
            html = _MATHML_PREFIX.sub(r"\1", html)
        # As bytes, since one emoji makes a string four times as large.
        lowered = html.encode().lower()
        self.mentions = cache(lambda word: word.encode() in lowered)
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, no_network=True, remove_pis=True)
        # Browsers show what follows `</html>`; libxml2 would drop it.
        root = etree.fromstring(_DOCUMENT_END.sub("", without_declarations(html)).encode() or b" ", parser)
        if any("depth" in error.message for error in parser.error_log):
            raise SourceError(TOO_DEEP)
        self.root: Element = etree.Element("html") if root is None else root
        self.css = [style.text or "" for style in self.root.iter("style") if style.get("media") != "print"]
        self.has_unread_css = False
        self.left_out: Counter[str] = Counter()
        self.ignore_selector_matched = False

    def leave_out(self, element: Element, what: str) -> None:
        """Erase an element, and count its words for the publish's summary."""
        self.left_out[what] += sum(1 for _ in re.finditer(r"\w+", raw_text(element)))
        erase(element)

    def select(self, selectors: str, within: Element | None = None) -> list[Element]:
        """The matches of each of the comma-separated selectors in turn. None may have a nested comma."""
        # Most selectors are for other generators, and these checks are far cheaper than searching the tree.
        paths = [
            path
            for names, words, path in _compiled(selectors)
            if names <= self.classes and all(map(self.mentions, words))
        ]
        return [found for path in paths for found in _find_all(path, self.root if within is None else within)]

    def matches(self, selector: str) -> list[Element]:
        """The matches of an author's selector, which may be any that CSS allows."""
        return _find_all(compile_selector(selector), self.root)

    @cached_property
    def classes(self) -> set[str]:
        """Every class in the page. None may be added after the first `select`."""
        return classes_within(self.root)

    def first(self, selectors: str) -> Element | None:
        return next(iter(self.select(selectors)), None)

    @property
    def title(self) -> str:
        return next(map(plain_text, self.select("head > title, body > title")), "")

    @property
    def language(self) -> str:
        return (self.root.get("lang") or self.root.get("xml:lang") or self.value("body", "lang")).strip().lower()

    def value(self, selectors: str, attribute: str) -> str:
        element = self.first(selectors)
        return "" if element is None else element.get(attribute, "").strip()


def _size_of_tree(html: str) -> float:
    """Its elements and attributes, counted before any are made. Only a long page can have too many attributes."""
    elements = html.count("<") - html.count("</")
    if len(html) < 2_000_000:
        return elements
    tags = (_ATTRIBUTE_VALUE.sub(" ", tag[0]) for tag in _START_TAG.finditer(html))
    return elements + sum(1 for tag in tags for _ in _ATTRIBUTE.finditer(tag)) / 2


def without_declarations(markup: str) -> str:
    """Drop a DOCTYPE that declares entities."""
    start = markup.find("<!DOCTYPE")
    match = _DECLARATIONS.match(markup, max(start, 0))
    return markup[:start] + markup[match.end() :] if match else markup


@cache
def compile_selector(selector: str) -> etree.XPath:
    return etree.XPath(HTMLTranslator().css_to_xpath(selector))


@lru_cache(maxsize=2048)
def _compiled(selectors: str) -> list[tuple[set[str], set[str], etree.XPath]]:
    """For each selector, the classes and the other words that a page must have for it to match, and its search."""
    found = []
    for part in filter(None, map(str.strip, selectors.split(","))):
        plain = _PSEUDO_CLASS.sub("", part)
        words = set(re.findall(r"[\w-]{2,}", _CLASS.sub(" ", plain).lower())) - _ADDED_IN_PARSING
        found.append(({name.replace("\\", "") for name in _CLASS.findall(plain)}, words, compile_selector(part)))
    return found


def _find_all(path: etree.XPath, within: Element) -> list[Element]:
    return path(within)  # type: ignore[return-value]


def check_nesting(root: Element) -> None:
    if _TOO_DEEP(root):
        # Hand-written pages leave these open by the hundred, and browsers do not mind.
        etree.strip_tags(root, "font", "b", "i", "u", "em", "strong", "small", "big", "span", "center")
    if _TOO_DEEP(root):
        raise SourceError(TOO_DEEP)


def classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def classes_within(element: Element) -> set[str]:
    return {name for value in set(_find_all(_CLASSES, element)) for name in str(value).split()}


def holds(element: Element, *tags: str) -> bool:
    """Whether the element, or one within it, has one of the tags."""
    return next(element.iter(*tags), None) is not None


def is_inside(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def raw_text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def squeeze(text: str) -> str:
    if len(text) <= _LONG_TEXT:
        return " ".join(_INVISIBLE.sub("", text).split())
    # A list of all its words would take twenty times its size.
    pieces = (" ".join(_INVISIBLE.sub("", piece[0]).split()) for piece in _PIECE.finditer(text))
    return " ".join(filter(None, pieces))


def plain_text(element: Element) -> str:
    return squeeze(raw_text(element))


def erase(element: Element) -> None:
    """Empty an element, for `sweep` to remove. Removing each at once is quadratic in the text that follows."""
    become(element, "erased", "")


def sweep(root: Element) -> None:
    etree.strip_elements(root, "erased", etree.Comment, with_tail=False)


def become(element: Element, tag: str, text: str) -> None:
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    element.tag = tag
    element.text = text
