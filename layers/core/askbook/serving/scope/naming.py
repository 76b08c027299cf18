"""Finds the pages and sections that a path, a URL or a name such as "Chapter 3" stands for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from askbook.errors import RequestError
from askbook.models.outline import Outline, OutlinePage, page_being_read
from askbook.models.vectors import common
from askbook.retrieval.places import find_place
from askbook.text.addresses import page_address


class PagePart(NamedTuple):
    """A page, or one section of it."""

    page: OutlinePage
    positions: range


class PageNames:
    def __init__(self, pages: Sequence[OutlinePage]) -> None:
        self._pages = pages

    def parts(self, name: str) -> list[PagePart]:
        """By the closest kind of match that finds anything."""
        name = name.strip()
        for pages in self._matches(name):
            if pages:
                fragment = unquote(name.partition(":~:")[0].partition("#")[2])
                section = next(filter(None, (_section(page, fragment) for page in pages if fragment)), None)
                return [section] if section else [PagePart(page, page.positions) for page in pages]
        if place := find_place(name, Outline(pages=tuple(self._pages))):
            return [
                PagePart(page, part) for page in place.pages for part in common((page.positions,), place.ranges) or ()
            ]
        raise RequestError(f"No page or folder of the book is called {name[:200]!r}. GET /outline lists the pages.")

    def page_at(self, url: str) -> OutlinePage | None:
        return page_being_read(url, self._pages) or self._by_url.get(route_of(url))

    def _matches(self, name: str) -> Iterator[list[OutlinePage]]:
        path, route = name.replace("\\", "/").removeprefix("./"), route_of(name.replace("\\", "/").removeprefix("./"))
        yield [page for page in self._pages if page.path == path]
        yield [page for page in self._pages if name.casefold() in map(str.casefold, page.place)]
        if name:
            yield [page for page, routes in self._routes if any(own.startswith(route) for own in routes)]
            # The folder may be given without the folders above it, or the URL with a base that the book does not know.
            yield [page for page, routes in self._routes if any(route in own for own in routes)]
            yield [page for page, (_, own) in self._routes if own != "/" and route.endswith(own)]

    @cached_property
    def _routes(self) -> list[tuple[OutlinePage, tuple[str, str]]]:
        return [(page, (route_of(page.path), route_of(page.url))) for page in self._pages]

    @cached_property
    def _by_url(self) -> dict[str, OutlinePage]:
        return {url: page for page, (_, url) in reversed(self._routes)}


def route_of(url: str) -> str:
    """The same for every spelling of a page's URL. It has a slash at each end, so that only whole names match."""
    return page_address(url).removeprefix("page ").rstrip("/") + "/"


def _section(page: OutlinePage, fragment: str) -> PagePart | None:
    """The outermost heading that the fragment leads to, with all that is under it."""
    named = [heading for heading in page.headings if unquote(heading.url.partition("#")[2]) == fragment]
    if not named:
        return None
    first = min(named, key=lambda heading: heading.level)
    after = page.headings[page.headings.index(first) + 1 :]
    stop = next((later.position for later in after if later.level <= first.level), page.stop)
    return PagePart(page, range(first.position, stop))
