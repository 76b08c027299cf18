"""Scores the live edition on labelled questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from askbook.answering.citations import cited_chunks
from askbook.answering.pipeline import respond
from askbook.answering.toolkit import Toolkit
from askbook.errors import SourceError
from askbook.evaluation.bench import Bench, Outcome, as_question
from askbook.evaluation.cases import Case
from askbook.evaluation.judging import TOP, count_verbatim, is_right, likeness, mark_search
from askbook.evaluation.results import CaseResult, Evaluation, Miss, Retrieved, faults_of, score
from askbook.evaluation.sweep import Sample, sweep_thresholds
from askbook.models.answers import Mode, Question, Result, Turn
from askbook.models.book import Passage
from askbook.models.editions import Edition
from askbook.ports import Ports
from askbook.publishing.run import Listener, Progress, ignore
from askbook.publishing.steps import with_retries
from askbook.retrieval.relevance import REFUSED
from askbook.serving.live import live_edition

T = TypeVar("T")


def evaluate(
    ports: Ports,
    cases: Sequence[Case],
    *,
    mode: Mode = "direct",
    sweep: bool = False,
    replies: bool = False,
    tell: Listener = ignore,
) -> Evaluation:
    if sweep and len({case.in_scope for case in cases}) < 2:
        raise SourceError(
            "A sweep needs questions that the book answers and some that it does not. "
            "Add both kinds, and mark the second with `out_of_scope: true`."
        )
    edition = live_edition(ports)
    examiner = _Examiner(ports, edition, mode, tell)
    results, samples = [], []
    for done, case in enumerate(cases):
        tell(Progress("check", done, len(cases)))
        question = examiner.with_history(case)
        results.append(examiner.examine(case, question))
        samples += [examiner.sample(question, results[-1])] if sweep else []
    used = ports.for_edition(edition)
    models = [model.name for model in (used.embedder, used.reranker, *used.generators) if model]
    trade_off = sweep_thresholds(samples, examiner.threshold) if sweep else None
    evaluation = score(results, edition.id, models, examiner.spent, trade_off)
    every = tuple(Miss(**dict(result), faults=faults_of(result)) for result in results if replies)
    return evaluation.model_copy(update={"replies": every})


class _Examiner:
    """Asks the questions, waits out rate limits, and adds up what it spends."""

    def __init__(self, ports: Ports, edition: Edition, mode: Mode, tell: Listener) -> None:
        self._bench = Bench(ports, edition)
        self._mode = mode
        self._tell = tell
        self._has_model, chosen = bool(ports.generators), ports.settings.refusal_threshold
        self.threshold = chosen if chosen is not None else 0.0 if self._has_model else REFUSED
        self.spent = 0.0

    def with_history(self, case: Case) -> Question:
        """The question as a session would hold it, after its earlier turns have been answered."""
        turns: list[Turn] = []
        for earlier in case.recent_history:
            draft = self._run(partial(respond, Question(text=earlier, history=tuple(turns)))).value.draft
            cited = cited_chunks(draft)
            turns.append(
                Turn(question=earlier, answer=draft.answer, status=draft.status, chunk_ids=cited, task=draft.task)
            )
        return as_question(case, turns).model_copy(update={"mode": self._mode})

    def examine(self, case: Case, question: Question) -> CaseResult:
        answered = self._run(partial(respond, question))
        ids = cited_chunks(answered.value.draft)
        cited = self._run(lambda toolkit: toolkit.retriever.index.fetch(ids)).value if ids else []
        result = _result(case, answered, count_verbatim(answered.value.draft.citations, cited))
        if not case.searchable and not faults_of(result):
            return result
        searched = self._retrying(partial(self._bench.search, case))
        return result.model_copy(
            update={
                "search": mark_search(case, searched.value) if case.searchable else None,
                "retrieved": tuple(map(_retrieved, searched.value[:TOP])),
                "degraded": _reasons(searched) | result.degraded,
            }
        )

    def sample(self, question: Question, result: CaseResult) -> Sample:
        """A question that the threshold stopped is asked again without it, to learn what a lower one would do."""
        answered, relevance = not result.refused, result.relevance
        if self._has_model and question.mode == "direct":
            # The tutor works out no relevance unless the author has set a threshold.
            relevance = self._run(lambda toolkit: toolkit.retriever.retrieve(question, 1).relevance).value
        if result.refused and relevance < self.threshold:
            answered = self._run(partial(_answer_without_threshold, question)).value.draft.status != "not_found"
        return Sample(result.in_scope, relevance, answered)

    def _run(self, work: Callable[[Toolkit], T]) -> Outcome[T]:
        return self._retrying(partial(self._bench.run, work))

    def _retrying(self, call: Callable[[], Outcome[T]]) -> Outcome[T]:
        outcome = with_retries(call, self._tell)
        self.spent += outcome.cost
        return outcome


def _answer_without_threshold(question: Question, toolkit: Toolkit) -> Result:
    return respond(question, replace(toolkit, refusal_threshold=0.0))


def _result(case: Case, answered: Outcome[Result], verbatim: int) -> CaseResult:
    draft, found = answered.value.draft, answered.value.diagnostics
    return CaseResult.model_validate(
        {
            "id": case.id,
            "question": case.question,
            "kind": case.group,
            "in_scope": case.in_scope,
            "expected_pages": case.expected_pages if case.in_scope else (),
            "expected_words": case.expected_words if case.in_scope else (),
            "status": draft.status,
            "answer": draft.answer,
            "sources": [f"[{cited.n}] {cited.label}: {cited.quote}" for cited in draft.citations],
            # A language model's answer has no relevance score, so it counts as passing every threshold.
            "relevance": 1.0 if found.relevance is None else found.relevance,
            "search": None,
            "right": is_right(case, draft) if case.in_scope else None,
            "rouge_l": likeness(case, draft) if case.in_scope else None,
            "citations": len(draft.citations),
            "citations_verbatim": verbatim,
            "citations_offered": found.claims.citations_offered,
            "citations_valid": found.claims.citations_valid,
            "claims": found.claims,
            "seconds": round(answered.seconds, 3),
            "cost": answered.cost,
            "degraded": answered.value.faults | _reasons(answered),
            "retrieved": (),
        }
    )


def _reasons(outcome: Outcome[T]) -> dict[str, str]:
    return {step: str(fault) for step, fault in outcome.faults.items()}


def _retrieved(passage: Passage) -> Retrieved:
    return Retrieved(label=passage.label.removeprefix("Source: "), path=passage.path, text=passage.text)
