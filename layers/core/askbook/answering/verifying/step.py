"""The verify step: keeps the written claims that follow from the book, each with the spans that it follows from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from askbook.answering.citations import Quote, Supported
from askbook.answering.verifying.checking import settle
from askbook.answering.verifying.cleaning import cleaned, has_new_address
from askbook.answering.verifying.details import wording
from askbook.answering.verifying.evidence import as_source, check_of, evidence_of
from askbook.answering.verifying.replies import Written
from askbook.errors import ServiceError
from askbook.languages import Lexicon
from askbook.models.verdicts import Check, ClaimCounts, Verifier


@dataclass(frozen=True)
class Verified:
    """`dropped` holds the texts that were not kept. `failure` is why the verifier gave no verdict, if it gave none."""

    claims: tuple[Supported, ...] = ()
    counts: ClaimCounts = field(default_factory=ClaimCounts)
    dropped: tuple[str, ...] = ()
    failure: ServiceError | None = None

    def __add__(self, later: "Verified") -> "Verified":
        failure = self.failure or later.failure
        return Verified(self.claims + later.claims, self.counts + later.counts, self.dropped + later.dropped, failure)


def verify_claims(
    written: Sequence[Written],
    shown: Mapping[int, Quote],
    verifier: Verifier | None,
    *,
    language: str,
    timeout: float,
    earlier: Sequence[Supported] = (),
) -> Verified:
    """Checks a batch of claims with at most one call to the verifier. One that repeats an `earlier` one is left out.

    `language` is the book's. With no verifier, or one that fails, claims are kept after the checks in code.
    """
    evidence = evidence_of(shown, language)
    book = "\n".join(quote.text for quote in shown.values())
    seen = {wording(claim.text) for claim in earlier}
    checks: list[Check] = []
    verified = Verified()
    for claim in written:
        cited = [number for number in claim.spans or () if type(number) is int and number in shown]
        counts = ClaimCounts(citations_offered=len(claim.spans or ()), citations_valid=len(cited))
        verified += Verified(counts=counts)
        if not (text := cleaned(claim.text, book)):
            verified += _dropped(claim.text)
        elif wording(text) not in seen:
            seen.add(wording(text))
            checks.append(check_of(text, cited, evidence, language))
    rulings, failure = settle(checks, verifier, language, timeout)
    for check, ruling in zip(checks, rulings, strict=True):
        if ruling is None or has_new_address(check.claim, as_source(ruling.spans)):
            verified += _dropped(check.claim)
            continue
        recited = ruling.support == "supported" and not set(ruling.spans) <= set(check.cited)
        quotes = tuple(dict.fromkeys(shown[span.number] for span in ruling.spans))
        counts = ClaimCounts(written=1, recited=int(recited), **{ruling.support: 1})
        verified += Verified((Supported(check.claim, quotes, ruling.support),), counts)
    return replace(verified, failure=failure)


def still_answers(question: str, verified: Verified, lexicon: Lexicon) -> bool:
    """Whether what is left answers the question, rather than being the side remarks of a dropped answer.

    It does unless the dropped claims took with them most of the question's terms that the reply had.
    """
    if not verified.claims:
        return False
    terms_of = lexicon.analyzer.terms
    kept = {
        term
        for claim in verified.claims
        for text in (claim.text, *(quote.text for quote in claim.quotes))
        for term in terms_of(text)
    }
    addressed = set(terms_of(question)) & {*kept, *terms_of("\n".join(verified.dropped))}
    return not addressed or lexicon.coverage(addressed, kept) > 0.5


def _dropped(text: str) -> Verified:
    return Verified(counts=ClaimCounts(written=1, dropped=1), dropped=(text,))
