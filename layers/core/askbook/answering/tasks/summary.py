"""Summarises a place of the book: in a model's words, the author's own summary, or each part's key sentence."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.answering.prompts import Sources
from askbook.answering.study.excerpts import excerpts, in_full
from askbook.answering.study.key_sentences import (
    Part,
    is_note,
    is_prose,
    is_summary,
    key_sentences,
    parts_of,
    reading_position,
    stands_alone,
)
from askbook.answering.study.material import Material, gather_material, spread
from askbook.answering.study.places import Place
from askbook.answering.study.prompts import PROMPT_VERSION, reader_language, summary_prompt
from askbook.answering.study.replies import reply, with_checks
from askbook.answering.toolkit import Toolkit
from askbook.answering.verifying.details import wording
from askbook.answering.verifying.step import Verified
from askbook.answering.writing import write
from askbook.errors import ServiceError
from askbook.languages import textbook
from askbook.models.answers import Question, Result
from askbook.models.book import Chunk
from askbook.models.outline import Outline

gather = gather_material

_MOST_POINTS = 10
# Quoting costs nothing, so each chapter of a book or page of a module can have its own line.
_MOST_QUOTED = 30
_FEWEST_POINTS = 4
_TOPIC_PASSAGES = 4
_AUTHORS_SPANS = 14
_SHORTEST_SUMMARY = 150
_PROMPT_CHARACTERS = 12_000


def compose(question: Question, material: Material, toolkit: Toolkit) -> Result:
    chunks = _to_summarise(material, toolkit)
    parts = parts_of(chunks, toolkit.outline, _MOST_POINTS, _MOST_POINTS if toolkit.generator else _MOST_QUOTED)
    make = partial(_quoted, parts, material, toolkit)
    if toolkit.generator and parts:
        language = reader_language(question, toolkit)
        make = partial(_written, parts, language, material, toolkit)
        if material.place:
            key = f"summary {PROMPT_VERSION} {language} {material.place.ranges} {material.notice}"
            return toolkit.remember(key, make)
    return make()


def _to_summarise(material: Material, toolkit: Toolkit) -> list[Chunk]:
    chunks = list(filter(is_prose, material.chunks)) or list(material.chunks)
    if material.place is None:
        return sorted(chunks[:_TOPIC_PASSAGES], key=lambda chunk: chunk.position)
    # A chapter of several pages ends with one summary of them all, which is no summary of its last page.
    is_borrowed = bool(material.place.pages) and _closes_a_longer_chapter(material.place, toolkit.outline)
    return [chunk for chunk in chunks if not (is_borrowed and is_summary(chunk))] or chunks


def _closes_a_longer_chapter(place: Place, outline: Outline) -> bool:
    last = place.pages[-1]
    if len(last.place) < 2 or not last.place[-1].startswith("Section"):
        return False
    siblings = [page for page in outline.pages if page.place[:-1] == last.place[:-1]]
    summarised = [page for page in siblings if any(textbook.SUMMARY_HEADING.search(h.text) for h in page.headings)]
    return summarised == [last] and not set(siblings) <= set(place.pages)


def _quoted(parts: Sequence[Part], material: Material, toolkit: Toolkit) -> Result:
    claims = [Supported(quote.text, (quote,)) for quote in _authors_summary(parts, toolkit)]
    claims = claims or _with_headings([Supported(quote.text, (quote,)) for quote in _key_sentences(parts, toolkit)])
    if not claims:
        return reply("summary", material, None, "That has no prose to summarise." if parts else None)
    return reply("summary", material, cited_draft("quoted", claims))


def _authors_summary(parts: Sequence[Part], toolkit: Toolkit) -> list[Quote]:
    """The one summary section that closes the text, if there is one, without its sentences on what comes next."""
    chunks = [chunk for part in parts for chunk in part]
    own = list(filter(is_summary, chunks))
    sections = {(chunk.path, chunk.section[:2]) for chunk in own}
    if len(sections) != 1 or chunks.index(own[-1]) + 1 < 0.75 * len(chunks):
        return []
    spans = {
        span.text: Quote(chunk, span.text)
        for chunk in own
        for span in toolkit.retriever.lexicon.analyzer.spans(chunk.text)
        if span.kind in ("sentence", "item") and not span.text.endswith(":")
        if not textbook.SIGNPOST.search(span.text)
    }
    quotes = list(spans.values()) if sum(map(len, spans)) >= _SHORTEST_SUMMARY else []
    # A long one is cut to the sentence that opens each paragraph and list item.
    openings = [quote for quote in quotes if f"\n{quote.text}" in f"\n{quote.chunk.text}"]
    return quotes if len(quotes) <= _AUTHORS_SPANS else spread(openings, _AUTHORS_SPANS)


def _key_sentences(parts: Sequence[Part], toolkit: Toolkit) -> list[Quote]:
    lexicon = toolkit.retriever.lexicon
    return [quote for part in parts for quote in key_sentences(part, lexicon, math.ceil(_FEWEST_POINTS / len(parts)))]


def _with_headings(claims: Sequence[Supported]) -> list[Supported]:
    """A note such as "Idea: Query the expert" is about its heading, so the first one under each comes with it."""
    headed: list[Supported] = []
    for claim in claims:
        chunk = claim.quotes[0].chunk
        is_first = not headed or headed[-1].quotes[0].chunk.section != chunk.section
        if is_first and len(chunk.section) > 1 and _is_copy(claim) and is_note(claim.quotes[0].text):
            heading = Quote(chunk, chunk.section[-1])
            claim = replace(claim, text=f"{heading.text}\n\n{claim.text}", quotes=(*claim.quotes, heading))
        headed.append(claim)
    return headed


def _is_copy(claim: Supported) -> bool:
    return wording(claim.text) == wording(claim.quotes[0].text)


def _is_a_point(claim: Supported) -> bool:
    """A small model also copies out sentences that cannot be read alone, and retells what comes next in the book."""
    return stands_alone(claim.text) if _is_copy(claim) else not textbook.SIGNPOST.search(claim.text)


def _without_retellings(claims: Iterable[Supported]) -> list[Supported]:
    """A claim that cites nothing new says an earlier point again in other words."""
    kept: list[Supported] = []
    for claim in claims:
        if not {quote for earlier in kept for quote in earlier.quotes}.issuperset(claim.quotes):
            kept.append(claim)
    return kept


def _written(parts: Sequence[Part], language: str, material: Material, toolkit: Toolkit) -> Result:
    """Key sentences stand in for the parts that no claim cites, and fill out a summary with too few points."""
    lexicon = toolkit.retriever.lexicon
    shown = excerpts([chunk for part in parts for chunk in part], _PROMPT_CHARACTERS, toolkit)
    sources, points = Sources(lexicon.analyzer), max(len(parts), _FEWEST_POINTS)
    try:
        verified = write(summary_prompt(shown, sources, points, language, toolkit), sources, toolkit, points).verified
    except ServiceError as error:
        return with_checks(_quoted(parts, material, toolkit), Verified(), error)
    if not (points_made := _without_retellings(filter(_is_a_point, verified.claims))):
        return with_checks(_quoted(parts, material, toolkit), verified)
    claims = [replace(claim, quotes=in_full(claim.quotes, material.chunks)) for claim in points_made]
    cited = {quote.chunk for claim in claims for quote in claim.quotes}
    missed = [quote for part in parts if cited.isdisjoint(part) for quote in key_sentences(part, lexicon, 1)]
    used = {*missed, *(quote for claim in claims for quote in claim.quotes)}
    spare = [quote for quote in _key_sentences(parts, toolkit) if quote not in used]
    missed += spread(spare, max(_FEWEST_POINTS - len(claims) - len(missed), 0))
    claims += [Supported(quote.text, (quote,)) for quote in missed]
    claims.sort(key=lambda claim: reading_position(claim.quotes[0]))
    return with_checks(reply("summary", material, cited_draft("answered", _with_headings(claims))), verified)
