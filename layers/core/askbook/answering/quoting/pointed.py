"""Quotes what a reader pointed at: a place, a numbered table or formula, an item of a list, or a selection."""

from collections.abc import Sequence

from askbook.answering.quoting.excerpts import Excerpt, excerpts_of, informative_excerpts
from askbook.languages import Analyzer
from askbook.languages.phrasing import phrasing_for
from askbook.models.answers import Question
from askbook.models.book import Chunk
from askbook.retrieval.gathering import Evidence, Retriever
from askbook.retrieval.pointing import item_in
from askbook.retrieval.widening import neighbours
from askbook.text.addresses import NAMED_PLACE, place_address
from askbook.text.wording import share_found

_SHORT_PLACE = 1200
_MOST_EXCERPTS = 6
_AROUND = 3
_BODIES = {"table": "row", "listing": "code", "equation": "math"}
_CAPTIONED = (*_BODIES, "figure", "example", "exercise", "theorem", "lemma", "definition")
# A caption and its table or listing may have this many excerpts between them.
_REACH = 3


def pointed_excerpts(question: Question, evidence: Evidence, retriever: Retriever) -> list[Excerpt]:
    """Empty unless the question points at text and asks nothing else of it."""
    pointed, query, analyzer = evidence.pointed, evidence.query, retriever.lexicon.analyzer
    if not pointed or not pointed.is_whole_answer or pointed.kind == "last answer":
        return []
    if pointed.kind == "selection":
        return _around(
            question.selected_text or "", neighbours(pointed.chunks[-1:], retriever), pointed.chunks, analyzer
        )
    if pointed.kind == "item" and (item := item_in(pointed.chunks[0].text, query.item or "")):
        return [Excerpt(pointed.chunks[0], "item", -1, *item.span())]
    captioned = [excerpt for place in query.places for excerpt in _captioned(place, pointed.chunks, retriever)]
    return captioned or _overview(pointed.chunks, analyzer)


def _captioned(place: str, chunks: Sequence[Chunk], retriever: Retriever) -> list[Excerpt]:
    """The caption with its table, listing or formula, or else with the words after it."""
    analyzer = retriever.lexicon.analyzer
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

    caption = next(
        (excerpt for chunk in chunks for excerpt in excerpts_of(chunk, analyzer) if is_caption(excerpt)), None
    )
    if caption is None:
        return []
    section = [chunk for chunk in neighbours([caption.chunk], retriever) if chunk.section == caption.chunk.section]
    excerpts = [excerpt for chunk in section for excerpt in excerpts_of(chunk, analyzer)]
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


def _overview(chunks: Sequence[Chunk], analyzer: Analyzer) -> list[Excerpt]:
    """All of a short place; else the opening words of each passage."""
    passages = [excerpts for chunk in chunks if (excerpts := informative_excerpts(chunk, analyzer))]
    if sum(len(chunk.text) for chunk in chunks) <= _SHORT_PLACE:
        return [excerpt for excerpts in passages for excerpt in excerpts]
    prose = [words for excerpts in passages if (words := _prose(excerpts))] or passages
    each = max(_MOST_EXCERPTS // max(len(prose), 1), 1)
    return [excerpt for excerpts in prose[:_MOST_EXCERPTS] for excerpt in excerpts[:each]]


def _prose(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Neither code nor captions."""
    captions = {excerpt.block for excerpt in excerpts if NAMED_PLACE.match(excerpt.quote)}
    return [excerpt for excerpt in excerpts if excerpt.kind != "code" and excerpt.block not in captions]


def _around(selection: str, near: Sequence[Chunk], located: Sequence[Chunk], analyzer: Analyzer) -> list[Excerpt]:
    """The selected words where the book has them, and the sentences that go on to explain them."""
    last = located[-1]
    following = [chunk for chunk in near if chunk.position == last.position + 1 and not chunk.opens]
    excerpts = [excerpt for chunk in located for excerpt in excerpts_of(chunk, analyzer)]
    shares = [share_found(selection, excerpt.quote) for excerpt in excerpts]
    if not excerpts:
        return []
    inside = [share_found(excerpt.quote, selection) > 0.5 for excerpt in excerpts]
    selected = [number for number, share in enumerate(shares) if inside[number] or share >= max(shares) / 2 > 0] or [0]
    start, stop = selected[0], min(selected[-1] + 1, selected[0] + _MOST_EXCERPTS)
    excerpts += [excerpt for chunk in following for excerpt in excerpts_of(chunk, analyzer)]
    after = [excerpt for excerpt in excerpts[selected[-1] + 1 :][: _AROUND - 1] if excerpt.kind == "sentence"]
    is_dangling = phrasing_for(analyzer.language.code).dangling.match(excerpts[start].quote)
    needs_the_one_before = start and excerpts[start - 1].kind == "sentence" and (len(after) < 2 or is_dangling)
    return [*excerpts[start - bool(needs_the_one_before) : stop], *after]
