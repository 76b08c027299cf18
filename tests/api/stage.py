"""A three-page book, ports that answer at once, and stores that can be made to fail."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from askbook.publishing.pipeline import publish
from askbook.settings import Settings
from askbook.wiring import Wiring
from tests.fakes.judge import is_for_judge
from tests.fakes.models import HashEmbedder, OverlapReranker, ScriptedGenerator

BASE_URL = "https://book.example/"
FUSE = "What is the rating of the wrist fuse?"
PID = "What is a PID loop?"
RATING = "The wrist fuse has a rating of 3 A."
STALL = "It blows when the gripper stalls."
BREAD = "How do I bake sourdough bread?"

_PAGES = {
    "01-power.md": """# Chapter 1: Power

## 1.1 Fuses

The wrist fuse has a rating of {fuse}. It blows when the gripper stalls.

## 1.2 Batteries

The battery pack holds six lithium cells. A full charge takes two hours.
""",
    "02-control.md": """# Chapter 2: Control

## 2.1 PID loops

A PID loop is a controller that steers a motor by its present, past and predicted error.

## 2.2 Tuning

To tune a PID loop, raise the proportional gain until the joint oscillates, then halve it.
""",
    "03-models.md": """# Chapter 3: Models

## 3.1 URDF

URDF is an XML format that lists the links and joints of a robot. Meshes give each link its shape.
""",
}


def write_book(folder, fuse="3 A"):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in _PAGES.items():
        (folder / name).write_text(text.format(fuse=fuse))
    return folder


def publish_book(ports, fuse="3 A"):
    publish(str(write_book(ports.settings.home.parent / "book", fuse)), ports, base_url=BASE_URL)


def keyless_ports(**settings):
    return Wiring(Settings(**settings), embedder=HashEmbedder(), reranker=OverlapReranker())


def paid_ports(*script, **settings):
    """In-process models that count as paid. The generator plays `script`, and then cites its first span."""
    return Wiring(
        Settings(cohere_api_key="cohere-secret", **settings),
        embedder=HashEmbedder("cohere", "embed-english-v3.0"),
        reranker=OverlapReranker("cohere", "rerank-v5.0-fast"),
        generators=(ScriptedGenerator(*script),),
    )


def paid_calls(ports):
    """How many queries were embedded, reranked and answered."""
    embeds = sum(kind == "search_query" for kind, _ in ports.embedder.batches)
    return embeds, len(ports.reranker.queries), len(written(ports))


def written(ports):
    """The prompts that the writer was sent, without the judge's."""
    prompts = ports.generators[0].prompts
    return [prompt for prompt in prompts if not is_for_judge(getattr(prompt.messages[-1], "text", ""))]


def at_once(count, work):
    """Call `work(n)` on `count` threads that all start together."""
    start = threading.Barrier(count)

    def one(n):
        start.wait()
        return work(n)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(one, range(count)))


def event(method, path, body=None, address="192.0.2.1"):
    """What API Gateway would hand the query function."""
    return {
        "version": "2.0",
        "rawPath": path,
        "headers": {"content-type": "application/json"},
        "requestContext": {"stage": "$default", "http": {"method": method, "path": path, "sourceIp": address}},
        "body": json.dumps(body) if body else "",
        "isBase64Encoded": False,
    }


def events_in(lines):
    for line in lines:
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, json.loads(value)


def says(*claims):
    """A fake model's reply whose claims cite spans by their words, or by a number that the model made up."""

    def reply(turn):
        numbers = {words: number for number, words in turn.spans.items()}
        made = [{"text": text, "spans": [numbers.get(span, span) for span in spans]} for text, *spans in claims]
        return {"answerable": True, "claims": made}

    return reply


def logged(capsys):
    """The structured lines written since the last call."""
    return [json.loads(line) for line in capsys.readouterr().err.splitlines() if line.startswith("{")]


class Breakable:
    """Stands before a store. `fault` is called ahead of each call, with the method's name and first argument."""

    def __init__(self, store, most_at_once=1000):
        self._turns = threading.Semaphore(most_at_once)
        self._store = store
        self.fault = None

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            if self.fault:
                self.fault(name, arguments[0] if arguments else None)
            with self._turns:
                return getattr(self._store, name)(*arguments, **keywords)

        return call
