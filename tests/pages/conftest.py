from contextlib import ExitStack

import httpx
import pytest

from askbook.api.server import make_app
from askbook.publishing.pipeline import publish
from tests.api.serving import serving
from tests.publishing.support import make_ports, write


@pytest.fixture
def published(tmp_path):
    """Publishes some files, serves them, and gives a client."""
    with ExitStack() as stack:

        def published(files):
            ports = make_ports()
            publish(write(tmp_path / "book", files), ports)
            url = stack.enter_context(serving(make_app(ports)))
            return stack.enter_context(httpx.Client(base_url=url, timeout=120))

        yield published
