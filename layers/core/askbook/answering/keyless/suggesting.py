"""Questions that the book does answer, made from its headings and definitions with no model."""

import re
from collections import Counter
from collections.abc import Sequence

from askbook.languages import Lexicon
from askbook.languages.phrasing import subject_terms
from askbook.languages.textbook import STUDY_HEADING, is_aside
from askbook.languages.words import QUESTION_MARKS
from askbook.models.answers import Related
from askbook.models.book import Chunk
from askbook.retrieval.retriever import Retriever
from askbook.text.addresses import NAMED_PLACE

_MOST = 3
_PAGES_SAMPLED, _CHUNKS_A_PAGE = 12, 4
_LONGEST_HEADING = 70
_DEFINITION = re.compile(
    r"(?m)(?:^|(?<=\. ))(?P<article>An? |The )?(?P<name>[\w`][\w` -]{1,40}?)(?: \([^()]+\))? (?P<verb>is|are) "
    r"(?:an?|the|\w+s) "
)
_NUMBER = re.compile(r"^\W*(?:[A-Z]?[\d.]+[.:]? +)?[-–—: ]*")


def suggestions(retriever: Retriever, near: Sequence[Related] = (), starters: Sequence[str] = ()) -> tuple[str, ...]:
    """From the sections `near` a refused question first, then the author's `starters`, then the rest of the book."""
    found = [*_questions(_openings(near, retriever), retriever.lexicon), *starters]
    if len(set(found)) < _MOST:
        found += _questions(_sample(retriever), retriever.lexicon, _main_titles(retriever))
    return tuple(dict.fromkeys(found))[:_MOST]


def _openings(sections: Sequence[Related], retriever: Retriever) -> list[Chunk]:
    pages = {page.path: page for page in retriever.outline.pages}
    positions = [
        next((heading.position for heading in page.headings if heading.text == section.section[-1]), page.start)
        for section in sections
        if (page := pages.get(section.path))
    ]
    return list(filter(None, map(retriever.index.first_at(positions).get, positions)))


def _sample(retriever: Retriever) -> list[Chunk]:
    """The openings of pages all through the scope."""
    pages = retriever.outline.pages
    spread = pages[:: max(len(pages) // _PAGES_SAMPLED, 1)][:_PAGES_SAMPLED]
    most = _PAGES_SAMPLED * _CHUNKS_A_PAGE
    ranges = tuple(page.positions[: most // len(spread)] for page in spread)
    return retriever.index.at_positions(ranges, most)


def _main_titles(retriever: Retriever) -> list[str]:
    """The titles of the longest pages, which do the teaching. In a book of a page or two they would name all of it."""
    pages = [page for page in retriever.outline.pages if not (page.hints_only or STUDY_HEADING.search(page.title))]
    longest = sorted(pages, key=lambda page: -len(page.positions))[:_MOST] if len(pages) >= _MOST else []
    return [topic for page in longest if subject_terms(topic := _unnumbered(page.title), retriever.lexicon)]


def _questions(chunks: Sequence[Chunk], lexicon: Lexicon, titles: Sequence[str] = ()) -> list[str]:
    """The book's own questions and definitions, then the `titles`, then headings from the rarest. Pages take turns."""
    by_section: dict[tuple[str, ...], tuple[bool, int, float, str]] = {}
    turns: Counter[tuple[str, bool]] = Counter()
    for chunk in chunks:
        heading = _unnumbered(chunk.section[-1])
        terms = subject_terms(heading, lexicon)
        is_topic = terms and len(heading) <= _LONGEST_HEADING and not is_aside(chunk, "", lexicon.analyzer)
        if chunk.section in by_section or not is_topic:
            continue
        asked = heading if heading.endswith(QUESTION_MARKS) and chunk.opens else _defined(chunk, lexicon)
        # A heading such as "Introduction" names no subject, and its text does not go on to use the word.
        if asked or not set(terms).isdisjoint(lexicon.analyzer.terms(chunk.text)):
            turns[chunk.path, not asked] += 1
            rarity = 0 if asked else sum(map(lexicon.rarity, terms[:2]))
            question = asked or _about(heading, lexicon)
            by_section[chunk.section] = (not asked, turns[chunk.path, not asked], -rarity, question)
    # A title takes turn 0, which puts it before every heading.
    entries = [*by_section.values(), *((True, 0, 0, _about(title, lexicon)) for title in titles)]
    return [entry[-1] for entry in sorted(entries, key=lambda entry: entry[:-1])]


def _unnumbered(heading: str) -> str:
    return _NUMBER.sub("", NAMED_PLACE.sub("", heading)).replace("`", "")


def _about(topic: str, lexicon: Lexicon) -> str:
    is_worded = topic.endswith(QUESTION_MARKS) or lexicon.language != "en"
    return topic if is_worded else f"What does the book say about “{topic}”?"


def _defined(chunk: Chunk, lexicon: Lexicon) -> str | None:
    """A question of the form "What is X?", if the chunk says what X is, and X is in its heading."""
    analyzer = lexicon.analyzer
    heading = set(analyzer.terms(chunk.section[-1]))
    for match in _DEFINITION.finditer(chunk.text) if lexicon.language == "en" else ():
        words = match["name"].replace("`", "").split()
        if all(analyzer.terms(word) for word in words) and heading.issuperset(analyzer.terms(" ".join(words))):
            name = " ".join(words)
            name = name.lower() if name.lower() in chunk.text else name
            return f"What {match['verb']} {(match['article'] or '').lower()}{name}?"
    return None
