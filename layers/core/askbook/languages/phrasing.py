"""Tells a question's subject from the everyday words around it, and a question from small talk.

Editions store nothing made with these lists, so they may change freely.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

from askbook.languages.analyzer import analyzer_for
from askbook.languages.language import WITH_WORD_LISTS, language_for
from askbook.languages.lexicon import Lexicon
from askbook.languages.words import is_punctuation, is_unspaced
from askbook.text.scripts import MARKS, is_latin, typed_any_way
from askbook.text.wording import plain_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GREETINGS = _words("hi hello hey hiya howdy yo morning afternoon evening greetings")
_THANKS = _words("thanks thank thx ty cheers bye goodbye ok okay cool great nice awesome perfect helpful helped")
_FILLERS = _words("please pls plz good lot oh wow lol sorry btw yes yeah today really exactly even actually basically")
_REQUESTS = """explain explained mean means meaning define definition describe elaborate clarify rephrase repeat say
says said tell show shows showing give make put summarise summarize summary overview recap tldr tl dr gist main key
points takeaways simple simply simpler plain plainly english easier shorter briefly detail further terms words eli5 like
understand lost mention mentions confused help cover covers covered discuss discussed talk talks want know go continue
page chapter section paragraph passage sentence text code line part selection book textbook vs versus wanna gonna"""
_COURTESIES = re.compile(
    r"(?:(?:there|you|a|so much|very much|all|for (?:the|your) help|that'?s?(?: was| is)?|very|got it|i see"
    r"|(?:that )?(?:makes sense|helps)|how are you(?: doing)?|have a day|see you)(?: |$))*"
)
_ASKS_FOR_HELP = re.compile(
    r"(?i)help(?: me)?|(?:who|what) are you|how (?:do you|does this (?:chat|assistant)) work|can you help(?: me)?"
    r"|(?:what|how) (?:can|do|could) you (?:do|help|know|answer)(?: for)?(?: me)?(?: with| about)?"
    r"|what (?:\w+ ){0,3}(?:can|should) i ask(?: you)?(?: about| here)?"
)
# A whole question about one word. That word is then a subject, whatever list it is in.
ABOUT_WORD = re.compile(
    r"(?i)(?:what(?:'s| is| are| does| do)|define) (?:an? )?(?P<word>[\w-]+)(?: (?:do|mean|for|used for))?\W*"
)
WANTS_CODE = re.compile(
    r"(?i)\b(?:how (?:do|can|would) (?:i|you|we)|can i|how to|show me|example|command|syntax|usage|formula)\b"
)


@dataclass(frozen=True)
class Phrasing:
    """The phrases of a `Language`, ready to match. `requests` are unstemmed: "cool" must not hide "cooling"."""

    requests: frozenset[str]
    this_page: re.Pattern[str]
    pronoun: re.Pattern[str]
    continuation: re.Pattern[str]
    how_or_why: re.Pattern[str]
    dangling: re.Pattern[str]


_ENGLISH = Phrasing(
    requests=_words(_REQUESTS) | _GREETINGS | _THANKS | _FILLERS,
    this_page=re.compile(
        r"(?i)\b(?:this|current) (?:page|chapter|section|lesson)\b"
        r"|\b(?:the (?:page|chapter|section|lesson)(?: about)?|here)\W*$"
    ),
    pronoun=re.compile(
        r"(?i)\b(?:it|its|they|them|their|these|those|one|ones|he|she|him|his|her|same|else|instead|here)\b"
        r"|\b(?:this|that)\b(?! (?:i|you|we|is|are|was|can|book|textbook|course)\b)"
    ),
    continuation=re.compile(r"(?i)^(?:and|but|so|also|then|what about|how about)\b"),
    how_or_why=re.compile(r"(?i)\b(?:how|why|when|who|can|should)\b"),
    dangling=re.compile(
        r"(?i)^(?:(?:as|for|in|because of|with|by|to do|doing) )?(?:this|that|these|those|such)\b"
        r"(?! (?:book|chapter|section))"
        r"|^(?:it(?! is (?:\w+ ){1,2}(?:to|that)\b)|its|they|their|he|she|his|her|however|therefore|thus|hence|instead"
        r"|otherwise|but|so|as a result|in other words|(?:in|by) contrast)\b"
    ),
)


@cache
def phrasing_for(language: str) -> Phrasing:
    if language == "en":
        return _ENGLISH
    phrases = language_for(language)
    requests = _listed(phrases.requests)
    # With no spaces, two phrases in a row also give the pair of characters where they meet.
    requests += map("".join, product(filter(is_unspaced, requests), repeat=2))
    return Phrasing(
        requests=frozenset(word.lower() for word in analyzer_for(language).words(" ".join(requests))),
        this_page=_any_of(phrases.this_page),
        pronoun=_any_of(phrases.pronouns),
        continuation=_any_of(phrases.continuations, at_start=True),
        how_or_why=_any_of(phrases.how_or_why),
        dangling=_any_of(phrases.dangling, at_start=True),
    )


def subject_words(text: str, lexicon: Lexicon) -> list[str]:
    """The words that say what the text is about: no stop words, small talk or words about the asking."""
    analyzer, requests = lexicon.analyzer, phrasing_for(lexicon.language).requests
    return [
        word
        for word in analyzer.words(text)
        if analyzer.terms_of_word(word) and word.lower() not in requests
        # In "what is a trait ??" the signs are an operator only if the book has it.
        if word in lexicon.terms or not is_punctuation(word)
    ]


def subject_terms(text: str, lexicon: Lexicon) -> tuple[str, ...]:
    return lexicon.analyzer.terms_of_words(subject_words(text, lexicon))


class SmallTalk(NamedTuple):
    """`kind` names the notice to reply with. `languages` are those other than English that have the phrase."""

    kind: str
    languages: tuple[str, ...] = ()


def small_talk_in(text: str) -> SmallTalk | None:
    """None unless the whole message is small talk. Readers of every book say "hi" in English."""
    phrase = tuple(plain_words(text))
    if foreign := _foreign_small_talk(is_latin("".join(phrase))).get(phrase):
        return foreign
    if ABOUT_WORD.fullmatch(text) and not _ASKS_FOR_HELP.fullmatch(text.strip("?!. ")):
        return None
    said = [word for word in re.findall(r"[\w']+", text.lower()) if word not in _FILLERS]
    rest = " ".join(word for word in said if word not in _GREETINGS and word not in _THANKS)
    if _ASKS_FOR_HELP.fullmatch(rest):
        return SmallTalk("help")
    if said and _COURTESIES.fullmatch(rest):
        return SmallTalk("thanks" if _THANKS.intersection(said) else "greeting")
    return None


@cache
def _foreign_small_talk(latin: bool) -> dict[tuple[str, ...], SmallTalk]:
    """Greetings and thanks by their words: in Latin letters, or else in other scripts, which are slow to prepare."""
    found: dict[tuple[str, ...], SmallTalk] = {}
    for code in WITH_WORD_LISTS:
        phrases = language_for(code)
        for kind, listed in ("greeting", phrases.greetings), ("thanks", phrases.thanks):
            for words in (tuple(plain_words(phrase)) for phrase in _listed(listed) if is_latin(phrase) == latin):
                found[words] = SmallTalk(kind, (*found[words].languages, code) if words in found else (code,))
    return found


def _listed(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",") if phrase]


def _any_of(phrases: str, at_start: bool = False) -> re.Pattern[str]:
    listed = _listed(phrases)
    pattern = "|".join(map(typed_any_way, listed)) or "(?!)"
    if not any(map(is_unspaced, listed)):
        pattern = rf"(?<![\w{MARKS}])(?:{pattern})(?![\w{MARKS}])"
    return re.compile(f"^[¿¡]?(?:{pattern})" if at_start else pattern, re.IGNORECASE)
