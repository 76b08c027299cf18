"""`ask`, `chat` and `search`, on the local edition and through a stack's API."""

import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from askbook.cli import target
from askbook.cli.display import show_answer, wrapped
from askbook.cli.main import main
from askbook.errors import Rejected
from askbook.models.answers import NOT_FOUND, Answer
from tests.api.stage import BREAD, FUSE, PID, keyless_ports, paid_ports, publish_book, write_book, written


@pytest.fixture
def askbook(monkeypatch):
    def run(ports, *arguments, typed=None):
        monkeypatch.setattr(target, "wiring_for", lambda stack: ports)
        return CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)

    return run


def published(ports):
    publish_book(ports)
    return ports


def test_ask_prints_the_answer_its_source_and_the_link(askbook):
    result = askbook(published(keyless_ports()), "ask", *FUSE.split())
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.startswith("The wrist fuse has a rating of 3 A.")
    assert "[1] Source: Chapter 1, Section 1.1 - Fuses\n    https://book.example/" in result.stdout


def test_a_refusal_is_exactly_its_sentence_and_is_done(askbook):
    result = askbook(published(keyless_ports()), "ask", BREAD)
    assert (result.exit_code, result.stdout) == (0, "Information not found in the book.\n")
    assert "You could ask:\n  What is a PID loop?" in result.stderr


def test_a_written_answer_shows_its_quotes_and_cannot_steer_the_terminal(askbook):
    reply = {"answerable": True, "claims": [{"text": "It takes \x1b]0;title\x07 little.", "spans": [1]}]}
    result = askbook(published(paid_ports(reply)), "ask", FUSE)
    assert '    "The wrist fuse has a rating of 3 A."' in result.stdout
    assert not {"\x1b", "\x07"} & set(result.stdout)


def test_json_is_alone_on_stdout_and_the_cause_of_a_plainer_answer_is_on_stderr(askbook):
    ports = published(paid_ports(Rejected("The key cohere-secret was refused. Check GEMINI_API_KEY.")))
    result = askbook(ports, "ask", FUSE, "--json")
    assert (result.exit_code, json.loads(result.stdout)["degraded"]) == (0, ["generator"])
    assert result.stderr == "Warning: The key [key] was refused. Check GEMINI_API_KEY.\n"


def test_ask_follows_up_in_a_session(askbook):
    ports = published(keyless_ports())
    session_id = json.loads(askbook(ports, "ask", FUSE, "--json").stdout)["session_id"]
    assert json.loads(askbook(ports, "ask", PID, "--session", session_id, "--json").stdout)["session_id"] == session_id


def test_search_lists_passages(askbook):
    ports = published(keyless_ports())
    assert len(json.loads(askbook(ports, "search", FUSE, "-k", "2", "--json").stdout)["passages"]) == 2
    assert askbook(ports, "search", FUSE).stdout.startswith("1. Chapter 1, Section 1.1 - Fuses")


@pytest.mark.parametrize(
    "arguments", [("ask",), ("ask", " "), ("ask", "x" * 2001), ("search", "\udcff"), ("search", "a", "-k", "0")]
)
def test_a_wrong_argument_is_wrong_usage(askbook, arguments):
    result = askbook(keyless_ports(), *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize("arguments", [("ask", FUSE, "--json"), ("search", FUSE), ("chat",)])
def test_with_no_edition_nothing_is_loaded_or_written_and_the_remedy_is_given(askbook, home, arguments):
    ports = keyless_ports()
    ports.embedder.load = lambda: pytest.fail("a model was downloaded for nothing")
    result = askbook(ports, *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "askbook ingest" in result.stderr
    assert not home.exists()


def test_chat_remembers_until_it_is_told_to_start_afresh(askbook):
    ports = published(paid_ports())
    result = askbook(ports, "chat", typed=f"{PID}\n\nHow do I tune it?\n/new\n{FUSE}\n/quit\n{BREAD}\n")
    assert (result.exit_code, result.stdout.count("[1] Source:")) == (0, 3)
    assert [PID in prompt.messages[-1].text for prompt in written(ports)] == [True, True, False]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_greeting_gets_the_refusal_only_when_it_is_piped(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    ids = {"answer_id": "a", "session_id": "s", "edition": "e"}
    show_answer(Answer(status="not_found", answer=NOT_FOUND, notice="Hello!", small_talk=True, **ids))
    assert capsys.readouterr() == ("" if is_terminal else f"{NOT_FOUND}\n", "Hello!\n")


def test_chat_goes_on_after_a_bad_line(askbook):
    result = askbook(published(keyless_ports()), "chat", typed=f"{'x' * 2001}\n{FUSE}\n")
    assert "at most 2000 characters" in result.stderr
    assert "3 A" in result.stdout
    assert result.exit_code == 1


def test_with_a_stack_the_commands_go_through_its_api(askbook, api, monkeypatch):
    stack = SimpleNamespace(call=lambda method, path, body=None: api.request(method, path, json=body).json())
    monkeypatch.setattr(target, "open_stack", {"my-book": stack}.get)
    for arguments in (("ask", FUSE), ("search", FUSE), ("chat",)):
        assert "rating of 3 A" in askbook(None, *arguments, "--stack", "my-book", typed=FUSE).stdout


def test_only_prose_is_folded_to_the_terminal():
    code, row = "```python\n" + "total = a + b  " * 3 + "\n```", "| " + "cell | " * 6
    folded = wrapped(f"one two three four five six\n- one two three four five\n{code}\n{row}", width=20)
    assert folded == f"one two three four\nfive six\n- one two three four\n  five\n{code}\n{row}"


def test_no_command_shows_a_key_that_a_provider_refused_and_repeated(fakes, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    assert run("ingest", str(write_book(tmp_path / "book"))).exit_code == 0
    fakes.cohere.inject("bad_key")
    fakes.gemini.inject("bad_key")
    refused = run("ingest", str(write_book(tmp_path / "book", fuse="2 A")))
    asked, status = run("ask", FUSE), run("status")
    assert [result.exit_code for result in (refused, asked, status)] == [1, 0, 0]
    assert all("COHERE_API_KEY" in result.output for result in (refused, asked, status))
    assert "GEMINI_API_KEY" in asked.stderr
    seen = refused.output + asked.output + status.output + run("status", "--json").output
    assert [fake.key for fake in (fakes.cohere, fakes.gemini) if fake.key in seen] == []
