from functools import partial

import pytest

from tests.fakes import services
from tests.fakes.aws import FakeAws
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.openai import FakeOpenAI
from tests.fakes.qdrant import FakeQdrant


@pytest.fixture
def use(monkeypatch):
    return partial(services.use, monkeypatch)


@pytest.fixture(scope="module")
def aws():
    with FakeAws() as fake:
        yield fake


@pytest.fixture
def cohere():
    with FakeCohere() as fake:
        yield fake


@pytest.fixture
def gemini():
    with FakeGemini() as fake:
        yield fake


@pytest.fixture
def openai():
    with FakeOpenAI() as fake:
        yield fake


@pytest.fixture
def qdrant():
    with FakeQdrant() as fake:
        yield fake
