import pytest

from tests.evaluation.manual import write_manual
from tests.fakes.cohere import FakeCohere
from tests.fakes.models import HashEmbedder
from tests.fakes.services import use
from tests.publishing.conftest import waits
from tests.publishing.support import make_ports

__all__ = ["waits"]


@pytest.fixture
def manual(tmp_path):
    return write_manual(tmp_path / "manual")


@pytest.fixture
def ports():
    return make_ports(HashEmbedder())


@pytest.fixture
def cohere(monkeypatch):
    """Cohere on loopback, named in the environment."""
    with FakeCohere() as fake:
        use(monkeypatch, fake)
        yield fake
