"""Answering with no language model. It quotes, says how sure it is, and makes up no study material.

`respond` chooses a task by the question's words. Each task is one module with a `reply` function.
"""

from collections.abc import Callable, Sequence

from askbook.answering.citations import refusal
from askbook.answering.keyless import answer, guide, hint, quiz, summary
from askbook.answering.keyless.material import place_asked
from askbook.answering.keyless.suggesting import suggestions
from askbook.answering.toolkit import Toolkit
from askbook.languages import study
from askbook.languages.asking import courtesy_in
from askbook.languages.notices import notice
from askbook.models.answers import Question, Related, Result
from askbook.retrieval.interpreting import Query, interpret

_TASKS: dict[str, Callable[[Question, Query, Toolkit], Result]] = {
    "answer": answer.reply,
    "guide": guide.reply,
    "hint": hint.reply,
    "quiz": quiz.reply,
    "summary": summary.reply,
}


def respond(question: Question, toolkit: Toolkit) -> Result:
    query = interpret(question, toolkit.retriever)
    task = _task_of(question, query, toolkit)
    if task == "answer" and query.small_talk:
        languages = courtesy_in(question.text)[1]
        language = query.language if query.language in languages or not languages else languages[0]
        draft = refusal((), notice(query.small_talk, language))
        result = Result(draft=draft.model_copy(update={"small_talk": True}))
    else:
        result = _TASKS[task](question, query, toolkit)
    if result.draft.status != "not_found":
        return result
    draft = result.draft.model_copy(update={"suggestions": suggest(toolkit, result.draft.related)})
    return result.model_copy(update={"draft": draft})


def suggest(toolkit: Toolkit, near: Sequence[Related] = ()) -> tuple[str, ...]:
    """Questions that the book does answer, starting with the sections `near` a refused one."""
    return suggestions(toolkit.retriever, near, toolkit.config.starters)


def _task_of(question: Question, query: Query, toolkit: Toolkit) -> str:
    """In doubt it is "answer", which can search for anything."""
    if question.task not in (None, "answer"):
        return str(question.task)
    if not question.task:
        asked = study.read_request(question.text)
        if asked.request in ("quiz", "hint"):
            return asked.request
        if asked.request and guide.can_show(asked, query, toolkit):
            return "guide"
        if asked.request in ("summary", "about") and _names_a_place(asked, question, query, toolkit):
            return "summary"
        is_only_a_place = not (query.subject or query.addresses or query.item or question.selected_text)
        if query.place and len(query.place.pages) > 1 and is_only_a_place and not asked.request:
            return "summary"
    return "hint" if hint.is_set_exercise(question, query, toolkit) else "answer"


def _names_a_place(asked: study.StudyRequest, question: Question, query: Query, toolkit: Toolkit) -> bool:
    """Not so "summarise that", after an answer or a selection, or "what is ownership about"."""
    this = study.THIS_PLACE.fullmatch(asked.rest)
    if this and not this["kind"] and (question.selected_text or question.history):
        return False
    if asked.request == "about" and not (this or query.place):
        return False
    return place_asked(asked.rest, query, toolkit) is not None
