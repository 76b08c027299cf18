"""Checks the quiz items that the model wrote."""

from hashlib import sha256

from askbook.answering.citations import Item, quiz_draft
from askbook.answering.tutor.checking import Checker, Ruling
from askbook.answering.tutor.cleaning import wording
from askbook.answering.tutor.judge import Assertion
from askbook.answering.tutor.prompts import MOST_ITEMS, WRONG_CHOICES, Writing, WrittenItem
from askbook.models.answers import Draft


def checked_quiz(writing: Writing, checker: Checker) -> tuple[list[Ruling], Draft | None]:
    """A doubtful item is left out, since a student would be marked by it."""
    written = {item.question: _tidied(item, checker) for item in writing.items[:MOST_ITEMS]}.values()
    rulings = checker.rule([_as_assertion(item, checker) for item in written])
    items = [
        Item(item.question, item.answer, _choices(item), checker.quotes(ruling.spans), support=ruling.support)
        for item, ruling in zip(written, rulings, strict=True)
        if ruling.support in ("supported", "unchecked")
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
    answer, question = map(checker.spans.analyzer.term_set, (item.answer, item.question))
    if not item.wrong and (answer <= question if answer else item.answer.lower() in item.question.lower().split()):
        return Ruling(assertion, reason="The question holds its own answer.")
    return assertion


def _choices(item: WrittenItem) -> tuple[str, ...]:
    """In an order that is the same each time, and says nothing about which is right."""
    choices = [item.answer, *item.wrong] if item.wrong else []
    return tuple(sorted(choices, key=lambda choice: sha256(f"{choice}{item.question}".encode()).digest()))
