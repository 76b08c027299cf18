"""The size of each built function, and the cost of the query function's cold start."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.aws.artifacts import BUILD, LOCAL, bundles_of, lambda_python
from tools.aws.bundles import import_root
from tools.aws.stack import LocalStack
from tools.aws.template import Template

MOST_MIB = 225
MOST_COLD_START_RATIO = 0.5

_IMPORT_SDKS = """
import boto3, pydantic_settings, qdrant_client, google.genai
from aws_lambda_powertools import Logger, Metrics, Tracer
from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
import aws_xray_sdk.core
from cohere import ClientV2
"""


def unpacked_mib(template: Template, function: str) -> float:
    files = [file for bundle in bundles_of(template, function) for file in (BUILD / bundle).rglob("*")]
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


def cold_start_seconds(stack: LocalStack, rounds: int = 3) -> dict[str, float]:
    """The least CPU time, over alternating rounds, of each kind of start."""
    query, bundles = stack.functions["QueryFunction"], bundles_of(stack.template, "QueryFunction")
    query.stop()

    def start(method: str, path: str, body: dict[str, str] | None = None) -> None:
        reply = stack.request(method, path, body)
        query.stop()
        if reply["statusCode"] != 200 or (body and json.loads(reply["body"])["status"] != "answered"):
            raise RuntimeError(f"A cold {path} failed: {reply['body']}")

    with tempfile.TemporaryDirectory(dir=LOCAL) as scratch:
        for bundle in bundles:
            without_bytecode = shutil.ignore_patterns("__pycache__")
            shutil.copytree(LOCAL / bundle, Path(scratch, bundle), copy_function=os.link, ignore=without_bytecode)
        starts: dict[str, Callable[[], None]] = {
            "sdks": lambda: _import_sdks([import_root(bundle, Path(scratch, bundle)) for bundle in bundles]),
            "start": lambda: start("GET", "/widget.js"),
            "answer": lambda: start("POST", "/ask", {"question": "What is integral windup?"}),
        }
        times = [{name: _children_cpu(run) for name, run in starts.items()} for _ in range(rounds)]
    return {name: min(measured[name] for measured in times) for name in starts}


def _import_sdks(path: Sequence[Path]) -> None:
    environment = {"PYTHONPATH": ":".join(map(str, path)), "LAMBDA_TASK_ROOT": str(path[0])}
    subprocess.run([lambda_python(), "-S", "-B", "-c", _IMPORT_SDKS], env=environment, check=True)


def _children_cpu(run: Callable[[], None]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
