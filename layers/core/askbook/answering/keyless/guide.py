"""Shows the way round the book: its contents, where a subject is covered, and what to read first."""

from collections.abc import Sequence

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.answering.contents import Entry, contents_draft, entries_of, entry_of, links_to, links_to_sections
from askbook.answering.keyless.choosing import choose_excerpts
from askbook.answering.keyless.excerpts import as_claims, within
from askbook.answering.keyless.material import place_asked, result, search_topic
from askbook.answering.toolkit import Toolkit
from askbook.languages import study, textbook
from askbook.models.answers import Result
from askbook.models.book import Chunk
from askbook.models.outline import OutlinePage
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.interpreting import Query
from askbook.retrieval.places import Place, sections_of
from askbook.retrieval.retriever import Retriever
from askbook.text.addresses import NAMED_PLACE, place_address

_SECTIONS, _QUOTED_CHARACTERS = 3, 500
_MOST_BEFORE = 6
_CHUNKS_READ = 100


def can_show(asked: study.StudyRequest, query: Query, retriever: Retriever) -> bool:
    if asked.request == "members":
        return bool(query.place and (retriever.exercises.on(query.place.pages) or _members(asked, query, retriever)))
    if asked.request == "contents":
        return bool(study.THIS_PLACE.fullmatch(asked.rest) or place_asked(asked.rest, query, retriever))
    return asked.request in ("where", "before")


def reply(query: Query, toolkit: Toolkit) -> Result:
    retriever, asked = toolkit.retriever, study.read_request(query.question.text)
    if asked.request == "members":
        draft = contents_draft(_members(asked, query, retriever), query.language, retriever)
        return result("answer", draft, query, None if draft else "exercises")
    place = place_asked(asked.rest, query, retriever)
    if asked.request == "contents":
        kind = study.part_named(query.question.text)
        named = place if asked.rest or kind == "Section" else None
        entries = entries_of(named or Place.of(retriever.outline.pages), kind, retriever.lexicon.language)
        return result("answer", contents_draft(entries, query.language, retriever), query)
    if asked.request == "where":
        claims = _where(place, search_topic(asked.rest, query, toolkit), retriever)
        return result("answer", cited_draft("quoted", claims) if claims else None, query)
    if place is None and asked.rest and (found := search_topic(asked.rest, query, toolkit)):
        best = [chunk.path for chunk in found.chunks if textbook.teaches(chunk)][:1]
        place = Place.of(page for page in retriever.outline.pages if page.path in best)
    return _before(place, query, retriever) if place and place.pages else result("answer", None, query)


def _where(titled: Place | None, found: Evidence | None, retriever: Retriever) -> list[Supported]:
    """Links, first to a place with the subject as its title, and then a little of what the book says of it."""
    opening = retriever.index.at_positions(titled.ranges, 1) if titled else []
    links = links_to_sections([*opening, *filter(textbook.teaches, found.chunks if found else ())])
    excerpts = choose_excerpts(found, retriever) if found and links else []
    return [*links[:_SECTIONS], *as_claims(within(excerpts, _QUOTED_CHARACTERS))]


def _members(asked: study.StudyRequest, query: Query, retriever: Retriever) -> list[Entry]:
    """For "which problems are on hw 6": the numbered headings with that word, from the first page that has any."""
    kind = retriever.analyzer.key(asked.rest.split()[0])
    for page in query.place.pages if query.place and kind else ():
        entries, stop = [], 0
        for heading, section in sections_of(page):
            numbered = textbook.NUMBERED_HEADING.match(heading.text)
            if numbered and retriever.analyzer.key(numbered["word"]) == kind and heading.position >= stop:
                entries.append(Entry(heading.position, heading.text, heading.text, heading.url))
                stop = section.ranges[0].stop
        if entries:
            return entries
    return []


def _before(place: Place, query: Query, retriever: Retriever) -> Result:
    """The prerequisites that it states and the earlier pages that it refers to; failing those, the page before it."""
    chunks, language = retriever.index.at_positions(place.ranges, _CHUNKS_READ), retriever.lexicon.language
    stated = [Supported(quote.text, (quote,)) for quote in _prerequisites(chunks, retriever)][:_MOST_BEFORE]
    earlier = [page for page in retriever.outline.pages if page.start < place.pages[0].start and not page.hints_only]
    pages, key = _referred_to(place, chunks, earlier)[:_MOST_BEFORE], "builds_on"
    if not stated and not pages:
        pages, key = (earlier[-1:], "comes_before") if earlier else ([place.pages[0]], "start_here")
    claims = [*stated, *links_to([entry_of(page, language) for page in pages], retriever)]
    name = entry_of(place.pages[0], language).name
    return result("answer", cited_draft("quoted", claims) if claims else None, query, key, place=name)


def _prerequisites(chunks: Sequence[Chunk], retriever: Retriever) -> list[Quote]:
    """What stands under a heading or label such as "Prerequisites", in the first chunk that has one."""
    for chunk in chunks:
        spans = retriever.analyzer.spans(chunk.text)
        if not any(map(textbook.PREREQUISITES.search, chunk.section[1:])):
            label = next((span for span in spans if textbook.PREREQUISITES.match(span.text)), None)
            last = label.block + label.text.endswith(":") if label else -1
            spans = [span for span in spans if label and span.start >= label.start and span.block <= last]
        if spans := [span for span in spans if span.kind in ("sentence", "item") and not span.text.endswith(":")]:
            return [Quote(chunk, span.text) for span in spans]
    return []


def _referred_to(place: Place, chunks: Sequence[Chunk], earlier: Sequence[OutlinePage]) -> list[OutlinePage]:
    """Those of the earlier pages that the place links to, or names by a number that no other has."""
    paths = {path for page in place.pages for path in page.links}
    named = {place_address(match) for chunk in chunks for match in NAMED_PLACE.finditer(chunk.text)}
    openers: dict[str, dict[tuple[str, ...], str]] = {}
    for page in earlier:
        for depth, part in enumerate(page.place, start=1):
            openers.setdefault(part.lower(), {}).setdefault(page.place[:depth], page.path)
    own = {part.lower() for page in place.pages for part in page.place}
    paths |= {path for name in named - own if len(openers.get(name, ())) == 1 for path in openers[name].values()}
    return [page for page in earlier if page.path in paths]
