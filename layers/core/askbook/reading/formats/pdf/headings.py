"""Finds the headings among a PDF's lines, by its outline or else by their size and weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from askbook.models.book import Block
from askbook.reading.formats.pdf.extraction import Bookmark
from askbook.reading.formats.pdf.layout.figures import CAPTION
from askbook.reading.formats.pdf.layout.lines import Line
from askbook.reading.formats.pdf.layout.page import letters_of

_NUMBER = re.compile(r"((chapter|appendix|part|section|module|unit|lesson) ?)?(\d+|[ivx]+|[a-z])?(\.\d+)*[.:]?", re.I)
_LABEL = re.compile(r"(chapter|appendix|part|module|unit|lesson) (\d+|[ivx]+|[a-z])[.:]?", re.IGNORECASE)
BOX_TITLE = re.compile(r"(note|tip|hint|warning|caution|important|danger):?", re.IGNORECASE)
_LARGER = 1.15


def with_headings(pages: list[list[Line]], outline: Sequence[Bookmark], size: float) -> list[Line | Block]:
    """All lines in order, with each heading in place of its own."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in outline:
        bookmark = _where_printed(bookmark, pages)
        by_page[bookmark.page].append(bookmark)
    levels: dict[float, int] = {}
    items: list[Line | Block] = []
    for number, lines in enumerate(pages, 1):
        items += _place(lines, by_page[number], levels)
    if not outline:
        larger = {
            line.size for lines in pages for line in lines if line.size >= size * _LARGER and _could_be_heading(line)
        }
        levels = {large: level for level, large in enumerate(sorted(larger, reverse=True), 1)}
    large = {larger: level for larger, level in levels.items() if larger >= size * _LARGER}
    return _with_subheadings(_by_size(items, large, has_outline=bool(outline)), size)


def _where_printed(bookmark: Bookmark, pages: list[list[Line]]) -> Bookmark:
    """LaTeX may leave a bookmark at the foot of the page before its heading."""
    here, following = pages[bookmark.page - 1], pages[bookmark.page : bookmark.page + 1]
    is_on_next = following and not _printed(here, 0, bookmark) and _printed(following[0][:3], 0, bookmark)
    return bookmark._replace(page=bookmark.page + 1, y=None) if is_on_next else bookmark


def _heading(text: str, level: int, page: int) -> Block:
    # Level 1 is the title of the whole file.
    return Block(
        kind="heading", text=text.replace("`", "").strip() or text, level=min(level + 1, 6), anchor=f"page={page}"
    )


def _place(lines: list[Line], bookmarks: list[Bookmark], levels: dict[float, int]) -> list[Line | Block]:
    items: list[Line | Block] = []
    done = 0
    for bookmark in bookmarks:
        if span := _printed(lines, done, bookmark):
            start, end = span
            text = max(
                " ".join(line.text for line in lines[start:end]), bookmark.title, key=lambda text: len(letters_of(text))
            )
            levels.setdefault(lines[end - 1].size, bookmark.level)
        else:
            below = (index for index in range(done, len(lines)) if lines[index].y >= (bookmark.y or 0))
            start = end = next(below, len(lines))
            text = bookmark.title
        items += [*lines[done:start], _heading(text, bookmark.level, bookmark.page)]
        done = end
    return items + list(lines[done:])


def _printed(lines: list[Line], first: int, bookmark: Bookmark) -> tuple[int, int] | None:
    """The lines that print a bookmark's title. They often show a number that the outline lacks, or lack its number."""
    unnumbered = letters_of(re.sub(r"^(\w+ )?[\dIVXA-Z][\d.IVX]*[.:]? ", "", bookmark.title))
    spans = []
    for start in range(first, len(lines)):
        for end in range(start + 1, min(start + 4, len(lines)) + 1):
            if len(lines[end - 1].text) > 2 * len(bookmark.title) + 20:
                break
            text = " ".join(line.text for line in lines[start:end])
            if letters_of(text) in (letters_of(bookmark.title), unnumbered) or _is_numbered(
                text, letters_of(bookmark.title)
            ):
                spans.append((start, end))

    def misfit(span: tuple[int, int]) -> tuple[float, float]:
        last = lines[span[1] - 1]
        return -last.size, abs(last.y - (bookmark.y or 0))

    return min(spans, key=misfit, default=None)


def _is_numbered(text: str, title: str) -> bool:
    words = text.split()
    cuts = (1, 2) if letters_of(text).endswith(title) else ()
    return any(_NUMBER.fullmatch(" ".join(words[:cut])) and letters_of("".join(words[cut:])) == title for cut in cuts)


def _could_be_heading(line: Line) -> bool:
    has_word = re.search(r"[^\W\d]{2}", line.text)
    return line.kind == "prose" and bool(has_word) and not BOX_TITLE.fullmatch(line.text)


def _is_heading(line: Line, level: int | None, has_outline: bool) -> bool:
    """With an outline, a large line must be top-level or numbered, since names and box titles are large too."""
    if level is None or not _could_be_heading(line):
        return False
    return not has_outline or level == 1 or line.text[0].isdigit()


def _by_size(items: list[Line | Block], levels: dict[float, int], has_outline: bool) -> list[Line | Block]:
    result: list[Line | Block] = []
    previous: Line | None = None
    for item in items:
        if not isinstance(item, Line) or not _is_heading(item, levels.get(item.size), has_outline):
            result.append(item)
            previous = None
            continue
        text = item.text
        if previous and previous.page == item.page and _continues(previous, item):
            text = f"{result.pop().text} {text}"
        result.append(_heading(text, levels[item.size], item.page))
        previous = item
    return result


def _continues(previous: Line, line: Line) -> bool:
    is_wrapped = previous.size == line.size and line.y - previous.y < 1.6 * line.size
    return is_wrapped or bool(_LABEL.fullmatch(previous.text))


def _with_subheadings(items: list[Line | Block], size: float) -> list[Line | Block]:
    """Adds the innermost headings, which an outline seldom lists and which may be no larger than the text."""
    found = {
        index: item for index, item in enumerate(items) if isinstance(item, Line) and _stands_out(items, index, size)
    }
    # A heading style recurs. A size that is used once or twice is more likely an author's name.
    uses = Counter(line.size for line in found.values())
    result: list[Line | Block] = []
    level, open_sizes = 0, list[float]()
    for index, item in enumerate(items):
        if isinstance(item, Block):
            level, open_sizes = item.level - 1, []
        elif index in found and (uses[item.size] > 2 or (item.is_bold and item.text[0].isdigit())):
            open_sizes = [*(outer for outer in open_sizes if outer > item.size), item.size]
            item = _heading(item.text, level + len(open_sizes), item.page)
        result.append(item)
    return result


def _stands_out(items: Sequence[Line | Block], index: int, size: float) -> bool:
    """A short line, large or bold, with room above it and ordinary text below."""
    before, line, after = items[max(index - 1, 0)], items[index], items[min(index + 1, len(items) - 1)]
    if isinstance(line, Block) or isinstance(after, Block) or not _could_be_heading(line):
        return False
    is_marked = line.size > 1.05 * size or (line.is_bold and line.size > 0.95 * size)
    is_short = len(line.text) < 80 and line.text[-1] not in ".,:;-" and not line.text[0].islower()
    has_room = isinstance(before, Block) or not 0 < line.y - before.y < 1.55 * line.size
    leads = (after.size, after.is_bold) != (line.size, line.is_bold) and after.size <= line.size
    return is_marked and is_short and has_room and leads and not CAPTION.match(line.text)
