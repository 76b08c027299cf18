"""Scores the check of claims on a file of claims with their evidence."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from askbook.answering.citations import Quote
from askbook.answering.tutor.checking import Checker
from askbook.answering.tutor.prompts import Spans, WrittenClaim
from askbook.errors import SettingsError
from askbook.evaluation.entries import entries_in, file_bytes, validated
from askbook.evaluation.scores import Metric, Printout, share_true, table_fields, table_lines
from askbook.languages import analyzer_for
from askbook.models.answers import ClaimKind
from askbook.models.base import Frozen
from askbook.models.book import Chunk
from askbook.ports import Ports
from askbook.publishing.run import Progress, ProgressListener, ignore
from askbook.publishing.steps import with_retries
from askbook.text.reporting import counted, mean, one_line

_BATCH = 6
_BATCH_SECONDS = 300
_SUPPORT = ("supported", "doubtful", "unsupported", "unchecked")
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


class _Verdict(Frozen):
    """An answer would drop an "unsupported" claim. `expected` is the file's label, if it has one."""

    id: str
    support: str
    expected: bool | None
    source: str
    claim: str


def read_claims(path: Path) -> list[LabelledClaim]:
    entries = entries_in(str(path), file_bytes(path), "claim")
    return [validated(LabelledClaim, str(path), place, fields) for place, fields in entries]


def evaluate_claims(ports: Ports, claims: Sequence[LabelledClaim], tell: ProgressListener = ignore) -> Printout:
    """Each claim is checked as if it cited all of its evidence, and nothing else had been shown."""
    model = ports.verifier or next(iter(ports.generators), None)
    if model is None or ports.settings.verifier == "off":
        raise SettingsError("There is no verifier to score. Set a language model's key, or ASKBOOK_VERIFIER=local.")
    # The local verifier would look for support in the other claims' evidence, so it gets one claim at a time.
    size = 1 if ports.verifier else _BATCH
    verdicts: list[_Verdict] = []
    for _, group in groupby(claims, key=lambda claim: claim.question):
        while batch := list(islice(group, size)):
            tell(Progress("check", len(verdicts), len(claims)))
            verdicts += with_retries(partial(_verdicts, batch, ports), tell)
    return _scores(model.name, verdicts)


def _verdicts(claims: Sequence[LabelledClaim], ports: Ports) -> list[_Verdict]:
    """A verifier's failure is raised, since unchecked claims would say nothing about it."""
    spans, judge = Spans(analyzer_for("en")), next(iter(ports.generators), None)
    written = [_as_written(claim, spans) for claim in claims]
    checker = Checker(spans, {"question": claims[0].question}, "en", judge, ports.verifier, lambda: _BATCH_SECONDS)
    rulings = checker.rule(list(map(checker.read, written)))
    if checker.failure:
        raise checker.failure
    return [
        _Verdict(support=ruling.support or "unsupported", expected=claim.supported, **dict(claim))
        for claim, ruling in zip(claims, rulings, strict=True)
    ]


def _as_written(claim: LabelledClaim, spans: Spans) -> WrittenClaim:
    """Adds the claim's evidence to the spans, as a page of its own."""
    first, page = len(spans.quotes) + 1, str(len(spans.quotes))
    place = {"path": page, "title": "", "section": (), "anchor": None, "url": "", "label": "", "position": 0}
    chunk = Chunk.model_validate({"chunk_id": page, "text": "\n\n".join(claim.evidence), **place})
    spans.quotes |= {number: Quote(chunk, text) for number, text in enumerate(claim.evidence, start=first)}
    cited = range(first, first + len(claim.evidence))
    return WrittenClaim(text=claim.claim, spans=list(cited), kind=claim.kind, calc=list(claim.calc))


def _scores(verifier: str, verdicts: Sequence[_Verdict]) -> Printout:
    shares = [Metric(kind, kind.capitalize(), share_true(one.support == kind for one in verdicts)) for kind in _SUPPORT]
    overall, sources = _against_labels(verdicts), sorted({verdict.source for verdict in verdicts})
    by_source = {source: _against_labels([one for one in verdicts if one.source == source]) for source in sources}
    lines = []
    for verdict in verdicts:
        if verdict.expected not in (None, verdict.support == "supported"):
            label = "supported" if verdict.expected else "not supported"
            lines.append(f"{one_line(verdict.id, 60)}: {verdict.support}, but labelled {label}")
            lines.append(f"  {one_line(verdict.claim, 100)}\n")
    lines.append(f"{counted(len(verdicts), 'claim')}, checked by {verifier}")
    tables = {"Verdicts": shares, "Against the labels": overall}
    if len(sources) > 1:
        tables |= by_source
    for title, rows in tables.items():
        lines += table_lines(one_line(title, 100), rows)
    fields = table_fields(overall) | {"verifier": verifier, "shares": table_fields(shares), "verdicts": verdicts}
    return Printout(fields | {"by_source": {source: table_fields(rows) for source, rows in by_source.items()}}, lines)


def _against_labels(verdicts: Sequence[_Verdict]) -> list[Metric]:
    passed = share_true(each.support == "supported" for each in verdicts if each.expected)
    caught = share_true(each.support != "supported" for each in verdicts if each.expected is False)
    balanced = mean([passed.rate, caught.rate]) if passed.of and caught.of else None
    return [
        Metric("balanced_accuracy", "Balanced accuracy", balanced),
        Metric("passed", "Supported claims passed", passed),
        Metric("caught", "Unsupported claims caught", caught),
    ]
