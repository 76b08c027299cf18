from types import SimpleNamespace

import pytest

from askbook.publishing import steps
from askbook.wiring import stores
from tests.publishing.memory_index import MemoryIndex
from tests.publishing.support import make_ports, write_book


@pytest.fixture
def ports():
    return make_ports()


@pytest.fixture
def memory_index(monkeypatch):
    index = MemoryIndex()
    monkeypatch.setattr(stores, "index", lambda *arguments: index)


@pytest.fixture
def book(tmp_path):
    return write_book(tmp_path / "book")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the retry loop would have slept."""
    slept = []
    monkeypatch.setattr(steps, "time", SimpleNamespace(sleep=slept.append))
    return slept
