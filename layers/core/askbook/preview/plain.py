"""Plain, readable pages for a source that is not a built site."""

from collections.abc import Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from askbook.models.book import Page
from askbook.preview.markup import block_html, inline_html


def plain_page(page: Page, pages: Sequence[Page]) -> str:
    """One page, with links to the others of its book."""
    position = next(number for number, other in enumerate(pages) if other is page)
    turns = [
        _link(pages[number], f' rel="{relation}"')
        for number, relation in ((position - 1, "prev"), (position + 1, "next"))
        if 0 <= number < len(pages)
    ]
    contents = (_link(other, ' aria-current="page"' if other is page else "") for other in pages)
    return _template().substitute(
        title=escape(page.title),
        content="\n".join([*map(block_html, page.blocks), f'<p class="turns">{"".join(turns)}</p>']),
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


def _link(page: Page, attributes: str) -> str:
    return f'<a href="{escape(page.url)}"{attributes}>{inline_html(page.title)}</a>'


@cache
def _template() -> Template:
    return Template(Path(__file__).with_name("page.html").read_text("utf-8"))
