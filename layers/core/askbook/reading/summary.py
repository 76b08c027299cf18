"""What a publish tells the author about everything that was not read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from askbook.models.book import LeftOut, Skipped

_MOST_NAMED = 5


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


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
