"""What the study tasks share: finding the place or topic asked about, reading it, and replying with links."""

from collections.abc import Sequence
from typing import NamedTuple

from askbook.answering.citations import Quote, Supported, refusal
from askbook.answering.toolkit import Toolkit
from askbook.languages import study, textbook
from askbook.languages.notices import notice
from askbook.languages.places import place_label
from askbook.models.answers import Diagnostics, Draft, Question, Result, TaskName
from askbook.models.book import Chunk
from askbook.models.outline import Outline, OutlinePage
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.interpreting import Query
from askbook.retrieval.places import Place, division, find_place
from askbook.retrieval.relevance import REFUSED

_TOPIC_PASSAGES = 10
_TOPIC_CHARACTERS = 2000


class Entry(NamedTuple):
    """A line of an outline. `heading` is in the book's words, and `name` adds the numbers."""

    position: int
    heading: str
    name: str
    url: str


def words_of(question: Question) -> str:
    """What a study request is about."""
    return "" if study.button_language(question.text) else study.read_request(question.text).rest


def place_asked(words: str, query: Query, toolkit: Toolkit) -> Place | None:
    """The place that the words name by number, by title or as "this chapter". None if they name a topic.

    No words mean the page being read, or else all that is in scope.
    """
    outline = toolkit.retriever.outline
    if study.WHOLE_BOOK.fullmatch(words):
        return Place.of(outline.pages)
    if this := study.THIS_PLACE.fullmatch(words):
        if query.here:
            return around(query.here, (this["kind"] or "").capitalize(), outline)
        return None if this["kind"] else Place.of(outline.pages)
    if query.place or query.missing:
        return query.place
    return find_place(study.PLACE_WORDS.sub("", words), outline, query.here, toolkit.retriever.lexicon.analyzer.key)


def around(page: OutlinePage, kind: str, outline: Outline) -> Place:
    """The chapter or module that holds the page, or the page alone if it is in none."""
    depth = next((depth for depth, part in enumerate(page.place, start=1) if part.split()[0] == kind), 0)
    return division(page.place[:depth], outline) if depth else Place.of([page])


def read(ranges: Sequence[range], toolkit: Toolkit, most: int) -> list[Chunk]:
    """The first chunks in those positions. One that was split for the embedder shares its position with its parts."""
    return toolkit.retriever.index.at_positions(ranges, min(2 * sum(map(len, ranges)), most))


def search_topic(topic: str, question: Question, toolkit: Toolkit, least: float | None = None) -> Evidence | None:
    """The best passages, or None if their relevance is under `least`: by default, that of a refusal."""
    asked = Question(text=topic[:_TOPIC_CHARACTERS], page_url=question.page_url)
    evidence = toolkit.retriever.retrieve(asked, _TOPIC_PASSAGES)
    least = next(each for each in (least, toolkit.refusal_threshold, REFUSED) if each is not None)
    return evidence if evidence.candidates and evidence.relevance >= least else None


def teaches(chunk: Chunk) -> bool:
    """Whether it is no list of objectives, exercises, solutions or further reading."""
    return not any(textbook.NOT_TEACHING.search(heading) for heading in chunk.section)


def outline_of(place: Place, kind: str, toolkit: Toolkit) -> list[Entry]:
    """Its divisions of that kind, else its pages, else its one page's outermost headings."""
    entries = [entry_of(page, toolkit) for page in _openers(place.pages, kind) if page.positions]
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


def entry_of(page: OutlinePage, toolkit: Toolkit) -> Entry:
    numbers = [place_label(part, toolkit.retriever.lexicon.language) for part in page.place]
    name = " - ".join(filter(None, [", ".join(n for n in numbers if n not in page.title), page.title]))
    return Entry(page.start, page.title, name, page.url)


def links_to(entries: Sequence[Entry], toolkit: Toolkit) -> list[Supported]:
    found = read([range(entry.position, entry.position + 1) for entry in entries], toolkit, 2 * len(entries))
    chunks = {chunk.position: chunk for chunk in reversed(found)}
    return [
        _link(
            chunks[entry.position].model_copy(update={"url": entry.url, "label": f"Source: {entry.name}"}),
            entry.heading,
        )
        for entry in entries
        if entry.position in chunks
    ]


def links_to_sections(chunks: Sequence[Chunk]) -> list[Supported]:
    """One for each label, in order."""
    first = {chunk.label: chunk for chunk in reversed(chunks)}
    return [_link(chunk, chunk.section[-1]) for chunk in dict.fromkeys(first[each.label] for each in chunks)]


def result(task: TaskName, draft: Draft | None, query: Query, key: str | None = None, **fields: object) -> Result:
    """No draft is a refusal. `key` names the notice. The reader is also told if a name could mean other places."""
    lines = [notice(key, query.language, **fields)] if key else []
    if query.place and query.place.has_namesakes:
        first = query.place.pages[0]
        lines.insert(0, notice("namesakes", query.language, place=(*first.place, first.title)[0]))
    shown = (draft or refusal(())).model_copy(update={"task": task, "notice": " ".join(lines) or None})
    return Result(draft=shown, diagnostics=Diagnostics(relevance=float(draft is not None)))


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
