"""One question's way through answering: interpret, gather, then compose, which verifies and delivers as it goes."""

from askbook.answering import hints_only
from askbook.answering.citations import refusal
from askbook.answering.quoting.notices import small_talk
from askbook.answering.tasks import answer, task_named
from askbook.answering.tasks.choosing import choose_task
from askbook.answering.toolkit import Gathered, Toolkit
from askbook.models.answers import Question, Result
from askbook.retrieval.interpreting import Query
from askbook.retrieval.suggesting import suggestions


def respond(question: Question, toolkit: Toolkit) -> Result:
    query = toolkit.retriever.interpret(question)
    name = choose_task(question, query, toolkit)
    if name == "answer" and (notice := small_talk(query, toolkit.retriever.index.edition.title)):
        result = Result(draft=refusal((), notice).model_copy(update={"small_talk": True}))
        return _with_suggestions(result, None, toolkit)
    name, evidence, toolkit = _gather(name, question, query, toolkit)
    toolkit.delivery.send_sources(evidence.chunks)
    result = task_named(name).compose(question, evidence, toolkit)
    return _with_suggestions(result, evidence, toolkit) if result.draft.status == "not_found" else result


def _gather(name: str, question: Question, query: Query, toolkit: Toolkit) -> tuple[str, Gathered, Toolkit]:
    """An answer may not use the author's `hints_only` pages, and a question about one of them gets a hint instead."""
    evidence = None
    if name == "answer" and hints_only.paths(toolkit):
        evidence = hints_only.leave_out(answer.gather(question, query, toolkit), toolkit)
        name, toolkit = ("answer", hints_only.hidden_from(toolkit)) if evidence else ("hint", toolkit)
    if name == "answer" and question.mode == "agent" and toolkit.generator:
        name, evidence = "agent", None
    return name, evidence or task_named(name).gather(question, query, toolkit), toolkit


def _with_suggestions(result: Result, evidence: Gathered | None, toolkit: Toolkit) -> Result:
    near = evidence.chunks if evidence and result.draft.related else ()
    # The author's own questions may be about a chapter that is out of scope.
    starters = toolkit.config.starters if toolkit.retriever.index.within is None else ()
    found = suggestions(hints_only.hidden_from(toolkit).retriever, near, starters)
    return result.model_copy(update={"draft": result.draft.model_copy(update={"suggestions": found})})
