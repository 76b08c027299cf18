"""Cuts text into words: spaced words and identifiers, operators, and pairs of characters where there are no spaces."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from askbook.text.markup import CELL_BAR
from askbook.text.scripts import HAN, HANGUL, HIRAGANA, KATAKANA, MARKS, SOUTHEAST_ASIAN, UNSPACED, ScriptPattern

QUESTION_MARKS = ("?", "？", "؟")

# Korean has spaces, but attaches particles to its words, so pairs of syllables match better there too.
_PAIRED = UNSPACED + HANGUL
_PAIRED_START = ScriptPattern(f"[{_PAIRED}]")
_PAIRED_RUN = "|".join(f"[{script}]+" for script in (HAN, HIRAGANA, KATAKANA, HANGUL, SOUTHEAST_ASIAN))
_CHARACTER = re.compile(f".[{MARKS}]*")
# The commonest case of the next pattern, tried first for speed.
_PLAIN_WORD = r"[A-Za-z]++(?=[ \n,])"
_LETTERS = rf"[^\W_{_PAIRED}]+(?:[{MARKS}]+[^\W_{_PAIRED}]*)*"

_SIGN = r"[-!#%&*+./:<=>?@\\^|~]"
_SYMBOL = (
    r"(?<![A-Za-z0-9})\]$])\$(?:[@#?!*{(]|\d(?![A-Za-z0-9$^_\\]|[.,]\d))"  # A shell's parameters: $@, ${, $1.
    r"|(?<![\n!#-~])\$\$(?![\n!#->@-~])"  # And $$, where it does not mark a formula.
    rf"|(?<=`)(?:{_SIGN}|[$_;,'\"()\[\]{{}}]){{1,4}}(?=`)(?<![\w)]`.)"  # Alone in code marks: `?`, `[]`.
    r"|%[a-z*/]{1,8}%"  # R's operators: %in%.
    r"|(?<=\b[A-Z])#"  # C#.
    r"|(?<![^ \n])(?:[?!.:*]{2}|\.\.\.|[$_])(?= \S|\??$)"  # Like punctuation, but between spaces: a ?? b.
    r"|(?<=[\w)\]])(?:\?[?.:]|!!)(?=[\w(\[])|(?<=[ (\[{`])\.\.\.(?=[A-Za-z])"  # Or against a name: a?.b, ...rest.
    r"|(?<![^ \n])(?:[%&*+/<=>@^|~](?=[?.,]?(?:\s|$))|[?!](?= [a-z]))"  # One sign between spaces.
    r"|[\u2200-\u2211\u2213-\u22ff]"  # Mathematical operators, except the minus sign.
)
_PUNCTUATION = re.compile(r"[.:]?[?!]*[.:]?|\.{3,}[?!]*|[-:|]*--[-:|]+|:-+:|[%/*][.:?!]|\.[-*/]|\\+.?")
_SENTENCE_END = re.compile(r"(?<=.[^?])\?+$|(?<=.[^.])\.$")
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)


class WordSplitter:
    """`joins_apostrophes` keeps "don't" whole; without it, "l'eau" is two words."""

    def __init__(self, stop_words: Collection[str], joins_apostrophes: bool) -> None:
        joiner = "[_./:-]+|['’]" if joins_apostrophes else "[_./:-]+"
        self._pattern = ScriptPattern(
            rf"({_PLAIN_WORD}|[A-Z]_(?![\w{{\\])|{_LETTERS}(?:(?:{joiner}){_LETTERS})*)[,\s]*+"
            rf"|(?=\S)(?:`([a-z]{{2,6}})`|({_PAIRED_RUN})|({_SYMBOL})|({_SIGN}{{2,}}))"
        )
        self._stop_words = stop_words
        unspaced = sorted(filter(is_unspaced, stop_words), key=lambda word: (-len(word), word))
        self._unspaced_stop_word = re.compile("|".join(unspaced) or "(?!)")

    def __call__(self, text: str) -> list[str]:
        words, text = [], _TABLE_ROW.sub(_without_bars, text) if "|" in text else text
        for word, code, run, symbol, signs in self._pattern.for_text(text).findall(text):
            if word or symbol:
                words.append(word or symbol)
            elif code:
                # The code marks stay on a keyword such as `if`, so that it is not dropped as a stop word.
                words.append(f"`{code}`" if code in self._stop_words else code)
            elif run:
                words += self._pairs(run)
            elif len(operator := _SENTENCE_END.sub("", signs)) <= 4 and not is_punctuation(operator):
                words.append(operator)
        return words

    def _pairs(self, run: str) -> Iterator[str]:
        """Overlapping pairs find a word of any length with no dictionary."""
        for part in self._unspaced_stop_word.split(run):
            characters = characters_of(part)
            yield from characters if len(characters) == 1 else map("".join, pairwise(characters))


def is_symbol(word: str) -> bool:
    """Whether a word or term is an operator, a name such as `Q_`, or a keyword in code marks."""
    return word[-1] == "_" or not (word[0].isalnum() or is_unspaced(word))


def is_unspaced(word: str) -> bool:
    """Whether a word is one or two characters of a longer run, and so perhaps no word of the language."""
    return not word.isascii() and _PAIRED_START.for_text(word).match(word) is not None


def characters_of(word: str) -> list[str]:
    """Each letter with its combining marks."""
    return _CHARACTER.findall(word)


def is_punctuation(signs: str) -> bool:
    """Whether it could be, as "??" and "..." could."""
    return signs not in ("..", "::") and _PUNCTUATION.fullmatch(signs) is not None


def _without_bars(row: re.Match[str]) -> str:
    return CELL_BAR.sub(" ", row[0]).replace("\\|", "|")
