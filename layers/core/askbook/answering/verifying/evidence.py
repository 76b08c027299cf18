"""Turns the spans that a model was shown into evidence, and picks those that may support a claim."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from askbook.answering.citations import Quote
from askbook.languages import analyzer_for
from askbook.models.book import heading_path
from askbook.models.verdicts import Check, Evidence
from askbook.text.spans import leads_in

_OTHERS = 6
_CLAUSE_END = re.compile(r"(?<=[,;.!?]) +(?![^(]*\))|—")
# A shorter piece is an opening phrase or an entry of a list, which says nothing alone.
_CLAUSE_TERMS = 4


def evidence_of(shown: Mapping[int, Quote], language: str) -> dict[int, Evidence]:
    return {number: _in_context(number, quote, language) for number, quote in shown.items()}


def evidence(number: int, text: str, language: str, heading: str = "", lead_in: str = "") -> Evidence:
    return Evidence(number, text, heading, lead_in, _terms(text, language) | _terms(lead_in, language))


def as_source(spans: Iterable[Evidence]) -> str:
    return "\n".join(part for span in spans for part in (span.heading, span.lead_in, span.text))


def check_of(claim: str, cited: Iterable[int], shown: Mapping[int, Evidence], language: str) -> Check:
    terms = _terms(claim, language)
    spans = tuple(shown[number] for number in sorted(set(cited)))
    return Check(claim, terms, spans, _likeliest(terms, spans, shown), _clauses(claim, language))


def _clauses(claim: str, language: str) -> tuple[Check, ...]:
    pieces = (Check(piece, _terms(piece, language), ()) for piece in _CLAUSE_END.split(claim) if piece != claim)
    return tuple(piece for piece in pieces if len(piece.terms) >= _CLAUSE_TERMS)


def _likeliest(terms: frozenset[str], cited: Sequence[Evidence], shown: Mapping[int, Evidence]) -> tuple[Evidence, ...]:
    """The uncited spans that share most with a claim.

    Rare terms count most, and those that the cited spans lack count double. So does a span beside a cited one: a
    model is often off by one, and "It blows at 3 A" needs the sentence that says what "it" is.
    """
    frequency = Counter(term for span in shown.values() for term in span.terms & terms)
    held = {term for span in cited for term in span.terms}
    beside = {span.number + step for span in cited for step in (-1, 1)}

    def score(span: Evidence) -> float:
        shared = sum((1 if term in held else 2) / frequency[term] ** 0.5 for term in sorted(span.terms & terms))
        return 2 * shared + 0.1 if span.number in beside else shared

    others = [span for span in shown.values() if span not in cited and score(span)]
    return tuple(sorted(others, key=score, reverse=True)[:_OTHERS])


def _in_context(number: int, quote: Quote, language: str) -> Evidence:
    chunk = quote.chunk
    heading = heading_path("", (chunk.title, *chunk.section)[-2:]).removeprefix(" > ")
    lead_in = _lead_ins(chunk.text, language).get(quote.text, "")
    return evidence(number, quote.text, language, heading, lead_in)


@lru_cache(maxsize=1024)
def _terms(text: str, language: str) -> frozenset[str]:
    analyzer = analyzer_for(language)
    return frozenset(term for term in analyzer.terms(text) if not analyzer.is_symbol(term))


@lru_cache(maxsize=64)
def _lead_ins(passage: str, language: str) -> dict[str, str]:
    """For each table row its header, and for each list item, listing or formula the line that introduces it."""
    found: dict[str, str] = {}
    lead_in, block = "", 0
    for before, span in pairwise(analyzer_for(language).spans(passage)):
        if before.kind == "header" or (before.kind == "sentence" and leads_in(before.text)):
            lead_in, block = before.text, span.block
        if span.kind != "sentence" and span.block == block:
            found[span.text] = lead_in.partition("\n")[0]
    return found
