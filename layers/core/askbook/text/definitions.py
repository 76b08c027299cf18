"""Matches "What is X?" with the places where the book says what X is."""

import re

from askbook.models.book import Chunk
from askbook.text.words import terms_of_word, words_of

_ASKED = re.compile(
    r"(?:what(?:'?s| is| are)|define|explain|tell me about) (?P<name>.{1,50}?)\W*|what does (?P<word>.{1,50}) mean\W*",
    re.IGNORECASE,
)
_DEFINED = re.compile(
    r"(?:^(?:- |\d+\. |\| )?|(?<=\. ))(?P<name>[^\n.,:;=|()]{2,50}?)(?: \((?P<alias>[^()\n]{2,50})\))?"
    r"(?::(?= \S)| [=|—–-] | (?:is|are) (?:an?|the|\w+s) | (?:refers? to|means|describes?) )",
    re.MULTILINE,
)
_HEADING_NUMBER = re.compile(r"^(?:\w+ )??[\d.]+:? ")


def name_asked(question: str) -> str:
    """The key of what a question of the form "what is X?" asks about, and otherwise ""."""
    match = _ASKED.fullmatch(question)
    return _key(match["name"] or match["word"]) if match else ""


def names_defined(text: str) -> set[str]:
    """The keys of what sentences such as "X is a…", "X: …" and "X (Y) means…" are about."""
    return {_key(name) for match in _DEFINED.finditer(text) for name in match.groups() if name} - {""}


def names_in_heading(heading: str) -> set[str]:
    """The keys of "2.1 X (Y)" or "X: more words"."""
    names = re.split(r"[():]", _HEADING_NUMBER.sub("", heading))[:2]
    return {_key(name) for name in (*names, heading)} - {""}


def names_opened(chunk: Chunk) -> set[str]:
    """The keys of the headings that the chunk comes first under."""
    return {name for heading in chunk.section[len(chunk.section) - chunk.opens :] for name in names_in_heading(heading)}


def _key(name: str) -> str:
    return "".join(terms[0] for word in words_of(name) if (terms := terms_of_word(word)))
