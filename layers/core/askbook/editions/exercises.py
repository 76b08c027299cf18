"""Divides a `hints_only` page into its opening, which may be quoted, and the statements of its exercises.

A solution may have any label or none, so the code does not look for solutions to remove. It keeps only what it can
recognise as a statement: the text from an exercise's number to the sentences that ask for something.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from askbook.languages import Analyzer
from askbook.models.book import Chunk

_pattern = partial(re.compile, flags=re.IGNORECASE)

_EXERCISE = (
    r"(?:exercise|problem|question|task|ejercicio|problema|pregunta|exercice|problème|exercício|questão|esercizio"
    r"|aufgabe|übung|упражнение|задача|задание|练习|习题|问题|問題|演習|تمرين|سؤال|سوال|अभ्यास|प्रश्न)"
)
_SOLUTION = (
    r"(?:solutions?|soln?|answers?|ans|solución|soluciones|respuestas?|réponses?|corrigés?|solução|soluções|respostas?"
    r"|soluzion[ei]|rispost[ae]|lösung(?:en)?|antwort(?:en)?|решени[ея]|ответы?|答案|解答|答え|الحل|حل|الإجابة|جواب|उत्तर|हल)"
)
_NUMBER = r"(?P<number>\d{1,3}(?:[.\-–]\d{1,3})*[a-z]?)"
_NAMED = _pattern(rf"(?:- |[\d.]+ )?(?:{_EXERCISE}|q|ex\.) ?#?{_NUMBER}(?![^\W_])[.:：)]? *")
_NUMBERED = _pattern(rf"(?:[^\W\d]+ (?=\d+[.:)]?$|\d+[.:)] )|\()?{_NUMBER}(?:[.:)] +|[、．]|\.?$|(?<=\.\d) +)")
_EXERCISES_HEADING = _pattern(rf"[\d. ]*(?:\w+ )?{_EXERCISE}(?:s|n|en)?(?: set)?(?:$|[:：(]| \()")
_SOLUTION_LABEL = _pattern(
    rf"(?<![^\W_]){_SOLUTION}(?: key)?(?: (?:to|for) \w+)?(?: [\d.]+)?(?: ?[:：=—–]| - )"
    rf"|^\W*(?:[\d.]+ )?(?:\w+ ){{0,2}}{_SOLUTION}(?: key)?(?: (?:to|for) [\w .]{{1,40}})?(?: [\d.]+)?\W*$"
    r"|^\W*(?:click|tap|reveal|spoiler)\b|^(?-i:A:)"
)
_KEY_NAME = _pattern(rf"(?<![^\W\d_])(?:{_SOLUTION}|key|rubric)(?![^\W\d_])")
# Up to four words that stand alone or before a colon, as "Worked out:" and "Show me" do.
_ANY_LABEL = re.compile(r"\W*(?:[^\W\d_]+[ '’]?){1,4}(?:[:：]| [—–-] |$)")
_ASKS = _pattern(
    r"[?？؟]|(?:^\W*(?:\w[.)] )?|, )(?:find|compute|calculate|determine|derive|prove|show (?:that|how|why|your)|explain"
    r"|describe|write|implement|solve|evaluate|estimate|give|state|list|name|draw|sketch|plot|compare|design|define"
    r"|identify|formulate|discuss|convert|simplify|label|match|fill in|classify|balance|translate|predict|construct"
    r"|verify|graph|differentiate|integrate|analy[sz]e)\b(?! ?[:：])"
)
_PART = re.compile(r"\s*(?:- |\(?[a-h][.)] )")
_LETTERED = re.compile(r"(?:Part [A-H]\b|(?:Part )?[IVX]{1,4}[.:)] )")
_DUE = _pattern(r"\b(?:due|deadline)\b")
_OPENING_LINES = 4


@dataclass(frozen=True)
class Statement:
    """`wording` runs on to the first label of a solution. It is for recognising the exercise, and is never shown."""

    position: int
    number: str
    text: str
    wording: str


@dataclass(frozen=True)
class ExercisePage:
    """The opening is the chunks before position `stop`. If the last of them runs past it, `last_text` is its part."""

    stop: int
    last_text: str | None
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class _Line:
    """A heading, a line of prose, or a whole listing, formula or table row. `start` is its offset in the chunk."""

    chunk: Chunk
    start: int
    text: str
    sentences: tuple[str, ...] = ()
    depth: int = 0  # Of a heading. It is 0 for any other line.

    @property
    def is_prose(self) -> bool:
        return bool(self.sentences)

    @property
    def may_have_label(self) -> bool:
        return bool(self.sentences or self.depth)


def divide_page(chunks: Sequence[Chunk], analyzer: Analyzer) -> ExercisePage:
    """`chunks` are all those of one page, in order."""
    lines = list(_lines(chunks, analyzer))
    if not lines or _is_answer_key(lines):
        return ExercisePage(chunks[0].position, None, ())
    cut = _first_exercise(lines)
    if cut == len(lines):
        return ExercisePage(chunks[-1].position + 1, None, ())
    statements = tuple(filter(None, (_statement(number, own) for number, own in _exercises(lines[cut:]))))
    first = lines[cut]
    kept = first.chunk.text[: first.start].rstrip()
    return ExercisePage(first.chunk.position + bool(kept), kept or None, statements)


def _lines(chunks: Sequence[Chunk], analyzer: Analyzer) -> Iterator[_Line]:
    before: tuple[str, ...] = ()
    for chunk in chunks:
        for depth, heading in enumerate(chunk.section, start=1):
            if chunk.section[:depth] != before[:depth] and heading != chunk.title:
                yield _Line(chunk, 0, heading, depth=depth)
        before = chunk.section
        if chunk.text == chunk.section[-1]:  # The chunker gives a heading with nothing under it as its own text.
            continue
        end = 0
        for span in analyzer.spans(chunk.text):
            if span.kind not in ("sentence", "item"):
                yield _Line(chunk, span.start, span.text)
            elif span.start >= end:
                start = chunk.text.rfind("\n", 0, span.start) + 1
                text = chunk.text[start:].partition("\n")[0]
                end = start + len(text)
                yield _Line(chunk, start, text, tuple(text[a:b] for a, b in analyzer.sentence_ranges(text)))


def _labels_solution(line: _Line) -> bool:
    return line.may_have_label and any(map(_SOLUTION_LABEL.search, (_NAMED.sub("", line.text), *line.sentences)))


def _is_answer_key(lines: Sequence[_Line]) -> bool:
    """A page that calls itself the solutions, and does not label them one by one, is solutions throughout."""
    page = lines[0].chunk
    opening = list(takewhile(lambda line: not (_NAMED.match(line.text) or _NUMBERED.match(line.text)), lines))
    headings = [line.text for line in opening[:_OPENING_LINES] if line.depth]
    names = (page.title, page.path.rpartition("/")[2], *headings)
    return any(map(_KEY_NAME.search, names)) and not any(map(_labels_solution, lines[len(opening) :]))


def _first_exercise(lines: Sequence[_Line]) -> int:
    """A list or a question before "Problem 1" is part of the instructions, unless a solution follows it.

    If the first that is found is number 2, the real first has a form that is not known, so no more can be trusted.
    """
    if _NAMED.match(lines[0].chunk.title):
        return 0
    solved = next((at for at, line in enumerate(lines) if _labels_solution(line)), len(lines))
    for starts in (_names_exercise, _may_be_exercise):
        for at, line in enumerate(lines[: solved + 1]):
            if line.may_have_label and starts(line):
                label = _NAMED.match(line.text) or _NUMBERED.match(line.text)
                if not label or label["number"] != "2":
                    return at
                solved = at
                break
    due = max((at + 1 for at, line in enumerate(lines[:_OPENING_LINES]) if _DUE.search(line.text)), default=0)
    return min(due, solved)


def _names_exercise(line: _Line) -> bool:
    return bool(_NAMED.match(line.text) or (line.depth and _EXERCISES_HEADING.match(line.text)))


def _may_be_exercise(line: _Line) -> bool:
    if line.text.startswith("- "):  # Learning objectives are worded like exercises, but have no letter, as "- a)" has.
        return "?" in line.text or bool(re.match(r"- \(?\w{1,3}[.)] ", line.text))
    is_listed = _NUMBERED.match(line.text) or _LETTERED.match(line.text)
    return bool(is_listed or any(map(_ASKS.search, line.sentences or [line.text])))


def _exercises(lines: Sequence[_Line]) -> Iterator[tuple[str, list[_Line]]]:
    """Each exercise's number and lines. A number that comes a second time starts that exercise's solution."""
    has_names = any(line.may_have_label and _NAMED.match(line.text) for line in lines)
    titled = _NAMED.match(lines[0].chunk.title)
    number, own = titled["number"] if titled else "", list[_Line]()
    seen: set[str] = set()
    step = solutions_depth = 0
    for line in lines:
        if line.depth and not 0 < solutions_depth < line.depth:
            step, solutions_depth = 0, line.depth if _labels_solution(line) else 0
        label = _NAMED.match(line.text) or (_NUMBERED.match(line.text) if line.depth or not has_names else None)
        if solutions_depth and not (label and label["number"] not in seen and _follows_one_solution(own, line)):
            own.append(line)
        elif line.depth and _EXERCISES_HEADING.match(line.text):
            yield number, own
            number, own, seen = "", [], set()
        elif not number and line.may_have_label and _LETTERED.match(line.text) and not any(map(_labels_solution, own)):
            yield number, own
            own = [line]
        elif not (label and line.may_have_label):
            own.append(line)
        elif label["number"] in seen or (step and label.re is _NUMBERED and label["number"] == str(step + 1)):
            # A list that starts again at 1 is a solution's steps, for as long as it counts on.
            step = int(label["number"]) if label["number"].isdigit() else 0
            own.append(_Line(line.chunk, line.start, "Solution", ("Solution",)))
        else:
            yield number, own
            number, own, step, solutions_depth = label["number"], [line], 0, 0
            seen.add(number)
    yield number, own


def _follows_one_solution(own: Sequence[_Line], line: _Line) -> bool:
    """Whether a line under a heading such as "Solution" is the next exercise, and not an entry in a list of answers."""
    return bool(own and not line.depth and _NAMED.match(line.text) and any(map(_ASKS.search, line.sentences)))


def _statement(number: str, lines: Sequence[_Line]) -> Statement | None:
    if not lines or (lines[0].depth and _labels_solution(lines[0])):
        return None
    heading = [lines[0].text] if lines[0].depth else []
    body = list(takewhile(lambda line: not line.depth, lines[len(heading) :]))
    pieces = list(_before_solution(body))
    asking = [at for at, (line, text) in enumerate(pieces) if line.is_prose and _ASKS.search(_unnumbered(text))]
    if any(map(_ASKS.search, map(_unnumbered, heading))):
        end = int(0 in asking)  # What follows a heading that asks may well be its answer.
    elif asking:
        end = asking[0] + 1
    else:
        opening = next((line for line, text in pieces if _unnumbered(text)), None)
        end = max((at + 1 for at, (line, _) in enumerate(pieces) if line is opening and line.is_prose), default=0)
    while 0 < end < len(pieces):
        (last_line, last_text), (line, text) = pieces[end - 1 : end + 1]
        asks_more = end in asking and (line is last_line or _PART.match(text))
        if not (asks_more or last_text.endswith((":", "："))):
            break
        end += 1
    text = " ".join([*heading, *(text for _, text in pieces[:end])])
    if not _unnumbered(text) or not (number or asking or heading):
        return None
    wording = " ".join([*heading, *(text for _, text in pieces)])
    return Statement(lines[0].chunk.position, number.replace("-", ".").replace("–", "."), text, wording)


def _before_solution(lines: Sequence[_Line]) -> Iterator[tuple[_Line, str]]:
    """The sentences, listings and formulas that come before any label but the exercise's own."""
    has_begun = False
    for line in lines:
        for text in line.sentences or [line.text]:
            words = _unnumbered(text)
            if line.is_prose and (label := _SOLUTION_LABEL.search(words)):
                asked = words[: label.start()].rstrip(" ([")
                yield from [(line, text.removesuffix(words) + asked)] if _ASKS.search(asked) else []
                return
            if line.is_prose and has_begun and _ANY_LABEL.match(words) and not _ASKS.match(words):
                return
            has_begun = has_begun or bool(words)
            yield line, text


def _unnumbered(text: str) -> str:
    label = _NAMED.match(text) or _NUMBERED.match(text)
    return text[label.end() :] if label else text
