"""Progress bars, on a terminal only. A wait before a retry is always printed, or it would look like a hang."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from askbook.cli.common import echo
from askbook.publishing.runs.job import Activity, Listener, Progress, Waiting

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
def showing_progress() -> Iterator[Listener]:
    with ExitStack() as shown:
        # Started by the first event, since rich is slow to import and an unchanged book has none.
        bars = cache(lambda: shown.enter_context(_bars()))
        yield (lambda event: bars()(event)) if sys.stderr.isatty() else _tell_waits


def _tell_waits(event: Progress | Waiting) -> None:
    if isinstance(event, Waiting):
        echo(f"{event.cause} Trying again in {event.seconds:.0f} s.", err=True)


@contextmanager
def _bars() -> Iterator[Listener]:
    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description:<12}", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    display = bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    tasks: dict[Activity, bars.TaskID] = {}

    def tell(event: Progress | Waiting) -> None:
        if isinstance(event, Waiting):
            display.stop()
            _tell_waits(event)
            display.start()
            return
        if event.activity not in tasks:
            tasks[event.activity] = display.add_task(_LABELS[event.activity], total=None)
        display.update(tasks[event.activity], completed=event.done, total=event.total)

    with display:
        yield tell
