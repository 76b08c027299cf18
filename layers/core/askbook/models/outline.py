"""An edition's pages and headings in reading order, with the chunks that each covers."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby

from askbook.models.base import Frozen
from askbook.models.book import Chunk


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


def _headings(chunks: Sequence[Chunk]) -> Iterator[Heading]:
    """Every heading but the page's title."""
    before: tuple[str, ...] = ()
    for chunk in chunks:
        trail = chunk.section[1:] if chunk.section[:1] == (chunk.title,) else chunk.section
        for depth, text in enumerate(trail, start=1):
            if trail[:depth] != before[:depth]:
                yield Heading(text=text, level=depth + 1, url=chunk.url, position=chunk.position)
        before = trail
