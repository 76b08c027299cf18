"""Reads from a question which task the reader wants."""

from askbook.answering.toolkit import Toolkit
from askbook.languages.study import THIS_PLACE, read_request
from askbook.models.answers import Question
from askbook.retrieval.interpreting import Query


def choose_task(question: Question, query: Query, toolkit: Toolkit) -> str:
    """The name of a task's module. In doubt it is "answer", which can search for anything."""
    if question.task:
        return question.task
    asked = read_request(question.text)
    if asked.request is None:
        return "answer"
    if asked.request in ("quiz", "hint"):
        return asked.request
    if asked.request in ("where", "before"):
        return "guide"
    # Imported here, so that a plain question does not load the study tasks.
    from askbook.answering.study.material import place_asked
    from askbook.answering.study.places import current_page

    place = place_asked(question, query, toolkit)
    if asked.request == "solution":
        here = current_page(query, toolkit.outline)
        pages = place.pages if place and query.places else [here] if here else []
        return "hint" if any(page.hints_only for page in pages) else "answer"
    this = THIS_PLACE.fullmatch(asked.rest)
    if asked.request == "contents":
        return "guide" if place or this else "answer"
    # "Summarise that" is about the selection or the last answer, and "what is ownership about" about a subject.
    is_follow_up = this and not this["kind"] and (question.selected_text or question.history)
    names_a_subject = asked.request == "about" and not (this or query.places)
    return "summary" if place and not is_follow_up and not names_a_subject else "answer"
