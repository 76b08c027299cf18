"""Keys, from the environment or else from a store that is read at run time."""

import json
import os
import threading
import time
from base64 import urlsafe_b64decode
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pydantic import SecretStr

from askbook.errors import ServiceError, SettingsError
from askbook.settings import Settings, variable_name
from askbook.settings.providers import clean_endpoint, clean_key

if TYPE_CHECKING:
    from askbook.adapters.aws.secrets import SecretStore

# Seconds to cache a key, its absence, and a failure to read it. Absence is brief, so a newly stored key works soon.
_FOUND_FOR, _ABSENT_FOR, _FAILED_FOR = 300, 30, 5


class ServiceKey:
    """One key, or the Qdrant URL. Adapters ask for it at each call, so a rotated key needs no deploy.

    `field` names its setting, or its variable if it has no setting.
    """

    def __init__(self, settings: Settings, field: str, store: "SecretStore | None" = None) -> None:
        self.variable = variable_name(field)
        given = getattr(settings, field) if field in Settings.model_fields else os.environ.get(field, "").strip()
        self._value: str | None = given.get_secret_value() if isinstance(given, SecretStr) else given or None
        self._store = None if self._value else store
        self._clean = clean_endpoint if field.endswith("_url") else clean_key
        self._lock = threading.Lock()
        self._fresh_until = 0.0
        self._failure: Exception | None = None

    def __str__(self) -> str:
        """Where the key belongs; never the key."""
        return f"{self.variable} in {self._store.name}" if self._store else self.variable

    def get(self) -> str | None:
        with self._lock:
            # The wall clock, because a frozen or restored Lambda does not count the time that it slept.
            if self._store and time.time() >= self._fresh_until:
                self._fresh_until = time.time() + self._refresh(self._store)
            if self._failure:
                raise self._failure.with_traceback(None)
            return self._value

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

    def quote(self, detail: object) -> str:
        """A service's own words in brackets: short, on one line and without this key."""
        text = " ".join(str(detail or "").split())
        if secret := self.get():
            text = text.replace(secret, "[key]")
        return f" ({text[:300].rstrip('.')})" if text else ""

    def _refresh(self, store: "SecretStore") -> float:
        """Read the store, and return the seconds for which to believe the result."""
        try:
            stored = store.read(self.variable)
            self._value = self._clean(stored) if stored else None
        except ValueError as error:
            self._failure = SettingsError(f"{self} is wrong: {error}. Store it again.")
            return _ABSENT_FOR
        except (ServiceError, SettingsError) as error:
            if self._fresh_until and not self._failure:  # During an outage, keep the last result.
                return _ABSENT_FOR
            self._failure = error
            return _FAILED_FOR
        self._failure = None
        return _FOUND_FOR if self._value else _ABSENT_FOR
