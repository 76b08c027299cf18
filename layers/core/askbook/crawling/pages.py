"""What a downloaded page is: where it leads, and whether it only stands in for a page that the server cannot give."""

import re
from collections.abc import Iterable
from itertools import islice
from urllib.parse import unquote

from askbook.crawling.urls import normalise, page_key, path_of, without_query
from askbook.reading.formats.html.navigation import link_share
from askbook.reading.formats.html.styles import imports_of, style_elements
from askbook.reading.formats.html.tree import Document, erase, holds, plain_text, raw_text, sweep

_REFRESH_TARGET = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)
# A page with more prose than this is taken for a real chapter, even if it is about errors or signing in.
_LITTLE_PROSE = 250
_ERROR = (
    r"[45]\d\d\b(?! \w)|(page|document|file|article) (was )?not found|not found$|an error (has )?occurred"
    r"|(internal )?server error|service (is )?(temporarily )?unavailable|bad gateway|access denied|forbidden$"
    r"|(site )?(is )?(down for|under) maintenance|something went wrong|just a moment|too many requests"
)
_ERROR_TITLE = re.compile(rf"\W*((oops|sorry|error)\W+)?([45]\d\d )?({_ERROR})", re.IGNORECASE)
_SIGN_IN_PATH = re.compile(r"/(\w+[-_])?(log[-_]?[io]n|sign[-_]?in|sso|o?auth\w*)(\.\w+)?(/|$)", re.IGNORECASE)


class Links:
    """`parts` are the targets of frames and meta refreshes. No sitemap lists them, so they are always followed."""

    def __init__(self, document: Document, url: str) -> None:
        base = normalise(document.value("base[href]", "href"), url) or url
        canonical = document.value("link[rel~=canonical]", "href")
        self.canonical = normalise(canonical, base) if canonical else None
        self.pages = addresses((link.get("href") for link in document.select("link[rel~=next], a, area")), base)
        refreshes = (meta for meta in document.root.iter("meta") if meta.get("http-equiv", "").lower() == "refresh")
        targets = [target for meta in refreshes for target in _REFRESH_TARGET.findall(meta.get("content", ""))]
        self.parts = addresses([*targets, *(frame.get("src") for frame in document.root.iter("iframe", "frame"))], base)
        sheets = (
            link for sheet in style_elements(document) for link in (sheet.get("href"), *imports_of(sheet.text or ""))
        )
        self.styles = addresses(sheets, base)


def addresses(references: Iterable[str | None], base: str) -> list[str]:
    """Queries are dropped: on a book's site they choose a tab, a search or a theme, and are endless in number."""
    distinct = dict.fromkeys(reference.partition("#")[0] for reference in references if reference)
    return list(dict.fromkeys(without_query(url) for reference in distinct if (url := normalise(reference, base))))


def stand_in(document: Document, asked: str, reached: str) -> str | None:
    """Why the reply is not the page that was asked for, if it is not. `reached` is where the redirects ended."""
    if page_key(asked) != page_key(reached) and _leads_to_sign_in(asked, reached):
        return f"it redirects to a sign-in page, {path_of(reached)}"
    opening = raw_text(document.root)[:200].strip()
    if re.match(r'\{\s*["}]|\[\s*[{\]]', opening) and not holds(document.root, "title", "script", "pre", "h1"):
        return "the site answered with JSON"
    titles = map(plain_text, islice(document.root.iter("title", "h1", "h2"), 3))
    if any(map(_ERROR_TITLE.match, [*titles, opening])):
        reason = "the site answered with an error page"
    elif document.first("input[type=password]") is not None:
        reason = "the site answered with a sign-in page"
    else:
        return None
    return reason if _is_about_nothing_else(document) else None


def _leads_to_sign_in(asked: str, reached: str) -> bool:
    """Whether the address is a sign-in page's: its path says so, or its query holds the page to return to."""
    path, query = path_of(asked), unquote(reached.partition("?")[2])
    is_named = _SIGN_IN_PATH.search(path_of(reached)) and not _SIGN_IN_PATH.search(path)
    return bool(is_named) or (len(path) > 1 and path in query)


def _is_about_nothing_else(document: Document) -> bool:
    for element in list(document.root.iter("head", "script", "style", "nav", "footer", "aside")):
        erase(element)
    sweep(document.root)
    main = document.first("main, [role=main], article")
    content = document.root if main is None or not plain_text(main) else main
    return link_share(content)[2] < _LITTLE_PROSE and not holds(content, "pre")
