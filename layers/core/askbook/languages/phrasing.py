"""The everyday words around a question's subject, in the languages that have such lists.

Editions store nothing made with these, so they may change freely. The book's own vocabulary outranks them all.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from askbook.languages.asking import asking_in

QUESTION_MARKS = ("?", "？", "؟")

_NEVER = re.compile("(?!)")
_VERSUS = re.compile(r" vs\.? ")
_BETWEEN_QUESTIONS = re.compile(r"(?<=\w[?؟]) +|(?<=？)")
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen twenty"""


@dataclass(frozen=True, eq=False)
class Phrasing:
    """Words are in lower case and not stemmed, so that "cool" does not hide "cooling". The defaults are neutral."""

    # A message made only of these is small talk.
    greetings: frozenset[str] = frozenset()
    thanks: frozenset[str] = frozenset()
    fillers: frozenset[str] = frozenset()
    courtesies: re.Pattern[str] = _NEVER
    asks_for_help: re.Pattern[str] = _NEVER
    # Words about the asking, such as "explain", which name no subject.
    requests: frozenset[str] = frozenset()
    # Attribute words, such as "cost", that imply the previous topic.
    attributes: frozenset[str] = frozenset()
    pronoun: re.Pattern[str] = _NEVER
    # An opening such as "what about", which asks the last question of something else.
    continuation: re.Pattern[str] = _NEVER
    this_page: re.Pattern[str] = _NEVER
    this_book: re.Pattern[str] = _NEVER
    overview: re.Pattern[str] = _NEVER
    # A question with one of these wants more than a definition.
    how_or_why: re.Pattern[str] = _NEVER
    # What stands between the two sides of a comparison, in a question that `compares`.
    compares: re.Pattern[str] = _VERSUS
    between_sides: re.Pattern[str] = _VERSUS
    # What stands between the two halves of a double question.
    second_question: re.Pattern[str] = _BETWEEN_QUESTIONS
    # Questions that want a formula, the fix for a fault, and code or a command.
    wants_formula: re.Pattern[str] = _NEVER
    wants_fix: re.Pattern[str] = _NEVER
    wants_code: re.Pattern[str] = _NEVER
    # A whole question about one word, which is then a subject whatever list it is in.
    about_word: re.Pattern[str] = _NEVER
    # The number of an item of a list, as in "question 3", and the words for numbers, from one.
    item: re.Pattern[str] = _NEVER
    numbers: tuple[str, ...] = ()
    # What fills the blank of a cloze.
    blank: str = ""
    # A sentence that defines `name`, the question that it answers, and a question about any heading.
    definition: re.Pattern[str] = _NEVER
    what_is: str = ""
    about_heading: str = "{}"
    shorthand: Mapping[str, str] = field(default_factory=dict)
    # Spellings that sound alike, as replacements that give both the same letters.
    sounds: tuple[tuple[str, str], ...] = ()
    negating_prefixes: tuple[str, ...] = ()
    # Openings of the book's sentences: a promise, one that needs the sentence before it, a symptom and its remedy.
    promise: re.Pattern[str] = _NEVER
    dangling: re.Pattern[str] = _NEVER
    symptom: re.Pattern[str] = _NEVER
    remedy: re.Pattern[str] = _NEVER


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


ENGLISH = Phrasing(
    greetings=_words("hi hello hey hiya howdy yo morning afternoon evening greetings"),
    thanks=_words("thanks thank thx ty cheers bye goodbye ok okay cool great nice awesome perfect helpful helped"),
    fillers=_words(
        "please pls plz good lot oh wow lol sorry btw yes yeah today really exactly even actually basically"
    ),
    courtesies=_pattern(
        r"(?:(?:there|you|a|so much|very much|all|for (?:the|your) help|that'?s?(?: was| is)?|very|got it|i see"
        r"|(?:that )?(?:makes sense|helps)|how are you(?: doing)?|have a day|see you)(?: |$))*"
    ),
    asks_for_help=_pattern(
        r"help(?: me)?|(?:who|what) are you|how (?:do you|does this (?:chat|assistant)) work|can you help(?: me)?"
        r"|(?:what|how) (?:can|do|could) you (?:do|help|know|answer)(?: for)?(?: me)?(?: with| about)?"
        r"|what (?:\w+ ){0,3}(?:can|should) i ask(?: you)?(?: about| here)?"
    ),
    requests=_words(
        """explain explained mean means meaning define definition describe elaborate clarify rephrase repeat say says
        said tell show shows showing give make put summarise summarize summary overview recap tldr tl dr gist main key
        points takeaways simple simply simpler plain plainly english easier shorter briefly detail further terms words
        eli5 like understand lost mention mentions
        confused help cover covers covered discuss discussed talk talks want know go continue page chapter
        section paragraph passage sentence text code line part selection book textbook vs versus wanna gonna"""
    ),
    attributes=_words(
        """example examples default long many often big fast cost value unit units size limit limits limitations
        advantages disadvantages benefits drawbacks downsides pros cons alternatives difference purpose use used
        steps next types syntax formula fix"""
    ),
    pronoun=_pattern(
        r"\b(?:it|its|they|them|their|these|those|one|ones|he|she|him|his|her|same|else|instead|here)\b"
        r"|\b(?:this|that)\b(?! (?:i|you|we|is|are|was|can|book|textbook|course)\b)"
    ),
    continuation=_pattern(r"^(?:and|but|so|also|then|what about|how about)\b"),
    this_page=_pattern(
        r"\b(?:this|current) (?:page|chapter|section|lesson)\b"
        r"|\b(?:the (?:page|chapter|section|lesson)(?: about)?|here)\W*$"
    ),
    this_book=_pattern(
        r"(?:\b(?:topics|subjects) (?:\w+ ){1,3})?\b(?:this|the) (?:book|textbook|course|guide|manual)\b"
    ),
    overview=_pattern(r"\b(?:summar|overview|recap|tl;?dr|gist|takeaway|(?:main|key) (?:point|idea))"),
    how_or_why=_pattern(r"\b(?:how|why|when|who|can|should)\b"),
    compares=_pattern(r"\b(?:vs|versus|diffs?|differ(?:s|ent|ently|ences?|entiate)?|compar\w+|contrast|better|same)\b"),
    between_sides=_pattern(r"\b(?:vs|versus|and|or|from|than|to|with)\b"),
    second_question=_pattern(
        r"(?<=\w\?) +(?:and |also,? )*|,? and (?:also )?(?=(?:what|how|why|when|where|which|who)(?:'?s)? )"
    ),
    wants_formula=_pattern(r"\b(?:formula|equation|expression for)"),
    wants_fix=_pattern(r"\b(?:fix|troubleshoot|resolve)\b"),
    wants_code=_pattern(
        r"\b(?:how (?:do|can|would) (?:i|you|we)|can i|how to|show me|example|command|syntax|usage|formula)\b"
    ),
    about_word=_pattern(
        r"(?:what(?:'s| is| are| does| do)|define) (?:an? )?(?P<word>[\w-]+)(?: (?:do|mean|for|used for))?\W*"
    ),
    item=_pattern(
        r"(?:\b(?:question|answer|solution|exercise|problem|step|item|number|q)\.? ?|#)(\d{1,2})\b(?![.-]\d)"
    ),
    numbers=tuple(_NUMBERS.split()),
    blank="what",
    definition=re.compile(
        r"(?:^|(?<=\. ))(?P<article>An? |The )?(?P<name>[\w`][\w` -]{1,40}?)(?: \([^()]+\))? (?P<verb>is|are) "
        r"(?:an?|the|\w+s) ",
        re.MULTILINE,
    ),
    what_is="What {verb} {name}?",
    about_heading="What does the book say about “{}”?",
    shorthand={"wat": "what", "wht": "what", "whats": "what is", "wats": "what is", "diff": "difference"},
    sounds=(("ck", "k"), ("x", "ks"), ("ph", "f"), ("c", "k"), ("z", "s"), ("y", "i"), ("our", "or"), ("tre", "ter")),
    negating_prefixes=("a", "un", "in", "im", "non", "dis"),
    promise=_pattern(r"^(?:by the end of|after (?:reading|completing)|in this \w+,? (?:you|we)(?: will|.ll))\b"),
    dangling=_pattern(
        r"^(?:(?:as|for|in|because of|with|by|to do|doing) )?(?:this|that|these|those|such)\b"
        r"(?! (?:book|chapter|section))"
        r"|^(?:it(?! is (?:\w+ ){1,2}(?:to|that)\b)|its|they|their|he|she|his|her|however|therefore|thus|hence|instead"
        r"|otherwise|but|so|as a result|in other words|(?:in|by) contrast)\b"
    ),
    symptom=_pattern(r"^(?:- )?(?:symptoms?|error(?: message)?)(?::|$)"),
    remedy=_pattern(r"^(?:- )?(?:(?:fix(?:es)?|solutions?|remedy|resolution|workaround)(?: \d)?(?::|$)|to fix\b)"),
)


@cache
def phrasing_for(language: str) -> Phrasing:
    return ENGLISH if language == "en" else Phrasing(**vars(asking_in(language)))
