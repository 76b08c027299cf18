"""What `benchmarks.publishing` runs in processes of their own, on the edition in ASKBOOK_HOME. Prints JSON."""

import json
import statistics
import sys
import time
from pathlib import Path

from askbook.editions import stored
from askbook.editions.pointer import live_edition
from askbook.models.book import Chunk
from askbook.models.editions import chunks_key
from askbook.wiring import Wiring, wiring_for


def load(ports: Wiring) -> dict[str, float]:
    """Download the models, so that no measured process does."""
    from askbook.serving.live import load_models

    load_models(ports)
    return {}


def embed(ports: Wiring) -> dict[str, float]:
    edition = live_edition(ports.state)
    assert edition is not None
    texts = list(dict.fromkeys(chunk.document for chunk in stored.load_all(ports.blobs, chunks_key(edition.id), Chunk)))
    size = ports.embedder_spec.batch
    for start in range(0, len(texts), size):
        ports.embedder.embed(texts[start : start + size], "search_document", 60)
    return {"embedded": len(texts)}


def ask(ports: Wiring, questions: str, count: str) -> dict[str, float]:
    """The first answer loads the index, and is left out."""
    from askbook.serving.assistant import Assistant
    from askbook.serving.requests import AskRequest
    from benchmarks.serving_rig import first_questions

    assistant, seconds = Assistant(ports), []
    for question in first_questions(Path(questions))[: int(count) + 1]:
        began = time.process_time()
        assistant.ask(AskRequest(question=question))
        seconds.append(time.process_time() - began)
    return {"median_cpu": statistics.median(seconds[1:])}


if __name__ == "__main__":
    part, *arguments = sys.argv[1:]
    ports = wiring_for(None)
    print(json.dumps(ask(ports, *arguments) if part == "ask" else {"load": load, "embed": embed}[part](ports)))
