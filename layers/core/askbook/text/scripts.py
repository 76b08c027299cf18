"""Character classes of the writing systems that need special care, for use inside a regular expression's brackets."""

import re
import unicodedata
from functools import cached_property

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
