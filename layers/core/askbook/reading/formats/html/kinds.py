"""Recognises search, tag, 404 and redirect pages. A name is never enough: a chapter may be called `search`."""

import posixpath
import re

from askbook.reading.formats.html.navigation import link_share
from askbook.reading.formats.html.tree import Document, Element, is_inside, raw_text
from askbook.reading.plan import NotAPage, Withdrawn
from askbook.reading.routes import key_of

_LITTLE_PROSE = 400
_GENERATED_INDEX = re.compile(r"genindex(-.+)?|py-modindex|modindex")
_NOT_FOUND = re.compile(r"\W*(error\W*)?(404\b|(page|document|file) not found)", re.IGNORECASE)
_SEARCH_TITLE = re.compile(r"search( results| page| the \w+)?", re.IGNORECASE)
_TAG_TITLE = re.compile(r"(all )?tags|tag index|tag: .*|.*\btagged\b.*", re.IGNORECASE)
_CONTENTS_TITLE = re.compile(r"(table of )?contents|index|navigation|site ?map", re.IGNORECASE)
_SCRIPT_REDIRECT = re.compile(r"redirect(ing)?\b|(page |this page has )?moved\b", re.IGNORECASE)
_WITHDRAWN = re.compile(r"no longer (distributed|maintained|available)|has (been )?moved", re.IGNORECASE)


def refuse_by_markup(document: Document, path: str) -> None:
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


def kind_by_name(path: str) -> str | None:
    """What the page's name says it is. This only words the reason for a page that is already left out."""
    names = key_of(path).lower().split("/")
    if "tags" in names or "tag" in names:
        return "a tag page"
    return {"404": "the 404 page", "search": "the search page", "toc": "a list of links"}.get(names[-1])


def clutter_kind(root: Element, path: str, title: str, searchable: bool) -> str | None:
    """What the page is, judged by its content once that is cleaned; None for a page of the book."""
    name = posixpath.basename(key_of(path)).lower()
    links, linked, prose = link_share(root)
    if links >= 10 and prose < linked / 4 and (prose < _LITTLE_PROSE or _CONTENTS_TITLE.fullmatch(title)):
        return "a list of links"
    if prose >= _LITTLE_PROSE:
        return None
    is_top, is_titled_so = "/" not in key_of(path), bool(_NOT_FOUND.match(title))
    if (name == "404" and (is_top or is_titled_so)) or (is_top and is_titled_so and prose < _LITTLE_PROSE / 3):
        return "the 404 page"
    if searchable and (name == "search" or _SEARCH_TITLE.fullmatch(title)):
        return "the search page"
    if linked > prose / 2 and (_TAG_TITLE.fullmatch(title) or kind_by_name(path) == "a tag page"):
        return "a tag page"
    if (linked > prose and _CONTENTS_TITLE.fullmatch(title)) or (links and prose <= len(title)):
        return "a list of links"
    opening = next(map(raw_text, root.iter("p")), "") if root.find(".//a[@href]") is not None else ""
    has_moved = _WITHDRAWN.search(opening) and re.search(r"\b(page|edition|chapter|document|content)\b", opening)
    return "a redirect" if has_moved or _SCRIPT_REDIRECT.match(title) else None
