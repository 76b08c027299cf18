"""Matches "What is X?" with the places where the book says what X is."""

import re

from askbook.models.book import Chunk
from askbook.text.lexicon import Lexicon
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


def names_asked(question: str, lexicon: Lexicon) -> frozenset[str]:
    """The keys of what "what is X?" asks about: X, and X without the words that are all over the book.

    A book on ROS defines "action", not "ROS action".
    """
    match = _ASKED.fullmatch(question)
    words = words_of(match["name"] or match["word"]) if match else []
    telling = [word for word in words if not all(map(lexicon.is_everywhere, terms_of_word(word)[:1]))]
    return frozenset({_key(" ".join(words)), _key(" ".join(telling or words[-1:]))} - {""})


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
