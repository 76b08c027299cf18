"""Bar charts by day, as inline SVG that needs no script."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from askbook.insights.elements import tag
from askbook.insights.report import Day

_WIDTH, _HEIGHT = 440, 170
_LEFT, _TOP, _FLOOR = 54, 10, 148
_WIDEST_BAR = 32


@dataclass(frozen=True)
class Series:
    name: str
    value: Callable[[Day], float | None]
    style: str = "main"


def chart(
    title: str, days: Sequence[Day], series: Sequence[Series], unit: Callable[[float], str], top: float | None = None
) -> Element:
    """Each series is drawn over the one before, so the largest comes first. Days without questions leave gaps."""
    top = top or _round_up(max(each.value(day) or 0 for each in series for day in days))
    slots = (days[-1].date - days[0].date).days + 1
    step = (_WIDTH - _LEFT) / slots
    bars = [bar for day in days for bar in _bars(day, (day.date - days[0].date).days, step, series, unit, top)]
    drawing = tag(
        "svg", *_scale(top, unit), *bars, *_dates(days), viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=title
    )
    legend = [tag("span", each.name, class_=f"key {each.style}") for each in series if len(series) > 1]
    return tag("figure", tag("figcaption", tag("b", title), *legend), drawing)


def _round_up(value: float) -> float:
    """A round number whose half is round too."""
    if value <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * factor for factor in (2, 4, 6, 8, 10) if power * factor >= value)


def _scale(top: float, unit: Callable[[float], str]) -> Iterator[Element]:
    for part in (0, 0.5, 1):
        y = _FLOOR - part * (_FLOOR - _TOP)
        yield tag("line", x1=_LEFT, x2=_WIDTH, y1=y, y2=y)
        yield tag("text", unit(top * part), x=_LEFT - 6, y=y + 4, text_anchor="end")


def _bars(
    day: Day, slot: int, step: float, series: Sequence[Series], unit: Callable[[float], str], top: float
) -> Iterator[Element]:
    width = min(step * 0.8, _WIDEST_BAR)
    left = _LEFT + (slot + 0.5) * step - width / 2
    for each in series:
        if value := each.value(day):
            height = value / top * (_FLOOR - _TOP)
            box = {"x": left, "y": _FLOOR - height, "width": width, "height": height}
            tip = tag("title", f"{day.date}, {each.name}: {unit(value)}")
            yield tag("rect", tip, class_=each.style, **{name: f"{size:.1f}" for name, size in box.items()})


def _dates(days: Sequence[Day]) -> Iterator[Element]:
    ends = [(0, _LEFT, "start"), (-1, _WIDTH, "end")] if len(days) > 1 else [(0, (_LEFT + _WIDTH) / 2, "middle")]
    for index, x, anchor in ends:
        yield tag("text", str(days[index].date), x=x, y=_HEIGHT - 5, text_anchor=anchor)
