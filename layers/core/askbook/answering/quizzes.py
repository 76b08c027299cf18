"""A quiz item with its quotes, the rules that every item must meet, and a quiz as a reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from askbook.answering.citations import Quote, Supported, cited_draft
from askbook.languages import Analyzer
from askbook.models.answers import Draft, QuizItem, Status, Support


@dataclass(frozen=True)
class Item:
    """`choices` holds the answer, or is empty."""

    question: str
    answer: str
    choices: tuple[str, ...]
    quotes: tuple[Quote, ...]
    support: Support = "supported"


def shuffled(choices: Sequence[str], question: str) -> tuple[str, ...]:
    """In an order that is the same each time and says nothing about which is right."""
    return tuple(sorted(choices, key=lambda choice: sha256(f"{choice}{question}".encode()).digest()))


def gives_away(question: str, answer: str, analyzer: Analyzer) -> bool:
    """Whether the question holds all of the answer's words."""
    wanted = set(analyzer.terms(answer))
    return wanted <= set(analyzer.terms(question)) if wanted else answer.lower() in question.lower().split()


def quiz_draft(status: Status, items: Sequence[Item]) -> Draft:
    """Its text has the questions alone, so that a client that knows no quizzes gives no answer away."""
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
