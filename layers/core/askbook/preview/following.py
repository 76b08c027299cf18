"""Notices edits to a source, publishes it again, and tells the preview how that went."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Self

import watchfiles

from askbook.errors import AskbookError, PublishRefused
from askbook.models.book import Skipped
from askbook.preview.book import Preview
from askbook.preview.server import PreviewServer
from askbook.publishing.history import Report
from askbook.reading.sources.kinds import is_tool_name

# An editor saves in several steps, and a site's generator writes many files, so wait until it has been quiet.
_QUIET_MS = 300
_LONGEST_WAIT_MS = 10_000
_TICK_MS = 500
logger = logging.getLogger(__name__)


class Edits:
    """Edits that come while the last ones are being handled are handled together, next."""

    def __init__(self, paths: Sequence[Path], home: Path, warn: Callable[[str], None]) -> None:
        """`home` holds askbook's own files, and may lie within the source."""
        self._home, self._warn = home.expanduser().resolve(), warn
        self._edited, self._stopped = threading.Event(), threading.Event()
        self._watchers = [threading.Thread(target=self._watch, args=[path.expanduser().resolve()]) for path in paths]

    def __enter__(self) -> Self:
        for watcher in self._watchers:
            watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._edited.set()
        for watcher in self._watchers:
            watcher.join()

    def handle_with(self, handle: Callable[[], None]) -> None:
        """Calls `handle` after each edit, on a thread that does not hold up an exit: a publish is safe to cut short."""

        def loop() -> None:
            while self._edited.wait() and not self._stopped.is_set():
                self._edited.clear()
                handle()

        threading.Thread(target=loop, daemon=True).start()

    def _watch(self, path: Path) -> None:
        is_replaced = False
        while not self._stopped.is_set():
            try:
                self._watch_until_replaced(path, is_replaced)
            except FileNotFoundError:
                self._stopped.wait(_TICK_MS / 1000)
            except (OSError, RuntimeError) as error:
                self._warn(f"Edits to {path} will not be noticed: {error}. Set WATCHFILES_FORCE_POLLING=true.")
                return
            is_replaced = True

    def _watch_until_replaced(self, path: Path, is_replaced: bool) -> None:
        """A generator may delete its folder and make it again, which ends the system's watch on it."""
        inode, is_folder = path.stat().st_ino, path.is_dir()
        # Editors save a file by renaming another over it, so a single file is watched through its folder.
        root = path if is_folder else path.parent

        def is_relevant(_: watchfiles.Change, changed: str) -> bool:
            place = Path(changed)
            if not place.is_relative_to(path) or (place.is_relative_to(self._home) and self._home.is_relative_to(path)):
                return False
            return not any(map(is_tool_name, place.relative_to(path).parts)) and not place.name.endswith("~")

        for changes in watchfiles.watch(
            root,
            watch_filter=is_relevant,
            recursive=is_folder,
            step=_QUIET_MS,
            debounce=_LONGEST_WAIT_MS,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self._stopped,
            ignore_permission_denied=True,
        ):
            if changes or is_replaced:
                self._edited.set()
            is_replaced = False
            if is_folder and ((watchfiles.Change.deleted, str(path)) in changes or path.stat().st_ino != inode):
                return


class Republisher:
    """`publish` takes the base URL. `is_forced` says that it would go ahead without a file that cannot be read."""

    def __init__(
        self,
        server: PreviewServer,
        open_preview: Callable[[], Preview],
        publish: Callable[[str], Report],
        first: Report,
        is_forced: bool,
        warn: Callable[[str], None],
    ) -> None:
        self._server, self._open_preview, self._publish = server, open_preview, publish
        self._is_forced, self._warn = is_forced, warn
        self._never_read = {file.path for file in first.skipped if file.failed}

    def __call__(self) -> None:
        """Unless the publish succeeds, readers keep the last edition and its pages."""
        try:
            preview = self._open_preview()
            if self._is_forced and (problem := self._unreadable(preview.book.skipped)):
                raise PublishRefused(problem)
            report = self._publish(preview.base_url)
        except Exception as error:
            if not isinstance(error, AskbookError):
                logger.exception("The edit could not be published.")
            problem = f"The edit was not published, so the last good edition still answers.\n{error}"
            self._server.report(problem)
            self._warn(problem)
            return
        preview.edition = report.edition
        self._server.show(preview, self._unreadable(report.skipped))

    def _unreadable(self, skipped: Iterable[Skipped]) -> str:
        broken = (file for file in skipped if file.failed and file.path not in self._never_read)
        return "\n".join(f"{file.path} could not be read: {file.reason}" for file in broken)
