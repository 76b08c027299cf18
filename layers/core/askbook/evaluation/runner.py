"""Puts labelled questions to the live edition."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from askbook.answering.citations import cited_chunks
from askbook.answering.pipeline import respond
from askbook.errors import SourceError
from askbook.evaluation.bench import PatientBench
from askbook.evaluation.cases import Case
from askbook.evaluation.judging import count_verbatim, mark_search
from askbook.evaluation.results import Evaluation, Examined
from askbook.evaluation.sweep import Sample, sweep_thresholds
from askbook.models.answers import Mode, Question, Turn
from askbook.ports import Ports
from askbook.publishing.run import Progress, ProgressListener, ignore
from askbook.retrieval.relevance import REFUSED
from askbook.serving.live import live_edition


def evaluate(
    ports: Ports, cases: Sequence[Case], mode: Mode = "direct", sweep: bool = False, tell: ProgressListener = ignore
) -> Evaluation:
    if sweep and len({case.in_scope for case in cases}) < 2:
        raise SourceError(
            "A sweep needs questions that the book answers and some that it does not. "
            "Add both kinds, and mark the second with `out_of_scope: true`."
        )
    edition = live_edition(ports)
    bench, replies, samples = PatientBench(ports, edition, tell), [], []
    for done, case in enumerate(cases):
        tell(Progress("check", done, len(cases)))
        question = _after_history(bench, case).model_copy(update={"mode": mode})
        replies.append(_examine(bench, case, question))
        if sweep:
            samples.append(_sample(ports, bench, question, replies[-1]))
    used = ports.for_edition(edition)
    models = [model.name for model in (used.embedder, used.reranker, *used.generators) if model]
    trade_off = sweep_thresholds(samples, _threshold(ports)) if sweep else None
    return Evaluation(edition.id, models, replies, trade_off, bench.spent, bench.degraded)


def _after_history(bench: PatientBench, case: Case) -> Question:
    """The question as a session would hold it, after its earlier turns have been answered."""
    turns: list[Turn] = []
    for earlier in case.recent_history:
        draft = bench.run(partial(respond, Question(text=earlier, history=tuple(turns)))).value.draft
        cited = cited_chunks(draft)
        turns.append(Turn(question=earlier, answer=draft.answer, status=draft.status, chunk_ids=cited, task=draft.task))
    return case.as_question(turns)


def _examine(bench: PatientBench, case: Case, question: Question) -> Examined:
    answered = bench.run(partial(respond, question))
    draft, found = answered.value.draft, answered.value.diagnostics
    ids = cited_chunks(draft)
    cited = bench.run(lambda toolkit: toolkit.retriever.index.fetch(ids)).value if ids else []
    # A language model's answer has no relevance score, so it counts as passing every threshold.
    relevance = 1.0 if found.relevance is None else found.relevance
    verbatim = count_verbatim(draft.citations, cited)
    reply = Examined(case, draft, found.claims, relevance, verbatim, round(answered.seconds, 3), answered.cost)
    # A search may be a paid call, so it is made only to be scored or to explain a miss.
    if case.searchable or reply.faults:
        reply.retrieved = bench.search(case.as_question()).value
        reply.search = mark_search(case, reply.retrieved) if case.searchable else None
    return reply


def _threshold(ports: Ports) -> float:
    """With a language model there is no threshold unless the author has set one."""
    default = 0.0 if ports.generators else REFUSED
    return default if ports.settings.refusal_threshold is None else ports.settings.refusal_threshold


def _sample(ports: Ports, bench: PatientBench, question: Question, reply: Examined) -> Sample:
    """A question that the threshold stopped is asked again without it, to learn what a lower one would do."""
    answered, relevance = not reply.refused, reply.relevance
    if ports.generators and question.mode == "direct":
        # The tutor works out no relevance unless the author has set a threshold.
        relevance = bench.run(lambda toolkit: toolkit.retriever.retrieve(question, 1).relevance).value
    if reply.refused and relevance < _threshold(ports):
        again = bench.run(lambda toolkit: respond(question, replace(toolkit, refusal_threshold=0.0)))
        answered = again.value.draft.status != "not_found"
    return Sample(reply.case.in_scope, relevance, answered)
