"""Sends a question to the tutor if there is a language model, and otherwise to the side that only quotes."""

from dataclasses import replace

from askbook.answering.citations import refusal
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.teaching import NothingPassed, teach
from askbook.answering.tutor.writing import WriterFailed
from askbook.models.answers import Diagnostics, Question, Result


def respond(question: Question, toolkit: Toolkit) -> Result:
    if toolkit.generator is None:
        return _quote(question, toolkit)
    if _is_below_the_authors_threshold(question, toolkit):
        return _with_suggestions(Result(draft=refusal(), diagnostics=Diagnostics(off_topic=True)), toolkit)
    try:
        result = teach(question, toolkit)
    except WriterFailed as failure:
        return _quote(question, toolkit).model_copy(update={"faults": {"generator": str(failure)}})
    except NothingPassed as failure:
        return _closest(question, failure.result, toolkit)
    return _with_suggestions(result, toolkit) if result.draft.status == "not_found" else result


def _quote(question: Question, toolkit: Toolkit) -> Result:
    # Imported here, so that a function that has a model starts without the word lists.
    from askbook.answering import keyless

    if toolkit.generator and toolkit.retriever.pays_to_rerank:
        # The tutor has paid for one rerank already, and the reader has waited for it.
        toolkit = replace(toolkit, retriever=replace(toolkit.retriever, reranker=None))
    return keyless.respond(question, toolkit)


def _closest(question: Question, failed: Result, toolkit: Toolkit) -> Result:
    """The book's own words. A model could not answer from them, so they are not offered as the answer."""
    draft = _quote(question.model_copy(update={"task": failed.draft.task}), toolkit).draft
    is_closest = draft.status == "quoted" and draft.task == "answer"
    draft = draft.model_copy(update={"closest": is_closest or draft.closest})
    counts = failed.diagnostics.claims
    uncited = {} if counts.citations_valid or not counts.written else {"generator": "None of its citations was valid."}
    return failed.model_copy(update={"draft": draft, "faults": failed.faults | uncited})


def _is_below_the_authors_threshold(question: Question, toolkit: Toolkit) -> bool:
    """Whether to refuse before asking the model. Unless the author has set a threshold, only the model refuses."""
    threshold = toolkit.refusal_threshold
    is_plain = question.task is None and question.mode == "direct"
    return bool(threshold and is_plain and toolkit.retriever.retrieve(question, 1).relevance < threshold)


def _with_suggestions(result: Result, toolkit: Toolkit) -> Result:
    from askbook.answering import keyless

    return keyless.with_suggestions(result, toolkit)
