"""The values of an evaluation, which are also its JSON, and their sums. A share is None if nothing counts."""

from collections.abc import Iterable, Sequence
from typing import Literal

from askbook.evaluation.judging import TOP, SearchMarks
from askbook.models.answers import ClaimCounts, Status
from askbook.models.base import Frozen
from askbook.text.reporting import mean, percentile, share

Fault = Literal["not retrieved", "refused", "wrong answer", "not refused", "invalid citation"]
Judgement = Literal["supported", "doubtful", "unsupported", "unchecked"]


class Retrieved(Frozen):
    label: str
    path: str
    text: str


class CaseResult(Frozen):
    """The scores of one question. `relevance` is what the refusal threshold is compared with."""

    id: str
    question: str
    kind: str
    in_scope: bool
    expected_pages: tuple[str, ...]
    expected_words: tuple[str, ...]
    status: Status
    answer: str
    sources: tuple[str, ...]
    relevance: float
    search: SearchMarks | None
    right: bool | None
    rouge_l: float | None
    citations: int
    citations_verbatim: int
    citations_offered: int
    citations_valid: int
    claims: ClaimCounts
    seconds: float
    cost: float
    degraded: dict[str, str]
    retrieved: tuple[Retrieved, ...]

    @property
    def refused(self) -> bool:
        return self.status == "not_found"


class Miss(CaseResult):
    faults: tuple[Fault, ...]


class Share(Frozen):
    count: int
    of: int
    rate: float | None


def share_of(count: int, of: int) -> Share:
    return Share(count=count, of=of, rate=share(count, of))


def share_true(marks: Iterable[bool]) -> Share:
    listed = list(marks)
    return share_of(sum(listed), len(listed))


class RetrievalScores(Frozen):
    """Precision and recall are of the first `k` passages."""

    k: int
    found: Share
    precision: float | None
    recall: float | None
    mrr: float | None


class AnswerScores(Frozen):
    """`citation_validity` is of the citations shown; `model_citation_validity` of those that a model offered."""

    accuracy: Share
    rouge_l: float | None
    citation_validity: Share
    model_citation_validity: Share


class ClaimShares(Frozen):
    """Of the claims that a language model wrote. Those that were `recited` are among the `supported`."""

    supported: Share
    recited: Share
    doubtful: Share
    unchecked: Share
    dropped: Share


class RefusalErrors(Frozen):
    wrongly_refused: Share
    wrongly_answered: Share


class Latency(Frozen):
    median_seconds: float | None
    p95_seconds: float | None


class Cost(Frozen):
    """In US dollars. `total` includes searches, earlier turns and the sweep."""

    per_answer: float
    total: float


class Trial(Frozen):
    """One threshold. Precision, recall and F1 are those of the decision to answer."""

    threshold: float
    wrongly_refused: int
    wrongly_answered: int
    precision: float
    recall: float
    f1: float


class Sweep(Frozen):
    """`setting` is the line that makes `best` the threshold."""

    trials: tuple[Trial, ...]
    current: Trial
    best: Trial
    setting: str


class ClaimVerdict(Frozen):
    """An answer would drop an "unsupported" claim. `expected` is the file's label, if it has one."""

    id: str
    support: Judgement
    expected: bool | None
    source: str
    claim: str


class ClaimScores(Frozen):
    """`passed` is of the claims labelled supported, and `caught` of the others. Balanced accuracy is their mean."""

    balanced_accuracy: float | None
    passed: Share
    caught: Share


class ClaimEvaluation(ClaimScores):
    verifier: str
    shares: dict[Judgement, Share]
    by_source: dict[str, ClaimScores]
    verdicts: tuple[ClaimVerdict, ...]


class Evaluation(Frozen):
    """`by_kind` counts the questions without a fault. `degraded` gives one reason for each step that failed.

    `replies` holds every question's result, and `verifier` the scores on a file of claims, if those were asked for.
    """

    edition: str
    models: tuple[str, ...]
    questions: int
    retrieval: RetrievalScores
    answers: AnswerScores
    claims: ClaimShares
    refusals: RefusalErrors
    latency: Latency
    cost: Cost
    by_kind: dict[str, Share]
    degraded: dict[str, str]
    misses: tuple[Miss, ...]
    replies: tuple[Miss, ...] = ()
    sweep: Sweep | None = None
    verifier: ClaimEvaluation | None = None


def score(
    results: Sequence[CaseResult], edition: str, models: Sequence[str], spent: float, sweep: Sweep | None
) -> Evaluation:
    seconds = [result.seconds for result in results]
    kinds = dict.fromkeys(result.kind for result in results)
    return Evaluation(
        edition=edition,
        models=tuple(models),
        questions=len(results),
        retrieval=_retrieval(results),
        answers=_answers(results),
        claims=_claims(sum((result.claims for result in results), ClaimCounts())),
        refusals=RefusalErrors(
            wrongly_refused=share_true(result.refused for result in results if result.in_scope),
            wrongly_answered=share_true(not result.refused for result in results if not result.in_scope),
        ),
        latency=Latency(median_seconds=percentile(seconds, 50), p95_seconds=percentile(seconds, 95)),
        cost=Cost(per_answer=round(sum(result.cost for result in results) / len(results), 8), total=round(spent, 8)),
        by_kind={kind: share_true(not faults_of(each) for each in results if each.kind == kind) for kind in kinds},
        degraded={step: reason for result in results for step, reason in result.degraded.items()},
        misses=tuple(Miss(**dict(result), faults=faults) for result in results if (faults := faults_of(result))),
        sweep=sweep,
    )


def faults_of(result: CaseResult) -> tuple[Fault, ...]:
    checks: dict[Fault, bool] = {
        "not retrieved": result.search is not None and not result.search.found,
        "refused": result.in_scope and result.refused,
        "wrong answer": result.right is False and not result.refused,
        "not refused": not result.in_scope and not result.refused,
        "invalid citation": result.citations_verbatim < result.citations,
    }
    return tuple(fault for fault, holds in checks.items() if holds)


def _claims(counts: ClaimCounts) -> ClaimShares:
    return ClaimShares(**{name: share_of(getattr(counts, name), counts.written) for name in ClaimShares.model_fields})


def _retrieval(results: Sequence[CaseResult]) -> RetrievalScores:
    marks = [result.search for result in results if result.search]
    return RetrievalScores(
        k=TOP,
        found=share_true(mark.found for mark in marks),
        precision=mean(mark.precision for mark in marks),
        recall=mean(mark.recall for mark in marks),
        mrr=mean(mark.reciprocal_rank for mark in marks),
    )


def _answers(results: Sequence[CaseResult]) -> AnswerScores:
    return AnswerScores(
        accuracy=share_true(result.right for result in results if result.right is not None),
        rouge_l=mean(result.rouge_l for result in results),
        citation_validity=share_of(sum(r.citations_verbatim for r in results), sum(r.citations for r in results)),
        model_citation_validity=share_of(
            sum(r.citations_valid for r in results), sum(r.citations_offered for r in results)
        ),
    )
