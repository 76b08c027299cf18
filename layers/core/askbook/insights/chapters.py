"""The chapters that no answer cited."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence

from askbook.insights.report import UncitedChapter
from askbook.models.book import Block
from askbook.models.outline import Heading, Outline, OutlinePage

_PDF_PAGE = re.compile(r"#page=(\d+)$")
_PART = re.compile(r"part\b", re.IGNORECASE)


def never_cited(outline: Outline, cited: Collection[tuple[str, str]]) -> Iterator[UncitedChapter]:
    """`cited` pairs the path of each cited place with its URL. A PDF is one page, so it is taken by its chapters."""
    paths = {path for path, _ in cited}
    for page in outline.pages:
        if len(chapters := _pdf_chapters(page)) > 1:
            starts = [_page_number(chapter.url) for chapter in chapters]
            numbers = (_page_number(url) for path, url in cited if path == page.path)
            read = {bisect_right(starts, number) - 1 for number in numbers}
            unread = (chapter for index, chapter in enumerate(chapters) if index not in read)
            yield from (UncitedChapter(title=chapter.text, path=page.path, url=chapter.url) for chapter in unread)
        elif page.path not in paths:
            yield UncitedChapter(title=page.title, path=page.path, url=page.url)


def _page_number(url: str) -> int:
    return int(match[1]) if (match := _PDF_PAGE.search(url)) else 0


def _pdf_chapters(page: OutlinePage) -> list[Heading]:
    chapters = (page.headings[index] for index in chapter_starts(page.headings))
    return [heading for heading in chapters if _page_number(heading.url) and not _PART.match(heading.text)]


def chapter_starts(items: Sequence[Heading | Block]) -> list[int]:
    """Where the outermost headings are, and within a part of the book the next ones too. The title is level 1."""
    starts, in_part = [], False
    for index, item in enumerate(items):
        if item.level == 2:
            in_part = bool(_PART.match(item.text))
        if item.level == 2 or (item.level == 3 and in_part):
            starts.append(index)
    return starts
