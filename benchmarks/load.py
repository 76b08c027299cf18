"""Readers who never pause, while the book is published again: `python -m benchmarks.load`.

Keyless, with the real local models. With --fakes, the real SDKs call instant fakes, which gives many more requests.
"""

import argparse
import itertools
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import httpx

from askbook.evaluation.cases import read_questions
from benchmarks import serving_rig as rig
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.qdrant import FakeQdrant

_TURNS_A_SESSION = 3
_MOST_GROWTH = 1.05
# With the cache on, most requests would skip the work under test.
_SETTINGS = {"ASKBOOK_CACHE_HOURS": "0", "ASKBOOK_VERIFIER": "judge"} | {
    f"ASKBOOK_{step}_PER_MINUTE": "1000000" for step in ("EMBED", "RERANK", "GENERATE")
}


class _Reply(NamedTuple):
    seconds: float
    edition: str | None
    fault: str | None


def _read(url: str, questions: list[str], until: float) -> list[_Reply]:
    replies, session_id = [], None
    with httpx.Client(base_url=url, timeout=30, trust_env=False) as client:
        for turn, question in enumerate(itertools.cycle(questions)):
            if (started := time.monotonic()) >= until:
                break
            body = {"question": question, "session_id": session_id if turn % _TURNS_A_SESSION else None}
            try:
                answer = client.post("/ask", json=body).raise_for_status().json()
            except httpx.HTTPError as error:
                replies.append(_Reply(time.monotonic() - started, None, str(error).splitlines()[0]))
                continue
            session_id = answer["session_id"]
            replies.append(_Reply(time.monotonic() - started, answer["edition"], " ".join(answer["degraded"]) or None))
    return replies


def _publish_an_edit(book: Path, after: float) -> None:
    time.sleep(after)
    with min(book.glob("*.md")).open("a") as page:
        page.write("\nThis paragraph was added while readers were asking.\n")
    rig.ingest(book)


def _resident_mib(pid: int, until: float) -> list[float]:
    samples: list[float] = []
    while time.monotonic() < until or len(samples) < 4:
        samples.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024)
        time.sleep(0.5)
    return samples


def _run(folder: Path, readers: int, seconds: float) -> tuple[list[_Reply], list[float]]:
    questions = [case.question for case in read_questions(rig.EXAMPLE_QUESTIONS)]
    book = shutil.copytree(rig.EXAMPLE, folder / "book", ignore=shutil.ignore_patterns("askbook-questions.*"))
    rig.ingest(book)
    with rig.server_in(folder) as server, ThreadPoolExecutor(readers + 1) as threads:
        until = time.monotonic() + seconds
        reading = [threads.submit(_read, server.url, questions[n:] + questions[:n], until) for n in range(readers)]
        publishing = threads.submit(_publish_an_edit, book, seconds / 4)
        memory = _resident_mib(server.pid, until)
        publishing.result()
        return [reply for reader in reading for reply in reader.result()], memory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--fakes", action="store_true", help="use the Cohere, Gemini and Qdrant fakes")
    options = parser.parse_args()
    with ExitStack() as stack:
        kinds = (FakeCohere, FakeGemini, FakeQdrant) if options.fakes else ()
        fakes = [stack.enter_context(kind(keep_requests=False)) for kind in kinds]
        folder = stack.enter_context(rig.own_home(_SETTINGS, *(fake.env for fake in fakes)))
        replies, memory = _run(folder, options.readers, options.seconds)
    faults = Counter(reply.fault for reply in replies if reply.fault)
    editions = {reply.edition for reply in replies if reply.edition}
    quarter = len(memory) // 4
    peaks = [max(memory[n * quarter : (n + 1) * quarter]) for n in range(4)]
    times = [reply.seconds for reply in replies]
    print(f"{len(replies)} answers: median {rig.percentile(times, 50):.2f} s, p95 {rig.percentile(times, 95):.2f} s")
    print("peak MiB in each quarter:", ", ".join(f"{peak:.0f}" for peak in peaks))
    growth = peaks[3] / peaks[1]
    return rig.verdict(
        (f"{faults.total()} errors or degraded answers {dict(faults) or ''}".strip(), "0", not faults),
        (f"{len(editions)} editions answered", "2", len(editions) == 2),
        (f"memory in the last quarter {growth:.3f} x the second", f"at most {_MOST_GROWTH}", growth <= _MOST_GROWTH),
    )


if __name__ == "__main__":
    sys.exit(main())
