import pytest

from tests.aws.forking import forked_stack
from tests.aws.support import Author


@pytest.fixture(scope="module")
def parameters():
    return {}


@pytest.fixture(scope="module")
def running_stack(parameters):
    with forked_stack(variables={"ASKBOOK_QUIET_SECONDS": "1"}, **parameters) as stack:
        yield stack


@pytest.fixture
def stack(running_stack, monkeypatch):
    """Shared by a module. After each test, every AWS call must have been allowed and no key may be in a log."""
    stack, fakes = running_stack, (running_stack.cohere, running_stack.gemini, running_stack.qdrant)
    monkeypatch.setenv("AWS_ENDPOINT_URL", stack.cloud.url)
    monkeypatch.setattr("boto3.DEFAULT_SESSION", stack.cloud.session)
    monkeypatch.setattr("askbook.cli.publish.POLL_SECONDS", 0.2)
    stack.cloud.backoffs.clear()
    yield stack
    for fake in fakes:
        fake.heal()
    denied, stack.cloud.denied[:] = list(stack.cloud.denied), []
    assert denied == []
    assert not [fake.key for fake in fakes if fake.key and fake.key in stack.logs()]


@pytest.fixture
def author(stack):
    return Author(stack)
