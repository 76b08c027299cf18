"""Brings a reader's words closer to the book's: typos mended, acronyms spelt out."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from askbook.text.lexicon import Lexicon
from askbook.text.tokens import vocabulary
from askbook.text.words import terms_of_word, words_of

_PLAIN_WORD = re.compile(r"(?<![\w`/.-])[A-Za-z][a-z]{4,29}(?![\w`/-]|\.\w)")
_MOST_CORRECTIONS = 8


def corrected(text: str, lexicon: Lexicon) -> str:
    """A word is mended only if neither the book nor everyday English has it, and the book has one very like it."""
    unknown = [word for word in dict.fromkeys(_PLAIN_WORD.findall(text)) if _is_unknown(word.lower(), lexicon)]
    mended = {word: _nearest(word.lower(), lexicon) for word in unknown[:_MOST_CORRECTIONS]}
    return _PLAIN_WORD.sub(lambda match: mended.get(match[0]) or match[0], text)


def with_acronyms(text: str, lexicon: Lexicon) -> str:
    """Adds the book's long form of each acronym in the text, and its acronym for each long form."""
    words = [word.lower() for word in words_of(text)]
    spaced = f" {' '.join(words).replace('-', ' ')} "
    long_forms = [lexicon.acronyms[word] for word in words if word in lexicon.acronyms]
    short_forms = [acronym for acronym, phrase in lexicon.acronyms.items() if f" {phrase} " in spaced]
    return " ".join([text, *long_forms, *short_forms])


def _is_unknown(word: str, lexicon: Lexicon) -> bool:
    terms = terms_of_word(word)
    is_english = word in vocabulary() or word.removesuffix("s") in vocabulary()
    return bool(terms) and terms[0] not in lexicon.terms and not is_english


def _nearest(word: str, lexicon: Lexicon) -> str | None:
    slips = 2 if len(word) >= 9 else 1
    near = process.extract(word, lexicon.words, scorer=OSA.distance, score_cutoff=slips, limit=5)
    return next((spelling for spelling, _, _ in near if spelling[0] == word[0]), None)
