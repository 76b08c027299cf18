"""Keyless answers on the five question sets, scored over HTTP by their own script: `python -m benchmarks.quality`."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.serving_rig import ingest, own_home, parser_for, server_in, verdict

SETS = ("robotics", "squad2", "aws-docs", "mtrag", "fairytaleqa")
MEASURES = ("found", "right", "not refused", "refused other-document", "refused near-miss")
TARGETS = {"pooled": (96.5, 82, 95, 82, 35), "robotics": (94, 65, 90, 95)}


def book_of(shared: Path, name: str) -> Path:
    return shared / ("books/physical-ai-a/site" if name == "robotics" else f"questions/{name}/book")


def score(shared: Path, name: str) -> dict[str, list[int]]:
    """For each measure, how many questions passed and how many there were."""
    with own_home() as folder:
        ingest(book_of(shared, name))
        with server_in(folder) as server:
            command = [shared / "tools/score.py", shared / f"questions/{name}/questions.jsonl", server.url]
            counts: dict[str, list[int]] = json.loads(subprocess.check_output([sys.executable, *map(str, command)]))
    return counts


def main() -> int:
    shared = parser_for(__doc__).parse_args().shared
    totals: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
    print("set", *MEASURES, sep=" | ")
    for name in SETS:
        counts = score(shared, name)
        print(name, *("/".join(map(str, counts.get(measure, []))) for measure in MEASURES), sep=" | ", flush=True)
        for measure, (passed, asked) in counts.items():
            for pool in name, "pooled":
                totals[pool, measure][0] += passed
                totals[pool, measure][1] += asked
    shares = {key: 100 * passed / asked for key, (passed, asked) in totals.items()}
    return verdict(
        *(
            (f"{pool}, {measure}: {shares[pool, measure]:.1f}%", f"at least {target}", shares[pool, measure] >= target)
            for pool, targets in TARGETS.items()
            for measure, target in zip(MEASURES, targets, strict=False)
        )
    )


if __name__ == "__main__":
    sys.exit(main())
