"""Applies a language's word lists to a question or a heading."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from askbook.languages import Analyzer, Lexicon
from askbook.languages.asking import courtesy_in
from askbook.languages.phrasing import Phrasing, phrasing_for
from askbook.languages.textbook import ASIDE_HEADING
from askbook.languages.words import is_punctuation
from askbook.models.book import Chunk

SmallTalk = Literal["greeting", "thanks", "help"]


def phrasing_of(lexicon: Lexicon) -> Phrasing:
    return phrasing_for(lexicon.language)


def subject_words(text: str, lexicon: Lexicon) -> list[str]:
    """The words that say what the text is about: no stop words, small talk or words about the asking."""
    analyzer, phrasing = lexicon.analyzer, phrasing_of(lexicon)
    lists = (phrasing.requests, phrasing.fillers, phrasing.greetings, phrasing.thanks)
    return [
        word
        for word in analyzer.words(text)
        if analyzer.terms_of_word(word) and not any(word.lower() in words for words in lists)
        # In "what is a trait ??" the signs are an operator only if the book has it.
        if word in lexicon.terms or not is_punctuation(word)
    ]


def terms_of(words: Iterable[str], lexicon: Lexicon) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for word in words for term in lexicon.analyzer.terms_of_word(word)))


def document_terms(chunk: Chunk, lexicon: Lexicon) -> frozenset[str]:
    return _terms_in(chunk.document, lexicon.analyzer)


@lru_cache(maxsize=1024)
def _terms_in(text: str, analyzer: Analyzer) -> frozenset[str]:
    return frozenset(analyzer.terms(text))


def small_talk_in(text: str) -> SmallTalk | None:
    """The kind of small talk that the whole message is, if it is any. Readers of every book say "hi" in English."""
    if courtesy := courtesy_in(text)[0]:
        return courtesy
    english = phrasing_for("en")
    if english.about_word.fullmatch(text) and not english.asks_for_help.fullmatch(text.strip("?!. ")):
        return None
    words = re.findall(r"[\w']+", text.lower())
    said = [word for word in words if word not in english.fillers]
    rest = [word for word in said if word not in english.greetings and word not in english.thanks]
    if english.asks_for_help.fullmatch(" ".join(rest)):
        return "help"
    if not english.courtesies.fullmatch(" ".join(rest)) or said == rest == []:
        return None
    return "thanks" if english.thanks.intersection(said) else "greeting"


def is_exercise(chunk: Chunk, question: str, lexicon: Lexicon) -> bool:
    """Objectives, exercises and reading lists echo a question without answering it, unless it asks for them."""
    terms = lexicon.analyzer.terms
    return any(terms(words)[-1] not in terms(question) for words in _asides(chunk.section))


@lru_cache(maxsize=1024)
def _asides(headings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(match[0] for heading in headings if (match := ASIDE_HEADING.search(heading)))


def names_opened(chunk: Chunk, lexicon: Lexicon) -> set[str]:
    """The keys of the headings that the chunk comes first under."""
    opened = chunk.section[len(chunk.section) - chunk.opens :]
    return {name for heading in opened for name in lexicon.analyzer.names_in_heading(heading)}
