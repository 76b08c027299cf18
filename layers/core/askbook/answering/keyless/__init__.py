"""Answering with no language model. It quotes, says how sure it is, and makes up no study material.

`respond` chooses a task by the question's words. Each task is one module with a `reply` function.
"""

import re

from askbook.answering.citations import refusal
from askbook.answering.keyless import answer, guide, hint, quiz, summary
from askbook.answering.keyless.material import place_asked
from askbook.answering.keyless.suggesting import suggestions
from askbook.answering.toolkit import Toolkit
from askbook.languages import study
from askbook.languages.notices import notice
from askbook.languages.phrasing import subject_words
from askbook.models.answers import Question, Result
from askbook.retrieval.interpreting import Query, interpret
from askbook.retrieval.places import page_at
from askbook.retrieval.retriever import Retriever

_TASKS = {"answer": answer, "guide": guide, "hint": hint, "quiz": quiz, "summary": summary}


def respond(question: Question, toolkit: Toolkit) -> Result:
    query = interpret(_without_pronoun(question, toolkit.retriever), toolkit.retriever)
    task = question.task or _task_worded(query, toolkit.retriever)
    if task == "answer" and hint.is_set_exercise(query, toolkit.retriever):
        task = "hint"
    if task == "answer" and query.small_talk:
        result = Result(draft=refusal(notice=notice(query.small_talk, query.language), small_talk=True))
    else:
        result = _TASKS[task].reply(query, toolkit)
    return with_suggestions(result, toolkit) if result.draft.status == "not_found" else result


def with_suggestions(refused: Result, toolkit: Toolkit) -> Result:
    offered = suggestions(toolkit.retriever, refused.draft.related, toolkit.config.starters)
    return refused.model_copy(update={"draft": refused.draft.model_copy(update={"suggestions": offered})})


def _without_pronoun(question: Question, retriever: Retriever) -> Question:
    """Puts what was last asked about in place of the "that" of "quiz me on that". "This" is the open page, if any."""
    asked = study.read_request(question.text)
    last = asked.rest.rpartition(" ")[2]
    is_page = last.lower() == "this" and page_at(question.page_url, retriever.outline)
    # The other requests follow up the conversation by themselves.
    is_about_place = asked.request in ("quiz", "before", "where", "members", "contents")
    if is_about_place and study.LEANS.fullmatch(last) and not (is_page or question.selected_text):
        for turn in reversed(question.history):
            meant = study.read_request(turn.question).rest
            # `pos` lets "what about hw3" through.
            if turn.selected_text or (subject_words(meant, retriever.lexicon) and not study.LEANS.search(meant, pos=1)):
                text = (turn.selected_text or meant).join(re.split(rf"\b{last}\b", question.text, maxsplit=1))
                return question.model_copy(update={"text": text})
    return question


def _task_worded(query: Query, retriever: Retriever) -> str:
    """The task that the question's words ask for. In doubt it is "answer", which can search for anything."""
    asked = study.read_request(query.question.text)
    if asked.request in ("quiz", "hint"):
        return asked.request
    if guide.can_show(asked, query, retriever):
        return "guide"
    if asked.request in ("summary", "about") and _names_a_place(asked, query, retriever):
        return "summary"
    is_only_a_place = not (asked.request or query.subject or query.addresses or query.question.selected_text)
    return "summary" if is_only_a_place and query.place and len(query.place.pages) > 1 else "answer"


def _names_a_place(asked: study.StudyRequest, query: Query, retriever: Retriever) -> bool:
    """False for "summarise that" after an answer or a selection, and for "what is ownership about"."""
    if study.button_language(query.question.text):
        return query.here is not None
    this = study.THIS_PLACE.fullmatch(asked.rest)
    if this and not this["kind"] and (query.question.selected_text or query.question.history):
        return False
    if asked.request == "about" and not (this or query.place):
        return False
    return place_asked(asked.rest, query, retriever) is not None
