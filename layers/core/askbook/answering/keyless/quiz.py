"""Sets a quiz from what the author wrote for one: answered review questions, glossaries and marked definitions."""

import re
from collections.abc import Iterator, Sequence

from askbook.answering.citations import Item, Quote, quiz_draft
from askbook.answering.keyless.material import around, place_asked, result, search_topic
from askbook.answering.keyless.review_questions import NOT_PROSE, answered_questions, blocks_of
from askbook.answering.toolkit import Toolkit
from askbook.languages import Analyzer, study, textbook
from askbook.languages.notices import notice
from askbook.languages.phrasing import subject_terms
from askbook.models.answers import Result
from askbook.models.book import Chunk
from askbook.models.vectors import common, merged
from askbook.retrieval.interpreting import Query
from askbook.retrieval.places import Place, sections_of
from askbook.retrieval.retriever import Retriever
from askbook.text.markup import cells_of
from askbook.text.spans import leads_in

_USUAL_ITEMS, _MOST_ITEMS = 5, 50
_MOST_CHUNKS = 600
_TOPIC_PAGES = 3
# A longer answer is a worked solution, which nobody could recall.
_LONGEST_ANSWER = 1500
_TERM = r"(?:- |\d+\. )?(?P<term>[^:：.\n|]{1,60}?)"
_ENTRY = re.compile(rf"{_TERM}(?:(?: ?: |：| [-–—] )(?=.)|:?\n(?:: )?)(?P<meaning>[^\n]+)")
_HEADING_NUMBER = re.compile(r"^[\d.]+ ")


def reply(query: Query, toolkit: Toolkit) -> Result:
    question, retriever = query.question, toolkit.retriever
    asked = study.read_request(question.text)
    words = asked.rest
    this = study.THIS_PLACE.fullmatch(words)
    selection = question.selected_text if this and not this["kind"] else None
    place = None if selection else place_asked(words, query, retriever)
    key = None
    if place:
        items = _items_of(place, retriever)
        if not items and not (this or query.place):
            # A title is also a topic, which a glossary elsewhere may define.
            items = _on_topic(words, retriever.index.at_positions(place.ranges, 1), retriever)
        if not items and len(place.pages) == 1:
            chapter = around(place.pages[0], "Chapter", retriever.outline)
            items, key = _items_of(chapter, retriever) if chapter.ranges != place.ranges else [], "wider_quiz"
    elif not selection and (this or query.missing):
        return result("quiz", None, query, "no_place")
    elif found := search_topic(selection or words, query, toolkit):
        items = _on_topic(selection or words, found.chunks, retriever)
    else:
        return result("quiz", None, query)
    if not items:
        return result("quiz", None, query, "no_quiz")
    earlier = [turn.answer for turn in question.history if turn.task == "quiz"]
    items = [item for item in items if not any(item.question in quiz for quiz in earlier)] or items
    count = min(asked.count or _USUAL_ITEMS, _MOST_ITEMS, len(items))
    # A place gets items from all through it, and a topic its best matches.
    chosen = [items[step * len(items) // count] for step in range(count)] if place else items[:count]
    return result("quiz", quiz_draft("quoted", chosen), query, key)


def _items_of(place: Place, retriever: Retriever) -> list[Item]:
    """Of a place too long to read, only the sections whose headings promise items are read."""
    ranges = place.ranges
    if sum(map(len, ranges)) > _MOST_CHUNKS:
        headed = [(page.title, Place.of([page])) for page in place.pages]
        headed += [(heading.text, section) for page in place.pages for heading, section in sections_of(page)]
        marked = merged(part.ranges[0] for text, part in headed if part.ranges and textbook.STUDY_HEADING.search(text))
        ranges = common(ranges, marked) or ranges
    chunks, analyzer = retriever.index.at_positions(ranges, _MOST_CHUNKS), retriever.analyzer
    items = [*answered_questions(chunks, analyzer), *_definitions(chunks, analyzer)]
    return list({item.question: item for item in items if len(item.answer) <= _LONGEST_ANSWER}.values())


def _on_topic(topic: str, passages: Sequence[Chunk], retriever: Retriever) -> list[Item]:
    """The items that mention the topic, from the pages that teach it and from any glossary."""
    lexicon = retriever.lexicon
    paths = list(dict.fromkeys(chunk.path for chunk in passages))[:_TOPIC_PAGES]
    pages = (
        page for page in retriever.outline.pages if page.path in paths or textbook.STUDY_HEADING.search(page.title)
    )
    share_in = lexicon.coverage_of(subject_terms(topic, lexicon))
    shares = {
        item: [share_in(lexicon.analyzer.term_set(text)) for text in (item.question, item.answer)]
        for item in _items_of(Place.of(pages), retriever)
    }
    return sorted((item for item in shares if max(shares[item]) >= 0.5), key=shares.__getitem__, reverse=True)


def _definitions(chunks: Sequence[Chunk], analyzer: Analyzer) -> Iterator[Item]:
    for chunk in chunks:
        for term, meaning in _defined_in(chunk, analyzer):
            if meaning and not meaning.endswith((":", "：")):
                asked = notice("what_is", analyzer.language.code, term=term.strip())
                yield Item(asked, meaning, (), (Quote(chunk, meaning),))


def _defined_in(chunk: Chunk, analyzer: Analyzer) -> Iterator[tuple[str, str]]:
    """Each term and its meaning: in a glossary, or after a label such as "Definition 2.1 (Rank)"."""
    heading, blocks = _HEADING_NUMBER.sub("", chunk.section[-1]), blocks_of(chunk, analyzer) or [""]
    titled = textbook.DEFINITION_LABEL.fullmatch(heading + ": ")
    if titled and titled["term"] and chunk.opens:
        yield titled["term"], blocks[0]
    if not any(map(textbook.GLOSSARY_HEADING.search, chunk.section)):
        for number, block in enumerate(blocks):
            label = textbook.DEFINITION_LABEL.match(block)
            # A label with no term defines the heading, if it stands first under it.
            if label and (label["term"] or (chunk.opens and not number and len(chunk.section) > 1)):
                yield label["term"] or heading, block[label.end() :]
        return
    # A glossary may give each term a heading. A heading of one letter only sorts the terms.
    is_term = chunk.opens and len(heading) > 1 and not textbook.GLOSSARY_HEADING.search(heading)
    if is_term and not (_ENTRY.match(blocks[0]) or leads_in(blocks[0]) or blocks[0].startswith(("- ", *NOT_PROSE))):
        yield heading, blocks[0]
        return
    rows = [cells_of(span.text) for span in analyzer.spans(chunk.text) if span.kind == "row"]
    yield from ((cells[0], cells[1]) for cells in rows if len(cells) > 1 and cells[0] and cells[1])
    for block in blocks:
        if not block.startswith(NOT_PROSE):
            entries = re.finditer(rf"(?m)^{_ENTRY.pattern}$", block)
            yield from ((entry["term"], entry["meaning"]) for entry in entries if _is_term(entry["term"]))


def _is_term(words: str) -> bool:
    """Whether the words are a term, and not the start of a sentence that happens to have a colon."""
    return len(words.split()) <= 6 and not words.startswith(" ") and "," not in words
