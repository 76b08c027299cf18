"""Questions through a real language model: `python -m benchmarks.real_model`.

It takes any OpenAI-compatible endpoint, from OPENAI_BASE_URL, ASKBOOK_OPENAI_MODEL and OPENAI_API_KEY. Search and the
check of meaning are local. Each claim is printed above its quotes, since only a reader can judge the check itself.
"""

import os
import sys
from collections import Counter
from statistics import median

from askbook.evaluation.cases import Case
from askbook.evaluation.questions import read_questions
from askbook.models.answers import Answer, ClaimCounts
from askbook.publishing.pipeline import publish
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from askbook.serving.trace import Trace
from askbook.settings import load_settings
from askbook.wiring import Wiring
from benchmarks import serving_rig as rig

_ENDPOINT = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "ASKBOOK_OPENAI_MODEL")
# A model on two cores takes a hundred times as long as a hosted one.
_PATIENCE = {"ASKBOOK_MODEL_TIMEOUT": "600", "ASKBOOK_REQUEST_DEADLINE": "1500", "ASKBOOK_CACHE_HOURS": "0"}


def _ask(assistant: Assistant, case: Case) -> Answer:
    answer = assistant.ask(AskRequest(question=case.question, selected_text=case.selected_text, page_url=case.page_url))
    print(f"\n> {case.question}\n{answer.status}{'' if case.answerable else ' (the book has no answer)'}")
    quotes = {citation.n: citation.quote for citation in answer.citations}
    for claim in answer.claims if answer.status == "answered" else ():
        print(
            f"  {claim.support}: {claim.text}", *(f"    {quotes[n]!r}" for n in claim.citations), sep="\n", flush=True
        )
    return answer


def main() -> int:
    parser = rig.book_parser(__doc__)
    parser.add_argument("--count", type=int, default=20, help="how many questions, spread evenly through the file")
    options = parser.parse_args()
    endpoint = {name: os.environ[name] for name in _ENDPOINT if name in os.environ}
    if "ASKBOOK_OPENAI_MODEL" not in endpoint:
        sys.exit("Set ASKBOOK_OPENAI_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY.")
    cases = [case for case in read_questions(options.questions) if not case.history]
    cases = [cases[n * len(cases) // options.count] for n in range(options.count)] if cases[options.count :] else cases
    traces: list[Trace] = []
    with rig.own_home(endpoint, _PATIENCE):
        ports = Wiring(load_settings())
        publish(options.book, ports, base_url=rig.BASE_URL)
        assistant = Assistant(ports, observe=traces.append)
        answers = [_ask(assistant, case) for case in cases]
    for answerable, kind in ((True, "answerable"), (False, "unanswerable")):
        statuses = Counter(a.status for a, case in zip(answers, cases, strict=True) if case.answerable == answerable)
        print(f"\n{kind}: {dict(statuses)}", end="")
    print(f"\nclaims: {sum((trace.claims for trace in traces if trace.claims), ClaimCounts())}")
    print(f"median {median(trace.milliseconds['total'] for trace in traces) / 1000:.1f} s")
    faults = Counter(fault for trace in traces for fault in trace.faults.values())
    most = len(cases) // 10
    return rig.verdict(
        (f"{faults.total()} steps failed {dict(faults) or ''}", f"at most {most}", faults.total() <= most)
    )


if __name__ == "__main__":
    sys.exit(main())
