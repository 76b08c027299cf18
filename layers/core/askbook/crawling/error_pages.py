"""Recognises what a server sends, with status 200, in place of a page that it cannot give."""

import re
from urllib.parse import unquote

from askbook.crawling.urls import page_key, path_of
from askbook.reading.formats.html.navigation import link_share
from askbook.reading.formats.html.tree import Document, erase, plain_text, sweep
from askbook.reading.sources.limits import Budget
from askbook.settings.reading import ReadingSettings

# A page with more prose than this is taken for a real chapter, even if it is about errors or signing in.
_LITTLE_PROSE = 250
_ERROR = (
    r"[45]\d\d\b(?! \w)|(page|document|file|article) (was )?not found|not found$|an error (has )?occurred"
    r"|(internal )?server error|service (is )?(temporarily )?unavailable|bad gateway|access denied|forbidden$"
    r"|(site )?(is )?(down for|under) maintenance|something went wrong|just a moment|too many requests"
)
_ERROR_TITLE = re.compile(rf"\W*((oops|sorry|error)\W+)?([45]\d\d )?({_ERROR})", re.IGNORECASE)
_TITLES = re.compile(r"<(?:title|h1|h2)\b[^<>]{0,300}>(?:<[^<>]{0,300}>|\s){0,9}([^<]{1,200})", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(r"""<input\b[^<>]{0,500}type=["']?password""", re.IGNORECASE)
_SIGN_IN_PATH = re.compile(r"/(\w+[-_])?(log[-_]?[io]n|sign[-_]?in|sso|o?auth\w*)(\.\w+)?(/|$)", re.IGNORECASE)
_SHORT_PAGE = 1000


def stand_in(html: str, asked: str, reached: str, settings: ReadingSettings) -> str | None:
    """Why the reply is not the page that was asked for, if it is not. `reached` is where the redirects ended."""
    if page_key(asked) != page_key(reached) and _leads_to_sign_in(asked, reached):
        return f"it redirects to a sign-in page, {path_of(reached)}"
    if re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', html):
        return "the site answered with JSON"
    titles = [*(title.strip() for title in _TITLES.findall(html)[:3]), re.sub("<[^<>]*>", "", html[:_SHORT_PAGE])]
    if any(map(_ERROR_TITLE.match, titles)):
        reason = "the site answered with an error page"
    elif _PASSWORD_FIELD.search(html):
        reason = "the site answered with a sign-in page"
    else:
        return None
    return reason if _is_about_nothing_else(html, settings) else None


def _leads_to_sign_in(asked: str, reached: str) -> bool:
    """Whether the address is a sign-in page's: its path says so, or its query holds the page to return to."""
    path, query = path_of(asked), unquote(reached.partition("?")[2])
    is_named = _SIGN_IN_PATH.search(path_of(reached)) and not _SIGN_IN_PATH.search(path)
    return bool(is_named) or (len(path) > 1 and path in query)


def _is_about_nothing_else(html: str, settings: ReadingSettings) -> bool:
    document = Document(html, Budget(settings))
    for element in list(document.root.iter("head", "script", "style", "nav", "footer", "aside")):
        erase(element)
    sweep(document.root)
    main = document.first("main, [role=main], article")
    content = document.root if main is None or not plain_text(main) else main
    return link_share(content)[2] < _LITTLE_PROSE and content.find(".//pre") is None
