"""Finds the part of the book that a request names, from the outline alone."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from askbook.languages import Analyzer, study
from askbook.models.outline import Outline, OutlinePage
from askbook.retrieval.interpreting import Query
from askbook.text.addresses import NAMED_PLACE, page_address, place_address

_SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)+\b")


@dataclass(frozen=True)
class Place:
    """Whole pages, or one `section` of a page. `has_namesakes` when other places have the same number."""

    pages: tuple[OutlinePage, ...]
    section: range | None = None
    has_namesakes: bool = False

    @property
    def ranges(self) -> tuple[range, ...]:
        return tuple(page.positions for page in self.pages) if self.section is None else (self.section,)

    def holds(self, position: int) -> bool:
        return any(position in positions for positions in self.ranges)


def find_place(words: str, query: Query, outline: Outline, analyzer: Analyzer) -> Place | None:
    """The place that the words name by number, by title or as "this chapter". None if they name a topic.

    No words mean the page being read, or else the whole book.
    """
    here = current_page(query, outline)
    if numbered := [address for address in query.places if address.split()[0] not in ("page", "first")]:
        return _numbered(numbered, outline, here, lambda title: len({*query.subject} & {*analyzer.terms(title)}))
    if study.WHOLE_BOOK.fullmatch(words):
        return Place(outline.pages)
    if this := study.THIS_PLACE.fullmatch(words):
        if here:
            return _around(here, (this["kind"] or "").capitalize(), outline)
        return None if this["kind"] else Place(outline.pages)
    titled = _titled(analyzer.key(study.PLACE_WORDS.sub("", words)), outline, here, analyzer)
    # The query may have matched a title more loosely.
    named = (page for page in outline.pages if page != here and page_address(page.url) in query.places)
    return titled or next((_opened_by(page, outline) for page in named), None)


def current_page(query: Query, outline: Outline) -> OutlinePage | None:
    return next((page for page in outline.pages if page_address(page.url) == query.page), None)


def chapter_around(place: Place, outline: Outline) -> Place | None:
    """The page or chapter that holds the place and is larger than it, if there is one."""
    page = place.pages[0]
    chapter = _around(page, "Chapter", outline)
    return chapter if len(place.pages) == 1 and chapter.ranges != place.ranges else None


def sections_of(page: OutlinePage) -> Iterator[tuple[str, range]]:
    """Each heading, with the positions of all that is under it."""
    for number, heading in enumerate(page.headings):
        ends = (later.position for later in page.headings[number + 1 :] if later.level <= heading.level)
        yield heading.text, range(heading.position, next(ends, page.stop))


def _around(page: OutlinePage, kind: str, outline: Outline) -> Place:
    """The chapter or module that holds the page, or the page alone if it is in none."""
    depth = next((depth for depth, part in enumerate(page.place, start=1) if part.split()[0] == kind), 0)
    return _division(page.place[:depth], outline) if depth else Place((page,))


def _opened_by(page: OutlinePage, outline: Outline) -> Place:
    """The page, along with its sections if it opens a chapter."""
    division = _division(page.place, outline)
    return division if page.place and division.pages[0] == page else Place((page,))


def _division(numbers: tuple[str, ...], outline: Outline) -> Place:
    return Place(tuple(page for page in outline.pages if page.place[: len(numbers)] == numbers))


def _numbered(
    addresses: Sequence[str], outline: Outline, here: OutlinePage | None, words_shared: Callable[[str], int]
) -> Place | None:
    """Each address is one place, or one within another, as in "module 1 chapter 2".

    `words_shared` counts the words of a title that the request has too.
    """
    chosen = []
    for address in addresses:
        found = _with_numbers(set(re.findall(r"\S+ \S+", address)), outline)
        # Numbers may start again in each module. A reader means the one whose title they give, or that they are in.
        shared = [words_shared(place.pages[0].title) for place in found]
        found = [place for place, count in zip(found, shared, strict=True) if count == max(shared)]
        near = [place for place in found if here and place.pages[0].place[:1] == here.place[:1]]
        near = [place for place in near if here in place.pages] or near
        chosen += [Place(place.pages, place.section, len(near or found) > 1) for place in (near or found)[:1]]
    pages = tuple(page for page in outline.pages if any(page in place.pages for place in chosen))
    if len(set(chosen)) == 1:
        return chosen[0]
    if len(pages) == 1:
        ranges = [positions for place in chosen for positions in place.ranges]
        return Place(pages, range(min(each.start for each in ranges), max(each.stop for each in ranges)))
    return Place(pages) if pages else None


def _with_numbers(wanted: set[str], outline: Outline) -> list[Place]:
    """Pages with those numbers, or else sections: a preface may have a heading for each chapter."""
    pages: list[Place] = []
    sections: list[Place] = []
    for page in outline.pages:
        own = [_address(part) for part in page.place]
        if wanted <= set(own):
            pages.append(_division(page.place[: max(map(own.index, wanted)) + 1], outline))
        elif wanted <= {*own, _address(page.title)}:
            pages.append(Place((page,)))
        else:
            sections += [Place((page,), span) for text, span in sections_of(page) if wanted <= {*own, _address(text)}]
    return list(dict.fromkeys(pages or sections))


def _address(heading: str) -> str:
    if number := _SECTION_NUMBER.match(heading):
        return f"section {number[0].lower()}"
    return place_address(match) if (match := NAMED_PLACE.match(heading)) else ""


def _titled(key: str, outline: Outline, here: OutlinePage | None, analyzer: Analyzer) -> Place | None:
    """The page with that title, or else the longest such section."""
    for page in outline.pages:
        if key in analyzer.names_in_heading(page.title):
            return _opened_by(page, outline)
    sections = [
        Place((page,), span)
        for page in outline.pages
        for text, span in sections_of(page)
        if key in analyzer.names_in_heading(text)
    ]
    return max(sections, key=lambda place: (here in place.pages, len(place.ranges[0])), default=None)
