"""Replies that are lists of links: the parts of a place, or the sections that some passages are in."""

from collections.abc import Sequence
from typing import NamedTuple

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.languages.notices import notice
from askbook.languages.places import place_label
from askbook.models.answers import Draft
from askbook.models.book import Chunk
from askbook.models.outline import OutlinePage
from askbook.retrieval.places import Place
from askbook.retrieval.retriever import Retriever

MOST_ENTRIES = 60


class Entry(NamedTuple):
    """A line of an outline. `heading` is in the book's words, and `name` adds the numbers."""

    position: int
    heading: str
    name: str
    url: str


def entries_of(place: Place, kind: str, language: str) -> list[Entry]:
    """The place's divisions of that kind, such as "Chapter"; else its pages; else its one page's outermost headings."""
    entries = [entry_of(page, language) for page in _openers(place.pages, kind) if page.positions]
    if len(place.pages) > 1:
        return entries
    inner = [heading for page in place.pages for heading in page.headings if place.holds(heading.position)]
    if place.is_section:
        # Headings with no text of their own share the position of the section's heading.
        inner = [heading for heading in inner if heading.position > place.ranges[0].start] or inner[-1:]
    levels = sorted(heading.level for heading in inner)
    # A lone outermost heading is the page's title again, so the next level is shown with it.
    deepest = levels[:2][-1] if levels else 0
    first = {heading.text: heading for heading in reversed(inner) if heading.level <= deepest}
    return [Entry(h.position, h.text, h.text, h.url) for h in inner if first.get(h.text) is h] or entries


def entry_of(page: OutlinePage, language: str) -> Entry:
    numbers = [place_label(part, language) for part in page.place]
    name = " - ".join(filter(None, [", ".join(n for n in numbers if n not in page.title), page.title]))
    return Entry(page.start, page.title, name, page.url)


def contents_draft(entries: Sequence[Entry], language: str, retriever: Retriever) -> Draft | None:
    """Links to the first entries, with a notice in the reader's `language` if there are more."""
    links = links_to(entries[:MOST_ENTRIES], retriever)
    more = notice("first_entries", language, shown=MOST_ENTRIES, count=len(entries)) if entries[MOST_ENTRIES:] else None
    return cited_draft("quoted", links, notice=more) if links else None


def links_to(entries: Sequence[Entry], retriever: Retriever) -> list[Supported]:
    chunks = retriever.index.first_at(entry.position for entry in entries)
    return [
        _link(chunk.model_copy(update={"url": entry.url, "label": f"Source: {entry.name}"}), entry.heading)
        for entry in entries
        if (chunk := chunks.get(entry.position))
    ]


def links_to_sections(chunks: Sequence[Chunk]) -> list[Supported]:
    """A link to each section that the chunks are in, in their order."""
    first = {chunk.label: chunk for chunk in reversed(chunks)}
    return [_link(chunk, chunk.section[-1]) for chunk in dict.fromkeys(first[each.label] for each in chunks)]


def _link(chunk: Chunk, heading: str) -> Supported:
    """A list item that names the chunk's section. Its quote is the heading, which gives nothing away."""
    return Supported(f"- {chunk.label.removeprefix('Source: ')}", (Quote(chunk, heading),))


def _openers(pages: Sequence[OutlinePage], kind: str) -> Sequence[OutlinePage]:
    """The first page of each division of the kind, and of each appendix; or every page, if that makes no list."""
    first: dict[tuple[str, ...], OutlinePage] = {}
    for page in pages:
        for depth, part in enumerate(page.place, start=1):
            if part.split()[0] in (kind, "Appendix"):
                first.setdefault(page.place[:depth], page)
    is_list = sum(numbers[-1].split()[0] == kind for numbers in first) > 1
    if not is_list or kind == "Section":
        return pages
    return [page.model_copy(update={"place": numbers}) for numbers, page in first.items()]
