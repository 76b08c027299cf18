"""The records of a stack that each release wrote, under today's functions and permissions. The tests run in order."""

import json

import pytest

from tests.aws.conftest import author, stack  # noqa: F401
from tests.aws.forking import forked_stack
from tests.release import book, interface
from tests.release.restore import FORMAT_1, RELEASES, recorded, restore_stack

# ruff: noqa: F811


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def running_stack(release):
    keys = ("COHERE_API_KEY", "GEMINI_API_KEY", *(["QDRANT_URL"] if release == FORMAT_1 else []))
    with forked_stack(keys=keys, BaseUrl=book.BASE_URL) as running:
        yield running


@pytest.fixture(scope="module", autouse=True)
def old_answer(release, running_stack):
    return restore_stack(release, running_stack)


def printed(author, *arguments):
    result = author.command(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_released_routes_and_fields_are_still_there(stack, release):
    openapi = json.loads(stack.request("GET", "/openapi.json")["body"])
    assert set(recorded(release, "interface")["routes"]) - set(interface.routes(openapi)) == set()
    assert stack.request("GET", "/widget.js")["statusCode"] == 200


def test_the_log_keeps_its_questions_and_feedback(author):
    log = printed(author, "insights")
    assert log["totals"]["questions"] == 2
    assert book.COMMENT in json.dumps(log)


def test_it_answers_from_its_own_index_and_carries_on_a_session(release, stack, author, old_answer):
    answer = author.ask(book.FUSE_QUESTION, session_id=old_answer["session_id"])
    assert (answer["edition"], answer["session_id"]) == (old_answer["edition"], old_answer["session_id"])
    assert "5 A" in answer["answer"]
    assert bool(stack.qdrant.calls("/points/query")) == (release == FORMAT_1)
    session = json.loads(stack.request("GET", f"/sessions/{old_answer['session_id']}")["body"])
    assert [turn["question"] for turn in session["turns"]] == [book.FUSE_QUESTION] * 2


def test_it_rolls_back_and_publishes_again_with_nothing_embedded(stack, author, tmp_path):
    previous = author.status()["previous"]["id"]
    assert printed(author, "rollback")["live"]["id"] == previous
    assert "3 A" in author.ask()["answer"]

    report = printed(author, "publish", book.write(tmp_path / "book", book.SECOND))
    assert (report["status"], report["embedded"]) == ("published", 0)
    assert "5 A" in author.ask()["answer"]
    assert {call.body["input_type"] for call in stack.cohere.calls("/v2/embed")} == {"search_query"}


def test_a_course_keeps_its_rules_until_they_are_lifted_with_reveal(stack, author, release, tmp_path):
    if release == FORMAT_1:
        pytest.skip("That release had no askbook.toml.")
    found = stack.request("POST", "/search", {"query": "zebra cam gears homework", "book": "course", "k": 20})["body"]
    assert book.DUE in found
    assert "zebra" not in found

    bare = book.write(tmp_path / "course", {name: text for name, text in book.COURSE.items() if name.endswith(".md")})
    refused = author.command("publish", bare, "--book", "course", "--force")
    assert refused.exit_code == 1
    assert all(words in refused.output for words in ("hw1.md", "later.md", "staff.md", "--reveal"))
    assert printed(author, "publish", bare, "--book", "course", "--reveal")["pages"] == 4
