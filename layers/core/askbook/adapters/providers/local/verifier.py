"""Checks claims on this machine, with a model trained on natural language inference."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from askbook.adapters.providers.local.files import load_tokenizer
from askbook.errors import Unavailable
from askbook.models.verdicts import Hypothesis, Premise, Verdict
from askbook.text.markup import cells_of

_MAX_TOKENS = 512
# The probability of entailment that supports a claim. Re-citing tries several sets of spans, so it asks for more.
_SUPPORTS = 0.5
_SUPPORTS_RECITED = 0.9
_CONTRADICTS = 0.4
# Shares of the claim's terms. The model is erratic on text that has little to do with the claim, such as code.
_RELATED = 0.25
_RELATED_RECITED = 0.5
_PARTLY_THERE = 0.6
_MOST_SPANS = 3

Premises = tuple[Premise, ...]


class LocalVerifier:
    name = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._model: Any = None
        self._tokenizer: Any = None
        self._infer = lru_cache(maxsize=512)(self.infer)

    def load(self) -> None:
        """Download the model if need be, and get it ready."""
        with self._lock:
            if self._model is None:
                from askbook.adapters.providers.local.deberta import Deberta

                self._tokenizer = load_tokenizer(self.name, _MAX_TOKENS)
                self._model = Deberta(self.name)

    def infer(self, premise: str, claim: str) -> tuple[float, float]:
        """The probabilities that the premise entails the claim, and that it contradicts it."""
        self.load()
        shares = self._model.classify(self._tokenizer.encode(premise, claim).ids)
        return shares["entailment"], shares["contradiction"]

    def check(self, checks: Sequence[Hypothesis], timeout: float) -> list[Verdict]:
        self.load()
        deadline = time.monotonic() + timeout
        return [self._verdict(check, deadline) for check in checks]

    def _verdict(self, check: Hypothesis, deadline: float) -> Verdict:
        contradicted = False
        plausible: list[Premises] = []
        for spans in dict.fromkeys(_attempts(check)):
            is_cited = set(spans) <= set(check.cited)
            coverage = check.coverage(spans)
            if not spans or coverage < (_RELATED if is_cited else _RELATED_RECITED):
                continue
            if time.monotonic() > deadline:
                raise Unavailable("There was no time left to check the claims. Raise ASKBOOK_REQUEST_DEADLINE.")
            entails, contradicts = self._infer(_premise(spans, check), check.claim)
            # Ask for more if the claim has words from a span that it does not cite: it may have mixed two facts up.
            is_mixed = check.coverage(check.cited + check.others) > coverage
            if entails >= (_SUPPORTS if is_cited and not is_mixed else _SUPPORTS_RECITED):
                if self._holds_each_clause(check, spans):
                    return Verdict("supported", _numbers(spans))
                plausible.insert(0, spans)
            contradicted |= contradicts >= _CONTRADICTS
            plausible += [spans] if coverage >= _PARTLY_THERE else []
        return Verdict("doubtful", _numbers(plausible[0])) if plausible and not contradicted else Verdict("unsupported")

    def _holds_each_clause(self, check: Hypothesis, spans: Premises) -> bool:
        """The model passes a long claim that is mostly right, so a clause in other words is also tried alone."""
        reworded = (clause for clause in check.clauses if clause.coverage(spans) < _PARTLY_THERE)
        return all(
            self._infer(_premise(spans, clause), clause.claim)[0]
            >= (_SUPPORTS if clause.coverage(spans) > _RELATED else _SUPPORTS_RECITED)
            for clause in reworded
        )


def _attempts(check: Hypothesis) -> Iterator[Premises]:
    """The sets of spans to try, in order: those cited, single others, and the few that hold most of the claim.

    First come the fewest cited spans that cover the claim, since each span that is kept is a quote to read.
    """
    yield _covering(replace(check, others=()), ())
    yield tuple(span for span in check.cited if check.coverage([span])) or check.cited
    yield from ((span,) for span in sorted(check.cited + check.others, key=lambda span: -check.coverage([span]))[:2])
    yield _covering(check, ())
    yield _covering(check, check.cited)


def _covering(check: Hypothesis, spans: Premises) -> Premises:
    """Adds the span that brings most of the claim's missing terms, for as long as one brings any."""
    while len(spans) < _MOST_SPANS:
        more = [span for span in check.cited + check.others if _may_join(span, spans, check)]
        if not more:
            break
        spans = max(((*spans, span) for span in more), key=check.coverage)
    return tuple(sorted(spans, key=lambda span: span.number))


def _may_join(span: Premise, spans: Premises, check: Hypothesis) -> bool:
    """Whether it adds to the claim's terms, and is none of the spans that fool the model beside others."""
    # Given two rows of a table, it accepts one row's name with the other's value.
    is_second_row = any(_is_row(other) and other.lead_in == span.lead_in for other in spans)
    # A line that ends in a colon seems to introduce whichever span is put after it.
    if is_second_row or span.text.endswith(":"):
        return False
    # A sentence from elsewhere that happens to have the one missing word seems to supply its meaning.
    is_near = not spans or span in check.cited or any(abs(span.number - other.number) == 1 for other in spans)
    new = (check.terms & span.terms).difference(*(other.terms for other in spans))
    return len(new) >= (1 if is_near else 2)


def _premise(spans: Premises, check: Hypothesis) -> str:
    """The spans as running text, with each heading and lead-in once.

    A heading may name the subject of a claim that one stretch of text mostly makes. Otherwise the model would let it
    make the claim, or tie two unrelated sentences together.
    """
    is_headed = check.coverage(spans) >= _PARTLY_THERE and spans[-1].number - spans[0].number < len(spans)
    headings = {span: f"{span.heading}." for span in spans if span.heading and is_headed}
    parts = (part for span in spans for part in (headings.get(span), *_as_prose(span)))
    return " ".join(dict.fromkeys(filter(None, parts)))


def _as_prose(span: Premise) -> tuple[str, ...]:
    """The model was trained on sentences, so a table's row becomes one: "Joint: Prismatic, Motion: Slides."."""
    if not _is_row(span):
        return span.lead_in, span.text
    cells = zip(cells_of(span.lead_in), cells_of(span.text), strict=False)
    return (", ".join(f"{name}: {cell}" for name, cell in cells) + ".",)


def _is_row(span: Premise) -> bool:
    return span.lead_in.startswith("|") and span.text.startswith("|")


def _numbers(spans: Premises) -> tuple[int, ...]:
    return tuple(span.number for span in spans)
