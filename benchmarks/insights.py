"""The memory and CPU time of `askbook insights` on a long log, with the local embedder.

python -m benchmarks.insights [--questions 100000]
"""

import argparse
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from askbook.serving.question_log import GROUP, LogEntry, SectionLink
from askbook.settings import Settings
from askbook.wiring import Wiring

_TARGET_MB = 300
_BOOK = Path(__file__).parents[1] / "examples/book"


def _entries(count: int) -> Iterator[LogEntry]:
    """A fifth are refused, each in its own words, and one in twenty is marked unhelpful."""
    chance, now = random.Random(1), datetime.now(UTC)
    words = [word for page in sorted(_BOOK.rglob("*.md")) for word in page.read_text("utf-8").split() if word.isalpha()]
    places = [
        SectionLink(label=f"Section {n} - {words[n]}", path=f"{n // 10}.md", url=f"/{n // 10}#s{n}") for n in range(400)
    ]
    for _ in range(count):
        is_refused = chance.random() < 0.2
        yield LogEntry(
            asked_at=now - timedelta(days=chance.uniform(0, 89)),
            expires_at=now,
            edition="1",
            question=" ".join(chance.choices(words, k=9)) + "?",
            status="not_found" if is_refused else "answered",
            answer="Information not found in the book." if is_refused else " ".join(chance.choices(words, k=100)),
            cited=() if is_refused else tuple(chance.choices(places, k=2)),
            nearest=chance.choice(places) if is_refused else None,
            seconds=chance.uniform(0.2, 3),
            helpful=False if chance.random() < 0.05 else None,
        )


def _fill(home: Path, count: int) -> None:
    """The store makes its table, and the rows then go in together, since a transaction for each would take minutes."""
    Wiring(Settings(home=home)).state.put(("benchmark", "start"), {})
    rows = ((GROUP, f"{number:07}", entry.model_dump_json()) for number, entry in enumerate(_entries(count)))
    with closing(sqlite3.connect(home / "state.sqlite")) as database, database:
        database.executemany("INSERT INTO records VALUES (?, ?, ?, 1, NULL)", rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100_000)
    count = parser.parse_args().questions
    with tempfile.TemporaryDirectory() as folder:
        home, report = Path(folder), Path(folder, "report.html")
        _fill(home, count)
        command = [sys.executable, "-m", "askbook", "insights", "--html", str(report)]
        child = subprocess.Popen(command, env=os.environ | {"ASKBOOK_HOME": folder}, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        megabytes, seconds = usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime
        size = report.stat().st_size / 1e6
    print(f"{count:,} questions: {megabytes:.0f} MB (target {_TARGET_MB}), {seconds:.0f} CPU s, {size:.0f} MB of HTML")
    return int(status != 0 or megabytes > _TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
