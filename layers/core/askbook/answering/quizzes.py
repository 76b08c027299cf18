"""A quiz item with its quotes, and a quiz as a reply."""

from collections.abc import Sequence
from dataclasses import dataclass

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.models.answers import Draft, QuizItem, Status, Support


@dataclass(frozen=True)
class Item:
    """`choices` holds the answer, or is empty."""

    question: str
    answer: str
    choices: tuple[str, ...]
    quotes: tuple[Quote, ...]
    support: Support = "supported"


def quiz_draft(status: Status, items: Sequence[Item]) -> Draft:
    """The reply's text has only the questions, so that a client that cannot show a quiz gives no answer away."""
    cited = cited_draft(status, [Supported(item.question, item.quotes) for item in items])
    quiz = tuple(
        QuizItem(
            question=item.question,
            choices=item.choices,
            answer=item.answer,
            citations=claim.citations,
            support=item.support,
        )
        for item, claim in zip(items, cited.claims, strict=True)
    )
    text = "\n\n".join(f"{number}. {as_asked(item)}" for number, item in enumerate(quiz, start=1))
    return Draft(status=status, answer=text, citations=cited.citations, task="quiz", quiz=quiz)


def as_asked(item: QuizItem) -> str:
    choices = (f"   {letter}) {choice}" for letter, choice in zip("abcdefgh", item.choices, strict=False))
    return "\n".join([item.question, *choices])
