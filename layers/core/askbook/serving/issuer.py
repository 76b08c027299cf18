"""The public keys of an OpenID Connect provider, kept so that sign-in goes on while the provider is down."""

import json
import math
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from urllib.request import Request, urlopen

from askbook.errors import AskbookError, SettingsError, Unavailable
from askbook.models.base import FORMAT
from askbook.models.prompts import Json
from askbook.ports import State
from askbook.quotas import DAY
from askbook.serving.context import WAITING, RequestContext
from askbook.settings import Settings
from askbook.settings.serving import secure_url

_TIMEOUT = 3
_MOST_BYTES = 2**20
_FRESH_SECONDS = 300
# A token with an unknown key fetches the keys again, but no more often than this.
_SECONDS_BETWEEN_FETCHES = 1
# How long a reader whose key is known waits to learn whether it has been withdrawn.
_WAIT_FOR_A_REFRESH = 0.5
_KEPT_SECONDS = 7 * DAY


class IssuerKeys:
    """The last good keys are also kept in State, for a process that starts during an outage."""

    def __init__(self, settings: Settings, state: State) -> None:
        self._settings = settings
        self._state = state
        self._record = ("cache", f"keys of {settings.jwks_url or settings.token_issuer}")
        self._lock = threading.Lock()
        self._kept: Json = {"keys": [], "until": 0}
        self._fetch: Future[None] | None = None
        self._fetched_at = -math.inf

    def find(self, context: RequestContext, key_id: object) -> Json | None:
        """None if the provider has no such key. Raises if that cannot be known."""
        is_known = self._known(key_id) is not None
        with self._lock:
            # The wall clock, because a frozen Lambda does not count the time that it slept.
            is_due = time.time() - self._fetched_at >= (_FRESH_SECONDS if is_known else _SECONDS_BETWEEN_FETCHES)
            if is_due or self._fetch is None:
                self._fetch, self._fetched_at = WAITING.submit(self._refresh), time.time()
            fetch = self._fetch
        if is_due or not is_known:
            wait([fetch], _WAIT_FOR_A_REFRESH if is_known else context.quick_call)
        if (key := self._known(key_id)) or (fetch.done() and not fetch.exception()):
            return key or self._known(key_id)
        stored = context.start("store of keys", partial(self._state.get, self._record))()
        if stored and stored.value["until"] > self._kept["until"]:
            self._kept = stored.value
        if key := self._known(key_id):
            return key
        cause = fetch.exception() if fetch.done() else "It did not reply in time."
        raise Unavailable(f"The sign-in provider's keys cannot be read. {cause}")

    def _known(self, key_id: object) -> Json | None:
        keys: list[Json] = self._kept["keys"] if time.time() < self._kept["until"] else []
        # A provider with one key need not name it.
        if key_id is None and len(keys) == 1:
            return keys[0]
        return next((key for key in keys if key_id and key.get("kid") == key_id), None)

    def _refresh(self) -> None:
        self._kept = kept = {"format": FORMAT, "keys": fetch_keys(self._settings), "until": time.time() + _KEPT_SECONDS}
        with suppress(AskbookError):
            self._state.put(self._record, kept, time.time() + _KEPT_SECONDS)


def fetch_keys(settings: Settings) -> list[Json]:
    """The provider's signing keys, as JSON Web Keys. Their address is discovered from the issuer unless it is set."""
    variable = "ASKBOOK_JWKS_URL" if settings.jwks_url else "ASKBOOK_TOKEN_ISSUER"
    url = settings.jwks_url or _discover(settings.token_issuer or "")
    listed = _get_json(url, variable).get("keys")
    keys = [key for key in listed if _signs(key)] if isinstance(listed, list) else []
    if not keys:
        raise SettingsError(f"{url} lists no signing key. Check {variable}.")
    return keys


def _signs(key: object) -> bool:
    return isinstance(key, dict) and key.get("kty") in ("RSA", "EC", "OKP") and key.get("use", "sig") == "sig"


def _discover(issuer: str) -> str:
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    found = _get_json(url, "ASKBOOK_TOKEN_ISSUER")
    if str(found.get("issuer")).rstrip("/") != issuer.rstrip("/") or not isinstance(found.get("jwks_uri"), str):
        raise SettingsError(
            f"{url} does not give the keys of {issuer}. Set ASKBOOK_TOKEN_ISSUER to the `iss` of the provider's tokens."
        )
    return str(found["jwks_uri"])


def _get_json(url: str, variable: str) -> Json:
    try:
        # Cloudflare turns away urllib's own user agent.
        request = Request(secure_url(url), headers={"User-Agent": "askbook", "Accept": "application/json"})
        with urlopen(request, timeout=_TIMEOUT) as reply:
            secure_url(reply.url)  # A redirect may have left HTTPS.
            found = json.loads(reply.read(_MOST_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        reason = "the reply is not JSON" if isinstance(error, json.JSONDecodeError) else error
        raise Unavailable(f"{url} cannot be read: {reason}. Check {variable}.") from None
    return found if isinstance(found, dict) else {}
