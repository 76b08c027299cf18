"""How often a reader may ask or guess the class code, and which paid calls one request may make."""

import hashlib
import hmac
import ipaddress
import math
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from askbook import quotas
from askbook.errors import AskbookError, ReaderLimited, ServiceError
from askbook.models.base import FORMAT
from askbook.ports import Model, State
from askbook.quotas import DAY, MINUTE, Step
from askbook.serving.access import AUTHOR, Reader
from askbook.serving.context import RequestContext
from askbook.settings import Settings
from askbook.settings.serving import PUBLIC_DAILY_ANSWERS, PUBLIC_READER_PER_MINUTE

_STORE = "store of limits"
# A class code does not tell readers apart, so an address that gives it may be a whole lecture hall.
_READERS_BEHIND_A_CODE = 30
# Pages and figures have a limit of their own, this many times that of other requests. One page may show many figures,
# and any address may be a lecture hall's.
_LOADS_FOR_A_READER, _LOADS_FOR_AN_ADDRESS = 10, 200
_LEAST_ANSWERS_FOR_A_READER = 20
# Questions a day that may be sent to the instructor.
_HANDOFFS_FOR_A_READER, _HANDOFFS_FOR_AN_ADDRESS, _HANDOFFS_FOR_A_BOOK = 10, 50, 300


class NotCalled(ServiceError):
    """A limit, the deadline or an earlier failure rules a model's call out."""


class Cap(NamedTuple):
    """A cap on the day's paid answers. `holder` names a reader, browser or address, or is None for everyone."""

    holder: str | None
    answers: int
    when_spent: str


class Limits:
    """The counters, which are kept in State so that all processes share them."""

    def __init__(self, state: State, settings: Settings) -> None:
        self._state = state
        self._settings = settings
        self._lock = threading.Lock()
        self._minute = -1
        self._seen_here: Counter[str] = Counter()
        self._key = (-1, b"")

    def count_request(self, context: RequestContext, reader: Reader, is_page_load: bool = False) -> Callable[[], None]:
        """Start counting a request, and return what waits for the verdict. Either may raise ReaderLimited."""
        per_minute = _chosen_or_default(self._settings.reader_per_minute, PUBLIC_READER_PER_MINUTE, reader)
        if not per_minute or reader == AUTHOR:
            return lambda: None
        if is_page_load:
            name, times = f"loads {_name_of(reader)}", _LOADS_FOR_A_READER if reader.id else _LOADS_FOR_AN_ADDRESS
        else:
            name, times = _name_of(reader), _READERS_BEHIND_A_CODE if reader.has_code else 1
        limit = per_minute * times
        refusal = f"Too many requests from this {'reader' if reader.id else 'address'}."
        # The process counts too. That turns a flood away without a write to State, and holds while State is down.
        if self._count_here(name) > limit:
            raise _until_next_minute(refusal)

        def count_everywhere() -> None:
            if not quotas.take(self._state, f"reader {self._pseudonym(name)}", MINUTE, 1, limit):
                raise _until_next_minute(refusal)

        return partial(context.optional, "limits", context.start(_STORE, count_everywhere))

    def count_guess(self, context: RequestContext, address: str, wrong_code: str | None) -> None:
        """Raise ReaderLimited once an address has used up its guesses, for the right code too, or guessing could go on.

        A wrong code counts once however often it is sent, since a whole hall may still hold last term's.
        """

        def is_allowed() -> bool:
            network, most = _network_of(address), self._settings.code_guesses
            guesses = f"guesses {self._pseudonym(network)}"
            if not quotas.take(self._state, guesses, MINUTE, 0, most - 1):
                return False
            if wrong_code is None:
                return True
            is_new = quotas.take(self._state, f"guess {self._pseudonym(f'{network} {wrong_code}')}", MINUTE, 1, 1)
            return not is_new or quotas.take(self._state, guesses, MINUTE, 1, most)

        if not context.start(_STORE, is_allowed)():
            raise _until_next_minute("Too many wrong codes from this address.")

    def count_handoff(self, reader: Reader, book: str) -> None:
        name = self._pseudonym(_name_of(reader))
        own = _HANDOFFS_FOR_A_READER if reader.id else _HANDOFFS_FOR_AN_ADDRESS
        caps = {
            f"handoffs from {name}": (own, "from one reader" if reader.id else "from one address"),
            f"handoffs to {book}": (_HANDOFFS_FOR_A_BOOK, "from all readers"),
        }
        for counter, (most, whose) in caps.items():
            if not quotas.take(self._state, counter, DAY, 1, most):
                message = f"The instructor takes {most} questions a day {whose}. Try again tomorrow."
                raise ReaderLimited(message, math.ceil(DAY - time.time() % DAY))

    def caps(self, reader: Reader, browser: str | None) -> list[Cap]:
        """The caps that a paid answer counts against, narrowest first so that a refusal spares the wider ones."""
        daily = _chosen_or_default(self._settings.daily_answers, PUBLIC_DAILY_ANSWERS, reader)
        each, caps = self._settings.reader_daily_answers, []
        under_half = max(1, ((daily or 0) - 1) // 2)
        if each is None and daily is not None:
            each = min(max(daily // 10, _LEAST_ANSWERS_FOR_A_READER), under_half)
        if each and reader.is_public:
            spent = "This {} has had today's {} paid answers. See {}.".format
            if reader.id or browser:
                holder = reader.id or f"browser {browser}"
                caps.append(Cap(holder, each, spent("reader", each, "ASKBOOK_READER_DAILY_ANSWERS")))
            # Anyone can make up a new browser id, so without a token the address is capped too.
            if daily and not reader.id:
                holder = f"address {_name_of(reader)}"
                caps.append(Cap(holder, under_half, spent("address", under_half, "ASKBOOK_DAILY_ANSWERS")))
        if daily is not None:
            spent_by_all = f"Today's {daily} paid answers are spent. ASKBOOK_DAILY_ANSWERS sets the budget."
            caps.append(Cap(None, daily, spent_by_all))
        return caps

    def take_answer(self, caps: Sequence[Cap]) -> str | None:
        """Count one paid answer, or say why it cannot be paid for."""
        for cap in caps:
            counter = f"answers {self._pseudonym(cap.holder)}" if cap.holder else "answers"
            if not quotas.take(self._state, counter, DAY, 1, cap.answers):
                return cap.when_spent
        return None

    def take_minute(self, step: Step, model: Model, amount: int) -> bool:
        return quotas.take_minute(self._state, self._settings, step, model, amount)

    def _count_here(self, name: str) -> int:
        with self._lock:
            if self._minute != (minute := quotas.window(MINUTE)):
                self._minute, self._seen_here = minute, Counter()
            self._seen_here[name] += 1
            return self._seen_here[name]

    def _pseudonym(self, name: str) -> str:
        """A keyed hash that all processes agree on. The key lasts a day, so no counter can be traced to a reader."""
        day = quotas.window(DAY)
        if self._key[0] != day:
            record, offer = (quotas.GROUP, f"key {day}"), {"format": FORMAT, "key": secrets.token_hex(32)}
            self._state.replace(record, offer, None, (day + 1) * DAY + MINUTE)
            agreed = self._state.get(record)
            self._key = (day, str((agreed.value if agreed else offer)["key"]).encode())
        return hmac.new(self._key[1], name.encode(errors="replace"), hashlib.sha256).hexdigest()[:32]


class Allowance:
    """One request's part of the day's budget and of each provider's minute."""

    def __init__(self, limits: Limits, context: RequestContext, reader: Reader, browser: str | None = None) -> None:
        self._limits, self._context, self._caps = limits, context, limits.caps(reader, browser)
        self._is_counted = not self._caps

    def take(self, step: Step, model: Model, amount: int) -> None:
        """Count a paid call, or raise NotCalled. The first also counts the request against the day."""
        context = self._context
        if not self._is_counted:
            self._is_counted = True
            try:
                if refusal := context.start(_STORE, partial(self._limits.take_answer, self._caps))():
                    context.skip("budget", refusal)
            except AskbookError as error:
                context.skip("budget", f"The budget cannot be counted, so nothing is spent. {error}")
        if "budget" in context.degraded:
            raise NotCalled("No paid call is made without budget.")
        take_minute = partial(self._limits.take_minute, step, model, amount)
        granted = context.optional("limits", context.start(_STORE, take_minute))
        # Where there is a budget, what cannot be counted is not spent. Elsewhere the provider's own limit will do.
        if granted is False or (granted is None and self._caps):
            setting = f"ASKBOOK_{step.upper()}_PER_MINUTE"
            raise NotCalled(f"No more calls to {model.name} are allowed this minute. See {setting}.")


def _chosen_or_default(chosen: int | None, public_default: int, reader: Reader) -> int | None:
    return public_default if chosen is None and reader.is_public else chosen


def _name_of(reader: Reader) -> str:
    return reader.id or _network_of(reader.address or "")


def _network_of(address: str) -> str:
    """One IPv6 subscriber holds a whole /64."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> 64)


def _until_next_minute(reason: str) -> ReaderLimited:
    wait = math.ceil(quotas.seconds_to_next_minute())
    return ReaderLimited(f"{reason} Try again in {wait} s.", wait)
