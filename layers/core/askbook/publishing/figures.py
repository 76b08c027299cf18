"""Where a run keeps the pictures that it reads, and how those that are in the book move to its edition."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from askbook.editions.pointer import live_edition
from askbook.models.book import Chunk
from askbook.models.figures import figure_key
from askbook.ports import Ports
from askbook.publishing.runs.run import MATERIAL, Run

_THREADS = 8


def stored_names(ports: Ports, run: Run) -> set[str]:
    """Of the pictures that this run or the live edition has already."""
    return {key.removeprefix(prefix) for prefix in _prefixes(ports, run) for key in ports.blobs.sizes(prefix)}


def save_figures(ports: Ports, run: Run, chunks: Iterable[Chunk]) -> None:
    """Only what the chunks show is copied, so a picture of a file that is held back never enters the edition."""
    prefixes = _prefixes(ports, run)

    def copy(name: str) -> None:
        if data := next(filter(None, (ports.blobs.get(prefix + name) for prefix in prefixes)), None):
            ports.blobs.put(figure_key(run.id, name), data)

    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(copy, {figure.name for chunk in chunks for figure in chunk.figures}))


def _prefixes(ports: Ports, run: Run) -> list[str]:
    """--force reads every picture again, which mends a damaged one. The instructor's page forces to hide a page."""
    live = None if run.request.force and not run.request.source.startswith(MATERIAL) else live_edition(ports.state)
    return [run.picture_key(""), *([figure_key(live.id)] if live else [])]
