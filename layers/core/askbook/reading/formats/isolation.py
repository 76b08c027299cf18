"""Runs a parser in a process of its own, with limits on its memory and time.

A small file can make a parser ask for gigabytes, and PDFium ends the whole process when it cannot have them.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from askbook.errors import SourceError

T = TypeVar("T")

MAX_SECONDS = 600
# The least that Python and a parser need.
_MIN_MIB = 100


def isolated(parse: Callable[[str], T], data: bytes, max_mib: int, seconds: float | None = None) -> T:
    """The result of `parse(path)`, where the file at `path` holds `data`. The caller's copy counts in `max_mib`."""
    seconds = seconds or MAX_SECONDS
    too_large = SourceError(
        f"reading it takes over {max_mib} MiB of memory, or crashes the parser; "
        "export it again, split it, or raise ASKBOOK_MAX_PARSER_MB"
    )
    with tempfile.TemporaryDirectory(prefix="askbook-") as folder:
        source, result = Path(folder, "source"), Path(folder, "result")
        source.write_bytes(data)
        memory = max((max_mib << 20) - len(data), _MIN_MIB << 20)
        try:
            run = subprocess.run(
                [sys.executable, "-P", "-m", __name__, str(source), str(result), str(memory)],
                input=pickle.dumps(parse),
                # NumPy, which some parsers import, would reserve memory for a thread on every core.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise SourceError(f"reading it takes over {seconds} seconds; split it") from None
        cause = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if run.returncode == 1 and "memory" not in cause.lower():
            raise SourceError(f"the reader failed on it: {cause}")
        if run.returncode:
            raise too_large
        with result.open("rb") as stream:
            outcome: T | Exception = pickle.load(stream)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _main(source: str, result: str, memory: str) -> None:
    parse = pickle.load(sys.stdin.buffer)
    # Windows has no such limits, and macOS refuses the one on memory. A crash is still contained there.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    try:
        outcome = parse(source)
    except (SourceError, RecursionError) as error:
        outcome = error
    with Path(result).open("wb") as stream:
        pickle.dump(outcome, stream)


if __name__ == "__main__":
    _main(*sys.argv[1:])
