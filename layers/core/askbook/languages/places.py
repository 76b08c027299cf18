"""Numbered places, such as chapters and figures, in the book's own words.

Inside askbook a place always has its English name, "Chapter 3". These functions translate at the edges.
"""

import re
from functools import cache, partial

from askbook.languages.language import WITH_WORD_LISTS, language_for
from askbook.languages.words import is_unspaced
from askbook.text.scripts import fold, typed_any_way

_HAN_DIGITS = "〇一二三四五六七八九"
_NUMBER = (
    r"(\d{1,3}(?:[.\-]\d{1,3})*(?!\d)|[一二三四五六七八九十]{1,3}(?=[章节節课課部周週单單])"
    r"|(?<![a-z])(?-i:[IVX]+|[A-Z])(?![\w'’]))"
)
_TRADITIONAL = str.maketrans("节课单图录块练习义", "節課單圖錄塊練習義")


def places_in_english(text: str) -> str:
    """Rewrites "Capítulo 3" and "第三章" as "Chapter 3", in any language that has word lists."""
    for kind, pattern in _patterns():
        text = pattern.sub(partial(_in_english, kind), text)
    return text


def place_label(place: str, language: str) -> str:
    """A place such as "Chapter 3" as the language writes it, or its bare number if askbook lacks the words."""
    kind, _, number = place.partition(" ")
    known = language_for(language)
    if known.code not in WITH_WORD_LISTS:
        return number or place
    return known.places[kind].format(number) if number and kind in known.places else place


def _in_english(kind: str, match: re.Match[str]) -> str:
    number = fold(next(filter(None, match.groups())))
    if "十" in number or number[0] in _HAN_DIGITS:
        tens, ten, units = number.rpartition("十")
        number = str(10 * _HAN_DIGITS.find(tens or "一") * bool(ten) + _HAN_DIGITS.find(units))
    before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
    return f"{' ' * before.isalnum()}{kind} {number}{' ' * after.isalnum()}"


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    by_kind: dict[str, set[str]] = {}
    for code in WITH_WORD_LISTS:
        for kind, template in language_for(code).places.items():
            if template != f"{kind} {{}}":
                by_kind.setdefault(kind, set()).add(_pattern_of(template))
    return [
        (kind, re.compile("|".join(sorted(forms, key=_longest_first)), re.IGNORECASE))
        for kind, forms in by_kind.items()
    ]


def _pattern_of(template: str) -> str:
    """Accents may be left out, and Chinese may be traditional."""
    before, after = (
        f"(?:{typed_any_way(part)}|{part.translate(_TRADITIONAL)})" if part else ""
        for part in map(str.strip, template.split("{}"))
    )
    if after:
        return rf"{before} ?{_NUMBER} ?{after}"
    # With no spaces, "表" (table) may be the end of "代表" (stands for), but hardly before a number such as 3.1.
    start = rf"(?:(?<!\w)|(?={before} ?\d+[.-]\d))" if is_unspaced(template) else r"(?<!\w)"
    return rf"{start}{before}[ _-]?{_NUMBER}"


def _longest_first(pattern: str) -> tuple[int, str]:
    return -len(pattern), pattern
