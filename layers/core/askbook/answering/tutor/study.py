"""The replies that are not claims: a quiz, and a list of contents."""

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.answering.quizzes import Item, gives_away, quiz_draft, shuffled
from askbook.answering.toolkit import Toolkit
from askbook.answering.tutor.briefing import place_named
from askbook.answering.tutor.checking import Checker, Ruling, wording
from askbook.answering.tutor.judge import Assertion
from askbook.answering.tutor.prompts import MOST_ITEMS, WRONG_CHOICES, WrittenItem, name_of, top_pages
from askbook.answering.tutor.writing import Attempt
from askbook.models.answers import Draft
from askbook.retrieval.places import sections_of

_CONTENTS_CHARACTERS = 2500


def checked_quiz(attempt: Attempt) -> tuple[list[Ruling], Draft | None]:
    """A doubtful item is left out, since a student would be marked by it."""
    checker = attempt.checker
    written = {item.question: _tidied(item, checker) for item in attempt.writing.items[:MOST_ITEMS]}.values()
    rulings = checker.rule([_as_assertion(item, checker) for item in written])
    items = [
        Item(item.question, item.answer, choices, checker.quotes(ruling.spans), support=ruling.support)
        for item, ruling in zip(written, rulings, strict=True)
        if ruling.support in ("supported", "unchecked")
        for choices in [shuffled([item.answer, *item.wrong], item.question) if item.wrong else ()]
    ]
    return rulings, quiz_draft("answered", items) if items else None


def _tidied(item: WrittenItem, checker: Checker) -> WrittenItem:
    """One wrong choice alone would make a coin toss, so such an item asks for a short answer instead."""
    answer = checker.cleaned(item.answer)
    choices = {wording(choice): choice for choice in map(checker.cleaned, item.wrong) if choice}
    wrong = [choice for key, choice in choices.items() if key != wording(answer)][:WRONG_CHOICES]
    question = checker.cleaned(item.question)
    return WrittenItem(question=question, answer=answer, wrong=wrong if len(wrong) > 1 else [], spans=item.spans)


def _as_assertion(item: WrittenItem, checker: Checker) -> Assertion | Ruling:
    wrong = f"\nWrong choices: {'; '.join(item.wrong)}" if item.wrong else ""
    assertion = Assertion(f"{item.question}\nAnswer: {item.answer}{wrong}", checker.existing(item.spans), "quiz")
    if not item.question or not item.answer:
        return Ruling(assertion, reason="It needs a question and an answer, with no web address.")
    if not item.wrong and gives_away(item.question, item.answer, checker.spans.analyzer):
        return Ruling(assertion, reason="The question holds its own answer.")
    return assertion


def contents(attempt: Attempt, toolkit: Toolkit) -> Draft | None:
    """Links to the pages that the model named or, of one page, to its sections. Each quotes only its title."""
    place = place_named(attempt.writing.places or ["*"], attempt.brief.here, toolkit.retriever.outline)
    if place is None:
        return None
    pages = top_pages(place.pages, _CONTENTS_CHARACTERS)
    names = {page.start: (name_of(page), page.title) for page in pages}
    if len(place.pages) == 1:
        parts = [(heading, part.ranges[0].start) for heading, part in sections_of(pages[0])]
        names = {start: (heading, heading) for heading, start in parts if place.holds(start)} or names
    first = {
        chunk.position: chunk
        for chunk in toolkit.retriever.index.at_positions([range(at, at + 1) for at in names], 2 * len(names))
    }
    lines = [Supported(f"- {names[at][0]}", (Quote(chunk, names[at][1]),)) for at, chunk in first.items()]
    return cited_draft("quoted", lines) if lines else None
