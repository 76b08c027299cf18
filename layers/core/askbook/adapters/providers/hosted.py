"""What the hosted models share. Each failure becomes one of askbook's errors, and names the setting to change."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from askbook.adapters.keys import ServiceKey
from askbook.adapters.providers import PRICES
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
from askbook.ports import Price
from askbook.settings import Settings

# Idle connections are kept for longer than the HTTP libraries' 5 s, which most gaps between questions exceed.
POOL: dict[str, Any] = {"max_connections": 100, "keepalive_expiry": 50}
_TRANSIENT_STATUSES = (408, 409, 499)


class Hosted(ABC):
    """One model at one provider. `http` is the HTTP library of its SDK, and `sdk_errors` what the SDK itself raises."""

    provider: str
    title: str
    url_variable: str
    model_variable: str
    http: ModuleType
    sdk_errors: tuple[type[Exception], ...]

    def __init__(self, settings: Settings, key: ServiceKey, name: str) -> None:
        self.name = name
        self.price = PRICES.get(name, Price())
        self._settings = settings
        self._key = key

    def load(self) -> None:
        """Build the client ahead of need. Only an embedder's missing key fails here, since no search can do without."""
        try:
            with suppress(ServiceError):
                self._client()
        except SettingsError:
            if hasattr(self, "embed"):
                raise

    @abstractmethod
    def _client(self) -> Any:
        """The SDK's client for the present key."""

    @abstractmethod
    def _failure(self, error: Any, timeout: float) -> ServiceError:
        """What one of `sdk_errors` means."""

    @contextmanager
    def _calling(self, timeout: float) -> Iterator[None]:
        try:
            try:
                yield
            except self.sdk_errors as error:
                raise self._failure(error, timeout) from None
        except self.http.TimeoutException:
            raise self._timed_out(timeout) from None
        except self.http.HTTPError as error:
            raise self._unreachable(error) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # The SDKs do not check a reply's shape, so a wrong one fails wherever it is first touched.
            raise self._bad_reply(f"is malformed ({type(error).__name__})") from None

    def _refusal(self, status: int, detail: object, retry_after: object = None) -> ServiceError:
        said = self._key.quote(detail)
        if status == 401 and not self._key.get():
            return Rejected(f"{self.title} needs a key, and {self._key} is not set. Set it and try again.")
        if status == 401:  # The provider's own message is left out, since it may repeat part of the key.
            return Rejected(f"{self.title} does not accept the key. Put a valid one in {self._key}.")
        if status == 402:
            return self._quota_spent("billing limit")
        if status == 403:
            return Rejected(f"{self.title} denied the request{said}. Check that {self._key} may use {self.name}.")
        if status == 404:
            return Rejected(
                f"{self.title} has no model {self.name}; it may have been retired. Set {self.model_variable} to a "
                f"current model, and check {self.url_variable} if you set it."
            )
        if status == 429:
            return RateLimited(f"{self.title} is limiting the rate of calls. Wait a minute.", _seconds(retry_after))
        if status >= 500 or status in _TRANSIENT_STATUSES:
            return Unavailable(f"{self.title} failed with status {status}{said}. Try again soon.")
        return Rejected(
            f"{self.title} refused the request with status {status}{said}. "
            f"Check {self.model_variable} ({self.name}) and that model's settings."
        )

    def _quota_spent(self, quota: str, when: str = "") -> QuotaSpent:
        wait = f"Wait for it to renew {when}".strip()
        return QuotaSpent(f"{self.title}'s {quota} is reached. {wait}, or raise the plan of {self._key}.")

    def _too_long(self) -> TextTooLong:
        return TextTooLong(f"{self.title} refused a text as too long for {self.name}. Lower ASKBOOK_CHUNK_TOKENS.")

    def _timed_out(self, timeout: float) -> Unavailable:
        return Unavailable(f"{self.title} did not answer within {timeout:.3g} s. Try again soon.")

    def _unreachable(self, error: BaseException) -> Unavailable:
        return Unavailable(
            f"Cannot reach {self.title} ({type(error).__name__}). Check the connection, and {self.url_variable} if set."
        )

    def _bad_reply(self, fault: str, remedy: str = "") -> BadReply:
        remedy = remedy or f"If it keeps happening, check {self.model_variable} and {self.url_variable}"
        return BadReply(f"{self.title}'s reply {fault}. {remedy}.")

    def _cut_reply(self) -> BadReply:
        return self._bad_reply("was cut at the token limit", "Raise ASKBOOK_ANSWER_TOKENS")

    def _check_vectors(self, vectors: Sequence[Vector], count: int, dimensions: int | None = None) -> None:
        if len(vectors) != count:
            raise self._bad_reply(f"has {len(vectors)} vectors for {count} texts")
        for vector in vectors:
            if len(vector) != (expected := dimensions or len(vectors[0])):
                raise self._bad_reply(f"has a vector of {len(vector)} dimensions, not {expected}")
            if not 0 < math.hypot(*vector) < math.inf:
                raise self._bad_reply("has a vector that is empty, zero or not finite")


def _seconds(retry_after: object) -> float | None:
    """The seconds in a Retry-After of "19" or "19s". None for anything else, such as a date."""
    try:
        value = float(str(retry_after).removesuffix("s"))
    except ValueError:
        return None
    return value if 0 <= value < math.inf else None
