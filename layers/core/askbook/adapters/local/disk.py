"""What the laptop's stores share: whole writes, and plain words for a failing disk."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from askbook.errors import Rejected

PARTIAL = ".partial-"


def write_whole(path: Path, data: bytes) -> None:
    """Other processes see all of the file or none of it, even if this one is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(PARTIAL + uuid.uuid4().hex)
    try:
        with partial.open("wb") as file:
            _lock(file)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_if_abandoned(partial: Path) -> None:
    """A writer locks its partial file, so one that is not locked was left by a process that died."""
    with suppress(OSError):
        with partial.open("rb") as file:
            _lock(file)
        partial.unlink()


def _lock(file: BinaryIO) -> None:
    """Raises BlockingIOError if another holds the lock. Windows needs none: it will not delete an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def disk_errors(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise disk_failure(place, error) from error


def disk_failure(place: Path, error: OSError) -> Rejected:
    return Rejected(
        f"Cannot use {place}: {error.strerror or error}. Set ASKBOOK_HOME to a writable folder with free space."
    )
