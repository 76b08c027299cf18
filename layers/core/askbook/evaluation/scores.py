"""Tables of scores. Each row is declared once, and gives both a field of the JSON and a line of the text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from askbook.models.base import Frozen
from askbook.models.prompts import Json
from askbook.text.reporting import share, show_share


class Printout(NamedTuple):
    """What `askbook eval` prints, with --json and without."""

    fields: Json
    lines: list[str]


class Share(Frozen):
    """`rate` is None if there was nothing to count."""

    count: int
    of: int
    rate: float | None


class Metric(NamedTuple):
    """`show` formats a value that is not a Share."""

    field: str
    label: str
    value: Share | float | None
    show: Callable[[Any], str] = show_share


def share_of(count: int, of: int) -> Share:
    return Share(count=count, of=of, rate=share(count, of))


def share_true(marks: Iterable[bool]) -> Share:
    listed = list(marks)
    return share_of(sum(listed), len(listed))


def show_decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def table_fields(rows: Sequence[Metric]) -> Json:
    return {row.field: row.value for row in rows}


def table_lines(title: str, rows: Sequence[Metric]) -> Iterator[str]:
    """A share of nothing is left out, and so is a table that has no other rows."""
    shown = [row for row in rows if not isinstance(row.value, Share) or row.value.of]
    if shown:
        yield from ("", title)
    for _, label, value, show in shown:
        if isinstance(value, Share):
            yield f"  {label:<34}{show_share(value.rate):>9}  {value.count} of {value.of}"
        else:
            yield f"  {label:<34}{show(value):>9}"
