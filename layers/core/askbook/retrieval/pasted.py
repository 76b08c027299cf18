"""Separates what a reader asks from what they pasted with it: code, a traceback, the choices of a quiz."""

import re
from dataclasses import dataclass

from askbook.languages import Analyzer
from askbook.languages.words import QUESTION_MARKS

# Small models read a question of about this length well, and their time grows with it.
_MOST_CHARACTERS = 300
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ERROR = re.compile(
    r"^[\w.]*(?:Error|Exception|Warning)\b(?::|$)|(?i:\b(?:error|fatal|warning)\b(?:\[\w+\]| \w*\d\w*)?:)"
    r"|: (?:command )?not found|\bpanicked at\b"
)
_FRAME = re.compile(r"\s*(?:File \"|at \S+[(:]|--> |Traceback \(|During handling of|>>>|\$ |\d* *\|)")
_CHOICE = re.compile(r"\s*\(?[a-eA-E][.)] ")
_SOURCE_LINE = re.compile(r"(?: at)? [\w./\\-]+\.\w+:\d+(?::\d+)?:?")
_CODE_END = re.compile(r"[;{}]\s*$|^\s*[\w.\[\]]+ [-+:]?= ")


@dataclass(frozen=True)
class SplitMessage:
    """`error` is the message of an error that was pasted. It is part of `asked`."""

    asked: str
    pasted: str = ""
    error: str = ""


def split_message(text: str, analyzer: Analyzer) -> SplitMessage:
    lines = text.strip().splitlines()
    asked, errors, is_fenced = [], [], False
    for line in lines:
        if _FENCE.match(line) and line.count("```") < 2:
            is_fenced = not is_fenced
        elif _ERROR.search(line.strip()) and not _FRAME.match(line):
            errors.append(_SOURCE_LINE.sub("", line.strip()))
        elif line.strip() and not is_fenced and (len(lines) == 1 or _is_prose(line)):
            asked.append(line.strip())
    # A chain of errors ends with the one that stopped the program.
    error = errors[-1][:_MOST_CHARACTERS] if errors else ""
    kept = f"{error} {_shortened(asked or ([] if error else lines), analyzer)}".strip()
    return SplitMessage(kept, "" if kept.split() == text.split() else text, error)


def _is_prose(line: str) -> bool:
    if line.startswith(("  ", "\t")) or _FRAME.match(line) or _CHOICE.match(line) or _CODE_END.search(line):
        return False
    words = line.split()
    return sum(word.strip(".,:?!'\"`()").isalpha() for word in words) >= len(words) / 2 or not line.isascii()


def _shortened(lines: list[str], analyzer: Analyzer) -> str:
    """The sentences that fit, in their order. Questions are kept first, and then the last sentences."""
    sentences = [line[start:end] for line in lines for start, end in analyzer.sentence_ranges(line)]
    kept: dict[int, str] = {}
    for number in sorted(range(len(sentences)), key=lambda n: (not sentences[n].endswith(QUESTION_MARKS), -n)):
        if not kept or sum(map(len, kept.values())) + len(sentences[number]) <= _MOST_CHARACTERS:
            kept[number] = sentences[number][-2 * _MOST_CHARACTERS :]
    return " ".join(kept[number] for number in sorted(kept))
