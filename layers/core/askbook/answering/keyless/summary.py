"""Stands in for a summary with the author's own: the summary, else the objectives, else the outline."""

from collections.abc import Sequence

from askbook.answering.citations import cited_draft
from askbook.answering.contents import MOST_ENTRIES, entries_of, links_to
from askbook.answering.keyless import answer
from askbook.answering.keyless.excerpts import Excerpt, as_claims, excerpts_in, within
from askbook.answering.keyless.material import place_asked, result
from askbook.answering.toolkit import Toolkit
from askbook.languages import study, textbook
from askbook.models.answers import Result
from askbook.models.outline import Outline, OutlinePage
from askbook.retrieval.interpreting import Query
from askbook.retrieval.places import Place, sections_of
from askbook.retrieval.retriever import Retriever

_CHUNKS_READ = 12
_MOST_CHARACTERS, _OPENING_CHARACTERS = 3000, 800
# A summary under a subheading counts only if it starts this far into the page. An earlier one sums up its section.
_LATE = 0.7


def reply(query: Query, toolkit: Toolkit) -> Result:
    retriever, words = toolkit.retriever, study.read_request(query.question.text).rest
    place = place_asked(words, query, retriever)
    is_topic = place is None and not query.missing and not study.THIS_PLACE.fullmatch(words)
    if not is_topic and not (place and place.pages):
        return result("summary", None, query, "no_place")
    if place is None:
        # A topic has no summary of its own, so it gets the quotes that a question about it would.
        found = answer.reply(query, toolkit)
        return found.model_copy(update={"draft": found.draft.model_copy(update={"task": "summary"})})
    if all(page.title.startswith(f"{place.pages[0].title} ") for page in place.pages[1:]) and not place.is_section:
        # "Homework 2" also names "Homework 2 Rubric".
        place = Place.of(place.pages[:1])
    for key, find in ("summary", _authors_summary), ("objectives", _objectives):
        if excerpts := within(find(place, retriever), _MOST_CHARACTERS):
            return result("summary", cited_draft("quoted", as_claims(excerpts)), query, key)
    entries = entries_of(place, "Chapter", retriever.lexicon.language)
    if len(entries) > 1 and (links := links_to(entries[:MOST_ENTRIES], retriever)):
        return result("summary", cited_draft("quoted", links), query, "outline")
    if opening := within(_excerpts(place.ranges, retriever), _OPENING_CHARACTERS):
        return result("summary", cited_draft("quoted", as_claims(opening)), query, "opening")
    return result("summary", None, query, "exercises" if any(page.hints_only for page in place.pages) else "no_place")


def _authors_summary(place: Place, retriever: Retriever) -> list[Excerpt]:
    """The summary, without its sentences on what comes next. If several pages have one, none sums up the place."""
    found = [ranges for page in place.pages if (ranges := _summaries_on(page, place))]
    if len(found) != 1 or _closes_a_longer_chapter(place, retriever.outline):
        return []
    chunks = list(filter(textbook.teaches, retriever.index.at_positions(found[0], _CHUNKS_READ)))
    if len(place.pages) > 1 and chunks and not _speaks_for(chunks[0].path, place):
        return []
    excerpts = excerpts_in(chunks, retriever.analyzer)
    return [each for each in excerpts if each.kind != "sentence" or not textbook.SIGNPOST.search(each.quote)]


def _summaries_on(page: OutlinePage, place: Place) -> list[range]:
    if textbook.SUMMARY_HEADING.search(page.title) and not place.is_section:
        return [page.positions]
    top = min((heading.level for heading in page.headings), default=0)
    return [
        section.ranges[0]
        for heading, section in sections_of(page)
        if textbook.SUMMARY_HEADING.search(heading.text) and place.holds(heading.position)
        if place.is_section or heading.level == top or heading.position >= page.start + _LATE * len(page.positions)
    ]


def _speaks_for(path: str, place: Place) -> bool:
    """Whether the page opens or closes one chapter, and is not just one of a range of lectures."""
    is_one_division = len({page.place[:1] for page in place.pages}) == 1 and bool(place.pages[0].place)
    return is_one_division and path in (place.pages[0].path, place.pages[-1].path)


def _closes_a_longer_chapter(place: Place, outline: Outline) -> bool:
    """A chapter of several pages may end with one summary of them all, which is no summary of its last page."""
    last = place.pages[-1]
    if len(last.place) < 2 or not last.place[-1].startswith("Section"):
        return False
    siblings = [page for page in outline.pages if page.place[:-1] == last.place[:-1]]
    summarised = [page for page in siblings if any(textbook.SUMMARY_HEADING.search(h.text) for h in page.headings)]
    return summarised == [last] and not set(siblings) <= set(place.pages)


def _objectives(place: Place, retriever: Retriever) -> list[Excerpt]:
    """The objectives under a heading that names them, or in an opening list such as "By the end of…"."""
    page = place.pages[0]
    if len(place.pages) > 1 and not (_speaks_for(page.path, place) and page.place == place.pages[-1].place[:-1]):
        return []
    for heading, section in sections_of(page):
        if textbook.OBJECTIVES_HEADING.search(heading.text) and place.holds(heading.position):
            return _excerpts(section.ranges, retriever)
    opening = _excerpts([positions[:2] for positions in place.ranges[:1]], retriever)
    return [each for each in opening if each.kind == "item" and textbook.PROMISE.match(each.lead or each.quote)]


def _excerpts(ranges: Sequence[range], retriever: Retriever) -> list[Excerpt]:
    return excerpts_in(retriever.index.at_positions(ranges, _CHUNKS_READ), retriever.analyzer)
