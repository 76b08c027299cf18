"""Finds the part of a book that a name stands for: "Homework 3", "hw3", "lectures 1-17", "Section 4.5" or a title.

The words come from the outline's own titles, file names and headings, so no list of them is kept here.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from askbook.languages import Lexicon
from askbook.languages.places import places_in_english
from askbook.models.outline import Heading, Outline, OutlinePage, page_being_read
from askbook.models.vectors import Ranges, common, merged
from askbook.text.addresses import page_address
from askbook.text.scripts import fold
from askbook.text.wording import plain_words

_WORD = r"[^\W\d_]{1,30}"
# "3", "4.5" and the 1 of "1b"; or, after a space, "IV", "B" and "B.2".
_NUMBER = (
    r"(?:\d{1,3}(?:\.\d{1,3}){0,3}(?![\d%]|\.\d)(?=[a-h]?(?![A-Za-z]))"
    r"|(?<=[ _-])(?:[IVX]{2,5}|(?!I (?!of|in|about)[a-z])[A-Z](?:\.\d{1,3})*)(?![^\W_]|['’]))"
)
_NAME = re.compile(rf"(?<![^\W\d_])(?=(?:(?P<before>{_WORD})[ _-])?(?P<word>{_WORD})\.?[ _-]?#?(?P<number>{_NUMBER}))")
_MORE = re.compile(
    rf"(?: ?(?P<range>[-–—]|\.\.|to |through |thru )|,? ?(?:and|&) |, ?) ?(?P<word>{_WORD} ?)??(?P<number>{_NUMBER})"
)
_OPENING_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*|[A-Z](?:\.\d{1,3})+)(?:[.:)]?[ _-]+|\.?$)")
# Chinese and Japanese put the word after the number.
_ORDINAL = re.compile(r"第 ?(\d+) ?(\w)")
_SHORT_WORD = re.compile(r"(?<![\w`.-])[A-Za-z]{2,4}s?(?![^\W\d]|[`(-]|\.\w)")
_MOST_NAMES = 8
_ROMAN = {"I": 1, "V": 5, "X": 10}


@dataclass(frozen=True)
class Place:
    """Chunk positions, and the pages that hold them. `has_namesakes` when it is the first of several with its name."""

    pages: tuple[OutlinePage, ...]
    ranges: Ranges
    has_namesakes: bool = False

    @classmethod
    def of(cls, pages: Iterable[OutlinePage]) -> "Place":
        whole = tuple(pages)
        return cls(whole, merged(page.positions for page in whole))

    @property
    def is_section(self) -> bool:
        return self.ranges != merged(page.positions for page in self.pages)

    def holds(self, position: int) -> bool:
        return any(position in positions for positions in self.ranges)


class Mention(NamedTuple):
    """`rest` is the text without the place's name. `missing` is "lab 9" in a book whose labs end at 8."""

    place: Place | None
    rest: str
    missing: str = ""


def find_place(
    name: str, outline: Outline, here: OutlinePage | None = None, key: Callable[[str], str] | None = None
) -> Place | None:
    """The place with that path, title, number or heading. Of several, the one nearest the page `here` is chosen.

    Two titles are the same if `key` gives the same for both. By default that ignores only case and punctuation.
    """
    name, key = name.strip().removeprefix("Source: "), key or _plain
    if by_path := [page for page in outline.pages if name in (page.path, page.url)]:
        return Place.of(by_path)
    titled = [opened_by(page, outline) for page in outline.pages if _is_called(page.title, key(name), key)]
    if len(titled) == 1 and not _NAME.search(name):
        return titled[0]
    outer, _, inner = re.sub(" [-–›] ", " > ", name).rpartition(" > ")
    pages = [page for page in outline.pages if outer and _is_called(page.title, key(outer.partition(" > ")[0]), key)]
    if not titled and (under_title := _nearest(_headed(inner, pages, key), here)):
        return under_title
    place, rest, missing = mentioned(f"section {name}" if _OPENING_NUMBER.fullmatch(name) else name, outline, here)
    if not place and not name.isascii():
        place, rest, missing = mentioned(places_in_english(name), outline, here)
    if place:
        # As in a citation's label: "Chapter 3 - Inverse kinematics".
        return _nearest(_headed(rest, place.pages, key), here) or place
    return None if missing else _nearest(titled or _headed(name, outline.pages, key), here)


def mentioned(text: str, outline: Outline, here: OutlinePage | None = None, lexicon: Lexicon | None = None) -> Mention:
    """The numbered place that the text names. Several of a kind are joined, and "lab 2 problem 1" is within the lab.

    Pass the book's `lexicon` if the text is a sentence, where "ROS 2" or "the 3" could be mistaken for a place.
    """
    text = _ORDINAL.sub(r" \2 \1 ", text)
    if not _NAME.search(text):
        return Mention(None, text)
    names = _names_of(outline, lexicon)
    said = names.said_in(text)[:_MOST_NAMES]
    place: Place | None = None
    used: list[_Said] = []
    # Outer places first, since an inner number such as "problem 1" recurs in each of them.
    said.sort(key=lambda one: (one.word not in names.series, max(map(len, one.options))))
    for one in sorted(said, key=lambda one: -sum(map(one.contains, said))):
        outer = place if used and one.word not in {other.word for other in used} else None
        inner = [[each for each in options if outer and common(each.ranges, outer.ranges)] for options in one.options]
        # The outline lacks the headings of a `hints_only` page, so "problem 2" may be its own and not its rubric's.
        pages = outer.pages if outer else (here,) if here else ()
        may_be_unlisted = one.word != "section" and any(page.hints_only for page in pages)
        is_inner = any(inner) and not (may_be_unlisted and one.word not in names.series)
        chosen = list(filter(None, (_nearest(options, here, text) for options in (inner if is_inner else one.options))))
        is_vague = bool(lexicon) and all(each.is_section and (each.has_namesakes or may_be_unlisted) for each in chosen)
        if chosen and (is_inner or not (is_vague or (outer and chosen[0].is_section))):
            place = joined_places(chosen if is_inner or not place else [place, *chosen], outline)
            # A homework's rubric repeats its headings, which does not make "hw3 problem 2" unclear.
            place = replace(place, has_namesakes=outer.has_namesakes) if outer and is_inner else place
            used.append(one)
    missing = [text[one.start : one.end] for one in said if one.word in names.series and not any(one.options)]
    for one in sorted(used, key=lambda one: -one.start):
        text = f"{text[: one.start]} {text[one.end :]}"
    return Mention(place, text, missing[0] if missing and not place else "")


def spelt_out(text: str, outline: Outline, is_word: Callable[[str], bool]) -> str:
    """Rewrites "hw" as "homework" if several titles open with that word and a number, or one has its number."""
    short = [word for word in _SHORT_WORD.findall(text) if not is_word(word)]
    numbers: dict[str, set[str]] = defaultdict(set)
    for page in outline.pages if short else ():
        for word, number in _names_of_heading(page.title)[-1:]:
            numbers[word].add(number)
    longer = {
        each: word
        for each in short
        for word, own in numbers.items()
        if word != "section" and _abbreviates(each.lower().removesuffix("s"), word)
        if len(own) > 2 or own.intersection(re.findall(rf"\b{re.escape(each)} ?(\d+)", text))
    }
    return _SHORT_WORD.sub(lambda match: f"{longer[match[0]]} " if match[0] in longer else match[0], text)


def page_at(url: str | None, outline: Outline) -> OutlinePage | None:
    """The page being read."""
    if shown := page_being_read(url, outline.pages):
        return shown
    address = page_address(url) if url else None
    return next((page for page in outline.pages if address and _address_of(page.url) == address), None)


@lru_cache(maxsize=8192)
def _address_of(url: str) -> str:
    """For the book's own URLs, which one question may look through several times."""
    return page_address(url)


def sections_of(page: OutlinePage) -> Iterator[tuple[Heading, Place]]:
    """Each heading, with all that is under it."""
    for number, heading in enumerate(page.headings):
        later = (page.headings[at] for at in range(number + 1, len(page.headings)))
        stop = next((other.position for other in later if other.level <= heading.level), page.stop)
        yield heading, Place((page,), (range(heading.position, stop),))


def division(numbers: tuple[str, ...], outline: Outline) -> Place:
    """All the pages under numbers such as ("Module 1", "Chapter 2")."""
    return Place.of(page for page in outline.pages if page.place[: len(numbers)] == numbers)


def opened_by(page: OutlinePage, outline: Outline) -> Place:
    """The page, along with the pages of its sections if it opens a chapter."""
    whole = division(page.place, outline)
    return whole if page.place and whole.pages[0] is page else Place.of([page])


class _Said(NamedTuple):
    """A word of the book and its numbers, in a text. `options` has the places that each number may mean."""

    word: str
    options: list[list[Place]]
    start: int
    end: int

    def contains(self, other: "_Said") -> bool:
        pairs = product(chain(*self.options), chain(*other.options))
        return any(common(outer.ranges, inner.ranges) == inner.ranges for outer, inner in pairs)


class _Names:
    """The places of an outline, by word and number. `series` holds the words that number whole pages."""

    def __init__(self, outline: Outline, lexicon: Lexicon | None) -> None:
        self._lexicon = lexicon
        self._places: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
        divisions: dict[tuple[str, ...], list[OutlinePage]] = defaultdict(list)
        labelled: dict[str, dict[str, list[OutlinePage]]] = defaultdict(lambda: defaultdict(list))
        for page in outline.pages:
            for depth in range(len(page.place)):
                divisions[page.place[: depth + 1]].append(page)
            for word, number in dict.fromkeys([*_names_in(page.title), *_names_in_path(page.path)]):
                labelled[word][number].append(page)
        for numbers, pages in divisions.items():
            for word, number in _names_in(numbers[-1]):
                self._places[word][number].append(Place.of(pages))
        shown = set(self._places)
        for word, by_number in labelled.items():
            # The numbers that the book shows outrank those of its files, which may run ahead of them.
            is_shown = any(_abbreviates(word, other) or _is_plural(word, other) for other in shown)
            if not is_shown and (not lexicon or _numbers_pages(word, by_number, outline, lexicon)):
                self._places[word].update({number: [Place.of(pages)] for number, pages in by_number.items()})
        self.series = set(self._places)
        whole_pages = {(word, number) for word in self.series for number in self._places[word]}
        for page in outline.pages:
            sections = [(name, place) for one, place in sections_of(page) for name in _names_of_heading(one.text)]
            numbers_of: dict[str, set[str]] = defaultdict(set)
            for (word, number), _ in sections:
                numbers_of[word].add(number)
            for (word, number), place in sections:
                # A preface may have a heading for each chapter.
                if (word, number) not in whole_pages and (len(numbers_of[word]) > 1 or word in shown or not lexicon):
                    self._places[word][number].append(place)
        self._spelt_out = shown | {word for page in outline.pages for word in plain_words(page.title)}

    def said_in(self, text: str) -> list[_Said]:
        found: list[_Said] = []
        for match in _NAME.finditer(text):
            if (found and match.start() < found[-1].end) or not (words := self._words_for(match)):
                continue
            numbers, end = self._numbers(match, words)
            options = [self._options(words, number) for number in numbers]
            start = match.start("word") + len(match["word"].removesuffix(words[0]) if _is_han(words[0]) else "")
            found.append(_Said(words[0], options, match.start() if match["before"] else start, end))
        return found

    def _options(self, words: Sequence[str], number: str) -> list[Place]:
        # Readers call section 3.2 "chapter 3.2" too.
        words = [*words, "section"] if "chapter" in words and "." in number else words
        return next(filter(None, (self._places.get(word, {}).get(number) for word in words)), [])

    def _words_for(self, match: re.Match[str]) -> list[str]:
        """The book's words that the reader's may be: the same, else a plural, else an abbreviation."""
        first, last = _plain(match["before"] or ""), _plain(match["word"])
        known = sorted(self._places, key=lambda word: (word not in self.series, word != first + last))
        if same := [word for word in known if _is_plural(first + last, word) or _is_plural(word, first + last)]:
            return same
        typed = match.string[match.start("word") : match.end("number")]
        if self._lexicon and {first, last} & self._lexicon.analyzer.stop_words:
            return []
        if first:
            return [word for word in known if len(word) > 1 and word in (first[0] + last[0], first[0] + last)]
        # In a sentence, "S3" and "sum 2" are no abbreviations if the book uses them as words.
        is_word = self._lexicon and self._lexicon.analyzer.terms(typed)[0] in self._lexicon.terms
        may_be_short = not is_word or (len(last) > 1 and not re.search("[aeiouy]", last))
        return [
            word
            for word in known
            if (may_be_short and _abbreviates(last, word))
            or (word not in self._spelt_out and word in self.series and _abbreviates(word, last))
            or (_is_han(word) and last.endswith(word))
        ]

    def _numbers(self, match: re.Match[str], words: Sequence[str]) -> tuple[list[str], int]:
        """The numbers of "1-3" or "1, 2 and 3", and where they end. "2-1" is one number if the book has a 2.1."""
        numbers, end = [_number(match["number"])], match.end("number")
        while (more := _MORE.match(match.string, end)) and (not more["word"] or more["range"]):
            last, number = numbers[-1], _number(more["number"])
            if more["word"] and _plain(more["word"]) != _plain(match["word"]):
                break
            if more[0][0] in "-–" and self._options(words, f"{last}.{number}") and match["word"][-1] != "s":
                numbers[-1] = f"{last}.{number}"
            elif more["range"]:
                between = (one for word in words for one in self._places[word] if one.count(".") == last.count("."))
                numbers += sorted({one for one in between if _order(last) < _order(one) <= _order(number)}, key=_order)
            elif self._options(words, number):
                numbers.append(number)
            else:
                break
            end = more.end()
        return numbers, end


_recent: deque[tuple[tuple[OutlinePage, ...], Lexicon | None, _Names]] = deque(maxlen=4)


def _names_of(outline: Outline, lexicon: Lexicon | None) -> _Names:
    """Kept for the last few outlines. Comparing an edition's pages is quick, where hashing them would not be."""
    for pages, used, names in tuple(_recent):
        if used is lexicon and pages == outline.pages:
            return names
    _recent.append((outline.pages, lexicon, names := _Names(outline, lexicon)))
    return names


def _numbers_pages(word: str, pages: dict[str, list[OutlinePage]], outline: Outline, lexicon: Lexicon) -> bool:
    """Whether the word counts the book's pages, like "Lab", and is not part of a subject's name, like "ROS"."""
    in_a_row = sum(number.isdigit() and str(int(number) + 1) in pages for number in pages)
    titles = [page.title for group in pages.values() for page in group]
    opens_title = any(re.match(rf"(?i){word} ?\d+(?:$|[:.]| [-–—] )", title) for title in titles)
    if in_a_row > 1 and any((word, number) in _names_in(title) for title in titles for number in pages):
        return True
    if any(map(lexicon.is_subject, lexicon.analyzer.terms(word))) and not opens_title:
        return False
    own = {page.path for group in pages.values() for page in group}
    others = (heading.text for page in outline.pages if page.path not in own for heading in page.headings)
    is_subject = any(name[0] == word and name[1] in pages for text in others for name in _names_in(text))
    return in_a_row > 1 or (bool(in_a_row or opens_title) and not is_subject)


@lru_cache(maxsize=8192)
def _names_in(label: str) -> tuple[tuple[str, str], ...]:
    """Each word and number. "Problem Set 3" has both "problemset" and "set"."""
    matches = _NAME.finditer(_ORDINAL.sub(r" \2 \1 ", label))
    return tuple((_plain((match["before"] or "") + match["word"]), _number(match["number"])) for match in matches)


def _names_in_path(path: str) -> Iterator[tuple[str, str]]:
    """A folder names what is numbered in it: "lecture-notes/14-duality.md" is lecture 14."""
    parts = re.sub(r"\.\w+$", "", path).split("/")
    for folder, part in zip(["", *parts], parts, strict=False):
        own = _names_in(part)
        yield from own
        bare = _OPENING_NUMBER.match(part)
        number = _number(bare[1]) if bare else own[0][1] if own and _NAME.match(part) else None
        if number and not re.search(r"\d", folder):
            yield from ((word, number) for word in (*plain_words(folder), _plain(folder)) if word)


@lru_cache(maxsize=8192)
def _names_of_heading(heading: str) -> tuple[tuple[str, str], ...]:
    """The names that the heading opens with. "2.1 Problem 1: Costs" is both section 2.1 and problem 1."""
    bare = _OPENING_NUMBER.match(heading)
    rest = _ORDINAL.sub(r"\2 \1 ", heading[bare.end() :] if bare else heading)
    return (*([("section", _number(bare[1]))] if bare else ()), *(_names_in(rest)[:1] if _NAME.match(rest) else ()))


def _number(text: str) -> str:
    """The same for "03", "3" and "III"."""
    if set(text) <= set(_ROMAN):
        values = [_ROMAN[letter] for letter in text]
        return str(sum(-one if one < after else one for one, after in zip(values, [*values[1:], 0], strict=True)))
    return ".".join(str(int(part)) if part.isdecimal() else part.lower() for part in text.split("."))


def _order(number: str) -> list[str]:
    return [part.zfill(3) for part in number.split(".")]


def _abbreviates(short: str, word: str) -> bool:
    """Whether it is the word's first letter and some later ones, in order."""
    letters = iter(word)
    return short[:1] == word[:1] and all(letter in letters for letter in short)


def _is_plural(plural: str, word: str) -> bool:
    """Whether `plural` is the word's plural, or the word itself."""
    return plural == word or (len(word) > 1 and plural in (f"{word}s", f"{word}es", f"{word}en"))


def _is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


def _plain(text: str) -> str:
    return "".join(plain_words(text))


def _is_called(title: str, wanted: str, key: Callable[[str], str]) -> bool:
    """By the whole title, or by either half of "2.1 Torque: an introduction"."""
    parts = re.split(r"[():]", re.sub(r"^(?:\w+ )??[\d.]+:? ", "", fold(title)))[:2]
    return bool(wanted) and wanted in map(key, (title, *parts))


def _headed(name: str, pages: Iterable[OutlinePage], key: Callable[[str], str]) -> list[Place]:
    """The sections with that heading, longest first."""
    wanted = key(name)
    found = [place for page in pages for one, place in sections_of(page) if _is_called(one.text, wanted, key)]
    return sorted(found, key=lambda place: -len(place.ranges[0]))


def _nearest(places: Sequence[Place], here: OutlinePage | None, text: str = "") -> Place | None:
    """The one whose title the text has most words of; else the one that the reader is in, or in whose module."""
    said = {word for word in plain_words(text) if len(word) > 3}

    def nearness(place: Place) -> tuple[int, bool, bool]:
        first = place.pages[0]
        shared = len(said.intersection(plain_words(first.title)))
        return shared, here in place.pages, bool(here and here.place and first.place[:1] == here.place[:1])

    best = max(map(nearness, places), default=None)
    found = [place for place in places if nearness(place) == best]
    return replace(found[0], has_namesakes=len(found) > 1) if found else None


def joined_places(places: Sequence[Place], outline: Outline) -> Place:
    paths = {page.path for place in places for page in place.pages}
    pages = tuple(page for page in outline.pages if page.path in paths)
    ranges = merged(positions for place in places for positions in place.ranges)
    return Place(pages, ranges, any(place.has_namesakes for place in places))
