"""Scores the check of claims on a file of claims with their evidence."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, get_args

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from askbook.answering.citations import Quote
from askbook.answering.tutor.checking import Checker, Ruling
from askbook.answering.tutor.prompts import Spans, WrittenClaim
from askbook.errors import SettingsError, SourceError
from askbook.evaluation.entries import entries_in, file_bytes
from askbook.evaluation.results import ClaimEvaluation, ClaimScores, ClaimVerdict, Judgement, share_true
from askbook.languages import analyzer_for
from askbook.models.answers import ClaimKind
from askbook.models.base import Frozen
from askbook.models.book import Chunk
from askbook.ports import Ports
from askbook.publishing.run import Listener, Progress, ignore
from askbook.publishing.steps import with_retries

_BATCH = 6
_SECONDS_FOR_A_BATCH = 300
_Text = Annotated[str, Field(min_length=1, max_length=10_000)]
_ONE_OR_MORE = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class LabelledClaim(Frozen):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: str
    claim: _Text
    evidence: Annotated[tuple[_Text, ...], _ONE_OR_MORE, Field(min_length=1, max_length=50)]
    question: str = ""
    kind: ClaimKind = "book"
    calc: Annotated[tuple[_Text, ...], _ONE_OR_MORE] = ()
    supported: bool | None = None
    source: str = "all"


def read_claims(path: Path) -> list[LabelledClaim]:
    claims = []
    for place, entry in entries_in(str(path), file_bytes(path)):
        fields = {key.strip().lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        try:
            given = {key: value for key, value in fields.items() if value not in (None, "")}
            claims.append(LabelledClaim.model_validate({"id": place, **given}))
        except ValidationError as error:
            fault = error.errors()[0]
            remedy = "Each entry needs `claim` and `evidence`, and may have `supported`."
            raise SourceError(f"{path}, {place}: `{fault['loc'][0]}`: {fault['msg']}. {remedy}") from None
    if not claims:
        raise SourceError(f"{path} holds no claims. Add entries with `claim`, `evidence` and `supported`.")
    return claims


def evaluate_claims(ports: Ports, claims: Sequence[LabelledClaim], tell: Listener = ignore) -> ClaimEvaluation:
    """Each claim is checked as if it cited all of its evidence, and nothing else had been shown."""
    model = ports.verifier or next(iter(ports.generators), None)
    if model is None or ports.settings.verifier == "off":
        raise SettingsError("There is no verifier to score. Set a language model's key, or ASKBOOK_VERIFIER=local.")
    rulings: list[Ruling] = []
    for _, run in groupby(claims, key=lambda claim: claim.question):
        same_question = list(run)
        for start in range(0, len(same_question), _BATCH):
            tell(Progress("check", len(rulings), len(claims)))
            rulings += with_retries(partial(_rulings, same_question[start : start + _BATCH], ports), tell)
    verdicts = [
        ClaimVerdict(support=ruling.support or "unsupported", expected=claim.supported, **dict(claim))
        for claim, ruling in zip(claims, rulings, strict=True)
    ]
    sources = sorted({claim.source for claim in claims})
    return ClaimEvaluation(
        **dict(_scores(verdicts)),
        verifier=model.name,
        shares={outcome: share_true(each.support == outcome for each in verdicts) for outcome in get_args(Judgement)},
        by_source={source: _scores([each for each in verdicts if each.source == source]) for source in sources},
        verdicts=tuple(verdicts),
    )


def _rulings(claims: Sequence[LabelledClaim], ports: Ports) -> list[Ruling]:
    """A verifier's failure is raised, since unchecked claims would say nothing about it."""
    judge, rulings = next(iter(ports.generators), None), []
    # The local verifier would look for support in the other claims' evidence, so it gets one claim at a time.
    for batch in [[claim] for claim in claims] if ports.verifier else [claims]:
        spans = Spans(analyzer_for("en"))
        written = [_as_written(claim, spans) for claim in batch]
        message = {"question": batch[0].question}
        checker = Checker(spans, message, "en", judge, ports.verifier, lambda: _SECONDS_FOR_A_BATCH)
        rulings += checker.rule(list(map(checker.read, written)))
        if checker.failure:
            raise checker.failure
    return rulings


def _as_written(claim: LabelledClaim, spans: Spans) -> WrittenClaim:
    """Adds the claim's evidence to the spans, as a page of its own."""
    first, page = len(spans.quotes) + 1, str(len(spans.quotes))
    place = {"path": page, "title": "", "section": (), "anchor": None, "url": "", "label": "", "position": 0}
    chunk = Chunk.model_validate({"chunk_id": page, "text": "\n\n".join(claim.evidence), **place})
    spans.quotes |= {number: Quote(chunk, text) for number, text in enumerate(claim.evidence, start=first)}
    cited = range(first, first + len(claim.evidence))
    return WrittenClaim(text=claim.claim, spans=list(cited), kind=claim.kind, calc=list(claim.calc))


def _scores(verdicts: Sequence[ClaimVerdict]) -> ClaimScores:
    passed = share_true(each.support == "supported" for each in verdicts if each.expected)
    caught = share_true(each.support != "supported" for each in verdicts if each.expected is False)
    balanced = None if passed.rate is None or caught.rate is None else round((passed.rate + caught.rate) / 2, 4)
    return ClaimScores(balanced_accuracy=balanced, passed=passed, caught=caught)
