"""Turns a language's `Phrases` into the word sets and patterns that read a question."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

from askbook.languages.analyzer import analyzer_for
from askbook.languages.language import WITH_WORD_LISTS, language_for
from askbook.languages.words import is_unspaced
from askbook.text.scripts import MARKS, is_latin, typed_any_way
from askbook.text.wording import plain_words

Courtesy = Literal["greeting", "thanks"]


@dataclass(frozen=True)
class Asking:
    """The fields of `Phrasing` that every language with word lists can fill."""

    requests: frozenset[str]
    overview: re.Pattern[str]
    this_page: re.Pattern[str]
    pronoun: re.Pattern[str]
    continuation: re.Pattern[str]
    how_or_why: re.Pattern[str]
    dangling: re.Pattern[str]


def asking_in(language: str) -> Asking:
    phrases = language_for(language).phrases
    requests = [*_listed(phrases.requests), *_listed(phrases.overview)]
    # With no spaces, two phrases in a row also give the pair of characters where they meet.
    requests += map("".join, product(filter(is_unspaced, requests), repeat=2))
    return Asking(
        requests=frozenset(word.lower() for word in analyzer_for(language).words(" ".join(requests))),
        overview=_any_of(phrases.overview),
        this_page=_any_of(phrases.this_page),
        pronoun=_any_of(phrases.pronouns),
        continuation=_any_of(phrases.continuations, at_start=True),
        how_or_why=_any_of(phrases.how_or_why),
        dangling=_any_of(phrases.dangling, at_start=True),
    )


def courtesy_in(text: str) -> tuple[Courtesy | None, tuple[str, ...]]:
    """Whether the whole message is a greeting or thanks in a language other than English, and in which languages."""
    words = tuple(plain_words(text))
    return _courtesies(is_latin("".join(words))).get(words, (None, ()))


@cache
def _courtesies(latin: bool) -> dict[tuple[str, ...], tuple[Courtesy, tuple[str, ...]]]:
    """Those in Latin letters or those in other scripts, which are slower to prepare."""
    found: dict[tuple[str, ...], tuple[Courtesy, tuple[str, ...]]] = {}
    for code in WITH_WORD_LISTS:
        phrases = language_for(code).phrases
        kinds: dict[Courtesy, str] = {"greeting": phrases.greetings, "thanks": phrases.thanks}
        for kind, listed in kinds.items():
            for words in (tuple(plain_words(phrase)) for phrase in _listed(listed) if is_latin(phrase) == latin):
                found[words] = kind, (*found.get(words, (kind, ()))[1], code)
    return found


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",") if phrase]


def _any_of(phrases: str, at_start: bool = False) -> re.Pattern[str]:
    listed = _listed(phrases)
    pattern = "|".join(map(typed_any_way, listed)) or "(?!)"
    if not any(map(is_unspaced, listed)):
        pattern = rf"(?<![\w{MARKS}])(?:{pattern})(?![\w{MARKS}])"
    return re.compile(f"^[¿¡]?(?:{pattern})" if at_start else pattern, re.IGNORECASE)
