"""A whole request, with fakes that take as long as the services do: `python -m benchmarks.whole_request`.

The real SDKs run in `askbook serve`, with State in DynamoDB and every limit, the cache and the question log on.
"""

import gc
import json
import sys
import time
from typing import Any

import httpx

from benchmarks import serving_rig as rig
from tests.api.quick_table import QuickTable
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.qdrant import FakeQdrant

_SECONDS = {"/embed": 0.100, "/query": 0.030, "/rerank": 0.400, ":generateContent": 1.500}
_DYNAMODB_SECONDS = 0.010
_TARGET_RATIO, _TARGET_MS = 1.05, 3000
_SETTINGS = {
    "ASKBOOK_DAILY_ANSWERS": "10000",
    "ASKBOOK_READER_PER_MINUTE": "10000",
    "ASKBOOK_EMBED_PER_MINUTE": "1000000",
    "ASKBOOK_REFUSAL_THRESHOLD": "0",
}


def _slow_down(fake: Any) -> None:
    """Make each call last its service's time in all, the fake's own work included."""
    answer = fake.answer

    def padded(request: Any) -> Any:
        due = time.monotonic() + sum(seconds for route, seconds in _SECONDS.items() if route in request.path)
        response = answer(request)
        time.sleep(max(0, due - time.monotonic()))
        return response

    fake.answer = padded


def _milliseconds(client: httpx.Client, questions: list[str]) -> list[float]:
    """Every second question follows another in its session."""
    taken, session_id = [], None
    for number, question in enumerate(questions):
        started = time.perf_counter()
        answer = client.post(
            "/ask", json={"question": question, "session_id": session_id if number % 2 else None}
        ).json()
        taken.append((time.perf_counter() - started) * 1000)
        if answer.get("status") != "answered" or answer["degraded"]:
            sys.exit(f"{question!r} did not take the whole path: {answer}")
        session_id = answer["session_id"]
    return taken


def main() -> int:
    parser = rig.parser_for(__doc__)
    parser.add_argument("--count", type=int, default=40, help="how many questions are timed")
    options = parser.parse_args()
    book, questions = rig.book_and_questions(options.shared)
    script = [lambda turn: rig.four_claims(turn.spans)] * len(questions)
    with (
        FakeCohere(keep_requests=False) as cohere,
        FakeQdrant(keep_requests=False) as qdrant,
        FakeGemini(*script, keep_requests=False) as gemini,
        QuickTable(delay=_DYNAMODB_SECONDS, keep_requests=False) as table,
        rig.own_home(cohere.env, qdrant.env, gemini.env, table.env, _SETTINGS) as folder,
    ):
        rig.ingest(book)
        fakes = (cohere, qdrant, gemini)
        for fake in fakes:
            _slow_down(fake)
        # A pause in the fakes' process would be charged to the server.
        gc.freeze()
        with rig.server_in(folder) as server, httpx.Client(base_url=server.url, timeout=30, trust_env=False) as client:
            _milliseconds(client, questions[:1])
            opened = sum(fake.connections for fake in fakes)
            taken = _milliseconds(client, questions[1 : options.count + 1])
            opened = sum(fake.connections for fake in fakes) - opened
        lines = [json.loads(line) for line in server.log.read_text().splitlines() if line.startswith("{")][1:]
    steps = {step: [line["milliseconds"][step] for line in lines] for step in lines[0]["milliseconds"]}
    print(f"{len(taken)} warm answers: median {rig.percentile(taken, 50):.0f} ms")
    print("median in the server:", ", ".join(f"{step} {rig.percentile(ms, 50):.0f}" for step, ms in steps.items()))
    calls = map(sum, zip(*(steps[step] for step in ("embed", "search", "rerank", "generate")), strict=True))
    ratios = [whole / four for whole, four in zip(taken, calls, strict=True)]
    print(f"against each request's own four calls, with their SDKs' time: p95 {rig.percentile(ratios, 95):.3f} x")
    slow, chain = rig.percentile(taken, 95), sum(_SECONDS.values()) * 1000
    return rig.verdict(
        (
            f"p95 {slow / chain:.3f} x the {chain:.0f} ms chain",
            f"at most {_TARGET_RATIO}",
            slow / chain <= _TARGET_RATIO,
        ),
        (f"p95 {slow:.0f} ms", f"under {_TARGET_MS}", slow < _TARGET_MS),
        (f"{opened} new connections to Cohere, Qdrant and Gemini", "0", opened == 0),
    )


if __name__ == "__main__":
    sys.exit(main())
