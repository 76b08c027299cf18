"""One request's deadline: how its calls are timed, and the record of what it waited for, spent and went without."""

import itertools
import math
import os
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from queue import PriorityQueue
from typing import Any, NoReturn, TypeVar, get_args

from askbook.errors import AskbookError, Cancelled, ServiceError, SettingsError, Unavailable
from askbook.models.answers import Degraded
from askbook.models.prompts import Prompt, Reply
from askbook.ports import Price
from askbook.settings import Settings

T = TypeVar("T")
Submit = Callable[[Callable[[], T]], Future[T]]

# Threads are made only as needed; the bound is high so that no call queues behind those that hang.
WAITING = ThreadPoolExecutor(1024, thread_name_prefix="askbook-call")
# A model spreads each call over up to eight cores itself, so more calls at once would only slow each other.
_CALLS_AT_ONCE = min(os.cpu_count() or 1, 8)
FAILURES_BEFORE_COOLDOWN = 3
# Seconds for which a provider that keeps failing is not called.
COOLDOWN = 30.0
# Fractions of the deadline: the timeout of a quick call, when models must be done, and when everything must be.
_QUICK_CALL = 0.2
_MODELS_END = 0.88
_END = 0.96
# Seconds. Short, because trying a store again is free and there is no fallback for it.
_STORE_COOLDOWN = 5


class TimedOut(Unavailable):
    """No reply came in the `seconds` allowed."""

    def __init__(self, service: str, seconds: float) -> None:
        super().__init__(f"The {service} did not reply within {seconds:.1f} s. Try again soon.")
        self.seconds = seconds


def timed_call(
    service: str, work: Callable[[], T], seconds: float, submit: Submit[T] = WAITING.submit
) -> Callable[[], T]:
    """Start a call, and return what waits for it. That waits `seconds` at most, and raises only `askbook.errors`.

    A client's own timeout would not do, since it bounds only each read.
    """
    due, future = time.monotonic() + seconds, submit(work)

    def result() -> T:
        try:
            error = future.exception(max(0.0, due - time.monotonic()))
        except TimeoutError:
            future.cancel()
            raise TimedOut(service, seconds) from None
        if isinstance(error, Exception) and not isinstance(error, AskbookError):
            # An unexpected error's message may hold a key or a reader's words, so give only its type.
            raise Unavailable(f"The {service} failed with {type(error).__name__}.") from error
        return future.result()

    return result


class ModelQueue:
    """Calls to a local model, oldest request first. One that is cancelled while it waits never starts.

    An answer calls a model more than once. In order of arrival its last call would wait behind the first call of every
    later request, and a class that asks together would all be answered as late as the last of them.
    """

    def __init__(self, name: str, calls_at_once: int = _CALLS_AT_ONCE) -> None:
        self._threads = ThreadPoolExecutor(calls_at_once, thread_name_prefix=f"askbook-{name}")
        self._waiting: PriorityQueue[tuple[float, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
        self._numbers = itertools.count()

    def submit(self, work: Callable[[], T], asked_at: float) -> Future[T]:
        future: Future[T] = Future()
        self._waiting.put((asked_at, next(self._numbers), future, work))
        self._threads.submit(self._run_oldest)
        return future

    def _run_oldest(self) -> None:
        _, _, future, work = self._waiting.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)


QUEUES = {step: ModelQueue(step) for step in ("embed", "rerank", "verify")}


class Breakers:
    """Circuit breakers: a service that keeps failing is not called for a while, so that readers do not each wait."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failures: Counter[str] = Counter()
        self._cooling_until: dict[str, float] = {}

    def is_cooling_down(self, service: str) -> bool:
        return self._clock() < self._cooling_until.get(service, -math.inf)

    def admits(self, service: str) -> bool:
        """Whether to call now. After a cooldown, only one caller is let through to try the service."""
        with self._lock:
            if self.is_cooling_down(service):
                return False
            if service in self._cooling_until:
                self._cooling_until[service] = self._clock() + COOLDOWN
            return True

    def succeeded(self, service: str) -> None:
        with self._lock:
            self._failures.pop(service, None)
            self._cooling_until.pop(service, None)

    def failed(self, service: str, longest_cooldown: float = math.inf) -> None:
        with self._lock:
            self._failures[service] += 1
            if self._failures[service] >= FAILURES_BEFORE_COOLDOWN:
                self._cooling_until[service] = self._clock() + min(COOLDOWN, longest_cooldown)

    def cool_down(self, service: str, seconds: float) -> None:
        """Stop at once, since the service has said that it will refuse."""
        with self._lock:
            self._cooling_until[service] = self._clock() + seconds


@dataclass
class Usage:
    """Tokens sent to and written by paid models. `cost`, in US dollars, leaves out those with no known price."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def add(self, price: Price, input_tokens: int, output_tokens: int) -> None:
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.cost += (input_tokens * price.input + output_tokens * price.output) / 1e6


class RequestContext:
    """`faults` gives the error or reason behind each skipped step, for the log."""

    def __init__(
        self, settings: Settings, breakers: Breakers | None = None, cancelled: threading.Event | None = None
    ) -> None:
        self._cancelled = cancelled
        self.breakers = breakers or Breakers()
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
    def timing(self, step: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.seconds[step] += time.monotonic() - started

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
            return timed_call(service, partial(work, seconds), seconds)()
        except Unavailable:
            if self._retried or due - time.monotonic() <= seconds / 2:
                raise
        self._retried = True
        before_retry()
        left = max(0.0, due - time.monotonic())
        return timed_call(service, partial(work, left), left)()

    def compute(self, step: str, model: str, work: Callable[[], T], seconds: float) -> T:
        """Call a local model. It is never down, only busy with other readers, so it has no retry and no breaker."""
        submit: Submit[T] = partial(QUEUES[step].submit, asked_at=self._started) if step in QUEUES else WAITING.submit
        with self.timing(step):
            return timed_call(f"model {model}", work, seconds, submit)()

    def start(self, store: str, work: Callable[[], T], seconds: float | None = None) -> Callable[[], T]:
        """Start a call to a store, and return what waits for its result."""
        if not self.breakers.admits(store):
            return partial(_raise_cooling_down, store)
        call = timed_call(store, work, min(seconds or self.quick_call, self.left()))
        return lambda: self._watch(store, "state", call)

    def read_index(self, work: Callable[[float], T]) -> T:
        """Call the index, which has no fallback, with all the time that is left."""
        if not self.breakers.admits("index"):
            _raise_cooling_down("index")
        # The client gets a longer timeout than ours, so that a hang is always reported as TimedOut.
        return self._watch("index", "search", lambda: self.attempt("index", lambda left: work(left + 1), self.left()))

    def _watch(self, store: str, step: str, result: Callable[[], T]) -> T:
        """Time the wait for a store. Only a hang counts against it, since a quick failure keeps nobody waiting."""
        try:
            with self.timing(step):
                value = result()
        except TimedOut as error:
            # Don't trip the breaker if the call had less than its usual timeout.
            if error.seconds >= self.quick_call:
                self.breakers.failed(store, _STORE_COOLDOWN)
            raise
        except AskbookError:
            self.breakers.succeeded(store)
            raise
        self.breakers.succeeded(store)
        return value


def _raise_cooling_down(store: str) -> NoReturn:
    raise Unavailable(f"The {store} keeps timing out, so it is being left alone. Try again soon.")
