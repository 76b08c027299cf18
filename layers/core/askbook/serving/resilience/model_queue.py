"""The queues in which calls to local models wait for a core."""

import itertools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")

# A model spreads each call over up to eight cores itself, so more calls at once would only slow each other.
_CALLS_AT_ONCE = min(os.cpu_count() or 1, 8)


class ModelQueue:
    """Serves the oldest request first. A call that is cancelled while it waits never starts.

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


QUEUES = {step: ModelQueue(step) for step in ("embed", "rerank", "extract", "verify")}
