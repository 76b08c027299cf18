"""Calls with a limit on their whole time. A client's own timeout bounds each read, not the whole call."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from askbook.errors import AskbookError, Unavailable

T = TypeVar("T")

# Threads are made only as needed; the bound is high so that no call queues behind those that hang.
WAITING = ThreadPoolExecutor(1024, thread_name_prefix="askbook-call")


class TimedOut(Unavailable):
    """No reply came in the `seconds` allowed."""

    def __init__(self, service: str, seconds: float) -> None:
        super().__init__(f"The {service} did not reply within {seconds:.1f} s. Try again soon.")
        self.seconds = seconds


class TimedCall(Generic[T]):
    """A call under way. `result` waits no longer than the call was given, and raises only `askbook.errors`."""

    def __init__(
        self,
        service: str,
        work: Callable[[], T],
        seconds: float,
        submit: Callable[[Callable[[], T]], Future[T]] = WAITING.submit,
    ) -> None:
        self._service = service
        self._seconds = seconds
        self._due = time.monotonic() + seconds
        self._future = submit(work)

    def result(self) -> T:
        if not wait([self._future], max(0.0, self._due - time.monotonic())).done:
            self._future.cancel()
            raise TimedOut(self._service, self._seconds)
        try:
            return self._future.result()
        except AskbookError:
            raise
        except Exception as error:
            # Only its kind: the message of an error that nobody foresaw may hold anything.
            raise Unavailable(f"The {self._service} failed with {type(error).__name__}.") from error
