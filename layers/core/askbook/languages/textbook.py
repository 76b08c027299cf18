"""How textbooks word their summaries, exercises and definitions: in English, and a few headings in other languages."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

from askbook.languages.analyzer import Analyzer
from askbook.languages.words import QUESTION_MARKS
from askbook.models.book import Chunk

_pattern = partial(re.compile, flags=re.IGNORECASE)

# Headings.
SUMMARY_HEADING = _pattern(
    r"(?:^|\s)(?:summary|takeaways|recap|key points|wrapping up|resumen|résumé|resumo|zusammenfassung|итоги)$"
    r"|(?:小结|总结|まとめ)$"
)
GLOSSARY_HEADING = _pattern(
    r"\b(?:glossary|glosario|glossaire|glossar|glossário|глоссарий)\b|术语|用語集"
    r"|\bkey terms\b|^[\d. ]*(?:(?:key|important|basic|terms and) )?(?:definitions|terminology|vocabulary|terms):?$"
)
_OBJECTIVES = r"(?:learning|chapter|module|lesson) (?:objectives?|outcomes?|goals?)|^objectives$|what you.{0,5} learn"
OBJECTIVES_HEADING = _pattern(rf"\b(?:{_OBJECTIVES})|^(?:objetivos|objectifs|lernziele)\b|学习目标|学習目標")
# A heading that gives a figure of its own, such as "Midterm: 25%" or "Report: due 5 May".
FACT_HEADING = re.compile(r"[^\W\d]\)?(?:: .*(?<![\w.])\d+(?: ?%|, |:\d\d| [A-Z][a-z]{2,8}\b)|.* \(\d+ ?%\))")
NUMBERED_HEADING = _pattern(r"(?:[\d.]+ )?(?P<word>[^\W\d]+) \d")
_SELF_TESTS = r"quiz(?:zes)?|self[- ](?:check|assessment|test)|(?:check|test) your"
_AIMS_AND_READING = rf"{_OBJECTIVES}|further reading|^references$|bibliography|see also|next steps"
EXERCISES_HEADING = _pattern(
    rf"\b(?:exercises|(?:exercise|problem) \d+|problem sets?|homework|{_SELF_TESTS}"
    r"|(?:review|discussion|practice|study|thinking|ask) (?:questions|problems)"
    r"|ejercicios|exercices|übungen|упражнения)\b|^[\d. ]*(?:questions|problems|exercise)$|练习|习题"
)
# Headings of text that repeats a question's words without answering it. Changing these needs a refit of the weights.
_ASIDE_HEADING = _pattern(
    rf"\b(?:{_AIMS_AND_READING}|exercises?|{_SELF_TESTS}|problem(?= [\d.]+(?: \(.*\))?$)"
    r"|(?:review|discussion|practice|assessment|comprehension) (?:questions|problems))\b"
)
# "Aqueous solutions" is no list of answers.
ANSWERS_HEADING = _pattern(
    r"(?:^[\d. ]*|\b(?:exercise|problem|selected) )(?:answers?|solutions?|answer key)$"
    r"|\b(?:answers|solutions) (?:to|for) .*(?:exercises|problems|questions)|答案$"
)
NOT_TEACHING = _pattern(
    rf"{EXERCISES_HEADING.pattern}|{ANSWERS_HEADING.pattern}|\b(?:{_AIMS_AND_READING})\b"
    r"|^(?:acknowledge?ments|licen[sc]e|contributing)$"
)
STUDY_HEADING = _pattern(
    rf"{EXERCISES_HEADING.pattern}|{ANSWERS_HEADING.pattern}|{GLOSSARY_HEADING.pattern}|^(?:question|answer|definition)\b"
)
PREREQUISITES = _pattern(r"\b(?:prerequisites?|before you (?:begin|start))\b")

# Labels at the start of a line, or whole headings.
_LABEL_END = r"(?: ?(?P<number>\d+(?:\.\d+)*)(?:[:.)]| [-–—])?(?: +|$)|(?: ?[:：] *|$))"
EXERCISE_LABEL = _pattern(
    rf"(?!problem:)(?:exercise|problem(?= \d)|question|q|pregunta|frage|вопрос|问题|問題?){_LABEL_END}"
    # "Exercise 3 asks for more" only mentions one.
    r"(?-i:(?<=[:.)] )|(?![a-z]{2}))"
)
ANSWER_LABEL = _pattern(
    r"(?:(?:show |correct |the )?(?:answer|solution)(?: to (?:question|exercise|problem))?|(?-i:A)(?=\d*:)"
    rf"|respuesta|réponse|antwort|ответ|答案|解答){_LABEL_END}"
)
DEFINITION_LABEL = re.compile(
    r"(?:Definition|Definición|Définition|Определение|定义|定義)(?: ?[\d.]*\d)?"
    r"(?:(?: \(|: (?=[^.:]{2,40}: $))(?P<term>[^().:]{2,60})\)?[.:]?|[.:：])\s+"
)

# The openings of sentences and lines.
PROMISE = _pattern(r"^(?:by the end of|after (?:reading|completing)|in this \w+,? (?:you|we)(?: will|.ll))\b")
SYMPTOM = _pattern(r"^(?:- )?(?:symptoms?|error(?: message)?)(?::|$)")
REMEDY = _pattern(r"^(?:- )?(?:(?:fix(?:es)?|solutions?|remedy|resolution|workaround)(?: \d)?(?::|$)|to fix\b)")

# A sentence that leads the reader through the book, and says nothing of the subject.
SIGNPOST = _pattern(
    r"^\W*(?:next\b|congratulations)|\b(?:next|following) (?:chapter|section|module|lesson)\b"
    r"|^(?:in )?(?:chapter|table|section) \w*-?\d|\b(?:we|you).ll\b|\bwe will\b|\blet(?:.s| us)\b|!$"
)


def is_aside(chunk: Chunk, question: str, analyzer: Analyzer) -> bool:
    """Objectives, exercises and reading lists echo a question without answering it, unless it asks for them."""
    return any(analyzer.terms(words)[-1] not in analyzer.term_set(question) for words in _asides(chunk.section))


@lru_cache(maxsize=1024)
def _asides(headings: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(match[0] for heading in headings if (match := _ASIDE_HEADING.search(heading)))


def teaches(chunk: Chunk) -> bool:
    """Whether the chunk is in no list of objectives, exercises, solutions or further reading."""
    return not any(map(NOT_TEACHING.search, chunk.section))


def is_exercise(text: str, headings: Sequence[str]) -> bool:
    """Whether a numbered line is labelled as an exercise, asks a question or stands under a heading of exercises."""
    is_marked = EXERCISE_LABEL.match(text) or text.endswith(QUESTION_MARKS)
    return bool(is_marked) or any(map(EXERCISES_HEADING.search, headings))
