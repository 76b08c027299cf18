"""The whole HTML of each kind of page."""

import json
import posixpath
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote, urlsplit

from askbook.editions.files import StoredPage
from askbook.editions.instructor_notes import NOTES_PATH
from askbook.errors import Unauthorized
from askbook.models.language import language_code
from askbook.models.outline import READ, OutlinePage, chapters_of
from askbook.pages.content import open_pages, sheets_of, visible_page
from askbook.pages.markup import Markup, inline_html
from askbook.reading.routes import Locator, is_external, key_of, path_of_url, target_of
from askbook.serving.live import OpenEdition
from askbook.widget.assets import asset

_RIGHT_TO_LEFT = ("ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")
_DOCUMENT = """<!doctype html>
<html lang="{language}" dir="{direction}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/widget/pages.css">
<script type="module" src="/widget/pages.js"></script>
</head>
<body><div id="askbook-page" class="{kind}" data-book="{book}" data-address="{address}">{content}</div></body>
</html>
"""


def chat_page(live: OpenEdition, now: datetime) -> str:
    """The book's contents. The script opens the assistant beside them."""
    edition, pages = live.edition, live.contents.view(now=now).outline.pages
    title, words = edition.title or edition.book, _words(edition.language)
    own = [page for page in pages if page.path != NOTES_PATH]
    contents = _contents(edition.book, pages, own[0] if len(own) == 1 else None)
    content = f'<main><h1>{_title(title)}</h1><nav aria-label="{words["contents"]}">{contents}</nav></main>'
    return _document("chat", title, content, edition.language, edition.book, f"/chat?book={edition.book}")


def read_page(live: OpenEdition, page: OutlinePage, now: datetime, as_text: bool) -> str:
    """A PDF is shown as it is printed, unless the reader asks for it `as_text`."""
    book, shown = live.edition.book, visible_page(live, page)
    # A template's `lang="en"` is often left as it is in a book in another language.
    language = page.locale or (language_code(shown.language) not in ("", "en") and shown.language)
    language = language or live.edition.language
    words, address = _words(language), _address(book, page)
    markup = Markup(book, _linker(live, page, now))
    text = _printed(shown, markup) if shown.pdf and not as_text else markup.html(shown.blocks)
    if shown.pdf:
        other, name = (address, "asPrinted") if as_text else (f"{address}&text=1", "asText")
        text = f'<p class="views"><a href="{escape(other)}">{words[name]}</a></p>{text}'
    if page.hints_only:
        text += f'<p class="note">{words["hintsOnly"]}</p>'
    pages = live.contents.view(page_url=address, now=now).outline.pages
    at = next((number for number, one in enumerate(pages) if one.path == page.path), 0)
    near = [(pages[at + step], rel) for step, rel in ((-1, "prev"), (1, "next")) if 0 <= at + step < len(pages)]
    turns = "".join(_link(_address(book, one), one.title, f' rel="{rel}"') for one, rel in near)
    content = _beside_contents(live, pages, page, words, f'<article>{text}</article><p class="turns">{turns}</p>')
    return _document("read", page.title, content, language, book, address + "&text=1" * as_text)


def missing_page(live: OpenEdition, now: datetime) -> str:
    """The same for a page that is hidden and for one that does not exist."""
    edition, words = live.edition, _words(live.edition.language)
    pages = live.contents.view(now=now).outline.pages
    content = _beside_contents(live, pages, None, words, f"<h1>{words['noPage']}</h1>")
    return _document("read", words["noPage"], content, edition.language, edition.book)


def sign_in_page(refusal: Unauthorized, was_tried: bool, language: str = "en") -> str:
    """It holds nothing of the book. The script asks for the same address again, with the reader's credential."""
    translation = asset(f"{language}.json")
    if translation is None:
        return sign_in_page(refusal, was_tried)
    words = {key: escape(str(text)) for key, text in json.loads(translation.body).items()}
    field = '<input name="code" type="password" autocomplete="off" dir="ltr" required>'
    name = words["code"] if "code" in refusal.methods else "Token"
    form = f'<form id="sign-in"><label>{name} {field}</label><button>{words["signIn"]}</button></form>'
    advice = f"<p>{_words(language)['fromCourse']}</p>" if "code" not in refusal.methods else ""
    problem = f'<p role="alert" lang="en" dir="ltr">{escape(str(refusal))}</p>' if was_tried else ""
    content = f"<main><h1>{words['enrolledOnly']}</h1>{problem}{advice}{form}</main>"
    return _document("sign-in", "askbook", content, language)


def notice_page(title: str, text: str) -> str:
    return _document("notice", title, f"<main><h1>{escape(title)}</h1><p>{escape(text)}</p></main>", "en")


def _document(kind: str, title: str, content: str, language: str, book: str = "", address: str = "") -> str:
    direction = "rtl" if language.partition("-")[0] in _RIGHT_TO_LEFT else "ltr"
    texts = {"title": title.replace("`", ""), "language": language, "book": book, "address": address}
    escaped = {name: escape(text) for name, text in texts.items()}
    return _DOCUMENT.format(kind=kind, content=content, direction=direction, **escaped)


def _printed(page: StoredPage, markup: Markup) -> str:
    """Each sheet holds its text until the script has drawn it."""
    sheets = sheets_of(page)
    drawn = (
        f'<section class="sheet" id="page={number}">{markup.html(sheets.get(number, ()))}</section>'
        for number in range(1, max(sheets, default=1) + 1)
    )
    return f'{markup.html(sheets.get(0, ()))}<div class="printed">{"".join(drawn)}</div>'


def _beside_contents(
    live: OpenEdition, pages: Sequence[OutlinePage], current: OutlinePage | None, words: dict[str, str], main: str
) -> str:
    book, name = live.edition.book, words["contents"]
    home = _link(f"/chat?book={book}", live.edition.title or book, ' class="home"')
    contents = f"<details><summary>{name}</summary>{_contents(book, pages, current)}</details>"
    return f'<nav aria-label="{name}">{home}{contents}</nav><main tabindex="-1">{main}</main>'


def _contents(book: str, pages: Sequence[OutlinePage], current: OutlinePage | None) -> str:
    """The `current` page is listed with its chapters or sections."""
    items = []
    for part, own in groupby(pages, key=lambda page: page.place[:-1][:1]):
        items += [f'<li class="part">{escape(name)}</li>' for name in part]
        for page in own:
            address, is_current = _address(book, page), current is not None and page.path == current.path
            headings = chapters_of(page) if is_current else []
            links = (_link(f"{address}#{heading.url.partition('#')[2]}", heading.text) for heading in headings)
            inner = "".join(f"<li>{link}</li>" for link in links)
            link = _link(address, page.title, ' aria-current="page"' * is_current)
            items.append(f"<li>{link}<ol>{inner}</ol></li>" if inner else f"<li>{link}</li>")
    return f"<ol>{''.join(items)}</ol>"


def _linker(live: OpenEdition, here: OutlinePage, now: datetime) -> Callable[[str], str | None]:
    """A link to a page that is not open, or to a file that is no page, leads nowhere."""
    pages = {page.path: page for page in open_pages(live, now)}
    names = [(key_of(name), path) for path, page in pages.items() for name in (path, path_of_url(page.url))]
    locator, site = Locator(names), live.edition.site

    def link_to(href: str) -> str | None:
        if is_external(href) and not (site and href.startswith(site)):
            return href if href.lower().startswith(("https://", "http://", "mailto:")) else None
        beside = (here.path, posixpath.join("/", urlsplit(here.url).path))
        found = filter(None, (locator.find(target_of(href, page)) for page in beside))
        path = next(found, None) if path_of_url(href) else here.path
        fragment = href.partition("#")[2]
        return path and _address(live.edition.book, pages[path]) + f"#{fragment}" * bool(fragment)

    return link_to


def _address(book: str, page: OutlinePage) -> str:
    return f"{READ}{quote(page.path.lstrip('/'), safe='/%' if page.path.startswith('/') else '/')}?book={book}"


def _link(address: str, title: str, attributes: str = "") -> str:
    return f'<a href="{escape(address)}"{attributes}>{_title(title)}</a>'


def _title(text: str) -> str:
    return inline_html(text, with_links=False)


def _words(language: str) -> dict[str, str]:
    return _translations().get(language_code(language) or "") or _translations()["en"]


@cache
def _translations() -> dict[str, dict[str, str]]:
    return dict(json.loads(Path(__file__).with_name("words.json").read_text("utf-8")))
