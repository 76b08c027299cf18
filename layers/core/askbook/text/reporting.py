"""Small statistics, and how reports and the command line show numbers and lines."""

import math
from collections.abc import Iterable, Sequence


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are known."""
    known = [value for value in values if value is not None]
    return share(sum(known), len(known))


def share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def percentile(values: Sequence[float], rank: float) -> float | None:
    """By nearest rank, so the result is a value that occurred."""
    return sorted(values)[math.ceil(rank / 100 * len(values)) - 1] if values else None


def show_share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def show_seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f} s"


def show_dollars(value: float) -> str:
    return f"${value:.4f}" if 0 < value < 1 else f"${value:,.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def one_line(text: str, width: int) -> str:
    """Text that cannot start a line of its own, cut to the width."""
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 1].rstrip()}…"


def columns(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    """Rows as lines, with the first column set left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        indent + "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    ]
