"""A long book through the real state machine and handlers, against the limits of Step Functions and Lambda.

moto stands in for AWS and fakes for the providers, so no time is reported. Peak memory is read from Linux's /proc.
"""

import argparse
import html
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tests.aws.books import zipped
from tools.aws.bundles import ROOT
from tools.aws.functions import Function
from tools.aws.stack import local_stack
from tools.aws.template import Tree

MOST_STATE_KIB = 32
MOST_EVENTS = 10_000
SECTIONS_A_PAGE = 3
SENTENCES_A_SECTION = 7

# The fake has no quota to protect, and a retry does not wait here.
_VARIABLES = {"ASKBOOK_EMBED_PER_MINUTE": "10000000"}


def long_book(pages: int) -> dict[str, str]:
    """HTML pages of the example book's sentences, shuffled so that no two chunks are alike."""
    text = " ".join(file.read_text(encoding="utf-8") for file in sorted((ROOT / "examples/book").glob("*.md")))
    sentences, chance = re.findall(r"[A-Z][a-z ,]{40,}\.", text), random.Random(0)

    def page(number: int) -> str:
        sections = (
            f'<h2 id="s{part}">{number}.{part} Topic</h2>'
            f"<p>{html.escape(' '.join(chance.sample(sentences, SENTENCES_A_SECTION)))}</p>"
            f"<pre><code>run --lesson {number} --step {part}</code></pre>"
            for part in range(1, SECTIONS_A_PAGE + 1)
        )
        return f"<!doctype html><title>Lesson {number}</title><main><h1>Lesson {number}</h1>{''.join(sections)}</main>"

    return {f"part{number // 100}/lesson{number}.html": page(number) for number in range(pages)}


def state_sizes(history: list[Tree]) -> Iterator[int]:
    for event in history:
        for details in (value for key, value in event.items() if key.endswith("EventDetails")):
            yield from (len(details[key].encode()) for key in ("input", "output", "parameters") if key in details)


def peak_mib(function: Function) -> float:
    statuses = (Path(f"/proc/{worker.process.pid}/status").read_text() for worker in function.workers)
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


def meets(name: str, figure: float, target: float) -> bool:
    print(f"{name}: {round(figure, 2):,g} (target: at most {target:,g}){'' if figure <= target else '  MISSED'}")
    return figure <= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    pages = parser.parse_args().pages
    with local_stack(variables=_VARIABLES, keep_requests=False) as stack:
        stack.upload("uploads/book.zip", zipped(long_book(pages)))
        execution = stack.settle(timeout=3600)
        history = stack.history(execution)
        if execution["status"] != "SUCCEEDED":
            sys.exit(f"The run failed: {history[-1]}")
        run = json.loads(history[-1]["executionSucceededEventDetails"]["output"])["run"]
        answer = json.loads(stack.request("POST", "/ask", {"question": "What does a lidar measure?"})["body"])
        print(f"{run['pages']:,} pages, {run['chunks']:,} chunks; a question then is {answer['status']}")
        results = [
            run["pages"] == pages,
            meets("Largest state, KiB", max(state_sizes(history)) / 1024, MOST_STATE_KIB),
            meets("History events", len(history), MOST_EVENTS),
        ]
        for name, function in stack.functions.items():
            if function.workers:  # The instructor's function has no part in this run.
                half = stack.template.properties(name)["MemorySize"] / 2
                results.append(meets(f"{name}, peak MiB", peak_mib(function), half))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
