"""Plain, readable pages for a source that is not a built site, and the server's own few pages."""

from collections.abc import Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from askbook.models.book import Page
from askbook.preview.chapters import Article
from askbook.preview.markup import inline_html


class _Entry(NamedTuple):
    title: str
    href: str


def plain_page(chapters: Sequence[Article], pages: Sequence[Page]) -> str:
    """The chapters that share one URL, with links to the rest of the book's `pages`."""
    url, is_whole = chapters[0].url, len(chapters) == 1
    own = [_Entry(one.title, url if is_whole else f"{url}#askbook-{number}") for number, one in enumerate(chapters)]
    others = _entries(pages)
    first = [entry.href for entry in others].index(url)
    entries = [*others[:first], *own, *others[first + 1 :]]
    articles = [
        f"<article>{chapter.html}{_turns(entries, first + number)}</article>" for number, chapter in enumerate(chapters)
    ]
    if not is_whole:
        # Browsers and the widget open a <details> to reach what a link points to, and one name keeps only one open.
        articles = [
            f'<details name="chapter" id="askbook-{number}"{"" if number else " open"}>'
            f"<summary>{escape(chapters[number].title)}</summary>{article}</details>"
            for number, article in enumerate(articles)
        ]
    return _page(chapters[0].title, "".join(articles), entries, current=first)


def missing_page(pages: Sequence[Page]) -> str:
    content = '<h1>Page not found</h1><p>The book has no page here. <a href="/">Go to its start.</a></p>'
    return _page("Page not found", content, _entries(pages))


def bare_page() -> str:
    """Somewhere to use the widget when the book's pages are not on this machine."""
    content = (
        "<h1>askbook</h1><p>Press <b>Ask the book</b> to question the live edition.</p>"
        "<p>To read the book here as well, give its folder or file: <code>askbook serve SOURCE</code>. "
        'The API is described in <a href="/openapi.json">openapi.json</a>.</p>'
    )
    return _page("askbook", content)


def sign_in_page(wanted: str, problem: str) -> str:
    alert = f'<p role="alert">{escape(problem)}</p>' if problem else ""
    field = f'<label>{escape(wanted)} <input type="password" required autofocus></label>'
    form = f'<form id="sign-in">{field} <button>Sign in</button></form>'
    return _page("Sign in", f"<h1>This book is for enrolled readers</h1>{alert}{form}")


def notice_page(text: str) -> str:
    return _page("askbook", f"<h1>The page cannot be shown now</h1><p>{escape(text)}</p>")


def _entries(pages: Sequence[Page]) -> list[_Entry]:
    """One for each URL."""
    titles: dict[str, str] = {}
    for page in pages:
        titles.setdefault(page.url, page.title)
    return [_Entry(title, url) for url, title in titles.items()]


def _turns(entries: Sequence[_Entry], place: int) -> str:
    near = ((place - 1, "prev"), (place + 1, "next"))
    links = (_link(entries[index], f' rel="{relation}"') for index, relation in near if 0 <= index < len(entries))
    return f'<p class="turns">{"".join(links)}</p>'


def _page(title: str, content: str, entries: Sequence[_Entry] = (), current: int | None = None) -> str:
    links = "".join(_link(entry, ' aria-current="page"' * (index == current)) for index, entry in enumerate(entries))
    contents = f'<nav aria-label="Contents"><details><summary>Contents</summary>{links}</details></nav>'
    return _template().substitute(title=escape(title), content=content, contents=contents if entries else "")


def _link(entry: _Entry, attributes: str) -> str:
    return f'<a href="{escape(entry.href)}"{attributes}>{inline_html(entry.title, with_links=False)}</a>'


@cache
def _template() -> Template:
    return Template(Path(__file__).with_name("page.html").read_text("utf-8"))
