"""Progress bars, on a terminal only. A wait before a retry is always printed, or it would look like a hang."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from askbook.cli.common import warn
from askbook.publishing.run import Activity, Progress, ProgressListener, Waiting

_LABELS: dict[Activity, str] = {
    "crawl": "Downloading",
    "read": "Reading",
    "transcribe": "Transcribing",
    "chunk": "Chunking",
    "embed": "Embedding",
    "index": "Indexing",
    "check": "Checking",
}


@contextmanager
def showing_progress() -> Iterator[ProgressListener]:
    if not sys.stderr.isatty():
        yield _tell_waits
        return
    with ExitStack() as shown:
        # Started by the first event, since rich is slow to import and an unchanged book has none.
        bars = cache(lambda: shown.enter_context(_bars()))
        yield lambda event: bars()(event)


@contextmanager
def _bars() -> Iterator[ProgressListener]:
    from rich import console, progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    stderr = console.Console(stderr=True)
    bars = progress.Progress("{task.description:<12}", *columns, console=stderr, transient=True, redirect_stdout=False)
    tasks: dict[Activity, progress.TaskID] = {}

    def tell(event: Progress | Waiting) -> None:
        if isinstance(event, Waiting):
            bars.stop()
            _tell_waits(event)
            bars.start()
            return
        if event.activity not in tasks:
            tasks[event.activity] = bars.add_task(_LABELS[event.activity], total=None)
        bars.update(tasks[event.activity], completed=event.done, total=event.total)

    with bars:
        yield tell


def _tell_waits(event: Progress | Waiting) -> None:
    if isinstance(event, Waiting):
        warn(f"{event.cause} Trying again in {event.seconds:.0f} s.")
