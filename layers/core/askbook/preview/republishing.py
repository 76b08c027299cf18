"""Publishes an edited source again, and tells the preview how that went."""

import logging
from collections.abc import Callable, Iterable

from askbook.errors import AskbookError, PublishRefused
from askbook.models.book import Skipped
from askbook.preview.book import Preview
from askbook.preview.server import PreviewServer
from askbook.publishing.runs.history import Report

logger = logging.getLogger(__name__)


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
            preview.load()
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
