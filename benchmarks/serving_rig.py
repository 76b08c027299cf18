"""What the benchmarks of the API share: a real book and its questions, a server, and the verdict."""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from askbook.api.server import listen
from askbook.evaluation.cases import read_questions

ASKBOOK = (sys.executable, "-m", "askbook")
BASE_URL = "https://book.example/"
EXAMPLE = Path(__file__).parents[1] / "examples/book"
EXAMPLE_QUESTIONS = EXAMPLE / "askbook-questions.yaml"
_OWN_PREFIXES = ("ASKBOOK_", "AWS_", "COHERE_", "CO_API_", "GEMINI_", "GOOGLE_", "OPENAI_", "QDRANT_")


class Server(NamedTuple):
    url: str
    pid: int
    log: Path


def book_parser(description: str | None) -> argparse.ArgumentParser:
    """For a benchmark that runs on any book."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--book", type=Path, default=EXAMPLE, help="a folder or file; by default the example book")
    parser.add_argument("--questions", type=Path, default=EXAMPLE_QUESTIONS, help="questions, as `askbook eval` reads")
    return parser


def first_questions(file: Path) -> list[str]:
    """The distinct questions that the book answers with no earlier turn."""
    return list(dict.fromkeys(case.question for case in read_questions(file) if case.in_scope and not case.history))


@contextmanager
def own_home(*environments: Mapping[str, str]) -> Iterator[Path]:
    """A scratch folder, and an environment with none of the user's keys or data."""
    for name in [name for name in os.environ if name.startswith(_OWN_PREFIXES)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ASKBOOK_HOME"] = f"{folder}/home"
        for environment in environments:
            os.environ.update(environment)
        yield Path(folder)


def ingest(book: Path) -> None:
    subprocess.run(
        [*ASKBOOK, "ingest", str(book), "--base-url", BASE_URL, "--json"], check=True, stdout=subprocess.DEVNULL
    )


@contextmanager
def server_in(folder: Path) -> Iterator[Server]:
    """`askbook serve` in a process of its own."""
    with listen("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    log = folder / "serve.log"
    with (
        log.open("w") as file,
        subprocess.Popen([*ASKBOOK, "serve", f"--port={port}"], stdout=file, stderr=file) as process,
    ):
        try:
            server = Server(f"http://127.0.0.1:{port}", process.pid, log)
            while not _is_listening(server.url):
                if process.poll() is not None:
                    sys.exit(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield server
        finally:
            process.terminate()


def _is_listening(url: str) -> bool:
    try:
        httpx.get(f"{url}/health", timeout=30, trust_env=False)
    except httpx.ConnectError:
        return False
    return True


def four_claims(spans: Mapping[int, str]) -> dict[str, Any]:
    """A reply as long as a thorough answer: four sentences shown, each reworded enough to need the verifier."""
    prose = [(number, text) for number, text in spans.items() if len(text.split()) >= 8 and text[0].isalpha()]
    longest = sorted(spans.items(), key=lambda span: len(span[1].split()), reverse=True)[:1]
    claims = [{"text": f"In short: {text}", "spans": [number]} for number, text in (prose or longest)[:4]]
    return {"answerable": True, "claims": claims, "searches": []}


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def verdict(*rows: tuple[str, str, bool]) -> int:
    """Print each figure beside its target, and return the exit status."""
    for figure, target, met in rows:
        print(f"{figure} (target: {target}) {'ok' if met else 'MISSED'}")
    return int(not all(met for _, _, met in rows))
