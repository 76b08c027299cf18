"""Check the output of `sam build`: its size, and that each function works with only what it is built with."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

from askbook.settings import Settings
from tests.aws.books import FORMATS, site, zipped
from tests.fakes.openai import CHAT_MODEL, EMBED_MODEL, FakeOpenAI
from tools.aws.artifacts import BUILD, bundles_of, copy_build_for_this_machine, from_build, lambda_python
from tools.aws.gateway import ORIGIN
from tools.aws.imports import own_modules
from tools.aws.launch import launches
from tools.aws.samples import run_event, sample_events, seed, succeeded
from tools.aws.stack import LocalStack, local_stack
from tools.aws.template import Template

Finding = tuple[bool, str]

MOST_MIB = 225

_AFRESH = {"ASKBOOK_QUIET_SECONDS": "0", "ASKBOOK_CACHE_HOURS": "0"}
_GEMINI_EMBEDDER = Settings.model_fields["gemini_embed_model"].default
_OPENAI = {"OpenAiModel": CHAT_MODEL, "OpenAiEmbedModel": EMBED_MODEL}
_PLAIN, _FULLEST = Template("check", AllowedOrigins=ORIGIN), Template("check", AllowedOrigins=ORIGIN, **_OPENAI)
_FUNCTIONS = _PLAIN.of_type("AWS::Serverless::Function")


def sizes() -> Iterator[Finding]:
    for function in _FUNCTIONS:
        least, most = _unpacked_mib(_PLAIN, function), _unpacked_mib(_FULLEST, function)
        yield most <= MOST_MIB, f"{function}: {least:.0f} MiB, and {most:.0f} with OpenAI (at most {MOST_MIB})"


def imports() -> Iterator[Finding]:
    """Pruning may take a file that a package needs, which reading our own source would not show."""
    for function in _FUNCTIONS:
        modules, path = own_modules(function), from_build(_FULLEST, function).path
        command = [lambda_python(), "-S", "-B", "-P", "-c", f"import {', '.join(modules)}"]
        environment = {"PYTHONPATH": ":".join(map(str, path)), "LAMBDA_TASK_ROOT": str(path[0])}
        ran = subprocess.run(command, env=environment, capture_output=True, text=True)
        failure = ran.stderr if ran.returncode else ""
        yield not ran.returncode, f"{function} imports all {len(modules)} modules that it can reach. {failure}".strip()


def one_key_stack() -> Iterator[Finding]:
    listing_imports = _AFRESH | {"PYTHONPROFILEIMPORTTIME": "1"}
    with local_stack(from_build, listing_imports, keys=["GEMINI_API_KEY"], MemorySize="512") as stack:
        seed(stack)
        results = {event.name: run_event(stack, event, embedder=_GEMINI_EMBEDDER) for event in sample_events()}
        failed = {name: result.payload for name, result in results.items() if not succeeded(result)}
        yield not failed, f"{len(sample_events())} events run with only a Gemini key; failed: {failed}"
        stack.settle()
        ended = {execution["status"] for execution in stack.executions()}
        yield ended == {"SUCCEEDED"}, f"The runs that they started: {sorted(ended)}"
        loaded = set(re.findall(r"\| +(cohere|qdrant_client|qdrant_edge)$", stack.logs(), re.MULTILINE))
        yield loaded == {"qdrant_edge"}, f"Of Cohere and the two Qdrants, it loads only {sorted(loaded)}"
        yield from launches(stack)
        yield from _faults(stack)


def openai_stack() -> Iterator[Finding]:
    with FakeOpenAI() as openai, site() as url:
        endpoint = openai.env["OPENAI_BASE_URL"]
        with local_stack(from_build, _AFRESH, OpenAiBaseUrl=endpoint, SiteUrl=url, **_OPENAI) as stack:
            stack.store_keys(openai.env)
            stack.fire("CrawlRule")
            yield stack.settle()["status"] == "SUCCEEDED", "A site is crawled, and embedded through OpenAI"
            stack.upload("books/formats.zip", zipped(FORMATS))
            yield stack.settle()["status"] == "SUCCEEDED", "A zip of every format is published"
            found = json.loads(stack.request("POST", "/search", {"query": "fuse", "k": 20, "book": "formats"})["body"])
            paths = {passage["path"].partition("/")[0] for passage in found.get("passages", ())}
            yield paths >= FORMATS.keys(), f"Each format is searchable: {', '.join(sorted(paths))}"
            sheet = json.loads(stack.request("GET", "/read/ankle.pdf?book=formats&sheet=1")["body"])
            yield bool(sheet.get("picture") and sheet.get("words")), "A PDF's printed page is drawn"
            stack.gemini.inject("server_error")
            answer = json.loads(
                stack.request("POST", "/ask", {"question": "What is the wrist fuse rated?", "book": "formats"})["body"]
            )
            yield answer.get("status") == "answered", "OpenAI answers while Gemini is down"
            yield from _faults(stack)


def _unpacked_mib(template: Template, function: str) -> float:
    files = [file for bundle in bundles_of(template, function) for file in (BUILD / bundle).rglob("*")]
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


def _faults(stack: LocalStack) -> Iterator[Finding]:
    yield not stack.cloud.denied, f"AWS calls outside the policies: {stack.cloud.denied}"
    missing = set(re.findall(r"No module named \S+", stack.logs()))
    yield not missing, f"Failed imports in the logs: {sorted(missing)}"


def report(findings: Iterable[Finding]) -> int:
    """Print each as it comes, and return the exit status."""
    missed = False
    for passed, finding in findings:
        print(f"{'ok  ' if passed else 'MISS'} {finding}", flush=True)
        missed |= not passed
    return int(missed)


def main() -> int:
    copy_build_for_this_machine()
    return report(chain(sizes(), imports(), one_key_stack(), openai_stack()))


if __name__ == "__main__":
    sys.exit(main())
