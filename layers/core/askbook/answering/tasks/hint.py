"""Gives a hint on an exercise: the sections to reread and, with a model, the next step.

The model sees the exercise and the teaching text, never the book's solution, and a hint must follow from that text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from askbook.answering import hints_only
from askbook.answering.citations import Quote, Supported, cited_draft, related
from askbook.answering.prompts import Sources
from askbook.answering.study.exercises import Exercise, exercises_in
from askbook.answering.study.key_sentences import is_prose
from askbook.answering.study.material import Material, read_place, search_topic
from askbook.answering.study.places import Place, current_page, find_place
from askbook.answering.study.prompts import HINTS_WRITTEN, hint_prompt, reader_language
from askbook.answering.study.replies import distinct_sections, place_to_read, reply, with_checks
from askbook.answering.toolkit import Delivery, Toolkit
from askbook.answering.verifying.details import listed_code, missing_details, wording
from askbook.answering.verifying.step import Verified
from askbook.answering.writing import write
from askbook.errors import ServiceError
from askbook.languages import Lexicon, study, textbook
from askbook.models.answers import Question, Result, Turn
from askbook.models.vectors import Search
from askbook.retrieval.addressing import split_places
from askbook.retrieval.interpreting import Query

_MOST_HINTS = 3
_SECTIONS = 3
_PASSAGES_SHOWN = 5
_EXERCISE_CHUNKS = 8
# The share of an exercise's words that a question must have to be that exercise, and of a solution's to give it away.
_SAME_TEXT = 0.6


@dataclass(frozen=True)
class Stuck(Material):
    """`topic` is the exercise, `solution` the book's answer to it, and `given` the hints so far."""

    solution: str = ""
    given: tuple[str, ...] = ()


def gather(question: Question, query: Query, toolkit: Toolkit) -> Stuck:
    words, given = _stuck_on(question)
    exercise = _exercise(words, query, toolkit)
    if not exercise and (not words or study.EXERCISE_NAMED.fullmatch(words)):
        return Stuck(relevance=0.0, notice="Say which exercise: give its number, select it or paste it.")
    text = "\n".join([exercise.text, *exercise.choices]) if exercise else words
    # An exercise of the book is on the book's subject, however little it reads like a question.
    searching = replace(hints_only.hidden_from(toolkit), refusal_threshold=0.0) if exercise else toolkit
    found = search_topic(text, question, searching)
    own = {quote.chunk for quote in (exercise.asked, exercise.solution) if quote} if exercise else set()
    chunks = tuple(chunk for chunk in found.chunks if is_prose(chunk) and chunk not in own)[:_PASSAGES_SHOWN]
    return Stuck(chunks, None, text, found.relevance, solution=exercise.answer if exercise else "", given=given)


def compose(question: Question, stuck: Stuck, toolkit: Toolkit) -> Result:
    if not stuck.chunks:
        return reply("hint", stuck, None)
    sections = distinct_sections(stuck.chunks)[:_SECTIONS]
    hints: Sequence[Supported] = ()
    verified, failure = Verified(), None
    if toolkit.generator and len(stuck.given) < _MOST_HINTS:
        try:
            verified = _written(question, stuck, toolkit)
        except ServiceError as error:
            failure = error
        hints = [hint for hint in verified.claims if _is_new_hint(hint, stuck, toolkit.retriever.lexicon)][:1]
    draft = cited_draft("answered", hints) if hints else cited_draft("quoted", list(map(place_to_read, sections)))
    draft = draft.model_copy(update={"related": tuple(map(related, sections))})
    more = " Ask again for another." if len(stuck.given) + 1 < _MOST_HINTS else ""
    notice = f"Here is a hint.{more}" if hints else "As a hint, reread these sections."
    return with_checks(reply("hint", stuck, draft, notice), verified, failure)


def _stuck_on(question: Question) -> tuple[str, tuple[str, ...]]:
    """The words that name the exercise, from this request or an earlier one, and the hints given on it since."""
    words = _named(question.text, question.selected_text)
    given: list[Turn] = []
    for turn in reversed(question.history):
        earlier = _named(turn.question, turn.selected_text)
        if words and earlier not in ("", words):
            break
        words = words or earlier
        given += [turn] if turn.task == "hint" and turn.status == "answered" else []
    return words, tuple(turn.answer for turn in reversed(given))


def _named(text: str, selection: str | None) -> str:
    asked = study.read_request(text)
    words = asked.rest if asked.request in ("hint", "solution") else text
    return selection or ("" if study.THIS_PLACE.fullmatch(words) or study.MORE.fullmatch(words) else words)


def _exercise(words: str, query: Query, toolkit: Toolkit) -> Exercise | None:
    """The book's exercise of that number, or one with those words on the reader's page or a page for hints."""
    lexicon, here = toolkit.retriever.lexicon, current_page(query, toolkit.outline)
    named = study.EXERCISE_NAMED.search(words)
    number = re.sub("[-–]", ".", named["number"] or "") if named else ""
    place = Place((here,)) if here else None
    if named and named["place"]:
        asked = replace(query, places=split_places(named["place"], lexicon)[0])
        place = find_place(named["place"], asked, toolkit.outline, lexicon.analyzer)
    exercises = exercises_in(read_place(place, toolkit)) if place else []
    if number:
        if not any(each.number == number for each in exercises) and not (named and named["place"]):
            exercises = exercises_in(toolkit.retriever.index.at_address(f"exercise {number}", _EXERCISE_CHUNKS))
        return next((each for each in exercises if each.number == number), None) or _section(number, toolkit)
    if not words or study.EXERCISE_NAMED.fullmatch(words):
        return exercises[0] if len(exercises) == 1 else None
    said = set(lexicon.analyzer.terms(words))
    exercises += _on_pages_for_hints(words, toolkit)
    shares = {each: lexicon.coverage(lexicon.analyzer.terms(each.text), said) for each in exercises}
    return max((each for each in shares if shares[each] >= _SAME_TEXT), key=shares.__getitem__, default=None)


def _on_pages_for_hints(words: str, toolkit: Toolkit) -> list[Exercise]:
    """The exercises of the `hints_only` page that best matches the words."""
    pages = {page.path: page for page in toolkit.outline.pages if page.hints_only}
    vector = toolkit.retriever.lexicon.analyzer.query_vector(words)
    if not pages or not vector.indices:
        return []
    (hits,) = toolkit.retriever.index.narrowed(page.positions for page in pages.values()).search([Search(vector, 1)])
    return [each for hit in hits for each in exercises_in(read_place(Place((pages[hit.chunk.path],)), toolkit))]


def _section(number: str, toolkit: Toolkit) -> Exercise | None:
    """An exercise that is a section of its own, under a heading such as "Exercise 3" or "7.1 Gear ratios"."""
    index = toolkit.retriever.index
    hidden = hints_only.paths(toolkit)
    sections = [
        chunk for chunk in index.at_address(f"section {number}", 1) if chunk.path in hidden or not is_prose(chunk)
    ]
    for chunk in sections or index.at_address(f"exercise {number}", 1):
        lines = chunk.text.split("\n")
        end = next((at for at, line in enumerate(lines) if textbook.ANSWER_LABEL.match(line)), len(lines))
        text = "\n".join([chunk.section[-1], *lines[:end]])
        return Exercise(Quote(chunk, chunk.text), number, " ".join(text.split()), answer=" ".join(lines[end:]))
    return None


def _written(question: Question, stuck: Stuck, toolkit: Toolkit) -> Verified:
    sources = Sources(toolkit.retriever.lexicon.analyzer)
    context = {"language": reader_language(question, toolkit), "hints_given": stuck.given}
    prompt = hint_prompt(stuck.chunks, sources, stuck.topic, toolkit, **context)
    # Nothing is streamed, since a supported claim may still turn out to give the solution away.
    return write(prompt, sources, replace(toolkit, delivery=Delivery()), HINTS_WRITTEN).verified


def _is_new_hint(hint: Supported, stuck: Stuck, lexicon: Lexicon) -> bool:
    """A listing, or a number or code that the quotes lack, is something worked out. So is the book's solution."""
    terms = lexicon.analyzer.terms
    quoted = "\n".join(quote.text for quote in hint.quotes)
    if hint.support == "doubtful" or listed_code(hint.text) or missing_details(hint.text, quoted):
        return False
    solution = set(terms(stuck.solution)) - set(terms(stuck.topic.partition("\n")[0]))
    is_solution = lexicon.coverage(solution, set(terms(f"{hint.text}\n{quoted}"))) >= _SAME_TEXT
    return not is_solution and not any(wording(hint.text)[1:] in earlier for earlier in stuck.given)
