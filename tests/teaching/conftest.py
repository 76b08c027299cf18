import pytest

from tests.api.conftest import serve, windows
from tests.api.stage import keyless_ports
from tests.teaching.support import Course
from tests.widget.conftest import browser, device, page

__all__ = ["browser", "device", "page", "serve", "windows"]


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def course(serve, settings, monkeypatch):
    """An empty book. Students see each new edition at once."""
    monkeypatch.setattr("askbook.serving.live.POINTER_SECONDS", 0)
    ports = keyless_ports(**settings)
    return Course(serve(ports, published=False), ports)
