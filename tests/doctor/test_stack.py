"""`doctor --stack`, with the stack's stores and keys in moto."""

import uuid
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from askbook.adapters.aws.stack import Stack
from askbook.editions.pointer import change_pointer
from askbook.errors import Rejected
from askbook.publishing.pipeline import publish
from askbook.settings import load_settings
from askbook.wiring import Wiring
from tests.fakes.aws import FakeAws
from tests.fakes.loopback import FakeService, Response
from tests.fakes.qdrant import cloud_key
from tests.fakes.services import use


class Api(FakeService):
    def respond(self, request):
        return Response(200 if request.path == "/health" else 404, {})


@pytest.fixture(scope="module")
def aws():
    with FakeAws() as fake:
        yield fake


@pytest.fixture
def stack(aws, fakes, book, monkeypatch):
    stores, ssm, path = aws.new_stores(), aws.client("ssm"), f"/askbook/{uuid.uuid4().hex}"
    keys = {"COHERE_API_KEY": fakes.cohere.key, "GEMINI_API_KEY": fakes.gemini.key, "QDRANT_URL": fakes.qdrant.url}
    for name, value in keys.items():
        ssm.put_parameter(Name=f"{path}/{name}", Value=value, Type="SecureString")
    settings = {
        "secrets": path,
        "table": stores["ASKBOOK_TABLE"],
        "work_bucket": stores["ASKBOOK_WORK_BUCKET"],
        "cohere_url": fakes.cohere.url,
        "gemini_url": fakes.gemini.url,
        "allowed_origins": "https://book.example",
    }
    use(monkeypatch, aws)
    publish(book, ports := Wiring(load_settings(**settings)), base_url="https://Book.example:443/robots/")
    with Api() as api:
        monkeypatch.setattr(Stack, "outputs", {"ApiUrl": api.url})
        monkeypatch.setattr(Stack, "settings", lambda self: load_settings(**settings))
        yield SimpleNamespace(settings=settings, ports=ports, api=api, ssm=ssm, path=path)


def store(stack, **keys):
    for name, value in keys.items():
        stack.ssm.put_parameter(Name=f"{stack.path}/{name}", Value=value, Type="SecureString", Overwrite=True)


def test_a_healthy_stack_passes_every_check(doctor, stack):
    store(stack, ASKBOOK_ACCESS_CODE="robots-2027")
    said = doctor("--stack", "book").said
    assert said["sign-in"] == "ok: Readers need a class code."
    assert {"secrets", "generator", "edition", "last publish", "origins", "api"} < said.keys()
    assert {words.partition(":")[0] for words in said.values()} == {"ok"}


def test_the_stack_is_looked_up_once(doctor, stack, monkeypatch):
    opened, open_stack = [], Stack.__init__
    monkeypatch.setattr(Stack, "__init__", lambda self, name: opened.append(name) or open_stack(self, name))
    assert (doctor("--stack", "book").failed, opened) == ([], ["book"])


def test_a_missing_key_comes_with_the_command_that_stores_it(doctor, stack):
    stack.ssm.delete_parameters(Names=[f"{stack.path}/COHERE_API_KEY", f"{stack.path}/GEMINI_API_KEY"])
    report = doctor("--stack", "book")
    assert report.failed == ["secrets", "embedder", "reranker"]
    assert f"--name {stack.path}/GEMINI_API_KEY" in report.said["secrets"]
    assert f"set GEMINI_API_KEY in {stack.path}" in report.said["generator"]


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure")
@pytest.mark.parametrize(("days", "status"), [(10, "warning"), (80, "ok")])
def test_a_qdrant_key_says_when_it_will_expire(doctor, stack, days, status):
    expiry = datetime.now(UTC) + timedelta(days)
    store(stack, QDRANT_API_KEY=cloud_key(exp=int(expiry.timestamp())))
    said = doctor("--stack", "book").said["index"]
    assert said.startswith(status)
    assert f"QDRANT_API_KEY expires on {expiry:%Y-%m-%d}" in said


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure")
def test_a_qdrant_key_that_the_query_function_can_read_is_a_warning(doctor, stack):
    store(stack, QDRANT_API_KEY="write-key")
    assert doctor("--stack", "book").said["qdrant key"].startswith("warning: The query function can read")
    stack.settings["write_secrets"] = stack.path
    assert doctor("--stack", "book").said["qdrant key"].startswith("ok")


def test_the_books_own_site_must_be_allowed(doctor, stack):
    for origins, expected in [
        ("https://other.example", "failed: The book is at https://book.example,"),
        ("", "failed: No site"),
        ("*", "warning: Any site"),
    ]:
        stack.settings["allowed_origins"] = origins
        assert doctor("--stack", "book").said["origins"].startswith(expected)


def test_a_publish_that_failed_unseen_is_a_failure_with_its_cause(doctor, stack, fakes, book, tmp_path):
    (tmp_path / "book/new.md").write_text("# New\n\nThe wrist has a fuse of its own.\n")
    fakes.cohere.inject("bad_key", times=1)
    with pytest.raises(Rejected):
        publish(book, stack.ports)
    report = doctor("--stack", "book")
    assert report.failed == ["last publish"]
    assert "COHERE_API_KEY" in report.said["last publish"]


def test_a_pause_is_a_warning(doctor, stack):
    change_pointer(stack.ports.state, lambda pointer: pointer.model_copy(update={"paused": True}))
    assert doctor("--stack", "book").said["last publish"].startswith("warning: A rollback")


def test_a_failing_api_does_not_send_the_author_back_to_the_doctor(doctor, stack):
    stack.api.inject("bad_gateway")
    report = doctor("--stack", "book")
    assert report.failed == ["api"]
    assert "502" in report.said["api"]
    assert "doctor" not in report.said["api"]


def test_an_unknown_stack_is_the_only_finding(doctor, aws, monkeypatch):
    use(monkeypatch, aws)
    report = doctor("--stack", "mistyped")
    assert list(report.said) == report.failed == ["stack"]
    assert "mistyped in us-east-1" in report.said["stack"]
