import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from askbook.cli.main import main
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.qdrant import FakeQdrant
from tests.publishing.support import write_book


@pytest.fixture
def book(tmp_path):
    return str(write_book(tmp_path / "book", pages=2))


@pytest.fixture
def fakes():
    with ExitStack() as running:
        kinds = {"cohere": FakeCohere, "gemini": FakeGemini, "qdrant": FakeQdrant}
        yield SimpleNamespace(**{name: running.enter_context(kind()) for name, kind in kinds.items()})


@pytest.fixture
def doctor():
    """Runs the command, checks its exit status, and gives each part's "status: detail"."""

    def run(*arguments):
        result = CliRunner().invoke(main, ["doctor", "--json", *arguments], catch_exceptions=False)
        report = json.loads(result.stdout)
        failed = [check["part"] for check in report["checks"] if check["status"] == "failed"]
        assert (result.exit_code, report["healthy"]) == ((1, False) if failed else (0, True))
        assert "-key-0123" not in result.output
        said = {check["part"]: f"{check['status']}: {check['detail']}" for check in report["checks"]}
        return SimpleNamespace(failed=failed, said=said)

    return run
