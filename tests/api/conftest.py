import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from askbook import quotas
from askbook.api.server import make_app
from askbook.settings import Settings
from askbook.wiring import Wiring
from tests.api.serving import serving
from tests.api.stage import events_in, keyless_ports, publish_book
from tests.fakes.aws import FakeAws
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.qdrant import FakeQdrant
from tests.fakes.services import use


class Client(httpx.Client):
    def ask(self, question, **fields):
        """The answer, which must come with a 200."""
        reply = self.post("/ask", json={"question": question, **fields})
        assert reply.status_code == 200, reply.text
        return reply.json()

    def events(self, question, **fields):
        """Yields the name and data of each event as it comes. Closing it hangs up."""
        asked = {"json": {"question": question, **fields}, "headers": {"Accept": "text/event-stream"}}
        with self.stream("POST", "/ask", **asked) as reply:
            assert reply.headers["Content-Type"].startswith("text/event-stream"), reply.read()
            yield from events_in(reply.iter_lines())


@pytest.fixture
def serve():
    """Publishes the book to some ports, serves them on loopback, and returns a client."""
    with ExitStack() as stack:

        def start(ports, published=True, public=False):
            if published:
                publish_book(ports)
            # The host only chooses the defaults; the socket is always on loopback.
            app = make_app(ports, "book.example" if public else "127.0.0.1")
            url = stack.enter_context(serving(app, ports.settings.trusted_proxies))
            limits = httpx.Limits(max_connections=None)
            return stack.enter_context(Client(base_url=url, timeout=60, limits=limits, verify=False, trust_env=False))

        yield start


@pytest.fixture
def api(serve):
    return serve(keyless_ports())


@pytest.fixture
def windows(monkeypatch):
    """Stops the counters' clock, so that no test straddles a minute or midnight. Add to `seconds` to move it on."""

    class Clock:
        seconds = (time.time() // quotas.DAY + 1) * quotas.DAY + 20

        def time(self):
            return self.seconds

    monkeypatch.setattr(quotas, "time", clock := Clock())
    return clock


@pytest.fixture
def fakes(monkeypatch):
    """Cohere, Gemini and Qdrant on loopback, named in the environment."""
    with FakeCohere() as cohere, FakeGemini() as gemini, FakeQdrant() as qdrant:
        use(monkeypatch, cohere, gemini, qdrant)
        yield SimpleNamespace(cohere=cohere, gemini=gemini, qdrant=qdrant)


@pytest.fixture
def keyed(fakes, serve):
    """Serves the book through the real SDKs and the fakes, with some settings."""

    def start(**settings):
        api = serve(Wiring(Settings(cache_hours=0, **settings)))
        assert api.get("/health").status_code == 200
        for fake in vars(fakes).values():
            fake.requests.clear()
        return api

    return start


@pytest.fixture(params=["sqlite", "dynamodb"])
def either_state(request, monkeypatch):
    """Runs a test on the laptop's stores, and again on AWS's."""
    if request.param == "sqlite":
        yield
        return
    with FakeAws() as aws:
        use(monkeypatch, **aws.new_stores())
        yield
