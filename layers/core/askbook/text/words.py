"""Turns text into search terms. An identifier such as `use_sim_time` counts both whole and in parts."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

_STOP_WORDS = """
a about after again all also am an and any anyone anything are arent as at be because been before being between both
but by can cant could d did didnt do does doesnt doing dont each else for from get gets got had has have having he her
here hers him his how i id if im in into is isnt it its ive just ll m me might more most much must my myself no nor not
of on once one only or other our ours out over own re s same shall she should so some such t than that thats the their
theirs them then there these they this those to too until up us ve very was wasnt we were what whats when where which
while who whom whose why will with wont would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPH}]|[^\W_{_IDEOGRAPH}]+(?:(?:[_./:-]+|['’])[^\W_{_IDEOGRAPH}]+)*")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_JOINER = re.compile(r"[_./:-]+")
_ENDING = re.compile(r"['’](?:s\b)?|(?<=[A-Z]{2})s\b")
_ACCENT = re.compile("[\u0300-\u036f]")

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def words_of(text: str) -> list[str]:
    """Words and identifiers as written, without accents."""
    return _WORD.findall(text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=50_000)
def terms_of_word(word: str) -> tuple[str, ...]:
    """The whole word's term first, then its parts'. A stop word has none."""
    word = _ENDING.sub("", word)
    if word.lower() in STOP_WORDS:
        return ()
    pieces = _JOINER.split(word)
    whole = word if word[0].isdigit() and "." in word else "".join(pieces)
    segments = [_JOINER.sub("", segment) for segment in re.split(r"[./:]+", word)]
    forms = [whole, *segments, *pieces, *_PART.findall(word)]
    with _stemmer_lock:
        stems = _stemmer.stemWords([form.lower() for form in forms if form and form.lower() not in STOP_WORDS])
    return tuple(dict.fromkeys(stems))


def terms_of(text: str) -> list[str]:
    return [term for word in words_of(text) for term in terms_of_word(word)]
