"""Works out what to search for from how the reader put it."""

import re
from dataclasses import dataclass

from askbook.answering.spelling import corrected, with_acronyms
from askbook.models.answers import Question
from askbook.text.addresses import NAMED_PLACE, page_address, place_address
from askbook.text.lexicon import Lexicon
from askbook.text.words import terms_of

# Words about the asking rather than about a subject.
_REQUEST_TERMS = frozenset(
    terms_of(
        """explain explanation mean meaning summarise summarize summary overview recap tldr gist describe elaborate
        clarify rephrase reword repeat say said tell show give put make simple simply simpler simplify plain plainly
        english easier easy shorter short briefly brief detail further example words terms way like five eli5 please
        understand confused help cover covered discuss teach talk main key points idea takeaways happen going work
        page chapter section lesson paragraph passage sentence text code line part selection selected highlighted
        answer last previous current bit little less technical beginner exactly really book"""
    )
)
_SMALL_TALK_TERMS = frozenset(
    terms_of(
        """hi hello hey hiya yo thanks thank thx cheers bye goodbye ok okay yes yeah nope cool great nice good morning
        afternoon evening night day today hope lol sorry awesome perfect lot oh wow"""
    )
)
_THIS_PAGE = re.compile(r"\b(?:this|current|the) (?:page|chapter|section|lesson)\b|\bhere\b", re.IGNORECASE)
_OVERVIEW = re.compile(r"\b(?:summar|overview|recap|tl;?dr|gist|takeaway|(?:main|key) (?:point|idea)|this\b)", re.I)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|theirs|this|these|those|one|ones|he|she|him|his|her|same|else|instead|other)\b"
    r"|\bthat\b(?! (?:i|you|we|is|are|was|can)\b)|^(?:and|but|so|also|then|what about|how about)\b",
    re.IGNORECASE,
)
_CONTEXT_CHARACTERS = 400


@dataclass(frozen=True)
class Query:
    """`text` is the question with its typos mended, and `context` what it may be leaning on.

    `subject` holds the terms that name a subject: none in "explain this" or "summarise section 3.2". `places` are
    the addresses that it names, best first.
    """

    text: str
    keywords: str
    context: str
    refers_back: bool
    subject: tuple[str, ...]
    places: tuple[str, ...]
    page: str | None
    is_small_talk: bool
    asks_for_overview: bool

    @property
    def with_context(self) -> str:
        return f"{self.context} {self.text}".strip()


def understand(question: Question, lexicon: Lexicon) -> Query:
    text = corrected(question.text.strip(), lexicon)
    page = page_address(question.page_url) if question.page_url else None
    places = _places(text)
    if not places and page and not question.selected_text and _THIS_PAGE.search(text):
        places = (page,)
    terms = terms_of(text)
    return Query(
        text=text,
        keywords=with_acronyms(text, lexicon),
        context=corrected(_context(question), lexicon),
        refers_back=bool(question.selected_text or _REFERS_BACK.search(text)),
        subject=_subject(text),
        places=places,
        page=page,
        is_small_talk=bool(terms) and _SMALL_TALK_TERMS.issuperset(terms),
        asks_for_overview=_OVERVIEW.search(text) is not None,
    )


def _subject(text: str) -> tuple[str, ...]:
    terms = terms_of(NAMED_PLACE.sub(" ", text))
    return tuple(dict.fromkeys(term for term in terms if term not in _REQUEST_TERMS and term not in _SMALL_TALK_TERMS))


def _places(text: str) -> tuple[str, ...]:
    named = [place_address(match) for match in NAMED_PLACE.finditer(text)][:3]
    if len(named) == 2 and named[0].split()[0] != named[1].split()[0]:
        return f"{named[0]} {named[1]}", f"{named[1]} {named[0]}"
    return tuple(named)


def _context(question: Question) -> str:
    """The selection; else the last question with a subject, and the ones before it that it leaned on in turn."""
    if question.selected_text:
        return " ".join(question.selected_text.split())[:_CONTEXT_CHARACTERS]
    earlier: list[str] = []
    for turn in reversed(question.history):
        if _subject(turn.question) or NAMED_PLACE.search(turn.question):
            earlier.insert(0, turn.question)
            if len(earlier) == 2:
                break
    return " ".join(earlier)[-_CONTEXT_CHARACTERS:]
