"""Finds the places of the book that a question names, by number or by title."""

import re
from collections.abc import Sequence

from askbook.languages import Lexicon
from askbook.languages.places import places_in_english
from askbook.models.outline import Outline, OutlinePage
from askbook.retrieval.phrasing import phrasing_of, subject_words, terms_of
from askbook.text.addresses import NAMED_PLACE, place_address

_MOST_PLACES = 3
# A title is named when all of it, or all of the question, is matched, and this much of the other.
_PART_MATCHED = 0.3


def split_places(text: str, lexicon: Lexicon) -> tuple[tuple[str, ...], str]:
    """The addresses that the text names, and the text without them.

    Places of two kinds, as in "chapter 2 of module 1", are one place within the other.
    """
    text = _with_digits(text if lexicon.language == "en" and text.isascii() else places_in_english(text), lexicon)
    named = [place_address(match) for match in NAMED_PLACE.finditer(text)][:_MOST_PLACES]
    if len(named) == 2 and named[0].split()[0] != named[1].split()[0]:
        named = [f"{named[0]} {named[1]}", f"{named[1]} {named[0]}"]
    return tuple(named), NAMED_PLACE.sub(" ", text)


def page_named(words: Sequence[str], lexicon: Lexicon, outline: Outline) -> OutlinePage | None:
    """The page whose title the words give, as in "the gist of the classes chapter"."""
    asked = terms_of(words, lexicon)
    best, named = 0.0, None
    for page in outline.pages:
        title_words = subject_words(NAMED_PLACE.sub(" ", page.title), lexicon)
        title = [term for word in title_words for term in _parts(word, lexicon) if not term[0].isdigit()]
        least, most = sorted([lexicon.coverage(title, asked), lexicon.coverage(asked, title)])
        if most == 1 and least > max(best, _PART_MATCHED):
            best, named = least, page
    return named


def _parts(word: str, lexicon: Lexicon) -> Sequence[str]:
    """A reader may leave out the hyphens of "Sim-to-Real"."""
    terms = lexicon.analyzer.terms_of_word(word)
    return terms[1:] or terms


def _with_digits(text: str, lexicon: Lexicon) -> str:
    """Rewrites "chapter three" as "chapter 3"."""
    numbers = phrasing_of(lexicon).numbers

    def in_digits(match: re.Match[str]) -> str:
        place = f"{match[1]} {numbers.index(match[2].lower()) + 1}"
        return place if NAMED_PLACE.fullmatch(place) else match[0]

    return re.sub(rf"(?i)\b(\w+) ({'|'.join(numbers)})\b(?!-)", in_digits, text) if numbers else text
