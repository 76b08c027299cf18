"""Gives a hint on an exercise: the sections to reread. The exercise is only searched with, and never quoted."""

import re
from dataclasses import replace

from askbook.answering.citations import cited_draft, sections_of
from askbook.answering.keyless.exercises import exercises_in
from askbook.answering.keyless.material import links_to_sections, read, result, search_topic, teaches
from askbook.answering.toolkit import Toolkit
from askbook.languages import study, textbook
from askbook.models.answers import Question, Result
from askbook.models.outline import Outline
from askbook.retrieval.interpreting import Query, interpret
from askbook.retrieval.places import Place

_SECTIONS = 3
_CHUNKS_READ, _CHUNKS_OF_AN_EXERCISE = 150, 3
# The share of an exercise's words that a question must have to be that exercise.
_SAME_TEXT = 0.6


def is_set_exercise(question: Question, query: Query, toolkit: Toolkit) -> bool:
    """Whether the question pastes, selects or names an exercise of a `hints_only` page."""
    exercises, text = toolkit.retriever.exercises, f"{question.selected_text or ''} {question.text}"
    if any(exercises.likeness(text, exercise) >= _SAME_TEXT for exercise in exercises.like(text, 1)):
        return True
    pages = query.place.pages if query.place else (query.here,) if query.here else ()
    is_named = _number_in(question.text) or study.read_request(question.text).request == "solution"
    return bool(is_named and exercises.on(pages))


def reply(question: Question, query: Query, toolkit: Toolkit) -> Result:
    words = _stuck_on(question)
    named = interpret(Question(text=words[:2000] or "?", page_url=question.page_url), toolkit.retriever)
    is_only_a_name = not study.EXERCISE_NAMED.sub("", named.rest).strip(" ?.,:") or not named.subject
    exercise = _exercise(words, named, toolkit) if is_only_a_name or len(named.words) < 5 else None
    if not exercise and is_only_a_name:
        return result("hint", None, query, "which_exercise")
    # An exercise of the book is on the book's subject, however little it reads like a question.
    is_the_books = exercise or is_set_exercise(question, query, toolkit)
    teaching = _without_exercises(named.place, toolkit)
    found = search_topic(exercise or words, question, teaching, least=0.0 if is_the_books else None)
    links = links_to_sections(list(filter(teaches, found.chunks if found else ())))[:_SECTIONS]
    if not links:
        return result("hint", None, query)
    related = sections_of(link.quotes[0].chunk for link in links)
    return result("hint", cited_draft("quoted", links).model_copy(update={"related": related}), query, "reread")


def _without_exercises(named: Place | None, toolkit: Toolkit) -> Toolkit:
    """An exercise's best match is itself. With no outline, the places that its text names do not steer the search."""
    pages = [
        page
        for page in toolkit.retriever.outline.pages
        if not (page.hints_only or textbook.NOT_TEACHING.search(page.title))
    ]
    index = toolkit.retriever.index.narrowed(page.positions for page in pages)
    if named and named.is_section:
        index = index.narrowed(
            [range(named.ranges[0].start), range(named.ranges[-1].stop, toolkit.retriever.outline.pages[-1].stop)]
        )
    return replace(toolkit, retriever=replace(toolkit.retriever, index=index, outline=Outline()))


def _stuck_on(question: Question) -> str:
    """The words that give or name the exercise, from this request or the last one that had any."""
    turns = [(turn.question, turn.selected_text) for turn in reversed(question.history)]
    for text, selection in [(question.text, question.selected_text), *turns]:
        asked = study.read_request(text)
        words = asked.rest if asked.request in ("hint", "solution") else text
        names_nothing = study.THIS_PLACE.fullmatch(words) or study.MORE.fullmatch(words) or study.button_language(text)
        if selection or not names_nothing:
            return selection or words
    return ""


def _number_in(words: str) -> str:
    named = study.EXERCISE_NAMED.search(words)
    return re.sub("[-–]", ".", named["number"] or "") if named else ""


def _exercise(words: str, named: Query, toolkit: Toolkit) -> str | None:
    """The statement of the exercise with that number, or of the only one in the place or on the reader's page."""
    retriever, number = toolkit.retriever, _number_in(words)
    place = named.place or Place.of([named.here] if named.here else [])
    chunks = read(place.ranges, toolkit, _CHUNKS_READ)
    near = [(each.number, each.text) for each in retriever.exercises.on(place.pages)]
    near += [(each.number, each.text) for each in exercises_in(chunks, retriever.lexicon.analyzer)]
    if number and not named.place and number not in dict(near):
        elsewhere = exercises_in(retriever.index.at_address(f"exercise {number}", 8), retriever.lexicon.analyzer)
        near = [
            (number, each.text)
            for each in retriever.exercises.on(toolkit.retriever.outline.pages)
            if each.number == number
        ]
        near += [(number, each.text) for each in elsewhere if each.number == number]
        return near[0][1] if len(near) == 1 else None
    if matching := [text for own, text in near if own == number and number]:
        return matching[0]
    if place.is_section and number:
        # An exercise that is a section of its own, under a heading such as "2.1 Problem 1: Costs".
        text = "\n".join(chunk.document for chunk in chunks[:_CHUNKS_OF_AN_EXERCISE])
        lines = text.split("\n")
        return "\n".join(
            lines[: next((at for at, line in enumerate(lines) if textbook.ANSWER_LABEL.match(line)), None)]
        )
    return near[0][1] if len(near) == 1 and not number and not named.subject else None
