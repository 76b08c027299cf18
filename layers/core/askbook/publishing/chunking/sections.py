"""Cuts a page at its headings, and names its sections and captioned blocks by the book's own numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from askbook.languages.places import place_label, places_in_english
from askbook.languages.textbook import FACT_HEADING
from askbook.models.book import Block, Page
from askbook.text.addresses import FOOTNOTE, NAMED_PLACE, page_address, place_address

_NUMBERED = re.compile(r"(?P<word>(?:Section|§) ?)?(?P<number>(?:\d{1,3}|[A-Z])(?:\.\d{1,3})+)(?P<dot>[.:])?\s+(?=\S)")
_BARE_NUMBER = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)*[.:]\s+|\d+(?:\.\d+)*\s+")
_SEPARATORS = " .:-–—"
_CAPTIONED = ("listing", "figure", "table", "example", "exercise", "equation", "theorem", "lemma", "definition")
_KIND_NAMED = {"table": "table", "listing": "code", "example": "code", "equation": "math"}
_TAG = re.compile(r"\\tag\*?\{\(?((?:\d+|[A-Z])(?:[.\-]\d+)*)\)?\}")
_CAPTION_START = 80


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    anchor: str | None
    label: str
    addresses: tuple[str, ...]
    blocks: tuple[Block, ...]


def named_place(text: str, language: str) -> re.Match[str] | None:
    """The place that the text opens with, such as "Chapter 3". The match is in the text with English place names."""
    return NAMED_PLACE.match(text if language == "en" else places_in_english(text))


def sections_of(page: Page, language: str) -> Iterator[Section]:
    """In reading order. A heading with nothing under it becomes its own text, so that no word is lost."""
    numbers = _section_numbers(page)
    for trail, blocks in _outline(page):
        headings = tuple(heading.text for heading in trail)
        anchor = next((heading.anchor for heading in reversed(trail) if heading.anchor), None)
        label = _label(page, headings, numbers, language).replace("`", "") + _version_note(page.version)
        yield Section(headings, anchor, label, _addresses(page, headings, numbers, language), blocks)


def _outline(page: Page) -> Iterator[tuple[list[Block], tuple[Block, ...]]]:
    trail = [Block(kind="heading", text=page.title, level=1)]
    written = False
    body: list[Block] = []
    for block in [*page.blocks, Block(kind="heading", text="")]:
        if block.kind != "heading":
            body += [block] if block.text.strip() else []
            continue
        if body:
            # Only a chunk's text can be cited, so a heading such as "Midterm: 25%" is repeated in it.
            fact = [Block(kind="paragraph", text=trail[-1].text)] if FACT_HEADING.search(trail[-1].text) else []
            yield trail, (*fact, *body)
        elif written and block.level <= trail[-1].level:
            yield trail, (Block(kind="paragraph", text=trail[-1].text),)
        is_title = not written and block.text == page.title
        trail = [*(outer for outer in trail if outer.level < block.level and not is_title), block]
        written = bool(block.text.strip())
        body = [Block(kind="paragraph", text=block.text, figures=block.figures)] if block.figures else []


def _section_numbers(page: Page) -> dict[str, re.Match[str]]:
    """Headings that open with a section number. A number that nothing confirms, as in "3.3 V logic", is not one."""
    found = {b.text: match for b in page.blocks if b.kind == "heading" and (match := _NUMBERED.match(b.text))}
    firsts = Counter(match["number"].split(".")[0] for match in found.values())
    firsts.update(place.split()[-1].split(".")[0] for place in page.place)
    return {
        heading: match
        for heading, match in found.items()
        if match["word"] or match["dot"] or firsts[match["number"].split(".")[0]] > 1
    }


def _label(page: Page, headings: tuple[str, ...], numbers: dict[str, re.Match[str]], language: str) -> str:
    place, name = list(page.place or _divisions(headings, language)), headings[-1]
    numbered = next((heading for heading in reversed(headings) if heading in numbers), None)
    if numbered:
        number = numbers[numbered]["number"]
        if not any(part.endswith(f" {number}") for part in place):
            place = [*(part for part in place if not part.startswith("Section ")), f"Section {number}"]
        name = numbered[numbers[numbered].end() :].lstrip(_SEPARATORS) or numbered
    elif place and (len(headings) == 1 or named_place(name, language)):
        name = _without_number(name, place, language)
    if place:
        return f"Source: {', '.join(place_label(part, language) for part in place)} - {name}"
    return f"Source: {page.title}" if name == page.title else f"Source: {page.title} - {name}"


def _version_note(version: str) -> str:
    return f" (version {version.removeprefix('version-')})" if version else ""


def _divisions(headings: tuple[str, ...], language: str) -> list[str]:
    """In a book that is one page, such as a PDF, chapters are its outermost headings."""
    title, *inner = (named_place(heading, language) for heading in headings)
    named = [f"{match['kind'].capitalize()} {match['number']}" for match in (title, *takewhile(bool, inner)) if match]
    return [name for name in named if name.startswith(("Module", "Chapter", "Appendix"))]


def _without_number(title: str, place: list[str], language: str) -> str:
    """The label already gives the number that a title such as "Chapter 3: Kinematics" opens with."""
    shown = {part.split()[-1] for part in place}
    named, bare = named_place(title, language), _BARE_NUMBER.match(title)
    if named and named["number"] in shown:
        return named.string[named.end() :].lstrip(_SEPARATORS) or title
    if bare and bare[0].strip(_SEPARATORS) in shown:
        return title[bare.end() :].lstrip(_SEPARATORS) or title
    return title


def _addresses(
    page: Page, headings: tuple[str, ...], numbers: dict[str, re.Match[str]], language: str
) -> tuple[str, ...]:
    places = [place_address(match) for part in page.place if (match := NAMED_PLACE.match(part))]
    own = [place_address(match) for heading in headings if (match := named_place(heading, language))]
    own += [f"section {numbers[heading]['number'].lower()}" for heading in headings if heading in numbers]
    return tuple(dict.fromkeys([page_address(page.url), *places, *own]))


def caption_address(block: Block, language: str) -> str | None:
    """None for "Figure 9 shows it", which only mentions a figure."""
    match = named_place(block.text[:_CAPTION_START], language)
    if match is None or match.string[match.end() :][:2].islower():
        return None
    return address if (address := place_address(match)).startswith(_CAPTIONED) else None


def block_addresses(blocks: Sequence[Block], language: str) -> list[list[str]]:
    """The addresses of each block of a section."""
    found = [_own_addresses(block) for block in blocks]
    named: set[int] = set()
    for number, block in enumerate(blocks):
        if address := caption_address(block, language):
            found[number].append(address)
            kind = _KIND_NAMED.get(address.split()[0])
            beside = [n for n in (number - 1, number + 1) if 0 <= n < len(blocks) and blocks[n].kind == kind]
            # Between two tables, a caption is for the one above unless that has its own.
            for other in [n for n in beside if n not in named][:1]:
                named.add(other)
                found[other].append(address)
    return found


def _own_addresses(block: Block) -> list[str]:
    tags = _TAG.findall(block.text) if block.kind == "math" else []
    return [*([FOOTNOTE] if block.footnote else []), *(f"equation {tag.lower().replace('-', '.')}" for tag in tags)]
