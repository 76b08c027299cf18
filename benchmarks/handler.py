"""askbook's own time in the warm query handler: `python -m benchmarks.handler`.

The time inside the models and the index is taken off. State is SQLite, and its time is left in.
"""

import io
import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

from askbook.api.gateway import make_handler
from askbook.publishing.pipeline import publish
from benchmarks.serving_rig import BASE_URL, book_parser, first_questions, four_claims, own_home, percentile, verdict
from tests.api.stage import event, paid_ports
from tests.fakes.models import spans_shown

_TARGET_MS = 25


@dataclass
class _Outside:
    """Seconds spent in the ports that are left out."""

    wall: float = 0
    cpu: float = 0

    def leave_out(self, port: object, *methods: str) -> None:
        for method in methods:
            setattr(port, method, self._timed(getattr(port, method)))

    def _timed(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **named: Any) -> Any:
            wall, cpu = time.perf_counter(), time.thread_time()
            try:
                return call(*arguments, **named)
            finally:
                self.wall += time.perf_counter() - wall
                self.cpu += time.thread_time() - cpu

        return timed


def main() -> int:
    parser = book_parser(__doc__)
    parser.add_argument("--books", type=int, default=1, help="publish the book under this many ids")
    options = parser.parse_args()
    book, questions = options.book, first_questions(options.questions)
    outside, walls, cpus = _Outside(), [], []
    with own_home():
        script = [lambda prompt: four_claims(spans_shown(prompt))] * len(questions)
        ports = paid_ports(
            *script, reader_per_minute=10_000, embed_per_minute=1_000_000, refusal_threshold=0, verifier="off"
        )
        publish(book, ports, base_url=BASE_URL)
        for number in range(1, options.books):
            publish(book, ports, book=f"book-{number}", base_url=f"{BASE_URL}{number}/")
        outside.leave_out(ports.embedder, "embed")
        outside.leave_out(ports.reranker, "rerank")
        outside.leave_out(ports.generators[0], "generate")
        outside.leave_out(ports.index, "search", "in_order", "fetch")
        handler, session_id = make_handler(lambda: ports), None
        # No question is asked twice, so nothing is quick for having been seen. Every second one follows another.
        for number, question in enumerate(questions):
            request = event("POST", "/ask", {"question": question, "session_id": session_id if number % 2 else None})
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                wall, cpu = time.perf_counter() - outside.wall, time.process_time() - outside.cpu
                reply = handler(request, None)
                walls.append((time.perf_counter() - outside.wall - wall) * 1000)
                cpus.append((time.process_time() - outside.cpu - cpu) * 1000)
            answer = json.loads(reply["body"])
            if answer.get("status") != "answered" or answer["degraded"]:
                sys.exit(f"{question!r} did not take the whole path: {answer}")
            session_id = answer["session_id"]
    walls, cpus = walls[1:], cpus[1:]
    print(f"{len(walls)} warm answers: median {percentile(walls, 50):.1f} ms")
    print(f"CPU time: median {percentile(cpus, 50):.1f} ms, p95 {percentile(cpus, 95):.1f} ms")
    slow = percentile(walls, 95)
    return verdict((f"own time p95 {slow:.1f} ms", f"under {_TARGET_MS}", slow < _TARGET_MS))


if __name__ == "__main__":
    sys.exit(main())
