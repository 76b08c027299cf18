"""These download the two local models on their first run."""

import math
import os
import socket
import subprocess
import sys

import pytest

from askbook.adapters.providers.local.search import LocalEmbedder, LocalReranker
from askbook.errors import TextTooLong

LOAD_BOTH = """
from askbook.adapters.providers.local.search import LocalEmbedder
from askbook.adapters.providers.local.search import LocalReranker
LocalEmbedder().load(), LocalReranker().load()
"""


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder()


def load_without_a_hub(**environment):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{not_listening.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        command = [sys.executable, "-c", LOAD_BOTH]
        return subprocess.run(command, env=os.environ | hub | environment, capture_output=True, text=True, timeout=120)


def test_a_paraphrase_is_nearer_than_another_subject(embedder):
    texts = ["How fast can the arm move?", "The manipulator's top speed is 2 m/s.", "Knead the dough."]
    question, near, far = embedder.embed(texts, "search_document", 10).vectors
    assert math.dist(question, near) < math.dist(question, far) - 0.2
    assert math.hypot(*question) == pytest.approx(1)


def test_a_vector_does_not_depend_on_its_batch(embedder):
    alone = embedder.embed(["The wrist turns."], "search_document", 10).vectors[0]
    batched = embedder.embed(["Other text " * 50, "The wrist turns."], "search_document", 10).vectors[1]
    assert batched == pytest.approx(alone, abs=1e-3)


def test_a_long_query_is_cut_but_a_long_document_is_refused(embedder):
    assert embedder.embed(["arm " * 300], "search_query", 10).tokens == 256
    with pytest.raises(TextTooLong):
        embedder.embed(["arm " * 300], "search_document", 10)


def test_the_reranker_prefers_the_passage_that_answers():
    passages = ["Knead the dough. " * 200, "The wrist fuse is rated at 3 amps.", "The wrist has a fuse."]
    unrelated, answer, on_topic = LocalReranker().rerank("How many amps is the wrist fuse?", passages, 10).scores
    assert unrelated < 0.001 < on_topic < answer
    assert answer > 0.99


def test_cached_models_need_no_network(embedder):
    embedder.load()
    LocalReranker().load()
    assert load_without_a_hub().returncode == 0


def test_no_network_and_no_cache_is_said_plainly(tmp_path):
    stderr = load_without_a_hub(HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path)).stderr
    assert (
        "no network connection to Hugging Face, and no cached copy of the model sentence-transformers/all-MiniLM-L6-v2"
        in stderr
    )
