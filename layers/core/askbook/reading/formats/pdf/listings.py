"""Removes a PDF's table of contents and its index.

A list of dates or marks has the same shape, so more is needed: the entries' words must be on the pages that they name,
or the list must be headed "Contents" and have rows of dots.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askbook.reading.formats.pdf.layout.shapes import Line

_PAGES = re.compile(r"(?<=[ .·…])(\d{1,4}|[ivxlc]{1,7})(?:[,–-] ?\d+)*$")
_TITLE = re.compile(r"(table of |brief )?contents|index", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_ENTRIES_CHECKED = 20


class _Entry(NamedTuple):
    """`lead` is what stands between the words and the number of the page, which is 0 if it is Roman."""

    words: list[str]
    lead: str
    page: int


def without_listings(pages: Sequence[list[Line]]) -> Iterator[list[Line]]:
    """The lines of each page. Text before a listing's first entry or after its last is kept."""
    pages_with: dict[str, set[int]] = defaultdict(set)
    for line in (line for lines in pages for line in lines):
        for word in _WORD.findall(line.text.lower()):
            pages_with[word].add(line.page)
    # The highest page number in the listing on the page before, if there was one.
    reached: int | None = None
    for number, lines in enumerate(pages, 1):
        found = {index: entry for index, line in enumerate(lines) if (entry := _entry(line))}
        entries, start, end = list(found.values()), min(found, default=0), max(found, default=0) + 1
        titles = [index for index in range(max(start - 3, 0), start) if _TITLE.fullmatch(lines[index].text)]
        is_dotted = 2 * sum(len(entry.lead) > 4 for entry in entries) > len(entries)
        is_index = 2 * sum("," in entry.lead for entry in entries) > len(entries)
        carries_on = reached is not None and len(entries) > 5 and entries[0].page >= reached
        has_shape = len(entries) >= max(0.6 * (end - start), 2) and (titles or carries_on or is_dotted or is_index)
        if has_shape and ((is_dotted and (titles or carries_on)) or _are_true(entries, number, pages_with)):
            reached = entries[-1].page
            yield [*lines[: min(titles, default=start)], *lines[end:]]
        else:
            reached = None
            yield lines


def _entry(line: Line) -> _Entry | None:
    text = line.text[-300:]
    if line.pitch or not (pages := _PAGES.search(text)):
        return None
    name = text[: pages.start()].rstrip(" .,·…")
    words = _WORD.findall(name.lower())
    return (
        _Entry(words, text[len(name) : pages.start()], int(pages[1]) if pages[1].isdecimal() else 0) if words else None
    )


def _are_true(entries: Sequence[_Entry], own_page: int, pages_with: dict[str, set[int]]) -> bool:
    """Printed page numbers differ from places in the file by one offset, on which most entries must agree."""
    sample = entries[:: len(entries) // _ENTRIES_CHECKED + 1]
    found = [
        (page - entry.page, page)
        for entry in sample
        for page in set.intersection(*(pages_with[word] for word in entry.words)) - {own_page}
    ]
    return any(
        count >= 0.6 * len(sample) and len({page for other, page in found if other == offset}) > 1
        for offset, count in Counter(offset for offset, _ in found).most_common(1)
    )
