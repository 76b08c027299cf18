"""Divides some text into its parts, and ranks each part's sentences by how well they stand for it."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

from askbook.answering.citations import Quote
from askbook.languages import Lexicon, textbook
from askbook.models.book import Chunk
from askbook.models.outline import Outline
from askbook.text.markup import inline_parts

Part = tuple[Chunk, ...]

_FEWEST_TERMS = 5
_LONGEST = 350
_DIGIT = re.compile(r"\d")
_LABELLED = re.compile(r"\w+: ")
_FULL_STOP = re.compile(r"[.。।۔][”’\")]*$")
# Ranking reads no further into a part than this, which bounds the time that a whole book takes.
_CHUNKS_READ = 12


def is_prose(chunk: Chunk) -> bool:
    """Whether it teaches, and is no list of objectives, exercises, solutions or further reading."""
    return not any(textbook.NOT_TEACHING.search(heading) for heading in chunk.section)


def is_summary(chunk: Chunk) -> bool:
    return any(textbook.SUMMARY_HEADING.search(heading) for heading in chunk.section)


def parts_of(chunks: Sequence[Chunk], outline: Outline, most: int, most_outer: int, fewest: int = 3) -> list[Part]:
    """The chunks by module, chapter, page or heading: the finest division that has at most `most` parts.

    If that has under `fewest`, the next one is used, with neighbours joined. The outermost may have `most_outer`.
    """
    places = {page.path: page.place for page in outline.pages}

    def trail(chunk: Chunk) -> tuple[str, ...]:
        return (*places.get(chunk.path, ()), chunk.path, *chunk.section[1:])

    def cut_at(depth: int) -> Callable[[Chunk], tuple[str, ...]]:
        return lambda chunk: trail(chunk)[:depth]

    parts: list[Part] = [tuple(chunks)] if chunks else []
    for depth in range(1, max(map(len, map(trail, chunks)), default=0) + 1):
        finer = [tuple(group) for _, group in groupby(chunks, cut_at(depth))]
        if len(finer) > most:
            return parts if len(parts) >= fewest else _joined(finer, most_outer if len(parts) == 1 else most)
        parts = finer
    return parts


def key_sentences(part: Part, lexicon: Lexicon, count: int) -> list[Quote]:
    """The best few, in reading order. A part with none that can be read alone has none."""
    best = [quote for quote in ranked_sentences(part, lexicon)[:count] if stands_alone(quote.text)]
    return sorted(best, key=reading_position)


def ranked_sentences(part: Part, lexicon: Lexicon) -> list[Quote]:
    """Best first: a sentence that can be read alone, comes early, and has the words of the heading and of the part."""
    analyzer = lexicon.analyzer
    read = sorted(part, key=lambda chunk: not (chunk.opens or is_summary(chunk)))[:_CHUNKS_READ]
    spans = [(chunk, span) for chunk in part if chunk in read for span in analyzer.spans(chunk.text)]
    sentences = {span.text: (chunk, span) for chunk, span in reversed(spans) if span.kind in ("sentence", "item")}
    terms = {text: {term for term in analyzer.terms(text) if not _DIGIT.search(term)} for text in sentences}
    examples = example_names(read)
    counts = Counter(term for held in terms.values() for term in held)
    weights = {term: math.log(count + 0.3) * lexicon.rarity(term) for term, count in counts.items()}
    centrality = {text: sum(map(weights.__getitem__, sorted(held))) / (len(held) + 8) for text, held in terms.items()}
    highest = max(centrality.values(), default=0) or 1
    heading = set(analyzer.terms(part[0].section[-1] if part[0].section else part[0].title))
    order = {text: number for number, text in enumerate(reversed(sentences))}

    def score(text: str) -> tuple[bool, bool, float]:
        chunk, span = sentences[text]
        defines = span.kind == "sentence" and bool(textbook.DEFINES.search(text))
        merit = centrality[text] / highest + 0.5 * lexicon.coverage(heading, terms[text]) + 0.35 * defines
        # A story or a worked example is about someone or something in particular.
        is_example = textbook.ANECDOTE.search(text) or not examples.isdisjoint(names_in_code(text))
        merit += 0.5 * is_summary(chunk) + 0.7 / (1 + order[text] / 4) - 0.5 * bool(is_example)
        is_readable = stands_alone(text) and len(terms[text]) >= _FEWEST_TERMS
        # A list item or a fragment often means little without the line above it.
        return is_readable, is_summary(chunk) or (span.kind == "sentence" and is_sentence(text)), merit

    return [Quote(sentences[text][0], text) for text in sorted(sentences, key=score, reverse=True)]


def is_sentence(text: str) -> bool:
    return _FULL_STOP.search(text) is not None


def is_note(text: str) -> bool:
    return not is_sentence(text) or _LABELLED.match(text) is not None


def stands_alone(text: str) -> bool:
    # Spaces cannot count the words of every script.
    is_caption = text.isascii() and len(text.split()) < 3 and not is_sentence(text)
    is_whole = len(text) <= _LONGEST and not is_caption and not text.endswith(("?", "？", ":", "：", ";"))
    return is_whole and not textbook.NOT_STANDALONE.search(text) and not textbook.SIGNPOST.search(text)


def example_names(chunks: Sequence[Chunk]) -> set[str]:
    """The names that the listings declare."""
    return {name for chunk in chunks for names in textbook.DECLARED.findall(chunk.text) for name in names if name}


def names_in_code(text: str) -> set[str]:
    return {part for kind, part in inline_parts(text) if kind == "code"}


def reading_position(quote: Quote) -> tuple[int, int]:
    return quote.chunk.position, quote.chunk.text.find(quote.text)


def _joined(parts: Sequence[Part], count: int) -> list[Part]:
    """Joins the two neighbours with the least text until `count` parts are left."""
    joined = list(parts)
    while len(joined) > count:
        at = min(range(len(joined) - 1), key=lambda at: len(joined[at]) + len(joined[at + 1]))
        joined[at : at + 2] = [joined[at] + joined[at + 1]]
    return joined
