"""Writing systems that need special care: their character classes, and folding the ways of typing one word."""

import re
import unicodedata
from functools import cached_property

# For use inside a regular expression's brackets.
HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
HANGUL = "\uac00-\ud7a3"
# Thai, Lao, Myanmar and Khmer, without their digits and punctuation.
SOUTHEAST_ASIAN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
# These put no spaces between words.
UNSPACED = HAN + HIRAGANA + KATAKANA + SOUTHEAST_ASIAN
# Combining marks, such as the vowel signs of Hindi. Python's `\w` leaves them out, and so cuts words at each one.
MARKS = "".join(mark for mark in map(chr, range(0x300, 0x1E00)) if unicodedata.category(mark) in ("Mn", "Mc"))

# Anything but Latin letters, punctuation and symbols. Each class above lies wholly within this.
_OTHER_SCRIPT = re.compile("[^\0-\u02ff\u1e00-\u27ff]")


def is_latin(text: str) -> bool:
    return text.isascii() or not _OTHER_SCRIPT.search(text)


class ScriptPattern:
    """A regular expression that uses the classes above: `pattern.for_text(text).findall(text)`.

    A large class takes milliseconds to compile, which adds up in a cold start. So text in Latin letters gets a version
    with each large class cut to one character, which gives the same matches there.
    """

    def __init__(self, source: str) -> None:
        self._source = source

    def for_text(self, text: str) -> re.Pattern[str]:
        return self._latin if is_latin(text) else self._whole

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        return re.compile(self._source)

    @cached_property
    def _latin(self) -> re.Pattern[str]:
        source = self._source
        for script in (HAN, HANGUL, SOUTHEAST_ASIAN, MARKS):
            source = source.replace(script, script[0])
        return re.compile(source)


_HAN = ScriptPattern(f"[{HAN}]")


def count_han(text: str) -> int:
    """How many Chinese characters the text has."""
    return 0 if text.isascii() else len(_HAN.for_text(text).findall(text))


_OPTIONAL = re.compile(
    "(?<![иИ])\u0306|[\u0300-\u0305\u0307-\u036f]"  # Accents and stress marks. Cyrillic й is a letter of its own.
    "|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]"  # Hebrew vowel points.
    "|[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]"  # Arabic vowel marks, hamza and tatweel.
    "|[\u093c\u09bc\u0a3c\u0abc\u0b3c\u0951\u0952]"  # The nukta of Indian scripts, and Vedic accents.
    "|[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"  # Invisible.
)
# Hebrew points, Arabic vowels and tatweel, a stress mark on a Cyrillic vowel, and the soft hyphen.
_GUIDES = re.compile("[\u0591-\u05bd\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670\u0301\u00ad]")
# A pronunciation in brackets after a Chinese character: hiragana, bopomofo, or pinyin with a tone mark.
_READING_AID = ScriptPattern(
    f"(?<=[{HAN}])[(《](?:[{HIRAGANA}ー]{{1,20}}|[\u3105-\u312fˊˇˋ˙ \u0307]{{1,20}}"
    "|[a-z ]{0,20}[\u0300\u0301\u0304\u0308\u030c][a-z \u0300-\u030c]{0,40})[)》]"
)
# Hindi writes a nasal before a consonant either as half a letter or as a dot.
_HALF_NASAL = re.compile("[ङञणनम]\u094d(?=[क-घच-झट-ढत-धप-भ])")
_VARIANTS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "Æ": "Ae", "Œ": "Oe", "\u0901": "\u0902"}
    | dict(zip("ıłŁđĐøØς", "ilLdDoOσ", strict=True))
    # Arabic, Persian and Urdu keyboards give different characters for alef, yeh, kaf and heh.
    | dict(
        zip(
            "\u0671\u0649\u06cc\u06a9\u0629\u06c1\u06be\u06c3",
            "\u0627\u064a\u064a\u0643\u0647\u0647\u0647\u0647",
            strict=True,
        )
    )
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def without_reading_aids(text: str) -> str:
    """Removes pronunciation guides, which the models were not trained on. Accents that spell a word stay."""
    if text.isascii():
        return text
    return _GUIDES.sub("", unicodedata.normalize("NFKC", _decomposed(text)))


def fold(text: str) -> str:
    """Without optional marks, reading aids and invisible characters, and with one form of each letter and digit.

    Case is kept.
    """
    if text.isascii():
        return text
    text = _OPTIONAL.sub("", _decomposed(text))
    text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), _HALF_NASAL.sub("\u0902", text))
    return unicodedata.normalize("NFC", text).translate(_VARIANTS)


def typed_any_way(phrase: str) -> str:
    """A regular expression for the phrase with or without its accents, and with any vowel marks added."""
    letters = (f"[{re.escape(letter + fold(letter))}]" for letter in phrase)
    marks = "[\u0640\u064b-\u0652\u0301]*"
    return marks.join(letters) + marks


def _decomposed(text: str) -> str:
    """With each mark apart from its letter, and no pronunciations in brackets."""
    text = unicodedata.normalize("NFKD", text)
    return _READING_AID.for_text(text).sub("", text)
