"""`askbook publish`, and `--stack` for the other commands."""

import json
import threading

import boto3
import pytest
from click.testing import CliRunner

from askbook.cli.main import main
from askbook.errors import ReaderLimited, RequestError, Unavailable
from askbook.wiring import open_stack
from tests.aws.books import book, zipped
from tests.aws.support import QUESTION, write
from tools.aws.gateway import ORIGIN
from tools.aws.samples import function_for, run_event, sample_events, seed, succeeded


@pytest.fixture(scope="module")
def parameters():
    return {"GitHubSubject": "repo:me/book:ref:refs/heads/main", "BaseUrl": f"{ORIGIN}/"}


@pytest.fixture
def publish(author, tmp_path):
    return lambda files, *options: author.command("publish", write(tmp_path / "site", files), *options)


def test_every_sample_event_succeeds(stack):
    seed(stack)
    results = {event.name: run_event(stack, event) for event in sample_events()}
    assert {name: result for name, result in results.items() if not succeeded(result)} == {}
    assert set(map(function_for, sample_events())) == set(stack.functions)
    stack.settle()
    assert {execution["status"] for execution in stack.executions()} == {"SUCCEEDED"}


def test_githubs_role_is_enough_to_publish(stack, author, publish, monkeypatch):
    monkeypatch.setattr("boto3.DEFAULT_SESSION", boto3.Session("PublisherRole", "secret"))
    nested = {f"part/{path}": data for path, data in book("3 A").items()}
    result = publish(
        nested | {"part/photo.png": b"\0" * 100, "askbook.toml": b'exclude = ["*.png"]'}, "--force", "--json"
    )
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["status"] == "published"
    assert any(holder == "PublisherRole" for holder, _ in stack.cloud.calls)
    assert stack.deliver() == []
    citation = author.ask()["citations"][0]
    assert citation["path"] == "part/wrist.md"
    assert citation["url"].startswith(f"{ORIGIN}/part/wrist")


def test_publish_fails_until_it_is_forced(author, publish, tmp_path):
    assert publish(book("4 A"), "--force").exit_code == 0
    for name in ("1.md", "2.md"):
        (tmp_path / "site" / name).unlink()
    refused = publish({})
    assert refused.exit_code == 1
    assert "did not go live" in refused.stderr
    assert "1.md" in refused.stderr
    forced = publish({}, "--force", "--base-url", "https://other.example/")
    assert (forced.exit_code, "Published edition" in forced.stdout) == (0, True)
    assert author.ask()["citations"][0]["url"].startswith("https://other.example/wrist")


def test_publish_fails_when_a_newer_request_takes_over(stack, publish, monkeypatch):
    clean, pending = stack.functions["CleanFunction"], [zipped(book("6 A"))]
    invoke = clean.invoke

    def overtake(event):
        while pending:
            stack.upload("uploads/book.zip", pending.pop())
            stack.deliver()
        return invoke(event)

    monkeypatch.setattr(clean, "invoke", overtake)
    result = publish(book("5 A"))
    stack.settle()
    assert (result.exit_code, "took over" in result.stderr) == (1, True)


def test_a_rollback_holds_until_an_explicit_publish(stack, author, publish):
    publish(book("7 A"))
    publish(book("8 A"))
    assert author.command("rollback").exit_code == 0
    executions = len(stack.executions())
    author.copy(book("9 A"))
    assert len(stack.executions()) == executions
    assert "7 A" in author.ask()["answer"]
    assert publish(book("9 A")).exit_code == 0
    assert not author.status()["paused"]


def test_the_other_commands_use_the_stack_and_not_this_shells_settings(author, publish, tmp_path, monkeypatch):
    publish(book("10 A"))
    monkeypatch.setenv("COHERE_API_KEY", "a-key-for-something-else")
    monkeypatch.setenv("ASKBOOK_EMBEDDER", "local")
    questions = write(tmp_path, {"questions.yaml": f"- question: {QUESTION}\n  contains: 10 A\n".encode()})
    for arguments, expected in [
        (("ask", QUESTION), "10 A"),
        (("search", "fuse"), "10 A"),
        (("eval", questions / "questions.yaml"), "100"),
        (("insights",), "question"),
        (("doctor",), "Qdrant"),
    ]:
        result = author.command(*arguments)
        assert (result.exit_code, expected in result.stdout) == (0, True), result.output


def test_settings_of_every_shape_come_from_the_stack(stack, monkeypatch):
    added = {"ASKBOOK_EXCLUDE": "a/,b/", "ASKBOOK_PRICES": '{"m": [1, 2]}', "ASKBOOK_RERANK": "false"}
    query = stack.functions["QueryFunction"]
    monkeypatch.setattr(query, "variables", query.variables | added)
    settings = open_stack(stack.template.stack).settings()
    assert (settings.exclude, settings.prices, settings.rerank) == (("a/", "b/"), {"m": (1, 2)}, False)


def test_the_apis_refusals_become_errors_with_their_cause(stack):
    deployed = open_stack(stack.template.stack)
    with pytest.raises(RequestError, match="question"):
        deployed.call("POST", "/ask", {"question": ""})
    stack.qdrant.inject("server_error")
    with pytest.raises(Unavailable, match="doctor --stack"):
        deployed.call("POST", "/search", {"query": "fuse"})


def test_readers_are_limited_by_default(stack):
    deployed = open_stack(stack.template.stack)
    feedback = {"answer_id": "00000000-0000-4000-8000-000000000000", "helpful": True}
    with pytest.raises(ReaderLimited) as refusal:
        # Enough to fill a whole minute's allowance even if a new minute begins meanwhile.
        for _ in range(125):
            deployed.call("POST", "/feedback", feedback)
    assert 1 <= refusal.value.retry_after <= 60


@pytest.mark.parametrize(("files", "words"), [(None, "no folder"), ({"photo.png": b"x"}, "is empty")])
def test_a_wrong_folder_starts_nothing(stack, publish, files, words):
    executions = len(stack.executions())
    result = publish(files or {})
    assert (result.exit_code, words in result.stderr) == (1, True), result.output
    assert len(stack.executions()) == executions


def test_a_file_that_cannot_be_uploaded_is_named(publish, tmp_path):
    (write(tmp_path / "site", book("3 A")) / "gone.md").symlink_to("nowhere.md")
    result = publish({})
    assert (result.exit_code, "gone.md cannot be uploaded" in result.stderr) == (1, True)


def test_a_stack_older_than_the_command_is_sent_nothing(stack, publish, monkeypatch):
    executions = len(stack.executions())
    monkeypatch.setattr("askbook.cli.publish.STACK_VERSION", int(stack.template.outputs["StackVersion"]) + 1)
    result = publish(book("3 A"))
    assert (result.exit_code, "make deploy" in result.stderr, len(stack.executions())) == (1, True, executions)


def test_the_count_of_embedded_chunks_is_shown(stack, publish, monkeypatch):
    counted, respond = threading.Event(), stack.cohere.respond

    def echo(line):
        if line == "Embedding: 2 of 3 chunks.":
            counted.set()

    publish(book("11 A"), "--force")
    monkeypatch.setattr("askbook.cli.publish.warn", echo)
    monkeypatch.setattr(stack.cohere, "respond", lambda request: (counted.wait(8), respond(request))[1])
    assert publish(book("12 A")).exit_code == 0
    assert counted.is_set()


def test_an_unknown_stack_is_named_with_its_region(stack):
    result = CliRunner().invoke(main, ["status", "--stack", "nothing"])
    assert (result.exit_code, "the stack nothing in us-east-1" in result.stderr) == (1, True)
