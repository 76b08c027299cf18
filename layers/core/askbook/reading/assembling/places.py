"""The numbers that a book shows for each page, in titles and navigation. None is made up."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from askbook.languages.places import places_in_english
from askbook.text.addresses import leading_divisions

_BARE = re.compile(r"(\d{1,3}(?:\.\d{1,3})*|[A-Z](?:\.\d{1,3})+)([.:)]?)\s+\S")
_MAY_NAME_A_PLACE = re.compile(r"\W*(?:[^\W\d]+\W+(?:\d|[IVX]+\b|[A-Z]\b(?! [a-z]))|.*[^\W\x00-\x7f])")
_GROUPS = ("Volume", "Book", "Part", "Module", "Unit", "Week", "Day")


def _numbers_in(label: str, bare_numbers: bool) -> list[str]:
    numbers = leading_divisions(label)
    if numbers or not (bare := _BARE.match(label)) or not (bare_numbers or bare[2]):
        return numbers
    chapter, dot, _ = bare[1].partition(".")
    outer = f"Chapter {int(chapter)}" if chapter.isdigit() else f"Appendix {chapter}"
    return [outer, f"Section {bare[1]}"] if dot else [outer]


def _place(labels: Sequence[str], bare_numbers: bool) -> tuple[str, ...]:
    """One number of each kind. The innermost label wins, and a word that the book uses beats a bare number."""
    by_kind: dict[str, str] = {}
    for label in labels:
        numbers = _numbers_in(label, bare_numbers)
        if not leading_divisions(label) and len(numbers) == 2:
            chapter = numbers[0].split()[1]
            numbers = numbers[any(number.split()[1] == chapter for number in by_kind.values()) :]
        for number in numbers:
            by_kind[number.split()[0]] = number
    if "Appendix" in by_kind:
        # A sidebar that numbers everything may call Appendix A "22.1".
        by_kind = {
            kind: number for kind, number in by_kind.items() if kind in (*_GROUPS, "Appendix") or number[8:9].isalpha()
        }
    return tuple(sorted(by_kind.values(), key=lambda number: number.split()[0] not in _GROUPS))


def in_english(label: str) -> str:
    """Rewrites "Capítulo 3" as "Chapter 3". The patterns are slow to compile, so most labels are ruled out first."""
    return places_in_english(label) if _MAY_NAME_A_PLACE.match(label) and not leading_divisions(label) else label


def places_of(trails: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
    """`trails` holds each page's labels, outermost first and its title last."""
    # Bare numbers count only if some are consecutive, so that a title such as "10 tips" is not chapter 10.
    leading = {match[1].partition(".")[0] for trail in trails.values() for match in map(_BARE.match, trail) if match}
    runs = any(number.isdigit() and str(int(number) + 1) in leading for number in leading)
    places = {path: _place(trail, runs) for path, trail in trails.items()}
    groups_of: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for place in places.values():
        groups, rest = _split(place)
        if groups and rest:
            groups_of[rest[0]].add(groups)
    restarts = any(len(groups) > 1 for groups in groups_of.values())
    return {path: place if restarts else _split(place)[1] or place for path, place in places.items()}


def _split(place: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    count = sum(number.split()[0] in _GROUPS for number in place)
    return place[:count], place[count:]
