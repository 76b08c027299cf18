"""Puts claims to the local verifier, a small English model that stands in for the judge beside a very small writer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from askbook.answering.citations import Quote
from askbook.answering.tutor.cleaning import VERBATIM, wording
from askbook.answering.tutor.judge import Assertion
from askbook.answering.tutor.prompts import Spans
from askbook.languages import analyzer_for
from askbook.languages.detection import is_written_in
from askbook.languages.words import is_symbol
from askbook.models.book import heading_path
from askbook.models.verdicts import Hypothesis, Premise, Verdict, Verifier
from askbook.text.markup import inline_parts
from askbook.text.spans import leads_in

_OTHERS = 6
_CLAUSE_END = re.compile(r"(?<=[,;.!?]) +(?![^(]*\))|—")
# A shorter piece is an opening phrase or an entry of a list, which says nothing alone.
_CLAUSE_TERMS = 4


def entail(
    assertions: Sequence[Assertion], spans: Spans, language: str, verifier: Verifier, timeout: float
) -> list[Verdict | None]:
    """None for a claim that the model cannot judge. `language` is the book's."""
    verdicts = {one: _as_a_copy(one, spans) for one in assertions}
    if language == "en" and (asked := [one for one in verdicts if not verdicts[one] and _is_plain_english(one, spans)]):
        premises = {number: _premise(number, quote) for number, quote in spans.quotes.items()}
        verdicts.update(zip(asked, verifier.check([_hypothesis(one, premises) for one in asked], timeout), strict=True))
    return [verdicts[one] for one in assertions]


def _as_a_copy(assertion: Assertion, spans: Spans) -> Verdict | None:
    """The book's own words need no model."""
    said, numbers = wording(assertion.text), (*assertion.cited, *spans.quotes)
    copied = [number for number in numbers if wording(spans.quotes[number].text) == said]
    return Verdict("supported", (copied[0],)) if copied and assertion.kind == "book" else None


def _is_plain_english(assertion: Assertion, spans: Spans) -> bool:
    """The model cannot read a formula or a listing, and cannot tell one name in code from a similar one."""
    cited = "\n".join(spans.quotes[number].chunk.document for number in assertion.cited)
    prose, parts = VERBATIM.sub(" ", assertion.text), inline_parts(assertion.text)
    if assertion.kind != "book" or "```" in assertion.text or "=" in prose:
        return False
    names = (re.escape(part.removesuffix("()")) for kind, part in parts if kind == "code")
    has_the_books_names = all(re.search(rf"(?<!\w){name}(?!\w)", cited) for name in names)
    return has_the_books_names and all(kind != "math" for kind, _ in parts) and is_written_in(prose, "en")


def _hypothesis(assertion: Assertion, shown: Mapping[int, Premise]) -> Hypothesis:
    claim, terms = assertion.text, _terms(assertion.text)
    cited = tuple(shown[number] for number in assertion.cited)
    pieces = (Hypothesis(piece, _terms(piece), ()) for piece in _CLAUSE_END.split(claim) if piece != claim)
    clauses = tuple(piece for piece in pieces if len(piece.terms) >= _CLAUSE_TERMS)
    return Hypothesis(claim, terms, cited, _likeliest(terms, cited, shown), clauses)


def _likeliest(terms: frozenset[str], cited: Sequence[Premise], shown: Mapping[int, Premise]) -> tuple[Premise, ...]:
    """The uncited spans that share most with a claim.

    Rare terms count most, and those that the cited spans lack count double. So does a span beside a cited one: a
    model is often off by one, and "It blows at 3 A" needs the sentence that says what "it" is.
    """
    frequency = Counter(term for span in shown.values() for term in span.terms & terms)
    held = {term for span in cited for term in span.terms}
    beside = {span.number + step for span in cited for step in (-1, 1)}

    def score(span: Premise) -> float:
        shared = sum((1 if term in held else 2) / frequency[term] ** 0.5 for term in sorted(span.terms & terms))
        return 2 * shared + 0.1 if span.number in beside else shared

    others = [span for span in shown.values() if span not in cited and score(span)]
    return tuple(sorted(others, key=score, reverse=True)[:_OTHERS])


def _premise(number: int, quote: Quote) -> Premise:
    chunk = quote.chunk
    heading = heading_path("", (chunk.title, *chunk.section)[-2:]).removeprefix(" > ")
    lead_in = _lead_ins(chunk.text).get(quote.text, "")
    return Premise(number, quote.text, heading, lead_in, _terms(quote.text) | _terms(lead_in))


def _terms(text: str) -> frozenset[str]:
    return frozenset(term for term in analyzer_for("en").term_set(text) if not is_symbol(term))


@lru_cache(maxsize=64)
def _lead_ins(passage: str) -> dict[str, str]:
    """For each table row its header, and for each list item, listing or formula the line that introduces it."""
    found: dict[str, str] = {}
    lead_in, block = "", 0
    for before, span in pairwise(analyzer_for("en").spans(passage)):
        if before.kind == "header" or (before.kind == "sentence" and leads_in(before.text)):
            lead_in, block = before.text, span.block
        if span.kind != "sentence" and span.block == block:
            found[span.text] = lead_in.partition("\n")[0]
    return found
