"""An edition's pages and headings in reading order, with the chunks that each covers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from urllib.parse import unquote

from askbook.models.base import Frozen
from askbook.models.book import Chunk

# Under this path of the API is each page of the live edition, by its own path.
READ = "/read/"
PART = re.compile(r"part\b", re.IGNORECASE)
_READ_URL = re.compile(rf"(?:https?://[^/]*)?{READ}([^?#]+)")
_SHEET = re.compile(r"#page=(\d{1,9})$")
# A longer PDF is a book, in which "this page" means a chapter.
_LONGEST_HANDOUT = 20


class Heading(Frozen):
    """`level` is its depth in the page, where the title is 1. `position` is that of its first chunk."""

    text: str
    level: int
    url: str
    position: int


class OutlinePage(Frozen):
    """A page, whose chunks have the positions from `start` up to `stop`.

    `version` and `locale` are empty for the current version and the default locale. `links` are the paths of the pages
    that it links to. `opens_at` and `hints_only` are what the book's settings say of it.
    """

    path: str
    url: str
    title: str
    place: tuple[str, ...] = ()
    version: str = ""
    locale: str = ""
    links: tuple[str, ...] = ()
    opens_at: datetime | None = None
    hints_only: bool = False
    start: int = 0
    stop: int = 0
    headings: tuple[Heading, ...] = ()

    @property
    def positions(self) -> range:
        return range(self.start, self.stop)


class Outline(Frozen):
    pages: tuple[OutlinePage, ...] = ()


def build_outline(chunks: Iterable[Chunk], known: Iterable[OutlinePage]) -> Outline:
    """Positions and headings come from the chunks, and the rest from the `known` page of the same path."""
    by_path = {page.path: page for page in known}
    pages = []
    for path, group in groupby(chunks, key=lambda chunk: chunk.path):
        own = list(group)
        found = {"start": own[0].position, "stop": own[-1].position + 1, "headings": tuple(_headings(own))}
        pages.append(by_path[path].model_copy(update=found))
    return Outline(pages=tuple(pages))


def chapters_of(page: OutlinePage) -> list[Heading]:
    """The outermost headings, and within a part of the book the next ones too."""
    chapters, in_part = [], False
    for heading in page.headings:
        if heading.level == 2:
            in_part = bool(PART.match(heading.text))
        if heading.level == 2 or (heading.level == 3 and in_part):
            chapters.append(heading)
    return chapters


def sheet_number(url: str) -> int:
    """The printed page of a PDF that the URL leads to, or else 0."""
    return int(match[1]) if (match := _SHEET.search(url)) else 0


def page_being_read(url: str | None, pages: Iterable[OutlinePage]) -> OutlinePage | None:
    """The page that an address under `/read` shows. Of a long PDF, only the chapter that holds its `#page=`."""
    if not (url and (address := _READ_URL.match(url))):
        return None
    path = unquote(address[1]).strip("/")
    page = next((page for page in pages if path in (page.path, unquote(page.path).strip("/"))), None)
    if page is None or not page.headings or sheet_number(page.headings[-1].url) <= _LONGEST_HANDOUT:
        return page
    chapters = chapters_of(page)
    begun = [chapter for chapter in chapters if 0 < sheet_number(chapter.url) <= sheet_number(url)]
    if not begun:
        return page
    start = begun[-1].position
    stop = next((chapter.position for chapter in chapters if chapter.position > start), page.stop)
    headings = tuple(heading for heading in page.headings if start <= heading.position < stop)
    return page.model_copy(update={"title": begun[-1].text, "start": start, "stop": stop, "headings": headings})


def _headings(chunks: Sequence[Chunk]) -> Iterator[Heading]:
    """Every heading but the page's title."""
    before: tuple[str, ...] = ()
    for chunk in chunks:
        trail = chunk.section[1:] if chunk.section[:1] == (chunk.title,) else chunk.section
        for depth, text in enumerate(trail, start=1):
            if trail[:depth] != before[:depth]:
                yield Heading(text=text, level=depth + 1, url=chunk.url, position=chunk.position)
        before = trail
