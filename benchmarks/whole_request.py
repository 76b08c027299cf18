"""A whole request, with fakes that take as long as the services do: `python -m benchmarks.whole_request`.

The real SDKs run in `askbook serve`, with State in DynamoDB and every limit, the cache, the question log and the check
of meaning on. The answer is streamed.
"""

import gc
import json
import sys
import time
from typing import Any, NamedTuple

import httpx

from benchmarks import serving_rig as rig
from tests.api.quick_table import QuickTable
from tests.api.stage import events_in
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.qdrant import FakeQdrant

# An answer takes 1.5 s: the wait for its first piece, and then the writing. A judge's short reply is not streamed.
_SECONDS = {"/embed": 0.1, "/query": 0.03, "/rerank": 0.4, ":streamGenerateContent": 0.5, ":generateContent": 0.7}
_WRITING_SECONDS = 1.0
_DYNAMODB_SECONDS = 0.010
_TARGET_MS, _FIRST_EVENT_MS = 3000, 700
_SETTINGS = {
    "ASKBOOK_DAILY_ANSWERS": "10000",
    "ASKBOOK_READER_PER_MINUTE": "10000",
    "ASKBOOK_EMBED_PER_MINUTE": "1000000",
}


class _Timing(NamedTuple):
    """Milliseconds until each."""

    sources: float
    claim: float
    answer: float


def _slow_down(fake: Any) -> None:
    """Make each call last its service's time in all, the fake's own work included."""
    answer = fake.answer

    def padded(request: Any) -> Any:
        due = time.monotonic() + sum(seconds for route, seconds in _SECONDS.items() if route in request.path)
        response = answer(request)
        time.sleep(max(0, due - time.monotonic()))
        return response

    fake.answer = padded


def _write_evenly(gemini: Any) -> None:
    pieces = gemini.pieces

    def paced(text: str, wrap: Any) -> Any:
        started, seconds = time.monotonic(), _WRITING_SECONDS if text.startswith("{") else 0
        gemini.before_piece = lambda sent: time.sleep(
            max(0, started + seconds * len(sent) / len(text) - time.monotonic())
        )
        return pieces(text, wrap)

    gemini.pieces = paced


def _timings(client: httpx.Client, questions: list[str]) -> list[_Timing]:
    """Every second question follows another in its session."""
    timings, session_id = [], None
    for number, question in enumerate(questions):
        started, first = time.perf_counter(), dict[str, float]()
        body = {"question": question, "session_id": session_id if number % 2 else None}
        with client.stream("POST", "/ask", json=body, headers={"Accept": "text/event-stream"}) as reply:
            for name, data in events_in(reply.raise_for_status().iter_lines()):
                first.setdefault(name, (time.perf_counter() - started) * 1000)
                answer = data
        if answer.get("degraded", True) or answer["status"] != "answered":
            sys.exit(f"{question!r} did not take the whole path: {answer}")
        timings.append(_Timing(**first))
        session_id = answer["session_id"]
    return timings


def main() -> int:
    parser = rig.book_parser(__doc__)
    parser.add_argument("--count", type=int, default=40, help="how many questions are timed")
    parser.add_argument("--verifier", choices=["judge", "local"], default="judge")
    options = parser.parse_args()
    questions = rig.first_questions(options.questions)
    script = [lambda turn: rig.four_claims(turn.spans)] * len(questions)
    settings = _SETTINGS | {"ASKBOOK_VERIFIER": options.verifier}
    with (
        FakeCohere(keep_requests=False) as cohere,
        FakeQdrant(keep_requests=False) as qdrant,
        FakeGemini(*script, keep_requests=False) as gemini,
        QuickTable(delay=_DYNAMODB_SECONDS, keep_requests=False) as table,
        rig.own_home(cohere.env, qdrant.env, gemini.env, table.env, settings) as folder,
    ):
        rig.ingest(options.book)
        fakes = (cohere, qdrant, gemini)
        for fake in fakes:
            _slow_down(fake)
        _write_evenly(gemini)
        # A pause in the fakes' process would be charged to the server.
        gc.freeze()
        with rig.server_in(folder) as server, httpx.Client(base_url=server.url, timeout=30, trust_env=False) as client:
            _timings(client, questions[:1])
            opened = sum(fake.connections for fake in fakes)
            timings = _timings(client, questions[1 : options.count + 1])
            opened = sum(fake.connections for fake in fakes) - opened
        lines = [json.loads(line) for line in server.log.read_text().splitlines() if line.startswith("{")][1:]
    steps = {step: [line["milliseconds"].get(step, 0) for line in lines] for step in lines[0]["milliseconds"]}
    print("median in the server:", ", ".join(f"{step} {rig.percentile(ms, 50):.0f}" for step, ms in steps.items()))
    slow = _Timing(*(rig.percentile(column, 95) for column in zip(*timings, strict=True)))
    print(f"{len(timings)} warm answers: first claim p95 {slow.claim:.0f} ms")
    return rig.verdict(
        (f"first event p95 {slow.sources:.0f} ms", f"under {_FIRST_EVENT_MS}", slow.sources < _FIRST_EVENT_MS),
        (f"whole answer p95 {slow.answer:.0f} ms", f"under {_TARGET_MS}", slow.answer < _TARGET_MS),
        (f"{opened} new connections to Cohere, Qdrant and Gemini", "0", opened == 0),
    )


if __name__ == "__main__":
    sys.exit(main())
