"""Reads the book's own questions, with their choices and, where the page gives them, their answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from askbook.answering.citations import Quote
from askbook.languages import textbook
from askbook.models.book import Chunk

_CHOICE = re.compile(r"\s*(?:- )?\(?(?P<letter>[A-Ha-h])[.)] +(?P<text>.+)|\s+(?:-|\d+\.) (?P<nested>.+)")
_LETTER = re.compile(r"\(?([A-Ha-h])(?:[.)](?: |$)|$)")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
# Markdown joins the lines of a paragraph, so a question, its choices and its answer may arrive as one line.
_JOINED_ANSWER = re.compile(r" (?=(?:Correct [Aa]nswer|Answer|Solution): )")
_JOINED_CHOICES = re.compile(r"(?:^|[?:？] )(?=\(?[Aa][.)] .+ \(?[Bb][.)] )")
_NEXT_CHOICE = re.compile(r" (?=\(?[B-Hb-h][.)] )")


@dataclass(frozen=True)
class Exercise:
    """`asked` is its line in the book, and `text` that line without its label. `solution` holds the answer."""

    asked: Quote
    number: str
    text: str
    choices: tuple[str, ...] = ()
    solution: Quote | None = None
    answer: str = ""


def exercises_in(chunks: Sequence[Chunk]) -> list[Exercise]:
    """An answer follows its question under a label, or has the question's number in a later list of answers."""
    found: list[Exercise] = []
    is_open = awaits_answer = False
    for line in _lines(chunks):
        text = line.text.strip().removeprefix("- ")
        label = textbook.EXERCISE_LABEL.match(text)
        rest = text[label.end() :] if label else text
        number = digits[0] if label and (digits := _NUMBER.search(label[0])) else ""
        is_open = is_open and found[-1].asked.chunk.path == line.chunk.path
        if textbook.ANSWERS_HEADING.search(line.chunk.section[-1]) and number:
            waiting = [at for at, each in enumerate(found) if each.number == number and not each.solution]
            for at in waiting[-1:]:
                found[at] = _answered(found[at], line, rest)
        elif is_open and ((answer := textbook.ANSWER_LABEL.match(text)) or awaits_answer):
            rest = text[answer.end() :] if answer else text
            is_open = awaits_answer = not rest
            found[-1] = _answered(found[-1], line, rest) if rest else found[-1]
        elif is_open and (choice := _CHOICE.fullmatch(line.text)):
            found[-1] = replace(found[-1], choices=(*found[-1].choices, choice["text"] or choice["nested"]))
        elif is_open := _asks(line, rest, label):
            found.append(Exercise(line, number, rest))
            awaits_answer = False
    return found


def _asks(line: Quote, text: str, label: re.Match[str] | None) -> bool:
    """A number alone marks a question only under a heading of exercises; elsewhere it marks a step."""
    is_labelled = label and (label[0][0].isalpha() or any(map(textbook.EXERCISES_HEADING.search, line.chunk.section)))
    return bool(text) and (bool(is_labelled) or text.endswith(("?", "？")))


def _answered(exercise: Exercise, line: Quote, answer: str) -> Exercise:
    """An answer such as "B" or "b) Two" becomes the choice that it names."""
    letter = _LETTER.match(answer)
    if letter and (at := ord(letter[1].lower()) - ord("a")) < len(exercise.choices):
        answer = exercise.choices[at]
    named = [choice for choice in exercise.choices if choice.rstrip(".").lower() == answer.rstrip(".").lower()]
    return replace(exercise, solution=line, answer=named[0] if named else answer)


def _lines(chunks: Sequence[Chunk]) -> Iterator[Quote]:
    """Each line once, though a chunk may repeat the end of the one before it."""
    before = ""
    for chunk in chunks:
        lines = [line for line in chunk.text.split("\n") if line.strip()]
        repeats = bool(lines) and not chunk.opens and before.endswith(lines[0])
        yield from (Quote(chunk, part) for line in lines[repeats:] for part in _unjoined(line))
        before = chunk.text


def _unjoined(line: str) -> list[str]:
    asked, *answer = _JOINED_ANSWER.split(line, maxsplit=1)
    if not (start := _JOINED_CHOICES.search(asked)):
        return [asked, *answer]
    parts = (asked[: start.end()].rstrip(), *_NEXT_CHOICE.split(asked[start.end() :]), *answer)
    return [part for part in parts if part]
