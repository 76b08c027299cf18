"""Keyless publishing: against the embedding alone, again unchanged, and at ten times the book.

Each figure is a whole process, start-up included, with the real local models. The targets are for a book of some
hundred pages: on the small example, start-up is most of the time, so a miss there is shown but is no failure.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.serving_rig import book_parser

PARTS = ("first", "again", "tenfold")

_KEYS = ("ASKBOOK_", "COHERE_", "GEMINI_", "OPENAI_", "QDRANT_")
_QUESTIONS = 20
_LEAST_CHUNKS = 500
_TITLE_END = re.compile(rb"(?m)(?=</h1>)|^# .*")


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_mb: float
    result: dict[str, float]

    def __str__(self) -> str:
        return f"{self.cpu:.1f} CPU s, {self.wall:.1f} s, {self.peak_mb:,.0f} MB"


def measure(home: Path, *arguments: str | Path) -> Cost:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_KEYS)}
    began = time.monotonic()
    with subprocess.Popen(
        [sys.executable, "-m", *arguments], env=environment | {"ASKBOOK_HOME": str(home)}, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{' '.join(map(str, arguments))}` failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, peak_bytes / 1e6, json.loads(output))


def ingest(name: str, book: Path, home: Path) -> Cost:
    cost = measure(home, "askbook", "ingest", book, "--json")
    print(f"{name}: {cost.result['chunks']:,} chunks, {cost.result['embedded']:,} embedded; {cost}", flush=True)
    return cost


def meets(name: str, figure: float, target: float) -> bool:
    print(f"  {name}: {round(figure, 2):g} (target: at most {target:g}){'' if figure <= target else '  MISSED'}")
    return figure <= target


def against_embedding(first: Cost, home: Path) -> bool:
    alone = measure(home, "benchmarks.publishing_parts", "embed")
    print(f"Embedding it alone: {alone}; by the clock, publishing took {first.wall / alone.wall:.2f} times that")
    return meets("first publish / embedding alone", first.cpu / alone.cpu, 1.3)


def unchanged(site: Path, first: Cost, home: Path) -> list[bool]:
    again = sorted((ingest("The book again", site, home) for _ in range(3)), key=lambda cost: cost.wall)[1]
    print(f"In CPU time, the median is {again.cpu / first.cpu:.2f} of the first")
    return [
        meets("again / first, by the clock", again.wall / first.wall, 0.10),
        meets("embedded again", again.result["embedded"], 0),
    ]


def ten_times(site: Path, one: Cost, work: Path, questions: Path) -> list[bool]:
    """Each copy's titles differ, and a title is embedded with each chunk, so no copy reuses another's vectors."""
    for copy in range(10):
        for page in shutil.copytree(site, work / "ten" / f"volume{copy}").rglob("*"):
            if page.suffix in (".html", ".md"):
                page.write_bytes(_TITLE_END.sub(rb"\g<0>, volume %d" % copy, page.read_bytes()))
    ten = ingest("Ten times the book", work / "ten", work / "ten-home")
    # The copies have no contents of their own, so a page of solutions in each may be held back.
    if ten.result["embedded"] < 9.5 * one.result["embedded"]:
        sys.exit("The copies did not make ten times the text.")
    asked = [
        measure(work / home, "benchmarks.publishing_parts", "ask", questions, str(_QUESTIONS))
        for home in ("home", "ten-home")
    ]
    small, large = (cost.result["median_cpu"] for cost in asked)
    print(f"Median answer: {small * 1000:.0f} CPU ms from the book, {large * 1000:.0f} from ten times it")
    return [
        meets("publish, ten times / once", ten.cpu / one.cpu, 11),
        meets("answer, ten times / once", large / small, 1.5),
        meets("peak memory, MB", round(max(ten.peak_mb, asked[1].peak_mb)), 1500),
    ]


def main() -> int:
    parser = book_parser(__doc__)
    parser.add_argument("--only", choices=PARTS, help="measure one part")
    options = parser.parse_args()
    parts = [options.only] if options.only else PARTS
    if "tenfold" in parts and not options.book.is_dir():
        parser.error("tenfold needs a folder of HTML or Markdown")
    met = []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        measure(work, "benchmarks.publishing_parts", "load")
        first = ingest("The book", options.book, work / "home")
        ratios = [against_embedding(first, work / "home")] if "first" in parts else []
        if "again" in parts:
            ratio, nothing_embedded = unchanged(options.book, first, work / "home")
            ratios.append(ratio)
            met.append(nothing_embedded)
        if "tenfold" in parts:
            met += ten_times(options.book, first, work, options.questions)
    return int(not all(met + ratios if first.result["chunks"] >= _LEAST_CHUNKS else met))


if __name__ == "__main__":
    sys.exit(main())
