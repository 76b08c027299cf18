"""What a stage works with: the ports, its deadline, and a listener for progress."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from askbook.models.editions import Edition
from askbook.models.gate import GateReport
from askbook.ports import Ports

Activity = Literal["crawl", "read", "transcribe", "chunk", "embed", "index", "check"]


@dataclass(frozen=True)
class Progress:
    """`done` of `total` pages or chunks. `total` is None when it is not known."""

    activity: Activity
    done: int = 0
    total: int | None = None


@dataclass(frozen=True)
class Waiting:
    """A passing fault, and how long until the next try."""

    cause: str
    seconds: float


Listener = Callable[[Progress | Waiting], None]

# Takes the ports, the question file's name and bytes, the new edition, the live one, and a function that it asks
# after each question whether to stop. If it stopped it returns None, and the next call goes on from there.
Gate = Callable[[Ports, str, bytes, Edition, Edition | None, Callable[[], bool]], GateReport | None]


def ignore(event: Progress | Waiting) -> None:
    """The listener of a run that nobody watches."""


@dataclass(frozen=True)
class Job:
    """A stage asks `out_of_time` after each step, so every call gets something done."""

    ports: Ports
    out_of_time: Callable[[], bool] = lambda: False
    gate: Gate | None = None
    tell: Listener = ignore
