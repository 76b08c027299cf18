"""A process that dies at any point leaves the live edition whole, and what it paid for is kept."""

import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from tests.publishing.support import chunks_of, documents_embedded, live_text, make_ports, pointer, write_book

WRITES = {"state": ("put", "replace"), "blobs": ("put", "delete"), "index": ("create", "upsert", "drop")}

KILLED_WHILE_EMBEDDING = """
import os, signal, sys
from askbook.publishing.pipeline import publish
from tests.publishing.support import make_ports

def die_after_one_batch(event):
    if event.activity == "embed" and event.done:
        os.kill(os.getpid(), signal.SIGKILL)

publish(sys.argv[1], make_ports(), progress=die_after_one_batch)
"""


class Killed(BaseException):
    pass


def dying_ports(home, writes_allowed):
    ports, made = make_ports(home=home), count()

    def mortal(write):
        def call(*arguments):
            if next(made) >= writes_allowed:
                raise Killed
            return write(*arguments)

        return call

    for name, methods in WRITES.items():
        store = getattr(ports, name)
        for method in methods:
            setattr(store, method, mortal(getattr(store, method)))
    return ports


def test_death_before_any_write_leaves_a_whole_edition_and_the_next_run_finishes(ports, book, home, tmp_path):
    for limit in ("9 A", "5 A"):
        publish(write_book(book, limit=limit), ports)
    write_book(book, pages=5, limit="2 A")
    outcomes = []

    for writes_allowed in count():
        copy = shutil.copytree(home, tmp_path / f"home{writes_allowed}")
        try:
            publish(book, dying_ports(copy, writes_allowed))
            break
        except Killed:
            after = make_ports(home=copy)
        is_new = "2 A" in live_text(after)
        assert len(chunks_of(after, pointer(after).live)) == (10 if is_new else 8)
        assert len(chunks_of(after, pointer(after).previous)) == 8
        assert not is_new or overview(after).last_publish.status == "published"
        report = publish(book, after)
        outcomes.append((report.status, report.embedded))
        assert "5 A" in chunks_of(after, pointer(after).previous)[0].text
        assert len(after.index.collections()) == 2

    assert list(dict.fromkeys(outcomes)) == [("published", 3), ("published", 0), ("unchanged", 0)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_real_kill_keeps_the_batches_that_were_paid_for(ports, book):
    publish(book, ports)
    write_book(book, pages=154)

    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_EMBEDDING, book], cwd=Path(__file__).parents[2])

    assert killed.returncode == -signal.SIGKILL
    assert len(chunks_of(ports, pointer(ports).live)) == 8
    last = overview(ports).last_publish
    assert (last.status, last.stage) == ("running", "embed")
    assert publish(book, ports).chunks == len(documents_embedded(ports)) + 256 == 308
