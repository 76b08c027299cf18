"""Removes running heads, page numbers, repeated watermarks, logos, the contents and the index."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from askbook.reading.formats.glyphs import PICTURE
from askbook.reading.formats.pdf.extraction import PdfPage
from askbook.reading.formats.pdf.layout.shapes import Line

_PAGE_NUMBER = re.compile(r"\W*(page\s*)?(\d{1,5}|[ivxlc]{1,7})(\s*(of|/)\s*\d+)?\W*", re.IGNORECASE)
_PAGES = re.compile(r"(?<=[ .·…])(\d{1,4}|[ivxlc]{1,7})(?:[,–-] ?\d+)*$")
_TITLE = re.compile(r"(table of |brief )?contents|index", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_ENTRIES_CHECKED = 20


def body_size(pages: Iterable[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text) if line.kind == "prose" else line.kind != "figure"
    return max(sizes, key=sizes.__getitem__, default=10)


def body_lines(pages: list[PdfPage]) -> list[list[Line]]:
    """The lines of each page that are its own text. What is removed is added to the page's `left_out`."""
    size = body_size(page.lines for page in pages)
    removed = dict.fromkeys(_running_lines(pages, size), "running head or page number")
    removed |= dict.fromkeys(_repeated_watermarks(pages, size), "watermark")
    own = [[line for line in page.lines if line not in removed] for page in pages]
    kept = list(_without_listings(own))
    for page, before, after in zip(pages, own, kept, strict=True):
        page.left_out.update(removed[line] for line in page.lines if line in removed and line.text != PICTURE)
        page.left_out.update(["page of the contents or the index"] * (len(after) < len(before)))
    wanted = _introduced_pictures([line for lines in kept for line in lines])
    return [[line for line in lines if line.text != PICTURE or line in wanted] for lines in kept]


def _repeated_watermarks(pages: list[PdfPage], size: float) -> list[Line]:
    """Watermarks that cross no text on their page, but do on another, or stand mid-page on nearly every page."""
    crossing = {text for page in pages for text in page.watermarks}
    large = [(line, line.y / page.height) for page in pages for line in page.lines if line.size >= 2 * size]
    middle = Counter((line.text, round(line.y)) for line, depth in large if 0.3 < depth < 0.8)
    needed = max(0.8 * len(pages), 2)
    return [line for line, _ in large if line.text in crossing or middle[line.text, round(line.y)] >= needed]


def _introduced_pictures(lines: list[Line]) -> set[Line]:
    """The pictures that a sentence introduces or continues after. Others get no mark, since they may be logos."""
    return {
        line
        for before, line, after in zip(lines, lines[1:], [*lines[2:], *lines[-1:]], strict=False)
        if line.text == PICTURE
        and before.kind == "prose"
        and (before.text[-1] == ":" or (before.page == line.page and after.text[0].islower()))
    }


def _running_lines(pages: list[PdfPage], size: float) -> set[Line]:
    """Running heads and page numbers: lines at one height in the margin that are alike from page to page."""
    slots: dict[tuple[int, int], list[tuple[Line, float]]] = defaultdict(list)
    for page in pages:
        for edge, line, gap in _edge_lines(page):
            if line.size <= size * 1.2:
                slots[edge, round(line.y if edge > 0 else page.height - line.y) // 3].append((line, gap))
    needed = 3 if len(pages) > 3 else 2
    found: set[Line] = set()
    margins = [[line for line, _ in slot] for slot in slots.values() if median(gap for _, gap in slot) >= 1.6 * size]
    # The first page of a chapter has its number at the foot, and the others may have theirs at the top.
    numbered = Counter(step for lines in margins for line in lines for step in _steps(line))
    for lines in margins:
        pages_with = numbered | Counter(mark for mark, _ in {(m, line.page) for line in lines for m in _marks(line)})
        alike = [line for line in lines if any(pages_with[mark] >= needed for mark in _marks(line))]
        # A head that names a short section appears only once, but a sentence at that height is the page's own.
        heads = [*alike, *(line for line in lines if not line.text.endswith((".", "?", "!")) or line.text.isupper())]
        found.update(heads if len(alike) >= 0.6 * len(lines) else filter(_is_page_number, lines))
    return found


def _is_page_number(line: Line) -> bool:
    return not line.pitch and bool(_PAGE_NUMBER.fullmatch(line.text))


def _edge_lines(page: PdfPage) -> Iterator[tuple[int, Line, float]]:
    """The outermost one or two rows at the top (1) and the bottom (-1), each line with its distance from the rest."""
    for edge in (1, -1):
        depths = {line: line.y if edge > 0 else page.height - line.y for line in page.lines}
        rows = sorted({round(depth) for depth in depths.values()})
        for line, depth in depths.items():
            is_outer = round(depth) in rows[:1] or (round(depth) in rows[:2] and depth < 0.075 * page.height)
            if is_outer and depth < page.height * (0.2 if _is_page_number(line) else 0.14):
                inner = [row for row in rows if row > max(depth + 2, 0.075 * page.height)]
                yield edge, line, (inner[0] if inner else page.height) - depth


def _marks(line: Line) -> set[str]:
    """What a running head shares with those of other pages: its words, its start, or its page number's offset."""
    if _is_page_number(line):
        return {"a page number"}
    is_sentence = line.text.endswith(".") and not line.text.isupper()
    return {line.text} if is_sentence else {line.text, " ".join(line.text.split()[:3]), *_steps(line)}


def _steps(line: Line) -> set[str]:
    """How far a number at either end of the line is from the number of its page. A browser prints it as "2/5"."""
    words = re.sub(r"(?<=\d)/\d+$", "", line.text).split()
    return {f"page {int(word) - line.page:+}" for word in words[:1] + words[-1:] if word.isdecimal() and len(word) < 6}


class _Entry(NamedTuple):
    """`lead` is what stands between the words and the number of the page, which is 0 if it is Roman."""

    words: list[str]
    lead: str
    page: int


def _without_listings(pages: Sequence[list[Line]]) -> Iterator[list[Line]]:
    """The lines of each page, less those from the first entry to the last of a table of contents or an index.

    A list of dates or marks has the same shape, so more is needed: the entries' words must be on the pages that they
    name, or the list must be headed "Contents" and have rows of dots.
    """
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
