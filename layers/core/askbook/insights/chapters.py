"""The chapters that no answer cited."""

from bisect import bisect_right
from collections.abc import Collection, Iterator

from askbook.insights.report import UncitedChapter
from askbook.models.outline import PART, Heading, Outline, OutlinePage, chapters_of, sheet_number


def never_cited(outline: Outline, cited: Collection[tuple[str, str]]) -> Iterator[UncitedChapter]:
    """`cited` pairs the path of each cited place with its URL. A PDF is one page, so it is taken by its chapters."""
    paths = {path for path, _ in cited}
    for page in outline.pages:
        if len(chapters := _pdf_chapters(page)) > 1:
            starts = [sheet_number(chapter.url) for chapter in chapters]
            numbers = (sheet_number(url) for path, url in cited if path == page.path)
            read = {bisect_right(starts, number) - 1 for number in numbers}
            unread = (chapter for index, chapter in enumerate(chapters) if index not in read)
            yield from (UncitedChapter(title=chapter.text, path=page.path, url=chapter.url) for chapter in unread)
        elif page.path not in paths:
            yield UncitedChapter(title=page.title, path=page.path, url=page.url)


def _pdf_chapters(page: OutlinePage) -> list[Heading]:
    return [heading for heading in chapters_of(page) if sheet_number(heading.url) and not PART.match(heading.text)]
