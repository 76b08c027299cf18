"""The CPU time of the built Query function's cold start, on a stack with only a Gemini key. Run `make build` first.

Each start is a new process under awslambdaric, from its first instruction to its first reply. Fakes stand in for AWS
and Gemini, and their time is not counted.
"""

import argparse
import json
import resource
import sys

from benchmarks.stack import meets
from tools.aws.artifacts import BUILD, copy_build_for_this_machine, from_build, from_source
from tools.aws.samples import publish_example
from tools.aws.stack import LocalStack, local_stack
from tools.aws.template import Tree

MOST_START_SECONDS = 1.0
MOST_ANSWER_SECONDS = 1.4


def cold_seconds(stack: LocalStack, method: str, path: str, body: Tree | None = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    reply = stack.request(method, path, body)
    stack.functions["QueryFunction"].stop()  # A child's time is counted when it ends.
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if reply["statusCode"] != 200 or (body and json.loads(reply["body"])["status"] != "answered"):
        sys.exit(f"A cold {path} failed: {reply['body']}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--source", action="store_true", help="run the source tree, which starts more slowly")
    options = parser.parse_args()
    if not options.source:
        if not BUILD.is_dir():
            sys.exit("Run `make build` first.")
        copy_build_for_this_machine()
    afresh = {"ASKBOOK_QUIET_SECONDS": "0", "ASKBOOK_CACHE_HOURS": "0"}
    with local_stack(from_source if options.source else from_build, afresh, keys=["GEMINI_API_KEY"]) as stack:
        publish_example(stack)
        question = {"question": "What is integral windup?"}
        start = min(cold_seconds(stack, "GET", "/widget.js") for _ in range(options.rounds))
        answer = min(cold_seconds(stack, "POST", "/ask", question) for _ in range(options.rounds))
    results = [
        meets(f"Cold start, least of {options.rounds}, CPU seconds", start, MOST_START_SECONDS),
        meets("With the first answer", answer, MOST_ANSWER_SECONDS),
    ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
