"""Temporary folders that do not pile up. Lambda keeps /tmp when it kills a function that ran out of time."""

import errno
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "askbook-index-"
_SPARE_BYTES = 32 * 2**20


def require_room(size: int) -> None:
    """Raise OSError unless an index of that size fits, with some to spare.

    The index maps sparse files into memory. If the disk fills while one is touched, SIGBUS kills the whole process.
    """
    free, needed = shutil.disk_usage(tempfile.gettempdir()).free, size + _SPARE_BYTES
    if free < needed:
        raise OSError(errno.ENOSPC, f"it needs {needed // 2**20:,} MiB, and {free // 2**20:,} MiB are free")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder. Its owner holds a lock beside it, so one that is not locked was left by a dead process."""
    root = Path(tempfile.gettempdir())
    for other in root.glob(f"{_PREFIX}*/"):
        with suppress(OSError), _owning(other):  # A lock that is held raises an OSError too.
            pass
    with _owning(root / f"{_PREFIX}{uuid.uuid4().hex}") as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _owning(folder: Path) -> Iterator[Path]:
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0, thread_local=False):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()
