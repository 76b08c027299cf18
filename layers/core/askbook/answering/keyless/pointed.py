"""Quotes what a reader pointed at: a place, a numbered table or formula, an item of a list, or a selection."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from askbook.answering.keyless.excerpts import Excerpt, excerpts_in, within
from askbook.languages.phrasing import phrasing_for
from askbook.models.book import Chunk
from askbook.retrieval.evidence import Evidence
from askbook.retrieval.retriever import Retriever
from askbook.text.addresses import NAMED_PLACE, place_address
from askbook.text.wording import share_found, squeezed

_PLACE_CHARACTERS = 1200
_MOST_EXCERPTS = 6
_AROUND = 3
_BODIES = {"table": "row", "listing": "code", "equation": "math"}
_CAPTIONED = (*_BODIES, "figure", "example", "exercise", "theorem", "lemma", "definition")
# A caption and its table or listing may have this many excerpts between them.
_REACH = 3
_ITEM = re.compile(r"^(?:-|\d+\.) .*(?:\n +.*)*", re.MULTILINE)


def pointed_excerpts(evidence: Evidence, retriever: Retriever) -> list[Excerpt]:
    """Empty unless the question points at text and asks nothing else of it."""
    pointed, query, analyzer = evidence.pointed, evidence.query, retriever.analyzer
    if not pointed or not pointed.is_whole_answer or pointed.is_last_answer:
        return []
    if selection := query.question.selected_text:
        return _around(selection, pointed.chunks, retriever)
    if pointed.item:
        return [Excerpt(pointed.chunks[0], "item", -1, *pointed.item.span())]
    captioned = [excerpt for place in query.addresses for excerpt in _captioned(place, pointed.chunks, retriever)]
    return captioned or within(excerpts_in(pointed.chunks, analyzer), _PLACE_CHARACTERS)


def _captioned(place: str, chunks: Sequence[Chunk], retriever: Retriever) -> list[Excerpt]:
    """The caption with its table, listing or formula, or else with the words after it."""
    analyzer = retriever.analyzer
    word, _, label = place.partition(" ")
    if word not in _CAPTIONED:
        return []
    # A formula has its number in its TeX.
    tag = rf"\tag{{{label}}}" if word == "equation" else None

    def is_caption(excerpt: Excerpt) -> bool:
        matches = filter(None, map(NAMED_PLACE.match, excerpt.quote.split("\n")))
        return bool(tag and tag in excerpt.quote) or any(
            place_address(match) == place and not match.string[match.end() :][:2].islower() for match in matches
        )

    caption = next(filter(is_caption, excerpts_in(chunks, analyzer)), None)
    if caption is None:
        return []
    excerpts = excerpts_in(_section_near(caption.chunk, retriever), analyzer)
    at = excerpts.index(caption)
    kind = _BODIES.get(word)
    bodies = [number for number, excerpt in enumerate(excerpts) if excerpt.kind == kind and abs(number - at) <= _REACH]
    if not bodies:
        return excerpts[at : at + _AROUND]
    start = stop = min(bodies, key=lambda number: (abs(number - at), number < at))
    while not tag and start > at - 4 * _MOST_EXCERPTS and 0 < start < at and excerpts[start - 1].kind == kind:
        start -= 1
    while not tag and at <= stop < len(excerpts) - 1 and excerpts[stop + 1].kind == kind:
        stop += 1
    explanation = [excerpt for excerpt in excerpts[stop + 1 : stop + 2] if tag and excerpt.kind == "sentence"]
    return list(dict.fromkeys([caption, *excerpts[start : stop + 1][: 2 * _MOST_EXCERPTS], *explanation]))


def _around(selection: str, located: Sequence[Chunk], retriever: Retriever) -> list[Excerpt]:
    """The selected words where the book has them, with the sentences that explain them and not the next listing."""
    chunks = sorted({*located, *_section_near(located[-1], retriever)}, key=lambda chunk: chunk.position)
    excerpts = excerpts_in(chunks, retriever.analyzer)
    if not (selected := _selected(selection, excerpts, located)):
        return []
    start, stop = selected[0], min(selected[-1] + 1, selected[0] + _MOST_EXCERPTS)
    first = excerpts[start]
    if first.kind == "item" and len(selected) == 1 and (item := _own_item(selection, first)):
        return [item]
    after = list(takewhile(lambda excerpt: excerpt.kind == "sentence", excerpts[stop:]))
    following = excerpts[stop + len(after) :][:1]
    if after and following and not after[-1].shares_block(excerpts[stop - 1]) and not _points_back(after, retriever):
        # The paragraph just above another listing introduces that one, if ours has a paragraph above it too.
        is_introduced = start > 0 and excerpts[start - 1].kind == "sentence"
        if is_introduced or not first.quote.startswith("```"):
            after = [excerpt for excerpt in after if not excerpt.shares_block(after[-1])]
    after = after[: _AROUND - 1]
    needs_before = len(after) < _AROUND - 1 or _points_back([first], retriever)
    before = [each for each in excerpts[:start][-1:] if needs_before and each.kind == "sentence"]
    has_own_lead = first.kind == "code" and not first.quote.startswith("```")
    return [*(() if has_own_lead else before), *excerpts[start:stop], *after]


def _selected(selection: str, excerpts: Sequence[Excerpt], located: Sequence[Chunk]) -> list[int]:
    """The numbers of the excerpts that were selected. An exact match outranks a listing that is only similar."""
    quotes = {number: excerpt.quote for number, excerpt in enumerate(excerpts) if excerpt.chunk in located}
    wanted = squeezed(selection)
    if exact := [number for number, quote in quotes.items() if wanted in squeezed(quote)]:
        return exact[:1]
    shares = {number: share_found(selection, quote) for number, quote in quotes.items()}
    best = max(shares.values(), default=0)
    inside = [n for n, quote in quotes.items() if share_found(quote, selection) > 0.5 or shares[n] >= best / 2 > 0]
    return inside or list(quotes)[:1]


def _own_item(selection: str, items: Excerpt) -> Excerpt | None:
    """Of a run of list items, the one that holds the selection, with the items under it and the list's lead."""
    matches = list(_ITEM.finditer(items.quote))
    match = next((match for match in matches if squeezed(selection) in squeezed(match[0])), None)
    if match is None:
        return None
    lead = items.lead or items.quote[: matches[0].start()].strip()
    return replace(items, start=items.start + match.start(), end=items.start + match.end(), lead=lead)


def _points_back(excerpts: Sequence[Excerpt], retriever: Retriever) -> bool:
    return bool(phrasing_for(retriever.lexicon.language).dangling.match(excerpts[0].quote))


def _section_near(chunk: Chunk, retriever: Retriever) -> list[Chunk]:
    return [other for other in retriever.index.around([chunk], _REACH)[0] if other.section == chunk.section]
