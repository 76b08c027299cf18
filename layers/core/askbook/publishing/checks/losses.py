"""Finds why a publish would lose live text. The author overrides these with --force."""

import re
from collections.abc import Iterator, Sequence

from askbook.models.book import Skipped
from askbook.publishing.checks.changes import Comparison
from askbook.publishing.checks.contents import listed

_MOST_LOST = 0.3
# A live page has become a stub if nearly all its text is gone, and what it has now is this short.
_STUB_CHARACTERS = 400


def losses(comparison: Comparison, skipped: Sequence[Skipped], is_crawl: bool) -> list[str]:
    return [
        *_unreadable(comparison, skipped),
        *(list(_large_loss(comparison)) or (_stubs(comparison) if is_crawl else ())),
    ]


def _unreadable(comparison: Comparison, skipped: Sequence[Skipped]) -> Iterator[str]:
    """A file that cannot be read is not the same as one that the author removed."""
    # What failed may be the page itself, or the folder, EPUB or PDF that it is in.
    holders = {page[: end.start()] for page in comparison.removed_pages for end in re.finditer("[/#]|$", page)}
    failed = [file for file in skipped if (file.failed or file.suspect) and file.path.rstrip("/") in holders]
    if failed:
        yield f"Pages that are live could not be read:{listed([f'{file.path}: {file.reason}' for file in failed])}"


def _large_loss(comparison: Comparison) -> Iterator[str]:
    lost, before, after = comparison.lost.total(), comparison.live.sizes.total(), comparison.new.sizes.total()
    # Losing one page is allowed unless it is most of the book. Otherwise a book of three could never lose any.
    is_minor = lost * 2 <= before or (lost < _STUB_CHARACTERS and after * 3 > before)
    if lost <= _MOST_LOST * before or (len(comparison.lost) == 1 and is_minor):
        return
    pages = [f"{page} ({size / comparison.live.sizes[page]:.0%})" for page, size in comparison.lost.most_common()]
    yield (
        f"This would remove or replace {lost / before:.0%} of the live text, and the limit is {_MOST_LOST:.0%}. "
        "Check that the source is the whole book. Another book needs its own id, with --book. "
        f"The text is lost from:{listed(pages)}"
    )


def _stubs(comparison: Comparison) -> Iterator[str]:
    """A server may answer 200 with an error, a login form or a notice, in any language."""
    live, new = comparison.live.sizes, comparison.new.sizes
    stubs = [
        page
        for page, lost in comparison.lost.items()
        if lost > 0.9 * live[page] and 0 < new[page] < min(live[page] / 2, _STUB_CHARACTERS)
    ]
    if stubs:
        yield f"Pages that are live now hold only a few other words, as an error page does:{listed(stubs)}"
