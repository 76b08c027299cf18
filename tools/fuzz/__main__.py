"""Gives the readers random files, and keeps each one that crashes a reader, or takes too long or too much memory.

python -m tools.fuzz FOLDER [--formats pdf docx] [--seconds 20] [--seed 1]
"""

import argparse
import re
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.strategies import SearchStrategy

from askbook.reading.book import read_book
from askbook.reading.sources.files import MemoryFiles
from askbook.settings.reading import ReadingSettings
from tools.fuzz.inputs import strategies

T = TypeVar("T")

_MAX_MIB = 1024
_SECONDS_FOR_A_FILE = 5
# A page is read as Hugo reads it only in such a place.
_PATHS = {"hugo.md": "content/_index.md"}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f]")


class _TooSlow(BaseException):
    """Not an Exception, which the readers would catch."""


def _interrupt(*_: object) -> None:
    raise _TooSlow


def _in_this_process(parse: Callable[[str], T], data: bytes, _: int) -> T:
    """Starting a process for each file would take nearly all the time. This one is under a limit itself."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return parse(file.name)


@contextmanager
def readers_in_this_process() -> Iterator[None]:
    with (
        patch("askbook.reading.formats.pdf.page.isolated", _in_this_process),
        patch("askbook.reading.formats.office.package.isolated", _in_this_process),
    ):
        yield


def fault_of(suffix: str, data: bytes) -> str | None:
    name = _PATHS.get(suffix, f"a.{suffix}")
    signal.signal(signal.SIGVTALRM, _interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_FOR_A_FILE)
    try:
        book = read_book(MemoryFiles({name: data}), ReadingSettings())
        book.model_dump_json()
    except _TooSlow:
        return f"it took over {_SECONDS_FOR_A_FILE} CPU seconds"
    except Exception as error:
        return repr(error)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    texts = [block.text for page in book.pages for block in page.blocks]
    if not all(map(str.strip, texts)) or any(map(_CONTROLS.search, texts)):
        return "a block is empty or holds a control character"
    return next((skip.reason for skip in book.skipped if "the reader failed" in skip.reason), None)


def fuzz(suffix: str, files: SearchStrategy[bytes], seconds: float, first_seed: int) -> tuple[int, dict[str, bytes]]:
    """How many files were tried, and the smallest one for each fault."""
    deadline, tried, found = time.process_time() + seconds, 0, dict[str, bytes]()

    @settings(
        max_examples=100, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(files)
    def attempt(data: bytes) -> None:
        nonlocal tried
        if time.process_time() < deadline:
            tried += 1
            if fault := fault_of(suffix, data):
                found[fault[:80]] = min(found.get(fault[:80], data), data, key=len)

    while time.process_time() < deadline:
        seed(f"{first_seed} {tried}")(attempt)()
    return tried, found


def main() -> int:
    every = strategies()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where to keep the files that show a fault.")
    parser.add_argument("--formats", nargs="+", choices=every, default=list(every))
    parser.add_argument("--seconds", type=float, default=20, help="CPU seconds for each format.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    # The timer cannot interrupt a loop in C, so the system is told when to end the whole run.
    most_seconds = round(len(options.formats) * (options.seconds + 60))
    resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MIB << 20, _MAX_MIB << 20))
    faults = 0
    with readers_in_this_process():
        for suffix in options.formats:
            tried, found = fuzz(suffix, every[suffix], options.seconds, options.seed)
            print(f"{suffix}: {tried:,} files, {len(found)} faults", flush=True)
            for fault, data in found.items():
                faults += 1
                (path := options.folder / f"{options.seed}-{faults}.{suffix}").write_bytes(data)
                print(f"  {path} ({len(data):,} bytes): {fault}", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
