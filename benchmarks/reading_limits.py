"""The memory and time of the costliest files within the limits: `python -m benchmarks.reading_limits`.

Each shape is read at the largest size allowed, and then at smaller ones until it is accepted.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from askbook.reading.book import read_batch, survey
from askbook.reading.sources.files import MemoryFiles
from askbook.reading.sources.kinds import MIB
from askbook.settings.reading import ReadingSettings

# A 512 MB function also holds boto3 and a zip of up to 128 MiB. It has under a third of a core, for 900 seconds.
_MOST_MIB, _MOST_SECONDS = 330, 60
_SENTENCE = "A robot senses the world, and it acts on what it has sensed. "


def _repeated(unit: str, before: str = "", after: str = "") -> Callable[[int], bytes]:
    piece = unit.encode() * (1 + 1000 // len(unit))

    def made(size: int) -> bytes:
        return b"".join([before.encode(), *[piece] * ((size - 200) // len(piece)), after.encode()])

    return made


_SHAPES = {
    "paragraphs.html": _repeated("<p>ab"),
    "spans.html": _repeated('<i a="b">ab</i>c'),
    "attributes.html": _repeated("<i " + " ".join(f"{a}{b}" for a in "abcdefgh" for b in "ijklmnop") + ">a</i>"),
    "words.html": _repeated("ab ", "<p>🚀"),
    "cells.html": _repeated("<tr>" + "<td>ab" * 50, "<table>"),
    "formulas.html": _repeated("<msup><mi>x</mi><mn>2</mn></msup>", "<math>"),
    "list.md": _repeated("- a\n"),
    "prose.md": _repeated(_SENTENCE * 5 + "\n\n", "🚀"),
    "emphasis.md": _repeated("*a* " * 20_000 + "\n\n"),
    "table.md": _repeated("|a" * 20 + "|\n", "|a" * 20 + "|\n" + "|-" * 20 + "|\n"),
    "lines.txt": _repeated("ab cd.\n\n"),
    "words.txt": _repeated("ab ", "🚀"),
    "word.txt": _repeated("a" * 1_000_000 + "\n\n"),
    "cells.ipynb": _repeated('{"cell_type":"markdown","source":"ab"},', '{"cells":[', "{}]}"),
    "outputs.ipynb": _repeated('{"text":"ab"},', '{"cells":[{"source":"a","outputs":[', "{}]}]}"),
    "numbers.ipynb": _repeated("0.5,", '{"cells":[{"source":"a","outputs":[{"data":{"plot":[', "0]}}]}]}"),
}
_PICTURES = _repeated('{"data":{"image/png":"' + "A" * MIB + '"}},', '{"cells":[{"source":"a","outputs":[', "{}]}]}")


def _cost(name: str, size: int) -> tuple[bool, float, float]:
    """Whether the file was accepted, the CPU seconds, and the process's peak MiB."""
    settings, files = ReadingSettings(), MemoryFiles({name: _SHAPES.get(name, _PICTURES)(size)})
    began = time.process_time()
    batch = read_batch(files, survey(files, settings), 0, 1, settings)
    batch.model_dump_json()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (MIB if sys.platform == "darwin" else 1024)
    return bool(batch.pages), time.process_time() - began, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*_SHAPES, "pictures.ipynb"], help="the shapes to read")
    settings, missed = ReadingSettings(), False
    print(f"{'':<18}{'KiB read':>10}{'CPU s':>8}{'MiB':>6}   (targets: {_MOST_SECONDS} s, {_MOST_MIB} MiB)")
    for name in parser.parse_args().names:
        size = (settings.max_page_mb if name in _SHAPES else settings.max_file_mb) * MIB
        costs = []
        while True:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                costs.append(pool.submit(_cost, name, size).result())
            if costs[-1][0]:
                break
            size //= 2
        seconds, peak = max(cost[1] for cost in costs), max(cost[2] for cost in costs)
        missed = missed or seconds > _MOST_SECONDS or peak > _MOST_MIB
        print(f"{name:<18}{size // 1024:>10,}{seconds:>8.1f}{peak:>6.0f}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
