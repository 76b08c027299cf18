"""Finds the part of a page that holds its text. Search, tag, 404 and redirect pages have none."""

import posixpath
import re

from lxml import etree

from askbook.reading.formats.html.generators import SiteGenerator
from askbook.reading.formats.html.navigation import link_share
from askbook.reading.formats.html.tree import (
    HEADINGS,
    Document,
    Element,
    erase,
    holds,
    is_inside,
    plain_text,
    raw_text,
    sweep,
)
from askbook.reading.plan import NotAPage, Withdrawn
from askbook.reading.routes import key_of

_SURROUNDINGS = """
    #header, #footer, #sidebar, #nav, #navbar, #navigation, #menu, #banner, #masthead, #breadcrumbs, #search,
    div.footer, .site-header, .site-footer, .page-footer, div.nav, ul.nav, div.navigation, div.menu, ul.menu,
    .topnav, .sidenav, div.related, .sphinxsidebar
"""
_NAVIGATION_WORD = re.compile(
    r"\W{0,9}\b(?i:you are here|skip to|back to|next|prev|previous|up|home|contents)(?![a-z])"
)
_STAMP = re.compile(r"(last (updated|modified)|was this (page )?helpful|edit (this page|on github))\b.{0,40}", re.I)

_LITTLE_PROSE = 400
_GENERATED_INDEX = re.compile(r"genindex(-.+)?|py-modindex|modindex")
_NOT_FOUND = re.compile(r"\W*(error\W*)?(404\b|(page|document|file) not found)", re.IGNORECASE)
_SEARCH_TITLE = re.compile(r"search( results| page| the \w+)?", re.IGNORECASE)
_TAG_TITLE = re.compile(r"(all )?tags|tag index|tag: .*|.*\btagged\b.*", re.IGNORECASE)
_CONTENTS_TITLE = re.compile(r"(table of )?contents|index|navigation|site ?map", re.IGNORECASE)
_SCRIPT_REDIRECT = re.compile(r"redirect(ing)?\b|(page |this page has )?moved\b", re.IGNORECASE)
_WITHDRAWN = re.compile(r"no longer (distributed|maintained|available)|has (been )?moved", re.IGNORECASE)


def content_root(document: Document, generator: SiteGenerator, selector: str | None) -> tuple[Element, bool]:
    """The element, and whether it had to be guessed."""
    if selector:
        return _chosen_root(document, selector), False
    if (root := document.first(generator.content)) is not None:
        return root, False
    if generator.content_required:
        raise NotAPage(f"{generator.name} made it as a home, blog, category, tag, search or 404 page")
    mains = [main for main in document.select("main, [role=main]") if plain_text(main)]
    root = max(mains, key=lambda main: len(plain_text(main)), default=document.root)
    _remove_surroundings(document, root)
    return root, True


def _chosen_root(document: Document, selector: str) -> Element:
    matches = document.matches(selector)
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
    """Remove banners and menus, known by their ids, classes and share of links, when the generator is unknown."""
    for unseen in root.iter("style", "noscript", "script"):
        if not unseen.get("type", "").startswith("math/"):
            unseen.text = None
    banners = [header for header in root.iter("header") if _is_banner(header, root)]
    titles, much_prose = list(root.iter("h1")), max(300, link_share(root)[2] // 2)
    for element in [*document.select(_SURROUNDINGS, root), *banners]:
        if element is not root and not _may_be_content(element, titles, much_prose):
            erase(element)
    sweep(root)
    before_title = holds(root, "h1")
    for element in list(root.iter("h1", "div", "aside", "ul", "ol", "p", "td")):
        before_title = before_title and element.tag != "h1"
        if element is not root and (_is_navigation_line(element) or _is_menu(element, before_title)):
            erase(element)
    sweep(root)


def _may_be_content(element: Element, titles: list[Element], much_prose: int) -> bool:
    """Whether to keep an element that is named like a menu: it may be a section on navigation, or hold the title."""
    if element.tag in (*HEADINGS, "section", "a", "span") or "section" in element.get("class", ""):
        return True
    return (bool(titles) and titles == list(element.iter("h1"))) or link_share(element)[2] > much_prose


def _is_banner(header: Element, root: Element) -> bool:
    """A header of the whole body is the site's, unless its heading is just what the page is called."""
    if root.tag != "html" or is_inside(header, "article", "section"):
        return False
    return set(map(plain_text, root.iterfind("head/title"))).isdisjoint(map(plain_text, header.iter("h1")))


def _is_navigation_line(element: Element) -> bool:
    """A line such as "You are here: …" or "Previous | Up | Next"."""
    if element.tag not in ("p", "div", "td") or len(element) > 12:
        return False
    if any(holds(child, "p", "div", *HEADINGS) for child in element) or len(text := plain_text(element)) > 160:
        return False
    links = element.findall("a[@href]")
    if not links or not (_NAVIGATION_WORD.match(text) or any(link.get("rel") in ("next", "prev") for link in links)):
        return bool(_STAMP.fullmatch(text))
    unlinked = "".join([element.text or "", *(child.tail or "" for child in element)])
    return text.lower().startswith("you are here") or not any(map(str.isalpha, _NAVIGATION_WORD.sub("", unlinked)))


def _is_menu(element: Element, before_title: bool) -> bool:
    """Links before the title, to the page's own sections, or in a box. A list of links in the text is kept."""
    links = [link.get("href", "") for link in element.iter("a") if link.get("href")]
    if len(links) < 2 or holds(element, "h1", "pre", "th"):
        return False
    is_box = element.tag in ("div", "aside") and not holds(element, "h2")
    is_contents = element.tag in ("ul", "ol") and all(link.startswith("#") for link in links)
    if not (before_title or is_contents or is_box):
        return False
    _, linked, other = link_share(element)
    return other < min(40, linked / (1 if before_title else 3))


def refuse_by_markup(document: Document, path: str) -> None:
    """Raises for a page that says of itself that it is not one of the book's."""
    if document.value("meta[name=askbook]", "content").lower() in ("ignore", "false", "noindex"):
        raise Withdrawn("it opts out")
    if document.first(".theme-unlisted-banner") is not None:
        raise Withdrawn("it is unlisted")
    for meta in document.select("meta[http-equiv]"):
        is_refresh = meta.get("http-equiv", "").lower() == "refresh" and "url" in meta.get("content", "").lower()
        if is_refresh and not is_inside(meta, "noscript"):
            raise Withdrawn("a redirect")
    if _GENERATED_INDEX.fullmatch(posixpath.basename(key_of(path))):
        raise NotAPage("an index")


def clutter_kind(root: Element, path: str, title: str, searchable: bool) -> str | None:
    """What the page is, judged by its content once that is cleaned; None for a page of the book.

    A name is never enough, since a chapter may be called `search`.
    """
    names = key_of(path).lower().split("/")
    links, linked, prose = link_share(root)
    if links >= 10 and prose < linked / 4 and (prose < _LITTLE_PROSE or _CONTENTS_TITLE.fullmatch(title)):
        return "a list of links"
    if prose >= _LITTLE_PROSE:
        return None
    is_top, is_titled_so = len(names) == 1, bool(_NOT_FOUND.match(title))
    if (names[-1] == "404" and (is_top or is_titled_so)) or (is_top and is_titled_so and prose < _LITTLE_PROSE / 3):
        return "the 404 page"
    if searchable and (names[-1] == "search" or _SEARCH_TITLE.fullmatch(title)):
        return "the search page"
    if linked > prose / 2 and (_TAG_TITLE.fullmatch(title) or "tags" in names or "tag" in names):
        return "a tag page"
    if (linked > prose and _CONTENTS_TITLE.fullmatch(title)) or (links and prose <= len(title)):
        return "a list of links"
    opening = next(map(raw_text, root.iter("p")), "") if root.find(".//a[@href]") is not None else ""
    has_moved = _WITHDRAWN.search(opening) and re.search(r"\b(page|edition|chapter|document|content)\b", opening)
    return "a redirect" if has_moved or _SCRIPT_REDIRECT.match(title) else None
