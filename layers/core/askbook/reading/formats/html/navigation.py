"""What a page says about its place in the book: its breadcrumbs, its menu and the page that follows."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cache

from lxml import etree

from askbook.reading.formats.html.generators import SiteGenerator
from askbook.reading.formats.html.tree import Document, Element, classes, holds, plain_text, raw_text, squeeze
from askbook.reading.plan import MenuItem
from askbook.reading.routes import is_external, target_of

_NEXT = "link[rel~=next], a[rel~=next], a.next, .next > a, a.next-page, .nav-page-next a"
_ANY_MENU = "nav, [role=navigation], .navbar, div.toc, ul.toc, ol.toc, #toc, #sidebar, .sidebar, .toctree-wrapper"
_CONTENTS_PAGE = re.compile(r"(index|toc|(table.?of.?)?contents)\.", re.IGNORECASE)
_CRUMBS = ".breadcrumbs li, .breadcrumb li, .bd-breadcrumbs li, .wy-breadcrumbs .breadcrumb-item, .md-path li"
_PART_CLASSES = {"part-title", "part", "header", "caption"}
_PAGE_LINK_TEXTS = etree.XPath(".//a[@href = '#' or not(contains(@href, '#'))]//text()", smart_strings=False)
_LIST_TAGS = ("ul", "ol", "dl", "nav")


@dataclass
class Navigation:
    """The navigation met in a batch of pages. Menus are keyed by their text, as most pages repeat the same one."""

    following: dict[str, str] = field(default_factory=dict)
    menus: dict[str, tuple[MenuItem, ...]] = field(default_factory=dict)

    def note(self, document: Document, generator: SiteGenerator, path: str) -> None:
        if (target := _next_page(document, generator, path)) is not None:
            self.following[path] = target
        menus = document.select(generator.menu) or document.select(_ANY_MENU)
        if not menus and _CONTENTS_PAGE.match(posixpath.basename(path)):
            menus = list(document.root.iter("ol", "ul", "dl", "table")) or [document.root]
        for menu in menus:
            # The same on every page that shows this menu, though each adds links to its own sections.
            if (text := "".join(_PAGE_LINK_TEXTS(menu))) not in self.menus:  # type: ignore[arg-type]
                self.menus[text] = menu_of(menu, path)


def _next_page(document: Document, generator: SiteGenerator, page: str) -> str | None:
    for link in document.select(f"{generator.next}, {_NEXT}"):
        if link.get("href", "#")[:1] not in ("", "#"):
            return target_of(link.get("href", ""), page)
    if document.mentions("next"):
        for link in document.root.iter("a"):
            if len(link) < 3 and re.match(r"next\b", plain_text(link), re.IGNORECASE) and link.get("href"):
                return target_of(link.get("href", ""), page)
    return None


def breadcrumbs(document: Document) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(plain_text, document.select(_CRUMBS)))))


def menu_of(menu: Element, page: str) -> tuple[MenuItem, ...]:
    items: dict[str, MenuItem] = {}
    label_of = cache(_label)
    part: tuple[str, ...] = ()
    for element in menu.iter("li", "p", "a"):
        if element.tag in ("li", "p") and _PART_CLASSES.intersection(classes(element)):
            part = (plain_text(element),)
        elif element.tag == "a" and _leads_to_page(href := element.get("href")):
            target = target_of(href or "", page)
            groups = [item for item in element.iterancestors("li", "section", "div") if _is_item(item)][:0:-1]
            trail = (*part, *map(label_of, groups), plain_text(element))
            items.setdefault(target, MenuItem(target=target, trail=tuple(filter(None, trail))))
    return tuple(items.values())


def _leads_to_page(href: str | None) -> bool:
    return href is not None and not is_external(href) and not href.partition("#")[2]


def _is_item(element: Element) -> bool:
    return element.tag == "li" or "SidebarItem" in element.get("class", "")


def _label(item: Element) -> str:
    """The first words of a menu item, before its own list."""
    for child in item.iter("a", "label", "summary", "span", "div", "p", "strong", *_LIST_TAGS):
        if child.tag in _LIST_TAGS:
            break
        if not holds(child, *_LIST_TAGS) and child is not item and (text := plain_text(child)):
            return text
    return squeeze(item.text or "")


def links_in(root: Element) -> tuple[str, ...]:
    """Where the text links to, other than to its own sections."""
    return tuple(dict.fromkeys(filter(None, (link.get("href", "").partition("#")[0] for link in root.iter("a")))))


def link_share(element: Element) -> tuple[int, int, int]:
    """The number of links within the book, the letters in them, and the letters outside them."""
    links = [link for link in element.iter("a") if link.get("href") and not is_external(link.get("href", ""))]
    linked = sum(_letters(link) for link in links)
    return len(links), linked, _letters(element) - linked


def _letters(element: Element) -> int:
    return sum(map(str.isalpha, raw_text(element)))
