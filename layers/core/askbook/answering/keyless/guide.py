"""Shows the way round the book: its contents, where a subject is covered, and what to read first."""

from collections.abc import Sequence

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.answering.keyless import material
from askbook.answering.keyless.choosing import choose_excerpts
from askbook.answering.keyless.excerpts import as_claims, within
from askbook.answering.keyless.material import entry_of, links_to, place_asked, result, search_topic, teaches
from askbook.answering.keyless.scoring import scored_excerpts
from askbook.answering.toolkit import Toolkit
from askbook.languages import study, textbook
from askbook.models.answers import Question, Result
from askbook.models.book import Chunk
from askbook.models.outline import OutlinePage
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.interpreting import Query
from askbook.retrieval.places import Place, sections_of
from askbook.text.addresses import NAMED_PLACE, place_address

MOST_ENTRIES = 60
_SECTIONS, _QUOTED_CHARACTERS = 3, 500
_MOST_BEFORE = 6
_CHUNKS_READ = 100


def can_show(asked: study.StudyRequest, query: Query, toolkit: Toolkit) -> bool:
    if asked.request == "members":
        return bool(
            query.place and (toolkit.retriever.exercises.on(query.place.pages) or _members(asked, query, toolkit))
        )
    if asked.request == "contents":
        return bool(study.THIS_PLACE.fullmatch(asked.rest) or place_asked(asked.rest, query, toolkit))
    return asked.request in ("where", "before")


def reply(question: Question, query: Query, toolkit: Toolkit) -> Result:
    asked = study.read_request(question.text)
    if asked.request == "members":
        links = links_to(_members(asked, query, toolkit)[:MOST_ENTRIES], toolkit)
        return _listed(links, query, None if links else "exercises")
    place = place_asked(asked.rest, query, toolkit)
    if asked.request == "contents":
        kind = study.part_named(question.text)
        named = place if asked.rest or kind == "Section" else None
        entries = material.outline_of(named or Place.of(toolkit.retriever.outline.pages), kind, toolkit)
        key = "first_entries" if len(entries) > MOST_ENTRIES else None
        return _listed(links_to(entries[:MOST_ENTRIES], toolkit), query, key, shown=MOST_ENTRIES, count=len(entries))
    if asked.request == "where":
        return _listed(_where(place, search_topic(asked.rest, question, toolkit), toolkit), query)
    if place is None and asked.rest and (found := search_topic(asked.rest, question, toolkit)):
        best = [chunk.path for chunk in found.chunks if teaches(chunk)][:1]
        place = Place.of(page for page in toolkit.retriever.outline.pages if page.path in best)
    return _before(place, query, toolkit) if place and place.pages else result("answer", None, query)


def _listed(claims: Sequence[Supported], query: Query, key: str | None = None, **fields: object) -> Result:
    return result("answer", cited_draft("quoted", claims) if claims else None, query, key, **fields)


def _where(titled: Place | None, found: Evidence | None, toolkit: Toolkit) -> list[Supported]:
    """Links, first to a place with the subject as its title, and then a little of what the book says of it."""
    chunks = [*(material.read(titled.ranges, toolkit, 1) if titled else ()), *(found.chunks if found else ())]
    links = material.links_to_sections(
        [chunk for at, chunk in enumerate(chunks) if teaches(chunk) or (titled and not at)]
    )
    options = scored_excerpts(found, toolkit.retriever) if found and links else []
    excerpts = choose_excerpts(options, found.query, toolkit.retriever) if found and options else []
    return [*links[:_SECTIONS], *as_claims(within(excerpts, _QUOTED_CHARACTERS))]


def _members(asked: study.StudyRequest, query: Query, toolkit: Toolkit) -> list[material.Entry]:
    """For "which problems are on hw 6": the numbered headings with that word, from the first page that has any."""
    terms = toolkit.retriever.lexicon.analyzer.terms
    kind = terms(asked.rest.split()[0])[:1]
    for page in query.place.pages if query.place and kind else ():
        found: list[tuple[material.Entry, Place]] = []
        for heading, (text, section) in zip(page.headings, sections_of(page), strict=True):
            is_member = (numbered := textbook.NUMBERED_HEADING.match(text)) and terms(numbered["word"])[:1] == kind
            if is_member and not (found and found[-1][1].holds(heading.position)):
                found.append((material.Entry(heading.position, text, text, heading.url), section))
        if found:
            return [entry for entry, _ in found]
    return []


def _before(place: Place, query: Query, toolkit: Toolkit) -> Result:
    """The prerequisites that it states and the earlier pages that it refers to; failing those, the page before it."""
    chunks = material.read(place.ranges, toolkit, _CHUNKS_READ)
    stated = [Supported(quote.text, (quote,)) for quote in _prerequisites(chunks, toolkit)][:_MOST_BEFORE]
    earlier = [
        page for page in toolkit.retriever.outline.pages if page.start < place.pages[0].start and not page.hints_only
    ]
    pages, key = _referred_to(place, chunks, earlier)[:_MOST_BEFORE], "builds_on"
    if not stated and not pages:
        pages, key = (earlier[-1:], "comes_before") if earlier else ([place.pages[0]], "start_here")
    links = links_to([entry_of(page, toolkit) for page in pages], toolkit)
    return _listed([*stated, *links], query, key, place=entry_of(place.pages[0], toolkit).name)


def _prerequisites(chunks: Sequence[Chunk], toolkit: Toolkit) -> list[Quote]:
    """What stands under a heading or label that says so, in the first chunk that has one."""
    for chunk in chunks:
        spans = toolkit.retriever.lexicon.analyzer.spans(chunk.text)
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
