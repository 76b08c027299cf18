import pytest

from tests.crawling.support import FakeSite
from tests.publishing.conftest import ports, waits

__all__ = ["ports", "waits"]


@pytest.fixture
def site():
    with FakeSite() as fake:
        yield fake


@pytest.fixture
def other():
    """Another host, which no crawl may ever call."""
    with FakeSite() as fake:
        yield fake
    assert fake.log == []
