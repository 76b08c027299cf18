"""Gives a hint on an exercise: the sections to reread. The exercise is only searched with, and never quoted."""

from dataclasses import replace

from askbook.answering.citations import cited_draft, related_sections
from askbook.answering.contents import links_to_sections
from askbook.answering.exercises import exercises_for
from askbook.answering.keyless.material import result, search_topic
from askbook.answering.toolkit import Toolkit
from askbook.languages import study, textbook
from askbook.languages.phrasing import subject_words
from askbook.models.answers import Question, Result
from askbook.models.outline import Outline
from askbook.retrieval.interpreting import Query, interpret
from askbook.retrieval.retriever import Retriever

_SECTIONS = 3


def is_set_exercise(query: Query, retriever: Retriever) -> bool:
    """Whether the question pastes, selects or names an exercise of a `hints_only` page."""
    question = query.question.model_copy(update={"history": ()})
    pages = query.place.pages if query.place else (query.here,) if query.here else ()
    is_named = study.EXERCISE_NAMED.search(question.text) or study.read_request(question.text).request == "solution"
    return bool(is_named and retriever.exercises.on(pages)) or exercises_for(question, retriever).is_asked


def reply(query: Query, toolkit: Toolkit) -> Result:
    retriever, words = toolkit.retriever, _stuck_on(query.question)
    asked = Question(text=words[:2000] or "?", page_url=query.question.page_url, task="hint")
    exercise = exercises_for(asked, retriever)
    if not exercise.topic:
        named = interpret(asked, retriever)
        rest = subject_words(study.EXERCISE_NAMED.sub("", named.rest).lower(), retriever.lexicon)
        if not named.subject or set(rest) <= {"exercise", "problem", "question"}:
            return result("hint", None, query, "which_exercise")
    # An exercise's best match is itself. With no outline, the places that its text names do not steer the search.
    pages = [
        page for page in retriever.outline.pages if not (page.hints_only or textbook.NOT_TEACHING.search(page.title))
    ]
    index = retriever.index.narrowed(page.positions for page in pages)
    teaching = replace(toolkit, retriever=replace(retriever, index=index, outline=Outline()))
    if exercise.topic:
        # An exercise of the book is on the book's subject, however little it reads like a question.
        teaching = replace(teaching, refusal_threshold=0)
    found = search_topic(exercise.topic or words, query, teaching)
    chunks = exercise.without_solutions(found.chunks if found else ())
    links = links_to_sections(list(filter(textbook.teaches, chunks)))[:_SECTIONS]
    if not links:
        return result("hint", None, query)
    related = related_sections(link.quotes[0].chunk for link in links)
    return result("hint", cited_draft("quoted", links, related=related), query, "reread")


def _stuck_on(question: Question) -> str:
    """The words that give or name the exercise, from this request or the last one that had any."""
    turns = [(turn.question, turn.selected_text) for turn in reversed(question.history)]
    for text, selection in [(question.text, question.selected_text), *turns]:
        asked = study.read_request(text)
        words = asked.rest if asked.request in ("hint", "solution", None) else text
        if selection or not (study.THIS_PLACE.fullmatch(words) or study.MORE.fullmatch(words)):
            return selection or words
    return ""
