"""One request's deadline, and the record of what it waited for, spent and went without."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn, TypeVar, get_args

from askbook.errors import AskbookError, Cancelled, ServiceError, SettingsError, Unavailable
from askbook.models.answers import Degraded
from askbook.models.prompts import Prompt, Reply
from askbook.serving.resilience.breaker import Breakers
from askbook.serving.resilience.cost import Usage
from askbook.serving.resilience.model_queue import QUEUES
from askbook.serving.resilience.timed_call import WAITING, TimedCall, TimedOut
from askbook.settings import Settings

T = TypeVar("T")

# Fractions of the deadline: the timeout of a quick call, when models must be done, and when everything must be.
_QUICK_CALL = 0.2
_MODELS_END = 0.88
_END = 0.96
# Seconds. Short, because trying a store again is free and there is no fallback for it.
_STORE_COOLDOWN = 5


class RequestContext:
    """`faults` gives the error or reason behind each skipped step, for the log."""

    def __init__(self, settings: Settings, breakers: Breakers, cancelled: threading.Event | None = None) -> None:
        self._cancelled = cancelled
        self.breakers = breakers
        self.quick_call = settings.request_deadline * _QUICK_CALL
        self.degraded: set[str] = set()
        self.faults: dict[str, object] = {}
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.usage = Usage()
        self.exchanges: list[tuple[Prompt, Reply]] = []
        self._deadline = settings.request_deadline
        self._started = time.monotonic()
        self._retried = False

    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def left(self) -> float:
        return max(0.0, self._deadline * _END - self.elapsed())

    def left_for_models(self) -> float:
        """Less than `left`, so that there is time to quote the book and save the turn after a model has hung."""
        return max(0.0, self._deadline * _MODELS_END - self.elapsed())

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For loading a model, which happens once and may take longer than any deadline."""
        started = time.monotonic()
        try:
            yield
        finally:
            self._started += time.monotonic() - started

    def stop_if_cancelled(self) -> None:
        if self._cancelled and self._cancelled.is_set():
            raise Cancelled

    def skip(self, step: str, reason: object) -> None:
        self.degraded.add(step)
        self.faults.setdefault(step, reason)

    def skipped(self) -> tuple[Degraded, ...]:
        return tuple(step for step in get_args(Degraded) if step in self.degraded)

    def optional(self, name: str, result: Callable[[], T]) -> T | None:
        """The result of a store that an answer can do without; None if the store failed."""
        try:
            return result()
        except (ServiceError, SettingsError) as error:
            self.faults.setdefault(name, error)
            return None

    def attempt(
        self, service: str, work: Callable[[float], T], seconds: float, before_retry: Callable[[], None] = lambda: None
    ) -> T:
        """Call `work` with its timeout. A request's first passing fault is tried again at once, if it came quickly."""
        due = time.monotonic() + seconds
        try:
            return TimedCall(service, partial(work, seconds), seconds).result()
        except Unavailable:
            if self._retried or due - time.monotonic() <= seconds / 2:
                raise
        self._retried = True
        before_retry()
        left = max(0.0, due - time.monotonic())
        return TimedCall(service, partial(work, left), left).result()

    def compute(self, step: str, model: str, work: Callable[[], T], seconds: float) -> T:
        """Call a local model. It is never down, only busy with other readers, so it has no retry and no breaker."""
        submit = partial(QUEUES[step].submit, asked_at=self._started) if step in QUEUES else WAITING.submit
        return TimedCall[T](f"model {model}", work, seconds, submit).result()

    def start(self, store: str, work: Callable[[], T], seconds: float | None = None) -> Callable[[], T]:
        """Start a call to a store, and return what waits for its result."""
        if not self.breakers.admits(store):
            return lambda: _raise_cooling_down(store)
        call = TimedCall(store, work, min(seconds or self.quick_call, self.left()))
        return lambda: self._watch(store, "state", call.result)

    def read_index(self, work: Callable[[float], T]) -> T:
        """Call the index, which has no fallback, with all the time that is left."""
        if not self.breakers.admits("index"):
            _raise_cooling_down("index")
        # The client gets a longer timeout than ours, so that a hang is always reported as TimedOut.
        return self._watch("index", "search", lambda: self.attempt("index", lambda left: work(left + 1), self.left()))

    def _watch(self, store: str, step: str, result: Callable[[], T]) -> T:
        """Time the wait for a store. Only a hang counts against it, since a quick failure keeps nobody waiting."""
        started = time.monotonic()
        try:
            value = result()
        except TimedOut as error:
            # Don't trip the breaker if the call had less than its usual timeout.
            if error.seconds >= self.quick_call:
                self.breakers.failed(store, _STORE_COOLDOWN)
            raise
        except AskbookError:
            self.breakers.succeeded(store)
            raise
        finally:
            self.seconds[step] += time.monotonic() - started
        self.breakers.succeeded(store)
        return value


def _raise_cooling_down(store: str) -> NoReturn:
    raise Unavailable(f"The {store} keeps timing out, so it is being left alone. Try again soon.")
