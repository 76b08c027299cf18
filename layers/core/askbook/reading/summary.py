"""What a publish tells the author about everything that was not read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from askbook.errors import SourceError
from askbook.models.book import LeftOut, Skipped

_MOST_NAMED, _MOST_LISTED = 5, 10


def require_pages(source: str, pages: int, skipped: Sequence[Skipped]) -> None:
    if not pages:
        reasons = [f"{file.path}: {file.reason}" for file in sorted(skipped, key=lambda file: not file.failed)]
        raise SourceError(
            f"{source} is empty, or holds no page that askbook can read. Give a built site, Markdown, notebooks, an "
            f"EPUB, a PDF, Word, slides, captions or a zip of them.{' Skipped:' + listed(reasons) if reasons else ''}"
        )


def reading_summary(skipped: Sequence[Skipped], left_out: Sequence[LeftOut]) -> Iterator[str]:
    """Lines for the terminal. Files that failed are not here, since each gets a warning of its own."""
    by_reason = defaultdict(list)
    for file in skipped:
        if not (file.failed or file.held_back):
            by_reason[file.reason].append(file.path)
    if count := sum(map(len, by_reason.values())):
        yield f"Skipped {count:,} file{'s' * (count > 1)}; `askbook inspect` lists them all:"
        yield from (f"  {_some(paths)}: {reason}" for reason, paths in by_reason.items())
    yield from left_out_lines(left_out)
    yield from held_back_lines(skipped)


def left_out_lines(left_out: Sequence[LeftOut], full: bool = False) -> Iterator[str]:
    """A line for each kind of thing, with its count and the files that it is in."""
    by_kind = defaultdict(list)
    for part in left_out:
        by_kind[part.what].append(part)
    if by_kind:
        yield "Left out of files that were read:"
    for what, parts in by_kind.items():
        places = [f"{part.path} ({part.where})" if part.where else part.path for part in parts]
        yield f"  {what} × {sum(part.count for part in parts):,}: {', '.join(places) if full else _some(places)}"


def held_back_lines(skipped: Sequence[Skipped]) -> Iterator[str]:
    """Every such file is named, however many there are, so that none goes missing unnoticed."""
    if held := [file for file in skipped if file.held_back]:
        yield f"Held back {len(held):,} file{'s' * (len(held) > 1)} that may be private:"
        yield from (f"  {file.path}: {file.reason}" for file in held)
        yield "  A publish that lets in a file that was held back needs --reveal."


def listed(lines: Sequence[str]) -> str:
    """The first few, each on a new line, to follow a colon."""
    more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return "".join(f"\n  {line}" for line in (*lines[:_MOST_LISTED], *more))


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
