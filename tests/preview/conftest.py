import threading
from contextlib import contextmanager
from queue import Queue

import pytest

from askbook.api import server
from askbook.cli.main import main
from tests.api.serving import serving
from tests.fakes.models import HashEmbedder, OverlapReranker


@pytest.fixture
def serve(monkeypatch):
    """Runs `askbook serve` on a thread, with instant models, and yields its address."""
    monkeypatch.setattr("askbook.adapters.providers.local.search.LocalEmbedder", HashEmbedder)
    monkeypatch.setattr("askbook.adapters.providers.local.search.LocalReranker", OverlapReranker)

    @contextmanager
    def serve(*arguments):
        addresses, done = Queue(), threading.Event()

        def run(ports, host, _, fallback, __):
            with serving(server.make_app(ports, host, fallback)) as url:
                addresses.put(url)
                done.wait()

        def command():
            try:
                main(["serve", *map(str, arguments)], standalone_mode=False)
            finally:
                addresses.put(None)

        monkeypatch.setattr(server, "run", run)
        thread = threading.Thread(target=command)
        thread.start()
        try:
            url = addresses.get()
            assert url, "the command failed"
            yield url
        finally:
            done.set()
            thread.join()

    return serve
