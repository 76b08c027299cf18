"""Checks the quiz items that a model wrote: the quote must support the right answer and none of the wrong ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel, JsonValue

from askbook.answering.citations import Quote
from askbook.answering.study.items import Item, gives_away, shuffled
from askbook.answering.study.prompts import EXAMPLE_CHOICES, WRONG_CHOICES
from askbook.answering.toolkit import Toolkit
from askbook.answering.verifying.checking import Ruling, settle
from askbook.answering.verifying.cleaning import cleaned
from askbook.answering.verifying.evidence import check_of, evidence_of
from askbook.answering.verifying.step import Verified
from askbook.languages import Analyzer, study
from askbook.models.verdicts import Check, ClaimCounts

# The prompt asks for six at most. A whole sentence stands out from the other choices, and cannot be typed from memory.
_MOST_ANSWER_WORDS = 10
_FEWEST_WRONG = 2


class WrittenItem(BaseModel):
    question: str = ""
    answer: str = ""
    wrong: list[str] | None = None
    spans: list[JsonValue] | None = None


class WrittenQuiz(BaseModel):
    items: list[WrittenItem]


def check_items(
    written: Sequence[WrittenItem], shown: Mapping[int, Quote], toolkit: Toolkit
) -> tuple[list[Item], Verified]:
    """Two calls to the verifier: the first settles each item's quotes, and the second tries the wrong choices on them.

    Where no check of meaning ran, the quotes must have the answer's words, and lack those of each wrong choice.
    """
    lexicon = toolkit.retriever.lexicon
    language, analyzer, evidence = lexicon.language, lexicon.analyzer, evidence_of(shown, lexicon.language)
    book = "\n".join(quote.text for quote in shown.values())
    formed = {item.answer.lower(): item for each in reversed(written) if (item := _well_formed(each, book, analyzer))}
    items = list(reversed(formed.values()))

    def check(item: WrittenItem, choice: str, spans: Sequence[JsonValue]) -> Check:
        cited = [number for number in spans if type(number) is int and number in shown]
        return check_of(as_claim(item.question, choice), cited, evidence, language)

    def is_supported(choice: str, ruling: Ruling | None) -> bool:
        if ruling and ruling.support == "unchecked":
            return gives_away(" ".join(span.text for span in ruling.spans), choice, analyzer)
        return ruling is not None and ruling.support == "supported"

    def may_be_right(choice: str, ruling: Ruling | None) -> bool:
        return is_supported(choice, ruling) or (ruling is not None and ruling.support == "doubtful")

    rights = [check(item, item.answer, item.spans or ()) for item in items]
    rulings, failure = settle(rights, toolkit.verifier, language, toolkit.seconds_left())
    proven = [
        (item, [span.number for span in ruling.spans], ruling.support, not set(ruling.spans) <= set(right.cited))
        for item, right, ruling in zip(items, rights, rulings, strict=True)
        if ruling and is_supported(item.answer, ruling)
    ]
    wrongs = [replace(check(item, c, [*spans]), others=()) for item, spans, *_ in proven for c in item.wrong or ()]
    rulings, later_failure = settle(wrongs, None if failure else toolkit.verifier, language, toolkit.seconds_left())
    ruled = dict(zip((wrong.claim for wrong in wrongs), rulings, strict=True))
    kept, counts = [], ClaimCounts()
    for item, spans, support, is_recited in proven:
        offered, quotes = item.wrong or [], tuple(shown[number] for number in spans)
        # The verifier may miss that a choice in the quote is another name for the answer.
        wrong = [choice for choice in offered if not gives_away(" ".join(q.text for q in quotes), choice, analyzer)]
        has_rival = any(may_be_right(choice, ruled[as_claim(item.question, choice)]) for choice in offered)
        if not has_rival and _are_enough(wrong, offered):
            choices = shuffled([item.answer, *wrong], item.question) if wrong else ()
            kept.append(Item(item.question, item.answer, choices, quotes))
            counts += ClaimCounts(recited=int(is_recited), **{support: 1})
    counts += ClaimCounts(written=len(written), dropped=len(written) - len(kept))
    return kept, Verified(counts=counts, failure=failure or later_failure)


def as_claim(question: str, choice: str) -> str:
    """A question with one answer to it, as a statement that a verifier can judge."""
    filled, gaps = study.BLANK.subn(lambda _: choice, question, count=1)
    return filled if gaps else f"{question} {choice.rstrip('.')}."


def _well_formed(item: WrittenItem, book: str, analyzer: Analyzer) -> WrittenItem | None:
    """The item without markup, or None if it is incomplete, gives its answer away, or has too few sound choices."""
    question, answer, *wrong = (
        " ".join(cleaned(text, book).split()) for text in (item.question, item.answer, *(item.wrong or ()))
    )
    answer, *wrong = (choice.removesuffix(".") for choice in (answer, *wrong[:WRONG_CHOICES]))
    choices = _sound_choices(answer, wrong, book, analyzer)
    is_fair = not gives_away(question, answer, analyzer) and not study.UNFAIR.search(question)
    is_complete = question and 0 < len(answer.split()) <= _MOST_ANSWER_WORDS
    if is_complete and is_fair and _are_enough(choices, wrong):
        return WrittenItem(question=question, answer=answer, wrong=choices, spans=item.spans)
    return None


def _are_enough(left: Sequence[str], offered: Sequence[str]) -> bool:
    """A short-answer item needs no choices."""
    return len(left) >= min(len(offered), _FEWEST_WRONG)


def _sound_choices(answer: str, wrong: Sequence[str], book: str, analyzer: Analyzer) -> list[str]:
    """A small model lists the right answer among the wrong ones, and copies the prompt's example."""

    def is_sound(choice: str) -> bool:
        # Where "spur gear" is right, "gear" is not wrong.
        overlaps = gives_away(answer, choice, analyzer) or gives_away(choice, answer, analyzer)
        is_copied = choice.lower() in EXAMPLE_CHOICES and not gives_away(book, choice, analyzer)
        return not (overlaps or is_copied or study.UNFAIR.search(choice))

    distinct = {analyzer.normalize(choice): choice for choice in wrong if is_sound(choice)}
    return [choice for key, choice in distinct.items() if key not in ("", analyzer.normalize(answer))]
