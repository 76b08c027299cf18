"""How textbooks word their summaries, exercises and definitions: in English, and a few headings in other languages."""

import re
from functools import cache, partial

from askbook.languages.language import Language

_pattern = partial(re.compile, flags=re.IGNORECASE)

# Headings.
SUMMARY_HEADING = _pattern(
    r"(?:^|\s)(?:summary|takeaways|recap|key points|wrapping up|resumen|résumé|resumo|zusammenfassung|итоги)$"
    r"|(?:小结|总结|まとめ)$"
)
GLOSSARY_HEADING = _pattern(
    r"\b(?:glossary|glosario|glossaire|glossar|glossário|глоссарий)\b|术语|用語集"
    r"|(?:\b(?:key (?:terms|concepts)|definitions|terminology|vocabulary)|^[\d. ]*terms):?$"
)
_OBJECTIVES = r"(?:learning|chapter|module|lesson) (?:objectives?|outcomes?|goals?)|^objectives$|what you.{0,5} learn"
OBJECTIVES_HEADING = _pattern(rf"\b(?:{_OBJECTIVES})|^(?:objetivos|objectifs|lernziele)\b|学习目标|学習目標")
# A heading that gives a figure of its own, such as "Midterm: 25%" or "Report: due 5 May".
FACT_HEADING = re.compile(r"[^\W\d]\)?(?:: .*(?<![\w.])\d+(?: ?%|, |:\d\d| [A-Z][a-z]{2,8}\b)|.* \(\d+ ?%\))")
NUMBERED_HEADING = _pattern(r"(?:[\d.]+ )?[^\W\d]+ \d")
_SELF_TESTS = r"quiz(?:zes)?|self[- ](?:check|assessment|test)|(?:check|test) your"
_AIMS_AND_READING = rf"{_OBJECTIVES}|further reading|^references$|bibliography|see also|next steps"
EXERCISES_HEADING = _pattern(
    rf"\b(?:exercises|(?:exercise|problem) \d+|problem sets?|homework|{_SELF_TESTS}"
    r"|(?:review|discussion|practice|study|thinking|ask) (?:questions|problems)"
    r"|ejercicios|exercices|übungen|упражнения)\b|^[\d. ]*(?:questions|problems|exercise)$|练习|习题"
)
# Over text that repeats a question's words without answering it. The ranking's weights are fitted with this pattern.
ASIDE_HEADING = _pattern(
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
# In a list under one of these, an entry's label is one of several that would do.
LOOSE_LIST = _pattern(
    r"\b(?:pros|cons|(?:dis)?advantages?|benefits?|limitations?|challenges?|practices|tips|examples?|checklist"
    r"|requirements?|prerequisites|resources|use cases?|applications?|why|how to|this)\b"
)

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

# A sentence that leads the reader through the book, and says nothing of the subject.
SIGNPOST = _pattern(
    r"^\W*(?:next\b|congratulations)|\b(?:next|following) (?:chapter|section|module|lesson)\b"
    r"|^(?:in )?(?:chapter|table|section) \w*-?\d|\b(?:we|you).ll\b|\bwe will\b|\blet(?:.s| us)\b|!$"
)
# A sentence that cannot be read alone: it leans on the one before, or points at something on the page.
NOT_STANDALONE = _pattern(
    r"^\W*(?:this|that|those|it|its|they|their|he|she|his|her|such|there|but|and|or|so|also|then|thus|now|however"
    r"|conversely|therefore|instead|otherwise|similarly|likewise|additionally|furthermore|moreover|finally|again"
    r"|second|third|another|both|note|okay|recall|just as|one example|consider|imagine|suppose|think"
    r"|for (?:example|instance)|in (?:addition|contrast|fact|other words)|as (?:such|a result|mentioned)"
    r"|on the other hand|the (?:other|same|latter))\b"
    r"|\b(?:these|our|here|as you|when they|a similar|(?:like|do|of|in|for) (?:this|that)|(?:we|you|i)(?: will|.ve)"
    r"|above|below|following|earlier|previous(?:ly)?|(?:this|last) (?:chapter|section|book|module|example|case|code))\b"
    r"|\b(?:listing|figure|table) \d|\[(?:figure|table)|\(credit|\([a-d]\)|https?://|: This "
)
# A sentence from a story or a walk-through.
ANECDOTE = _pattern(r"\b(?:i|my|you|your|he|she|his|her|him|now|first|then)\b|\b(?:1[5-9]|20)\d\d(?![^(]*\))")
# How a listing declares a name, which then belongs to an example and is nothing to learn.
DECLARED = re.compile(r"(?m)\b(?:fn|def|class|struct|enum|trait|mod|let|mut|var|const|function) (\w+)|^ *(\w+) ?[=:] ")

DEFINES = re.compile(r"\b(?:(?:is|are) (?:an?|the|called|known as|defined as)|refers? to|means) ")
# A definition with one of these points outside itself, or offers praise as its clue.
VAGUE = _pattern(r"\bth(?:is|at one)\b|\bis an? (?:\w+ly )?(?:useful|new|popular|great|powerful|good)\b")
# A subject with one of these words is a thing being talked about, and not a term being defined.
NOT_A_TERM = _pattern(
    r"\b(?:first|second|third|last|next|final|main|many|several|two|three|best|good|common|important|key|simplest"
    r"|result|reason|answer|goal|idea|point|example|note|tip|warning|caution|hint|step|filename|solution|purpose|way"
    r"|difference|downside|advantages?|disadvantages?|benefits?|pros|cons|problem|every\w*|nothing|since|although"
    r"|though|usually|often|sometimes|typically|documentation|recommended|today|use|usage|inputs?|outputs?)\b"
)
# `term` is what a quiz asks for, and `named` is the term with its other name, if it has one.
_TERM = r"(?P<named>(?P<term>`[^`\n]{1,40}`|[^\W\d_][\w-]*(?: [\w-]+){0,3}?)(?: \([^()\n]{2,40}\)|, or [\w -]{2,30},)?)"
_CODE_TERM = r"(?P<named>(?P<term>`[^`\s]{1,30}`))"
_OPENING = r"^(?:In [\w -]{2,30}, )?(?:[Aa]n? |[A-Z]\w+[’']s )?"
_IS_A = (
    r" (?:is (?:an?|the)(?! (?:\w+ )?example| bit| little| term)"
    r"|are(?=(?: [\w-]+){0,2} \w+s (?:that|which|whose|of|you|for|used) )) "
)
_LABELLED = rf"^{_TERM}(?:: |：)(?=\w)"
_CERTAIN_DEFINITIONS = (
    rf"{_OPENING}(?:[Tt]he )?(?:term )?{_TERM} (?:(?:is|are) defined as|refers? to|(?:occurs|happens|is) when) ",
    rf"\b(?:(?:is|are|be) (?:\w+ )?called|known as|termed|referred to as) (?:an? |the )?{_TERM}(?=\.$|[,;:—] )",
    rf"{_OPENING}{_TERM}(?:{_IS_A}| (?:describes|involves) )",
    rf"^{_TERM}: (?=An? )",
    # "The `sum` method adds…" and "…the `cfg` attribute, which…"
    rf"{_OPENING}(?:[Tt]he )?{_CODE_TERM} [a-z]+(?:, [^,]+,| also)? (?:is (?:useful|used)|(?!is |was )[a-z]+s) ",
    rf"\b(?:the|an?) {_CODE_TERM} [a-z]+, which ",
)
# "The pressure is the…" and "Energy: 1 hour" have the form of a definition, but are often none.
_POSSIBLE_DEFINITIONS = (
    rf"^The {_TERM}{_IS_A}",
    rf"\bcalled (?:an? |the )?{_TERM}(?=\.$)",
    _LABELLED,
    rf"{_OPENING}(?:The )?{_TERM} (?:(?!is |was )[a-z]+s|let|allow|enable|provide|is used) ",
)


@cache
def definition_patterns(language: Language) -> list[tuple[re.Pattern[str], bool]]:
    """Ways to define a term, each with whether its wording leaves no doubt that it does."""
    if language.code != "en":
        # With no lists of words that are no terms, only code and the book's headings can be trusted.
        defines = f"(?:{language.defines or '(?!)'})"
        sentence = rf"^(?P<named>(?P<term>[^.,:;()。，：；]{{2,30}}?)){defines}"
        code = rf"^{_CODE_TERM}\w{{0,3}}{defines}"
        return [(re.compile(pattern), pattern == code) for pattern in (code, sentence, _LABELLED)]
    patterns = (*_CERTAIN_DEFINITIONS, *_POSSIBLE_DEFINITIONS)
    return [(re.compile(pattern), pattern in _CERTAIN_DEFINITIONS) for pattern in patterns]
