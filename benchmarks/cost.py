"""What a question costs, from counted tokens and the listed prices: `python -m benchmarks.cost`.

The fakes count WordPiece tokens in what the real SDKs send. Gemini's own count will differ somewhat.
Each question takes one generation and one call to the judge.
"""

import sys
from statistics import mean

from askbook.models.answers import Mode
from askbook.publishing.pipeline import publish
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from askbook.serving.trace import Trace
from askbook.settings import load_settings
from askbook.wiring import Wiring
from benchmarks.serving_rig import BASE_URL, book_parser, first_questions, four_claims, own_home, verdict
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini

_TARGET = 0.005


def _costs(ports: Wiring, questions: list[str], mode: Mode) -> list[float]:
    """All in one session, so that nearly every prompt carries a full history."""
    traces: list[Trace] = []
    assistant, session_id = Assistant(ports, observe=traces.append), None
    for question in questions:
        answer = assistant.ask(AskRequest(question=question, session_id=session_id, mode=mode))
        if answer.status != "answered" or answer.degraded:
            sys.exit(f"{question!r} did not take the whole path: {traces[-1]}")
        session_id = answer.session_id
    costs = [trace["cost"] for trace in traces]
    sent, written = mean(r["input_tokens"] for r in traces), mean(r["output_tokens"] for r in traces)
    print(f"{mode}, {len(costs)} questions: mean ${mean(costs):.5f} for {sent:.0f} tokens in and {written:.0f} out")
    return costs


def main() -> int:
    options = book_parser(__doc__).parse_args()
    book, questions = options.book, first_questions(options.questions)
    script = [lambda turn: four_claims(turn.spans)] * len(questions) * 2
    with FakeCohere() as cohere, FakeGemini(*script) as gemini, own_home(cohere.env, gemini.env):
        ports = Wiring(load_settings(embed_per_minute=1_000_000))
        publish(book, ports, base_url=BASE_URL)
        usual = mean(_costs(ports, questions, "direct"))
        _costs(ports, questions, "agent")
    return verdict((f"mean of direct questions ${usual:.5f}", f"at most ${_TARGET}", usual <= _TARGET))


if __name__ == "__main__":
    sys.exit(main())
