"""Counters over fixed windows of time, kept in State so that every process shares them."""

import time
from typing import Literal

from askbook.ports import Model, State
from askbook.settings import Settings

Step = Literal["embed", "rerank", "generate"]

GROUP = "limits"
MINUTE = 60
DAY = 86_400
# Publishing leaves the rest of each provider's minute to readers.
_PUBLISHING_SHARE = 0.8


def window(length: int) -> int:
    """The number of the present minute, or UTC day."""
    return int(time.time() // length)


def seconds_to_next_minute() -> float:
    return MINUTE - time.time() % MINUTE


def take(state: State, counter: str, length: int, amount: int, limit: int) -> bool:
    """Count `amount` in the present window unless that would pass `limit`."""
    now = window(length)
    # The counter expires a minute late, so that a request made at the window's very end still finds it.
    return state.take((GROUP, f"{counter} {now}"), amount, limit, (now + 1) * length + MINUTE)


def is_paid(model: Model) -> bool:
    return model.provider != "local"


def minute_limit(settings: Settings, step: Step, publishing: bool = False) -> int:
    """Texts a minute for embedding, and calls a minute for the other steps."""
    limit = {
        "embed": settings.embed_per_minute,
        "rerank": settings.rerank_per_minute,
        "generate": settings.generate_per_minute,
    }[step]
    return max(1, int(limit * _PUBLISHING_SHARE)) if publishing else limit


def take_minute(
    state: State, settings: Settings, step: Step, model: Model, amount: int, publishing: bool = False
) -> bool:
    """Take from a provider's minute. Publishing shares the readers' counter, but stops short of their share."""
    if not is_paid(model):
        return True
    return take(state, f"{model.provider} {step}", MINUTE, amount, minute_limit(settings, step, publishing))
