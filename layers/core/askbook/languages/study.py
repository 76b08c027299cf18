"""The words in which readers ask for help with studying.

Each request is a pattern for the whole question, so that "what is a type hint?" asks for no hint. Its `rest` is what
the request is about. Other languages have only the commonest openings: for the remainder, a request names its `task`.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

StudyKind = Literal["summary", "about", "quiz", "hint", "solution", "contents", "members", "where", "before"]

# Repeats are bounded, since these nest, and a long question must not take cubic time.
_POLITE = r"(?:(?:please|pls|ok(?:ay)?|now|hi|hey|so|just|(?:can|could|would|will) (?:you|u))[ ,]{1,3}){0,4}"
_GIVE = (
    r"(?:(?:give|show|tell|write|make|create|generate|provide|list)(?: me| us)?|gimme|(?:can|could|may) i (?:get|have)"
    r"|i (?:want|need|would like)|i.d like|what(?:.?s| is| are)(?= the)) "
)
_A = r"(?:(?:an?|the|some|any|another|one|more|few|short|quick|brief|little|small|next|new|other|all|\d+) ){0,5}"
_ON = r"(?:\W*$|\s*[:,.?!-]\s*| (?:of|on|for|about|from|in|over|with|to) )"
_ON_ABROAD = r"(?: sobre| para| pour| sur| zu)?"
_REST = r"(?P<rest>.*)"
_SUMMARY = (
    r"(?:summary|study guide|recap|overview|gist|rundown|tl;?dr"
    r"|(?:(?:main|key) )?takeaways|(?:main|key) (?:points|ideas))"
)
_QUIZ = r"(?:(?:practice|review|quiz|test|exam|multiple.choice) questions?|(?:practice )?quiz|flash ?cards)"
_HINT = r"(?:hints?|clue|nudge)"
_COVERED = r"(?:covered|explained|discussed|introduced|described|mentioned|taught|treated)"
_COVER = r"(?:covers?|explains?|discuss(?:es)?|introduces?|describes?|mentions?|teach(?:es)?|talks? about|deals? with)"
_PART = r"(?:chapter|module|section|lesson|unit|page)"
_PARTS = rf"{_PART}s"

_REQUESTS: dict[StudyKind, tuple[str, ...]] = {
    "contents": (
        rf"{_GIVE}{_A}(?:list of {_A})?{_PARTS}{_ON}{_REST}",
        rf"(?:{_GIVE})?{_A}(?:table of contents|toc|list of {_A}{_PARTS}|chapter list){_ON}{_REST}",
        rf"(?:{_GIVE})?{_A}(?:contents|chapters)(?: of (?:the|this) book)?(?P<rest>)\W*",
        rf"(?:what|which|how many) {_PARTS} (?:are(?: there)?|does)(?: in)?(?P<rest>.*?)(?: have| contain)?\W*",
    ),
    "members": (r"(?:what|which|how many) (?P<rest>\w+s are(?: there)? (?:in|on) .+)",),
    "before": (
        r"(?:what|which \w+) (?:should|must|do) i (?:need to |have to )?(?:read|know|study|learn) (?:first )?"
        rf"(?:before|first|to understand)(?: (?:i )?(?:read|start|study|learn)(?:ing)?)?{_REST}",
        rf"(?:{_GIVE}|are there )?{_A}(?:prerequisites|prereqs){_ON}{_REST}",
    ),
    "where": (
        rf"where(?: in (?:the|this) book)?(?:.s| is| are) (?P<rest>.+?) {_COVERED}(?: in (?:the|this) book)?\W*",
        rf"where (?:does (?:the|this) (?:book|author|course)|do (?:they|you|we)) {_COVER} {_REST}",
        rf"where (?:can|do|should) i (?:read|learn) (?:more )?about {_REST}",
        rf"(?:which|what) {_PART}s? (?:{_COVER}|has|is (?:the one )?(?:on|about)) {_REST}",
    ),
    "quiz": (
        rf"(?:quiz|test|drill) (?:me|us|my (?:knowledge|understanding))(?: again)?(?:{_ON}|\b){_REST}",
        rf"(?:{_GIVE})?{_A}{_QUIZ}{_ON}{_REST}",
        rf"(?:ask me|{_GIVE.strip()}) {_A}questions?{_ON}{_REST}",
        rf"(?:hazme preguntas|interroge-moi|teste-moi|frag mich ab|考考我|测验我){_ON_ABROAD}{_REST}",
    ),
    "hint": (
        rf"(?:{_GIVE})?{_A}{_HINT}(?:,? please|,? pls)?{_ON}{_REST}",
        rf"(?P<rest>.+?)[.?!,;] +(?:{_POLITE}{_GIVE})?{_A}{_HINT}(?: only| please| pls)?\W*",
        r"i(?:.?m| am) (?:still )?stuck (?:on|with|at) (?P<rest>(?:this |the )?(?:exercise|problem|question)\b.*)",
        rf"(?:dame una pista|donne-moi un indice|gib mir einen hinweis|给我一?个?提示){_ON_ABROAD}{_REST}",
    ),
    "summary": (
        rf"(?:briefly )?(?:summari[sz]e|recap|sum up|tl;?dr)(?:{_ON}| ){_REST}",
        rf"(?:{_GIVE})?{_A}{_SUMMARY}{_ON}{_REST}",
        rf"(?P<rest>(?:\S+ ){{1,4}}){_SUMMARY}(?: please| pls)?\W*",
        rf"(?:(?:resume|résume[zr]?|resuma|riassumi|перескажи) |请?(?:总结|概括)(?:一下)?){_REST}",
    ),
    "about": (
        r"what(?:.?s| is| was) (?P<rest>.+?) (?:all )?about\W*",
        r"what (?:topics )?(?:does|did) (?P<rest>.+?) cover\W*",
        rf"what (?:(?:is|was) {_COVERED}|did we (?:cover|do|learn)) in {_REST}",
    ),
    "solution": (
        rf"(?:{_GIVE})?{_A}(?:full |worked )?(?:solutions?|answers?){_ON}{_REST}",
        r"(?:how (?:do|can|would) (?:i|you) )?(?:solve|answer|do|work out)\b(?P<rest>.*?)(?: for me)?\W*",
    ),
}
_PATTERNS = [
    (kind, re.compile(rf"[¿¡]?{_POLITE}{pattern}", re.IGNORECASE | re.DOTALL))
    for kind, patterns in _REQUESTS.items()
    for pattern in patterns
]
_COUNT = re.compile(r"(?i)(?:with )?\b(\d{1,3})[ -](?:\w+[ -]){0,2}?(?:questions?|(?:flash ?)?cards)\b(?: on| about)?")

_BUTTONS = ("summarise", "quizMe", "giveHint", "anotherHint", "explain")

WHOLE_BOOK = re.compile(r"(?i)(?:the |this )?(?:whole |entire )?(?:(?:text)?book|course)\W*|everything\W*")
THIS_PLACE = re.compile(
    rf"(?i)(?:(?:(?:this|the|current|whole|entire) )*(?P<kind>{_PART}|part|week|appendix)|this|that|it|here"
    r"|what i (?:just )?read|esta página|cette page|diese seite|本页|本章)?\W*"
)
# The words around a title, as in "the chapter on ownership" and "the ownership chapter please".
PLACE_WORDS = re.compile(rf"(?i)^(?:the )?{_PART} (?:on|about|called|titled) | {_PART}(?: .*)?$")
MORE = re.compile(r"(?i)(?:(?:one |a (?:bit|little) )?more|again|another(?: one)?|next(?: one| step)?)(?: please)?\W*")
EXERCISE_NAMED = re.compile(r"(?i)\b(?:exercise|problem|question|ex|q)\.? ?#?\d+(?:[.\-–]\d+)*\b")
# A question that leans on an earlier one.
LEANS = re.compile(r"(?i)^(?:and|but|so|what about|how about)\b|\b(?:it|its|they|them|this|that|these|those)\b")


def button_language(text: str) -> str | None:
    """The language in which the text is the label of one of the widget's buttons, if it is one."""
    return _button_labels().get(text.strip())


@cache
def _button_labels() -> dict[str, str]:
    files = sorted((Path(__file__).parents[1] / "widget" / "locales").glob("*.json"))
    locales = {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in files}
    return {strings[key]: code for code, strings in locales.items() for key in _BUTTONS if key in strings}


def part_named(question: str) -> str:
    """The kind of division that a request for the contents asks for, such as "Chapter"."""
    match = re.search(rf"(?i)\b({_PART})s\b", question)
    return match[1].capitalize() if match else "Chapter"


@dataclass(frozen=True)
class StudyRequest:
    """`request` is None if the words ask for no kind of help. `count` is a number of questions, if one was given.

    `rest` is what the request is about. It is empty for one of the widget's buttons, whose label names no topic.
    """

    request: StudyKind | None
    rest: str
    count: int | None = None


def read_request(question: str) -> StudyRequest:
    text = " ".join(question.split())
    is_button = button_language(question) is not None
    for kind, pattern in _PATTERNS:
        if match := pattern.fullmatch(text):
            count = _COUNT.search(text) if kind == "quiz" else None
            rest = _COUNT.sub("", match["rest"]) if count else match["rest"]
            return StudyRequest(kind, "" if is_button else rest.strip(" ?!.,:"), int(count[1]) if count else None)
    return StudyRequest(None, "" if is_button else text)
