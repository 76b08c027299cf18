"""Pairs the book's own questions with the answers that it gives, for a quiz."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from askbook.answering.citations import Item, Quote
from askbook.languages import Analyzer, textbook
from askbook.languages.words import QUESTION_MARKS
from askbook.models.book import Chunk
from askbook.text.addresses import FOOTNOTE
from askbook.text.spans import ITEM_MARK, by_block

NOT_PROSE = ("```", "$$", "|")
_CHOICE = re.compile(r"\s*(?:- )?\(?[A-Ha-h][.)] +(?P<text>.+)|\s+(?:-|\d+\.) (?P<nested>.+)")
_LETTER = re.compile(r"\(?([A-Ha-h])(?:[.)](?: |$)|$)")
_BARE_NUMBER = re.compile(r"(?P<number>\d+)[.)] +")
# Markdown joins the lines of a paragraph, so a question, its choices and its answer may arrive as one line.
_JOINED_ANSWER = re.compile(r" (?=(?:Correct [Aa]nswer|Answer|Solution)(?: \d+)?: )")
_JOINED_CHOICES = re.compile(r"(?:^|[?:？] )(?=\(?[Aa][.)] .+ \(?[Bb][.)] )")
_NEXT_CHOICE = re.compile(r" (?=\(?[B-Hb-h][.)] )")


class _Line(NamedTuple):
    """A line of prose, a whole listing, table or formula, or a heading."""

    chunk: Chunk
    text: str
    is_heading: bool = False


@dataclass(eq=False)
class _Entry:
    """A question or an answer, whose `lines` are without its label.

    A `worded` label is one such as "Answer 2", and not a bare "2.". `follows` is the entry just above, if nothing
    stands between them.
    """

    kind: Literal["question", "answer"]
    number: str
    worded: bool
    chunk: Chunk
    follows: "_Entry | None"
    lines: list[_Line]


def answered_questions(chunks: Sequence[Chunk], analyzer: Analyzer) -> list[Item]:
    """An answer follows its question, or has the number of exactly one earlier question that still lacks one."""
    answers: dict[_Entry, _Entry | None] = {}
    # A footnote stands at the end of its section, where it would read as more of the last answer.
    main_text = (chunk for chunk in chunks if FOOTNOTE not in chunk.addresses)
    for _, page in groupby(main_text, key=lambda chunk: chunk.path):
        for entry in _entries(_lines(page, analyzer)):
            if entry.kind == "question":
                answers[entry] = None
                continue
            waiting = [one for one in answers if entry.number and one.number == entry.number and not answers[one]]
            waiting = [one for one in waiting if one.chunk.path == entry.chunk.path] or waiting
            if (
                entry.worded
                and entry.follows
                and entry.follows in answers
                and entry.number in ("", entry.follows.number)
            ):
                waiting = [entry.follows]
            if len(waiting) == 1 and entry.lines:
                answers[waiting[0]] = entry
    return [item for question, answer in answers.items() if answer and (item := _item(question.lines, answer.lines))]


def blocks_of(chunk: Chunk, analyzer: Analyzer) -> list[str]:
    """The chunk's paragraphs, lists, listings, tables and formulas."""
    return [chunk.text[spans[0].start : spans[-1].end] for spans in by_block(analyzer.spans(chunk.text))]


def _entries(lines: Iterable[_Line]) -> list[_Entry]:
    entries: list[_Entry] = []
    current: _Entry | None = None
    for line in lines:
        if started := _started_by(line, current, entries):
            entries.append(current := started)
        elif current and not line.is_heading and _goes_on(current, line):
            current.lines.append(line)
        else:
            current = None
    return entries


def _started_by(line: _Line, current: _Entry | None, earlier: Sequence[_Entry]) -> _Entry | None:
    text = line.text.strip().removeprefix("- ")

    def entry(kind: Literal["question", "answer"], label: re.Match[str] | None, worded: bool) -> _Entry:
        rest = text[label.end() :] if label else text
        number = (label and label["number"]) or ""
        return _Entry(kind, number, worded, line.chunk, current, [_Line(line.chunk, rest)] if rest else [])

    is_in_answers = bool(textbook.ANSWERS_HEADING.search(line.chunk.section[-1]))
    if label := textbook.ANSWER_LABEL.match(text):
        return entry("answer", label, True)
    if label := textbook.EXERCISE_LABEL.match(text):
        return entry("answer" if is_in_answers and not line.is_heading else "question", label, True)
    if label := _BARE_NUMBER.match(line.text):
        if current and not _ends_at(int(label["number"]), current, earlier):
            return None
        if is_in_answers and not line.is_heading:
            return entry("answer", label, False)
        # Outside a list of exercises, a number alone marks a step.
        return entry("question", label, False) if textbook.is_exercise(text, line.chunk.section) else None
    is_inside = current and not line.is_heading and (current.number or not current.lines) and not _is_whole(current)
    return entry("question", None, False) if text.endswith(QUESTION_MARKS) and not is_inside else None


def _is_whole(entry: _Entry) -> bool:
    return not entry.worded and bool(entry.lines) and entry.lines[-1].text.endswith(QUESTION_MARKS)


def _ends_at(number: int, current: _Entry, earlier: Sequence[_Entry]) -> bool:
    """Whether a line with that bare number starts the next entry, and is no item of a list within the current one."""
    own = [int(match["number"]) for line in current.lines if (match := _BARE_NUMBER.match(line.text))]
    if own and own[-1] == number - 1:
        return False
    if current.kind == "answer" and not current.lines and textbook.ANSWERS_HEADING.search(current.chunk.section[-1]):
        return not current.number and not (len(earlier) > 1 and earlier[-2].worded)
    numbered = next((entry for entry in reversed(earlier) if entry.number), None)
    if numbered and not numbered.worded:
        return number > int(numbered.number)
    return not current.worded


def _goes_on(entry: _Entry, line: _Line) -> bool:
    """An entry ends at a new paragraph of prose, unless it is a labelled question or a numbered answer."""
    is_labelled = entry.worded and (entry.number or entry.kind == "question")
    if is_labelled or not entry.lines or entry.lines[-1].text.endswith((":", "：")):
        return True
    is_own_section = textbook.ANSWER_LABEL.fullmatch(line.chunk.section[-1])
    is_block = line.text.startswith((*NOT_PROSE, " ")) or ITEM_MARK.match(line.text) or _CHOICE.match(line.text)
    return bool(is_own_section or is_block)


def _item(question: Sequence[_Line], solution: Sequence[_Line]) -> Item | None:
    """An answer such as "B" or "b) Two" becomes the choice that it names. A question in lettered parts is no item."""
    matches = {line: match for line in question[1:] if (match := _CHOICE.fullmatch(line.text))}
    choices = tuple(match["text"] or match["nested"] for match in matches.values())
    stem, first = _joined([line for line in question if line not in matches]), solution[0].text
    letter = _LETTER.match(first)
    is_in_parts = sum(bool(_LETTER.match(line.text)) for line in solution) > 1
    if letter and not is_in_parts and (at := ord(letter[1].lower()) - ord("a")) < len(choices):
        first = choices[at]
    named = (choice for choice in choices if choice.rstrip(".").lower() == first.rstrip(".").lower())
    answer = next(named, "") if choices else _joined(solution)
    is_whole = stem and answer and not answer.endswith(":")
    return Item(stem, answer, choices, (Quote(solution[0].chunk, solution[0].text),)) if is_whole else None


def _joined(lines: Sequence[_Line]) -> str:
    """Items of a list stay on consecutive lines, and other lines are paragraphs."""
    text = ""
    for before, line in zip([None, *lines], lines, strict=False):
        is_listed = before and ITEM_MARK.match(before.text) and ITEM_MARK.match(line.text)
        text += ("\n" if is_listed else "\n\n") + line.text
    return text.strip()


def _lines(chunks: Iterable[Chunk], analyzer: Analyzer) -> Iterator[_Line]:
    """Each line once, though a chunk may repeat the end of the one before it."""
    before = ""
    for chunk in chunks:
        yield from (_Line(chunk, text, True) for text in chunk.section[len(chunk.section) - chunk.opens :])
        texts: list[str] = []
        for block in blocks_of(chunk, analyzer):
            texts += [block] if block.startswith(NOT_PROSE) else block.split("\n")
        repeats = bool(texts) and (texts == [chunk.section[-1]] if chunk.opens else before.endswith(texts[0]))
        yield from (_Line(chunk, part) for text in texts[repeats:] for part in _unjoined(text))
        before = chunk.text


def _unjoined(line: str) -> list[str]:
    if "\n" in line:
        return [line]
    asked, *answer = _JOINED_ANSWER.split(line, maxsplit=1)
    if not (start := _JOINED_CHOICES.search(asked)):
        return [asked, *answer]
    parts = (asked[: start.end()].rstrip(), *_NEXT_CHOICE.split(asked[start.end() :]), *answer)
    return [part for part in parts if part]
