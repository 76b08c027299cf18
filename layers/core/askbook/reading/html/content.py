"""Finds the part of a page that holds its text."""

import re

from lxml import etree

from askbook.reading.html.generators import Generator
from askbook.reading.html.navigation import link_share
from askbook.reading.html.tree import HEADINGS, Document, Element, compile_selector, erase, find_all, plain_text, sweep
from askbook.reading.plan import NotAPage

_MAIN = "main, [role=main]"
_SURROUNDINGS = """
    #header, #footer, #sidebar, #nav, #navbar, #navigation, #menu, #banner, #masthead, #breadcrumbs, #search,
    div.footer, .site-header, .site-footer, .page-footer, div.nav, ul.nav, div.navigation, div.menu, ul.menu,
    .topnav, .sidenav, div.related, .sphinxsidebar
"""
_WAYFINDING = re.compile(
    r"\W*(you are here|skip to|back to top|(next|prev|previous|up|home|contents)\b)", re.IGNORECASE
)


def content_root(document: Document, generator: Generator, selector: str | None) -> tuple[Element, bool]:
    """The element, and whether it had to be guessed."""
    if selector:
        return _chosen_root(document, selector), False
    if (root := document.first(generator.content)) is not None:
        return root, False
    if generator.content_required:
        raise NotAPage(f"{generator.name} made it for navigation, or it is a home or blog page")
    mains = [main for main in document.select(_MAIN) if plain_text(main)]
    root = max(mains, key=lambda main: len(plain_text(main)), default=document.root)
    _remove_surroundings(document, root)
    return root, True


def _chosen_root(document: Document, selector: str) -> Element:
    matches = find_all(compile_selector(selector), document.root)
    chosen = set(matches)
    outermost = [match for match in matches if chosen.isdisjoint(match.iterancestors())]
    if not outermost:
        raise NotAPage("nothing on it matches ASKBOOK_CONTENT_SELECTOR")
    if len(outermost) == 1:
        return outermost[0]
    holder = etree.SubElement(document.root, "div")
    for match in outermost:
        match.tail = None
        etree.SubElement(holder, "div").append(match)
    return holder


def _remove_surroundings(document: Document, root: Element) -> None:
    """With no generator to go by, judge by name and by links. Nothing that holds much of the text is removed."""
    etree.strip_elements(root, "style", "noscript", with_tail=False)
    size = len(plain_text(root))
    banners = [header for header in root.iter("header") if _is_banner(header, root)]
    for element in [*document.select(_SURROUNDINGS, root), *banners]:
        if element is not root and not _is_section(element, root) and len(plain_text(element)) < max(size / 2, 1):
            erase(element)
    for element in list(root.iter("div", "aside", "ul", "ol", "p", "td", "header")):
        if element is not root and _is_wayfinding(element):
            erase(element)
    sweep(root)


def _is_section(element: Element, root: Element) -> bool:
    """A section about navigation or search may well have that word as its id."""
    if element.tag in (*HEADINGS, "section", "a", "span", "p") or "section" in element.get("class", ""):
        return True
    titles = list(element.iter("h1"))
    return bool(titles) and titles == list(root.iter("h1"))


def _is_banner(header: Element, root: Element) -> bool:
    return root.tag == "html" and next(header.iterancestors("article", "section"), None) is None


def _is_wayfinding(element: Element) -> bool:
    if len(element) > 500 or next(element.iter("pre", "h1", "th"), None) is not None:
        return False
    if element.tag == "p" or (element.tag == "div" and len(element) < 8 and element.find("p") is None):
        text = plain_text(element)
        if len(text) < 160 and _WAYFINDING.match(text) and element.find(".//a") is not None:
            _, linked, other = link_share(element)
            return other < max(20, linked)
    if element.tag in ("p", "td") or next(element.iterancestors("li", "article"), None) is not None:
        return False
    return _is_link_list(element)


def _is_link_list(element: Element) -> bool:
    if sum(1 for _ in zip(element.iter("a"), range(3), strict=False)) < 3:
        return False
    count, linked, other = link_share(element)
    return count >= 3 and other < min(40, linked / 4)
