"""Rules on what the model wrote, before a reader sees it.

The judge rules on meaning. Code checks only what it does better than a model: that a cited span exists, that no web
address is new, that a sum is right, and that a number comes from the book, the reader or a sum.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from askbook.answering.citations import Quote
from askbook.answering.tutor.cleaning import cleaned, has_new_address, without_item_mark, wording
from askbook.answering.tutor.judge import Assertion, judge
from askbook.answering.tutor.prompts import MOST_CLAIMS, MOST_SUMS, Spans, WrittenClaim
from askbook.answering.tutor.sums import BadSum, Number, numbers_in, values_in, work_out
from askbook.errors import ServiceError
from askbook.models.answers import ClaimCounts, Support
from askbook.models.prompts import Json
from askbook.models.verdicts import Verdict, Verifier
from askbook.ports import Generator

_STEP = re.compile(r"^ *\d+[.)] |```|^\$\$|[:：]$")
# Working says "the 2 middle values" and "the 3rd", and nobody gave those numbers.
_COUNTS = {float(count) for count in range(11)}
# The parts of the message whose numbers a claim may repeat.
_GIVEN = ("question", "selection", "earlier", "today", "set_exercises")
_GRADED = "It works a set exercise. Give only a hint that recalls what the book says, with no result and no code."


@dataclass(frozen=True)
class Ruling:
    """What became of a claim. If it failed, `support` is None and `reason` tells the writer why."""

    assertion: Assertion
    support: Support | None = None
    spans: tuple[int, ...] = ()
    reason: str = ""


def has_holes(rulings: Sequence[Ruling], has_main_claim: bool = True) -> bool:
    """Whether the main claim failed, or one that others rest on: a step, a listing, a formula or their lead-in."""
    if not rulings or (has_main_claim and not rulings[0].support):
        return True
    return any(one.assertion.kind == "worked" or _STEP.search(one.assertion.text) for one in rulings if not one.support)


def counts_of(rulings: Sequence[Ruling], offered: int) -> ClaimCounts:
    """`offered` is how many span numbers the model gave, valid or not."""
    supported = [ruling for ruling in rulings if ruling.support == "supported"]
    return ClaimCounts(
        written=len(rulings),
        recited=sum(not set(ruling.spans) <= set(ruling.assertion.cited) for ruling in supported),
        citations_offered=offered,
        citations_valid=sum(len(ruling.assertion.cited) for ruling in rulings),
        **Counter[str](ruling.support or "dropped" for ruling in rulings),
    )


@dataclass
class Checker:
    """Checks replies to one prompt, by the local `verifier` if there is one, or else by the `judge`.

    `is_graded` when the question is about an exercise that gets only hints. `failure` says why no verdicts came.
    """

    spans: Spans
    message: Json
    language: str
    judge: Generator | None
    verifier: Verifier | None
    seconds_left: Callable[[], float]
    is_graded: bool = False
    failure: ServiceError | None = None

    def check(self, claims: Sequence[WrittenClaim]) -> list[Ruling]:
        """A claim that repeats an earlier one is left out."""
        distinct: dict[str, WrittenClaim] = {}
        for claim in claims[:MOST_CLAIMS]:
            distinct.setdefault(wording(claim.text), claim)
        return self.rule([self.read(claim) for claim in distinct.values()])

    def read(self, claim: WrittenClaim) -> Assertion | Ruling:
        """The claim made ready for a verdict, or its ruling if it has failed already."""
        assertion = Assertion(claim.text, self.existing(claim.spans))
        if claim.kind == "worked" or claim.calc:
            assertion = replace(assertion, kind="worked")
        if not (text := self.cleaned(claim.text)):
            return Ruling(assertion, reason="It is empty, or has a web address that the book does not give.")
        if self.is_graded and (assertion.kind == "worked" or "```" in text):
            return Ruling(assertion, reason=_GRADED)
        try:
            assertion = replace(assertion, text=text, sums=tuple(map(work_out, claim.calc[:MOST_SUMS])))
        except BadSum as error:
            return Ruling(assertion, reason=str(error))
        if assertion.sums and not any(_stated(assertion)):
            return _wrong_sum(assertion)
        return assertion

    def existing(self, spans: Sequence[JsonValue]) -> tuple[int, ...]:
        return tuple(sorted({number for number in spans if type(number) is int and number in self.spans.quotes}))

    def cleaned(self, text: str) -> str:
        return cleaned(text, "\n".join([quote.text for quote in self.spans.quotes.values()]))

    def quotes(self, numbers: Sequence[int]) -> tuple[Quote, ...]:
        return tuple(dict.fromkeys(self.spans.quotes[number] for number in numbers))

    def rule(self, claims: Sequence[Assertion | Ruling]) -> list[Ruling]:
        """A ruling on each claim, from one call to the judge."""
        assertions = [claim for claim in claims if isinstance(claim, Assertion)]
        verdicts = iter(self._verdicts(assertions))
        known = values_in(_texts_in([self.message.get(name) for name in _GIVEN]))
        # The first claim may give a result that a later one works out.
        known |= values_in(_results_stated(assertion) for assertion in assertions)
        rulings = []
        for claim in claims:
            ruling = claim if isinstance(claim, Ruling) else self._settle(claim, next(verdicts), known)
            if ruling.support in ("supported", "unchecked"):
                # A later claim may go on from this one's result.
                known |= values_in([ruling.assertion.text])
            rulings.append(ruling)
        return rulings

    def _verdicts(self, assertions: Sequence[Assertion]) -> Sequence[Verdict | None]:
        try:
            if self.verifier:
                # Imported here, since few installations use it and it loads a language detector.
                from askbook.answering.tutor.entailment import entail

                return entail(assertions, self.spans, self.language, self.verifier, self.seconds_left())
            if self.judge and any(assertion.cited for assertion in assertions):
                return judge(assertions, self.spans, self.message, self.judge)
        except ServiceError as error:
            self.failure = error
        return [None] * len(assertions)

    def _settle(self, assertion: Assertion, verdict: Verdict | None, known: set[float]) -> Ruling:
        if verdict and verdict.finding == "unsupported":
            return Ruling(assertion, reason=verdict.reason or "The book does not support it.")
        spans = self.existing(verdict.spans if verdict else ()) or assertion.cited
        if not spans:
            return Ruling(assertion, reason="It cites no span that was shown.")
        near = (self.spans.quotes[other].chunk for number in spans for other in self.spans.around(number))
        source = "\n".join(f"{one.label}\n{one.document}" for one in {one.chunk_id: one for one in near}.values())
        if has_new_address(assertion.text, source):
            return Ruling(assertion, reason="It has a web address that its spans do not give.")
        strays = _stray_numbers(assertion, known) and _stray_numbers(assertion, known | values_in([source]))
        if strays and not all(_stated(assertion)):
            return _wrong_sum(assertion)
        if strays and self.is_graded:
            return Ruling(assertion, reason=_GRADED)
        if not verdict and assertion.kind == "worked" and self.message.get("set_exercises"):
            return Ruling(assertion, reason=_GRADED)  # Only a judge could have told that it is some other exercise.
        support: Support = "unchecked" if not verdict else "supported" if verdict.finding == "supported" else "doubtful"
        # A number may have been read off a picture, which only the judge can check.
        if self.spans.has_picture(spans):
            return Ruling(assertion, support, spans)
        is_stray = strays and (assertion.kind == "book" or not all(number.is_among(_COUNTS) for number in strays))
        return Ruling(assertion, "doubtful" if is_stray else support, spans)


def _stated(assertion: Assertion) -> list[bool]:
    """For each sum, whether the claim states its result."""
    numbers = list(numbers_in(without_item_mark(assertion.text)))
    return [any(number.states(one.result) for number in numbers) for one in assertion.sums]


def _results_stated(assertion: Assertion) -> str:
    numbers = numbers_in(without_item_mark(assertion.text))
    return "; ".join(number.text for number in numbers if any(number.states(one.result) for one in assertion.sums))


def _stray_numbers(assertion: Assertion, known: set[float]) -> list[Number]:
    """The numbers that nobody gave and no sum reached. A quiz item, or working with no sums, is left to the judge."""
    if assertion.kind != "book" and not assertion.sums:
        return []
    steps = [step for one in assertion.sums for step in one.steps]
    numbers = numbers_in(without_item_mark(assertion.text))
    return [one for one in numbers if not one.is_among(known) and not any(one.states(-abs(step)) for step in steps)]


def _wrong_sum(assertion: Assertion) -> Ruling:
    sums = "; ".join(map(str, assertion.sums))
    return Ruling(assertion, reason=f"It does not state the results of its sums: {sums}.")


def _texts_in(value: object) -> list[str]:
    if isinstance(value, dict | list | tuple):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _texts_in(part)]
    return [value] if isinstance(value, str) else []
