"""Small books, and ports over real local stores with instant models."""

import random
import shutil
import threading
import time
import uuid
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from askbook.editions.files import load_outline
from askbook.editions.pointer import read_pointer
from askbook.models.vectors import Search
from askbook.publishing.local_source import open_path
from askbook.publishing.stages import clean
from askbook.publishing.stages.chunk import chunk
from askbook.publishing.stages.embed import embed
from askbook.publishing.stages.upsert import upsert
from askbook.publishing.start import TimedRequest, begin_newest
from askbook.settings import load_settings
from askbook.wiring import Wiring
from tests.fakes.models import HashEmbedder, OverlapReranker


def make_ports(embedder=None, **settings):
    return Wiring(
        load_settings(**settings), embedder=embedder or HashEmbedder(dimensions=32), reranker=OverlapReranker()
    )


def page(number, limit="5 A"):
    return (
        f"# Joint {number}\n\nThe current limit of joint {number} is {limit}.\n\n"
        f"## Gears of joint {number}\n\nIts gearbox has a ratio of {100 + number} to one.\n"
    )


def write_book(folder, pages=4, limit="5 A"):
    """Two chunks a page. Only the first page has the given limit."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number in range(pages):
        (folder / f"joint{number:03}.md").write_text(page(number, limit if number == 0 else "1 A"))
    return folder


def write(folder, files):
    """Replace the folder's contents with these texts."""
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def prose(seed, sentences=8):
    """English-like text that shares its words with another seed's, but no sentences."""
    draw = random.Random(seed)
    nouns = ["motor", "gear", "link", "cable", "frame", "sensor", "shaft", "brake", "clutch", "spring", "valve", "pump"]
    small = ["the", "of", "a", "is", "in", "and", "to", "that", "with", "for", "on", "by", "it", "as", "at", "or"]
    words = [*nouns, *(f"{noun}s" for noun in nouns), *small]
    return " ".join(" ".join(draw.choices(words, k=12)).capitalize() + "." for _ in range(sentences))


@contextmanager
def serving(folder):
    """The folder as a site on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def live_outline(ports):
    return {page.path: page for page in load_outline(ports.blobs, pointer(ports).live).pages}


def begin(ports, request):
    """As an event that comes at once does."""
    return begin_newest(ports, [TimedRequest(request, time.time(), uuid.uuid4().hex)])


def pointer(ports):
    return read_pointer(ports.state)


def chunks_of(ports, edition):
    """Everything in the edition's collection, in reading order."""
    (hits,) = ports.index.search(edition.collection, [Search([1.0] * edition.dimensions, 10_000)])
    return sorted((hit.chunk for hit in hits), key=lambda chunk: chunk.position)


def live_text(ports):
    return "\n".join(chunk.text for chunk in chunks_of(ports, pointer(ports).live))


def documents_embedded(ports):
    return [text for kind, texts in ports.embedder.batches if kind == "search_document" for text in texts]


def calls_of(job, run):
    """Make the state machine's calls one at a time, each record passing through JSON. Yields after each."""

    def open_source(source):
        return open_path(source, job.ports.settings)

    def repeat(stage, *arguments):
        nonlocal run
        while True:
            run = type(run).model_validate_json(stage(job, run, *arguments).model_dump_json())
            yield stage.__name__, run
            if not run.more:
                return

    yield from repeat(clean.plan, open_source)
    for batch in reversed(range(run.batches)):
        clean.read(job, run, batch, open_source)
        yield "read", run
    for stage in (chunk, embed, upsert):
        yield from repeat(stage)


def finish(calls):
    return list(calls)[-1][1]
