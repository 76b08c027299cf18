"""Notices edits to a source, publishes it again, and tells the preview how that went."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from askbook.errors import AskbookError, PublishRefused
from askbook.models.book import Skipped
from askbook.preview.book import Preview
from askbook.preview.server import PreviewServer
from askbook.publishing.history import Report
from askbook.reading.sources.kinds import is_tool_name

_PAUSE_SECONDS = 0.3
# A file that never stops changing, such as a log, delays an edit by no more than this many looks.
_MOST_LOOKS = 30
logger = logging.getLogger(__name__)


class Edits:
    """Compares the files' times and sizes. The system's own notices miss network mounts and rebuilt folders."""

    def __init__(self, paths: Sequence[Path], home: Path) -> None:
        """`home` holds askbook's own files, and may lie within the source."""
        self._paths, self._home = [path.expanduser().resolve() for path in paths], home.expanduser().resolve()
        self._handled = self._look()

    @contextmanager
    def handled_by(self, handle: Callable[[], None]) -> Iterator[None]:
        """On a thread that does not hold up an exit, since a publish is safe to cut short."""
        threading.Thread(target=self._follow, args=(handle, stopped := threading.Event()), daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _follow(self, handle: Callable[[], None], stopped: threading.Event) -> None:
        """Calls `handle` once the files have changed and are quiet again, since a site's generator writes many."""
        last, looks, pause = self._handled, 0, _PAUSE_SECONDS
        while not stopped.wait(pause):
            started, now = time.thread_time(), self._look()
            # A large source is looked at less often, so that watching it takes at most a tenth of a core.
            pause = max(_PAUSE_SECONDS, 10 * (time.thread_time() - started))
            looks = 0 if now == self._handled else looks + 1
            if looks and (now == last or looks > _MOST_LOOKS):
                self._handled, looks = now, 0
                handle()
            last = now

    def _look(self) -> set[tuple[Path, int, int]]:
        return {stamp for path in self._paths for stamp in self._stamps(path)}

    def _stamps(self, path: Path) -> Iterator[tuple[Path, int, int]]:
        with suppress(OSError):  # It was deleted meanwhile, or may not be read.
            if not path.is_dir():
                yield path, (found := path.stat()).st_mtime_ns, found.st_size
            elif not (path.is_symlink() or path == self._home or os.path.lexists(path / "pyvenv.cfg")):
                for inner in path.iterdir():
                    if not is_tool_name(inner.name) and not inner.name.endswith("~"):
                        yield from self._stamps(inner)


def republish(
    server: PreviewServer,
    open_preview: Callable[[], Preview],
    publish: Callable[[str], Report],
    first: Report,
    is_forced: bool,
    warn: Callable[[str], None],
) -> None:
    """Unless the publish succeeds, readers keep the last edition and its pages.

    `publish` takes the base URL. `is_forced` says that it would go ahead without a file that has become unreadable.
    """

    def newly_unreadable(skipped: Iterable[Skipped]) -> str:
        never_read = {file.path for file in first.skipped if file.failed}
        broken = (file for file in skipped if file.failed and file.path not in never_read)
        return "\n".join(f"{file.path} could not be read: {file.reason}" for file in broken)

    try:
        preview = open_preview()
        if is_forced and (problem := newly_unreadable(preview.book.skipped)):
            raise PublishRefused(problem)
        report = publish(preview.base_url)
    except Exception as error:
        if not isinstance(error, AskbookError):
            logger.exception("The edit could not be published.")
        server.report(problem := f"The edit was not published, so the last good edition still answers.\n{error}")
        warn(problem)
    else:
        preview.edition = report.edition
        server.show(preview, newly_unreadable(report.skipped))
