"""What a verifier is asked about a claim, and what it finds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

VerdictKind = Literal["supported", "doubtful", "unsupported"]


@dataclass(frozen=True)
class Premise:
    """One span of the book. Spans that are next to each other have consecutive numbers.

    `heading` and `lead_in` (a table's header, or the line that introduces a list) say what the span is about.
    `terms` are the search terms of the text and its lead-in.
    """

    number: int
    text: str
    heading: str = ""
    lead_in: str = ""
    terms: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Hypothesis:
    """A claim for the local verifier. `others` are spans to try if the cited ones fail, the likeliest first.

    `clauses` are the parts of a long claim, each with no spans.
    """

    claim: str
    terms: frozenset[str]
    cited: tuple[Premise, ...]
    others: tuple[Premise, ...] = ()
    clauses: tuple["Hypothesis", ...] = ()

    def coverage(self, spans: Iterable[Premise]) -> float:
        """The share of the claim's terms that occur in the spans."""
        held = {term for span in spans for term in span.terms}
        return len(self.terms & held) / len(self.terms) if self.terms else 1.0


@dataclass(frozen=True)
class Verdict:
    """`spans` are the numbers of the spans that the claim rests on. A contradicted claim is "unsupported"."""

    finding: VerdictKind
    spans: tuple[int, ...] = ()
    reason: str = ""


class Verifier(Protocol):
    """A local model that tells whether English claims follow from spans. It raises only ServiceErrors."""

    @property
    def name(self) -> str: ...

    def check(self, checks: Sequence[Hypothesis], timeout: float) -> list[Verdict]:
        """One verdict for each check, in order."""
