"""Keys, from the environment or else from a store that is read at run time."""

import json
import os
import threading
import time
from base64 import urlsafe_b64decode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import SecretStr

from askbook.errors import ServiceError, SettingsError
from askbook.settings import Settings, variable_name
from askbook.settings.providers import clean_endpoint, clean_key

# Seconds to cache a key, its absence, and a failure to read it. Absence is brief, so a newly stored key works soon.
_FOUND_FOR, _ABSENT_FOR, _FAILED_FOR = 300, 30, 5


class Key:
    """One key, or the Qdrant URL. Adapters ask for it at each call, so a rotated key needs no deploy.

    `field` is the name of its setting, or of its variable if it has no setting.
    """

    def __init__(self, settings: Settings, field: str, read_stored: Callable[[str], str | None] | None = None) -> None:
        given = (
            getattr(settings, field) if field in Settings.model_fields else os.environ.get(field, "").strip() or None
        )
        self.variable = variable_name(field)
        self._given: str | None = given.get_secret_value() if isinstance(given, SecretStr) else given
        self._store = None if self._given else settings.secrets
        self._read_stored = read_stored
        self._clean = clean_endpoint if field.endswith("_url") else clean_key
        self._lock = threading.Lock()
        self._last = _Cached(None, until=0)

    def __str__(self) -> str:
        """Where the key belongs; never the key."""
        return f"{self.variable} in {self._store}" if self._store else self.variable

    def get(self) -> str | None:
        if self._given or not self._read_stored:
            return self._given
        with self._lock:
            # The wall clock, because a frozen or restored Lambda does not count the time that it slept.
            if time.time() >= self._last.until:
                self._last = self._refresh(self._read_stored)
            if self._last.failure:
                raise self._last.failure.with_traceback(None)
            return self._last.value

    def require(self) -> str:
        if value := self.get():
            return value
        raise SettingsError(f"{self} is not set. {'Store it there' if self._store else 'Set it'} and try again.")

    def expiry(self) -> datetime | None:
        """When the key stops working, if it is a JWT that says so, as Qdrant Cloud's are."""
        with suppress(ValueError, LookupError, TypeError, OverflowError):
            claims = json.loads(urlsafe_b64decode((self.get() or "").split(".")[1] + "=="))
            return datetime.fromtimestamp(claims["exp"], UTC)
        return None

    def may_exist(self) -> bool:
        """True also while the store cannot be read, so that the call which needs the key reports why."""
        try:
            return self.get() is not None
        except (ServiceError, SettingsError):
            return True

    def _refresh(self, read_stored: Callable[[str], str | None]) -> "_Cached":
        try:
            value = read_stored(self.variable)
            return _Cached(self._clean(value) if value else None, time.time() + (_FOUND_FOR if value else _ABSENT_FOR))
        except ValueError as error:
            return _Cached(None, time.time() + _ABSENT_FOR, SettingsError(f"{self} is wrong: {error}. Store it again."))
        except (ServiceError, SettingsError) as error:
            if self._last.until and not self._last.failure:  # During an outage, keep the last result.
                return _Cached(self._last.value, time.time() + _ABSENT_FOR)
            return _Cached(None, time.time() + _FAILED_FOR, error)


@dataclass(frozen=True, repr=False)
class _Cached:
    value: str | None
    until: float
    failure: Exception | None = None
