"""Turns a provider's failures into askbook's errors, each naming the setting to change."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from askbook.adapters.keys import Key
from askbook.errors import (
    BadReply,
    QuotaSpent,
    RateLimited,
    Rejected,
    ServiceError,
    SettingsError,
    TextTooLong,
    Unavailable,
)
from askbook.models.vectors import Vector

# Idle connections are kept for longer than the HTTP libraries' 5 s, which most gaps between questions exceed.
KEEP_ALIVE_SECONDS = 50
_PASSING = (408, 409, 499)


@dataclass(frozen=True)
class Service:
    """One model at one provider, with the variables that an error tells the user to change."""

    title: str
    key: Key
    url_variable: str
    model: str
    model_variable: str

    def refusal(self, status: int, detail: object, retry_after: object = None) -> ServiceError:
        said = quoted(detail, self.key)
        if status == 401:
            return self.bad_key()
        if status == 402:
            return self.quota_spent("billing limit")
        if status == 403:
            return Rejected(f"{self.title} denied the request{said}. Check that {self.key} may use {self.model}.")
        if status == 404:
            return Rejected(
                f"{self.title} has no model {self.model}; it may have been retired. Set {self.model_variable} to a "
                f"current model, and check {self.url_variable} if you set it."
            )
        if status == 429:
            return RateLimited(f"{self.title} is limiting the rate of calls. Wait a minute.", seconds(retry_after))
        if status >= 500 or status in _PASSING:
            return Unavailable(f"{self.title} failed with status {status}{said}. Try again soon.")
        return Rejected(
            f"{self.title} refused the request with status {status}{said}. "
            f"Check {self.model_variable} ({self.model}) and that model's settings."
        )

    def bad_key(self) -> Rejected:
        """The provider's own message is left out, since it may repeat part of the key."""
        if not self.key.get():
            return Rejected(f"{self.title} needs a key, and {self.key} is not set. Set it and try again.")
        return Rejected(f"{self.title} does not accept the key. Put a valid one in {self.key}.")

    def quota_spent(self, quota: str, when: str = "") -> QuotaSpent:
        wait = f"Wait for it to renew {when}".strip()
        return QuotaSpent(f"{self.title}'s {quota} is reached. {wait}, or raise the plan of {self.key}.")

    def too_long(self) -> TextTooLong:
        return TextTooLong(f"{self.title} refused a text as too long for {self.model}. Lower ASKBOOK_CHUNK_TOKENS.")

    def timed_out(self, timeout: float) -> Unavailable:
        return Unavailable(f"{self.title} did not answer within {timeout:.3g} s. Try again soon.")

    def unreachable(self, error: BaseException) -> Unavailable:
        return Unavailable(
            f"Cannot reach {self.title} ({type(error).__name__}). Check the connection, and {self.url_variable} if set."
        )

    def bad_reply(self, fault: str, remedy: str = "") -> BadReply:
        remedy = remedy or f"If it keeps happening, check {self.model_variable} and {self.url_variable}"
        return BadReply(f"{self.title}'s reply {fault}. {remedy}.")

    def cut_reply(self) -> BadReply:
        return self.bad_reply("was cut at the token limit", "Raise ASKBOOK_ANSWER_TOKENS")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The SDKs do not check a 200's shape, so a wrong one fails wherever it is first touched."""
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise self.bad_reply(f"is malformed ({type(error).__name__})") from None

    def check_vectors(self, vectors: Sequence[Vector], count: int, dimensions: int | None = None) -> None:
        if len(vectors) != count:
            raise self.bad_reply(f"has {len(vectors)} vectors for {count} texts")
        for vector in vectors:
            if len(vector) != (expected := dimensions or len(vectors[0])):
                raise self.bad_reply(f"has a vector of {len(vector)} dimensions, not {expected}")
            if not 0 < math.hypot(*vector) < math.inf:
                raise self.bad_reply("has a vector that is empty, zero or not finite")


def warm(connect: Callable[[], object], essential: bool = False) -> None:
    """Build a client ahead of need. Only a missing `essential` key fails here: the first call reports the rest."""
    with suppress(ServiceError) if essential else suppress(ServiceError, SettingsError):
        connect()


def quoted(detail: object, key: Key) -> str:
    """A service's own words in brackets: short, on one line and without the key."""
    text = " ".join(str(detail or "").split())
    if secret := key.get():
        text = text.replace(secret, "[key]")
    return f" ({text[:300].rstrip('.')})" if text else ""


def seconds(retry_after: object) -> float | None:
    """The seconds in a Retry-After of "19" or "19s". None for anything else, such as a date."""
    try:
        value = float(str(retry_after).removesuffix("s"))
    except ValueError:
        return None
    return value if 0 <= value < math.inf else None
