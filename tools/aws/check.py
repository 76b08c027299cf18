"""Check the output of `sam build`: its budgets, and that each function works with only what it is built with."""

import json
import re
import sys
from collections.abc import Iterator

from tests.aws.books import FORMATS, site, zipped
from tests.fakes.openai import CHAT_MODEL, EMBED_MODEL, FakeOpenAI
from tools.aws.artifacts import copy_build_for_this_machine, from_build
from tools.aws.budgets import MOST_COLD_START_RATIO, MOST_MIB, cold_start_seconds, unpacked_mib
from tools.aws.gateway import ORIGIN
from tools.aws.samples import run_event, sample_events, seed, succeeded
from tools.aws.stack import LocalStack, local_stack
from tools.aws.template import Template

Finding = tuple[bool, str]

_AFRESH = {"ASKBOOK_QUIET_SECONDS": "0", "ASKBOOK_CACHE_HOURS": "0"}
_OPENAI = {"OpenAiModel": CHAT_MODEL, "OpenAiEmbedModel": EMBED_MODEL}


def sizes() -> Iterator[Finding]:
    plain, fullest = Template("sizes", AllowedOrigins=ORIGIN), Template("sizes", AllowedOrigins=ORIGIN, **_OPENAI)
    for function in plain.of_type("AWS::Serverless::Function"):
        least, most = unpacked_mib(plain, function), unpacked_mib(fullest, function)
        yield most <= MOST_MIB, f"{function}: {least:.0f} MiB, and {most:.0f} with OpenAI (at most {MOST_MIB})"


def default_stack() -> Iterator[Finding]:
    with local_stack(from_build, _AFRESH) as stack:
        seed(stack)
        failed = [event.name for event in sample_events() if not succeeded(run_event(stack, event))]
        yield not failed, f"{len(sample_events())} events run under awslambdaric; failed: {failed}"
        stack.settle()
        ended = {execution["status"] for execution in stack.executions()}
        yield ended == {"SUCCEEDED"}, f"The runs that they started: {sorted(ended)}"
        seconds = cold_start_seconds(stack)
        ratio = seconds["start"] / seconds["sdks"]
        yield (
            ratio <= MOST_COLD_START_RATIO,
            f"Cold start: {seconds['start']:.2f} CPU s, {ratio:.2f} of the {seconds['sdks']:.2f} s that importing the "
            f"SDKs takes without bytecode (at most {MOST_COLD_START_RATIO}); {seconds['answer']:.2f} s with an answer",
        )
        yield from _faults(stack)


def openai_stack() -> Iterator[Finding]:
    with FakeOpenAI() as openai, site() as url:
        endpoint = openai.env["OPENAI_BASE_URL"]
        with local_stack(from_build, _AFRESH, OpenAiBaseUrl=endpoint, SiteUrl=url, **_OPENAI) as stack:
            stack.store_keys(openai.env)
            stack.fire("CrawlRule")
            yield stack.settle()["status"] == "SUCCEEDED", "A site is crawled, and embedded through OpenAI"
            stack.upload("uploads/book.zip", zipped(FORMATS))
            yield stack.settle()["status"] == "SUCCEEDED", "A zip of every format is published"
            found = json.loads(stack.request("POST", "/search", {"query": "fuse", "k": 20})["body"])
            paths = {passage["path"].partition("/")[0] for passage in found.get("passages", ())}
            yield paths >= FORMATS.keys(), f"Each format is searchable: {', '.join(sorted(paths))}"
            stack.gemini.inject("server_error")
            answer = json.loads(stack.request("POST", "/ask", {"question": "What is the wrist fuse rated?"})["body"])
            yield answer.get("status") == "answered", "OpenAI answers while Gemini is down"
            yield from _faults(stack)


def _faults(stack: LocalStack) -> Iterator[Finding]:
    yield not stack.cloud.denied, f"AWS calls outside the policies: {stack.cloud.denied}"
    missing = set(re.findall(r"No module named \S+", stack.logs()))
    yield not missing, f"Failed imports in the logs: {sorted(missing)}"


def main() -> int:
    copy_build_for_this_machine()
    missed = False
    for check in (sizes, default_stack, openai_stack):
        for passed, finding in check():
            print(f"{'ok  ' if passed else 'MISS'} {finding}", flush=True)
            missed |= not passed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
