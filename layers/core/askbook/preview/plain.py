"""Plain, readable pages for a source that is not a built site."""

from collections.abc import Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from askbook.models.book import Page
from askbook.preview.markup import block_html, inline_html


def plain_page(url: str, pages: Sequence[Page]) -> str:
    """The pages at `url`, with links to the rest of the book. The chapters of an EPUB all have one URL."""
    shown = [number for number, page in enumerate(pages) if page.url == url]
    articles = [
        f'<article id="askbook-{number}">{"".join(map(block_html, pages[number].blocks))}</article>' for number in shown
    ]
    turns = [
        _link(pages[number], "", f' rel="{relation}"')
        for number, relation in ((shown[0] - 1, "prev"), (shown[-1] + 1, "next"))
        if 0 <= number < len(pages)
    ]
    contents = [
        _link(
            page,
            f"#askbook-{number}" if number and pages[number - 1].url == page.url else "",
            ' aria-current="page"' if shown == [number] else "",
        )
        for number, page in enumerate(pages)
    ]
    return _template().substitute(
        title=escape(pages[shown[0]].title),
        content=f'{"".join(articles)}<p class="turns">{"".join(turns)}</p>',
        contents=f'<nav aria-label="Contents">{"".join(contents)}</nav>',
    )


def bare_page() -> str:
    """Somewhere to use the widget when the book's pages are not on this machine."""
    content = (
        "<h1>askbook</h1><p>Press <b>Ask the book</b> to question the live edition.</p>"
        "<p>To read the book here as well, give its folder or file: <code>askbook serve SOURCE</code>. "
        'The API is described in <a href="/openapi.json">openapi.json</a>.</p>'
    )
    return _template().substitute(title="askbook", content=content, contents="")


def _link(page: Page, fragment: str, attributes: str) -> str:
    return f'<a href="{escape(page.url)}{fragment}"{attributes}>{inline_html(page.title)}</a>'


@cache
def _template() -> Template:
    return Template(Path(__file__).with_name("page.html").read_text("utf-8"))
