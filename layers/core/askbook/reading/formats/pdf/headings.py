"""Finds the headings among a PDF's lines, by its outline or else by their size and weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from askbook.reading.formats.pdf.extraction import Bookmark
from askbook.reading.formats.pdf.layout.figures import CAPTION
from askbook.reading.formats.pdf.layout.shapes import Line
from askbook.reading.formats.pdf.layout.text import letters_of

_NUMBER = re.compile(r"((chapter|appendix|part|section|module|unit|lesson) ?)?(\d+|[ivx]+|[a-z])?(\.\d+)*[.:]?", re.I)
_LABEL = re.compile(r"(chapter|appendix|part|module|unit|lesson) (\d+|[ivx]+|[a-z])[.:]?", re.IGNORECASE)
_BOX_TITLE = re.compile(r"(note|tip|hint|warning|caution|important|danger):?", re.IGNORECASE)
_LARGER = 1.15


def with_headings(pages: list[list[Line]], outline: Sequence[Bookmark], size: float) -> list[Line]:
    """All lines in order, with one of the kind "heading" in place of those that print each heading."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in outline:
        bookmark = _where_printed(bookmark, pages)
        by_page[bookmark.page].append(bookmark)
    # The level of the headings that are printed in each size.
    levels: dict[float, int] = {}
    items: list[Line] = []
    for number, lines in enumerate(pages, 1):
        items += _place(lines, by_page[number], levels)
    if not outline:
        sizes = sorted({line.size for line in items if _could_be_heading(line)}, reverse=True)
        levels = {one: level for level, one in enumerate(sizes, 1)}
    large = {one: level for one, level in levels.items() if one >= size * _LARGER}
    return _with_subheadings(_by_size(items, large, has_outline=bool(outline)), size)


def _where_printed(bookmark: Bookmark, pages: list[list[Line]]) -> Bookmark:
    """LaTeX may leave a bookmark at the foot of the page before its heading."""
    here, following = pages[bookmark.page - 1], pages[bookmark.page : bookmark.page + 1]
    is_on_next = following and not _printed(here, 0, bookmark) and _printed(following[0][:3], 0, bookmark)
    return bookmark._replace(page=bookmark.page + 1, y=None) if is_on_next else bookmark


def _place(lines: list[Line], bookmarks: list[Bookmark], levels: dict[float, int]) -> list[Line]:
    """Puts a heading where each bookmark's title is printed, or else where the bookmark points."""
    items: list[Line] = []
    done = 0
    for bookmark in bookmarks:
        if span := _printed(lines, done, bookmark):
            start, end = span
            printed = " ".join(line.text for line in lines[start:end])
            text = max(printed, bookmark.title, key=lambda one: len(letters_of(one)))
            levels.setdefault(lines[end - 1].size, bookmark.level)
        else:
            below = (index for index in range(done, len(lines)) if lines[index].y >= (bookmark.y or 0))
            start = end = next(below, len(lines))
            text = bookmark.title
        items += [*lines[done:start], Line(text, 0, 0, 0, 0, "heading", bookmark.page, level=bookmark.level)]
        done = end
    return items + lines[done:]


def _printed(lines: list[Line], first: int, bookmark: Bookmark) -> tuple[int, int] | None:
    """The lines that print a bookmark's title. They often show a number that the outline lacks, or lack its number."""
    unnumbered = letters_of(re.sub(r"^(\w+ )?[\dIVXA-Z][\d.IVX]*[.:]? ", "", bookmark.title))
    title, spans = letters_of(bookmark.title), []
    for start in range(first, len(lines)):
        for end in range(start + 1, min(start + 4, len(lines)) + 1):
            if len(lines[end - 1].text) > 2 * len(bookmark.title) + 20:
                break
            text = " ".join(line.text for line in lines[start:end])
            if letters_of(text) in (title, unnumbered) or _is_numbered(text, title):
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
    return line.kind == "prose" and bool(re.search(r"[^\W\d]{2}", line.text)) and not _BOX_TITLE.fullmatch(line.text)


def _by_size(lines: list[Line], levels: dict[float, int], has_outline: bool) -> list[Line]:
    result: list[Line] = []
    previous: Line | None = None
    for line in lines:
        level = levels.get(line.size, 0) if _could_be_heading(line) else 0
        # With an outline, a large line must be top-level or numbered, since names and box titles are large too.
        if not level or (has_outline and level > 1 and not line.text[0].isdigit()):
            result.append(line)
            previous = None
            continue
        text = f"{result.pop().text} {line.text}" if previous and _continues(previous, line) else line.text
        result.append(line._replace(text=text, kind="heading", level=level))
        previous = line
    return result


def _continues(previous: Line, line: Line) -> bool:
    is_wrapped = previous.size == line.size and line.y - previous.y < 1.6 * line.size
    return previous.page == line.page and (is_wrapped or bool(_LABEL.fullmatch(previous.text)))


def _with_subheadings(lines: list[Line], size: float) -> list[Line]:
    """Adds the innermost headings, which an outline seldom lists and which may be no larger than the text."""
    neighbours = zip([*lines[:1], *lines], lines, lines[1:], strict=False)
    found = {line for before, line, after in neighbours if _stands_out(before, line, after, size)}
    # A heading style recurs. A size that is used once or twice is more likely an author's name.
    uses = Counter(line.size for line in found)
    result: list[Line] = []
    level, open_sizes = 0, list[float]()
    for line in lines:
        if line.kind == "heading":
            level, open_sizes = line.level, []
        elif line in found and (uses[line.size] > 2 or (line.is_bold and line.text[0].isdigit())):
            open_sizes = [*(outer for outer in open_sizes if outer > line.size), line.size]
            line = line._replace(kind="heading", level=level + len(open_sizes))
        result.append(line)
    return result


def _stands_out(before: Line, line: Line, after: Line, size: float) -> bool:
    """A short line, large or bold, with room above it and ordinary text below."""
    is_marked = line.size > 1.05 * size or (line.is_bold and line.size > 0.95 * size)
    if not is_marked or after.kind == "heading" or not _could_be_heading(line):
        return False
    is_short = len(line.text) < 80 and line.text[-1] not in ".,:;-" and not line.text[0].islower()
    has_room = before.kind == "heading" or not 0 < line.y - before.y < 1.55 * line.size
    leads = (after.size, after.is_bold) != (line.size, line.is_bold) and after.size <= line.size
    return is_short and has_room and leads and not CAPTION.match(line.text)
