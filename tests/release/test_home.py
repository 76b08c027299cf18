"""A home that each release wrote, opened by today's code with the real local models."""

import json
from functools import partial

import pytest
from click.testing import CliRunner

import askbook
from askbook.cli.main import main
from askbook.errors import PublishRefused
from tests.release import book
from tests.release.interface import keys_of
from tests.release.restore import FORMAT_2, RELEASES, recorded, restore_home


@pytest.fixture(params=RELEASES)
def printed(request, home):
    """What the release printed as it wrote the home."""
    restore_home(request.param, home)
    return recorded(request.param, "printed")


@pytest.fixture
def run(printed):
    def run(command, *arguments):
        result = CliRunner().invoke(main, [command, *map(str, arguments), "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        now = json.loads(result.stdout)
        assert set(keys_of(printed.get(command))) - set(keys_of(now)) == set(), "fields that the release printed"
        return now

    return run


def test_it_opens_whole_and_answers_with_no_new_publish(run, printed):
    status = run("status")
    assert (status["live"]["id"], status["previous"]["id"]) == (
        printed["status"]["live"]["id"],
        printed["status"]["previous"]["id"],
    )
    log = run("insights")
    assert log["totals"]["questions"] == 2
    assert book.COMMENT in json.dumps(log)
    assert "5 A" in json.dumps(run("search", book.FUSE_QUESTION))

    answer = run("ask", book.FUSE_QUESTION)
    assert answer["edition"] == status["live"]["id"]
    assert "5 A" in answer["answer"]
    assert answer["citations"][0]["url"] == printed["ask"]["citations"][0]["url"]


def test_a_reader_carries_on_a_session(printed):
    session = printed["ask"]["session_id"]
    answer = askbook.ask("How long is its cable?", session_id=session)
    assert answer.session_id == session
    assert "two metres" in answer.answer


def test_it_rolls_back(run, printed):
    assert run("rollback")["live"]["id"] == printed["status"]["previous"]["id"]
    answer = askbook.ask(book.FUSE_QUESTION)
    assert answer.edition == printed["status"]["previous"]["id"]
    assert "3 A" in answer.answer


def test_both_editions_are_published_again_with_nothing_embedded(run, tmp_path):
    publish = partial(run, "ingest", tmp_path / "book", "--base-url", book.BASE_URL)
    for files in (book.SECOND, book.FIRST):
        book.write(tmp_path / "book", files)
        assert publish()["embedded"] == 0
    assert "3 A" in askbook.ask(book.FUSE_QUESTION).answer


def test_what_an_edition_hid_stays_hidden_with_its_date_and_its_solutions(home, tmp_path):
    restore_home(FORMAT_2, home)
    found = askbook.search("zebra cam gears backlash homework", book="course", k=20).model_dump_json()
    assert book.DUE in found
    assert "zebra" not in found
    assert (
        askbook.ask("Summarise chapter 9", book="course").notice == "Chapter 9 opens on 1 February 2999 at 00:00 UTC."
    )

    bare = book.write(tmp_path / "course", {name: text for name, text in book.COURSE.items() if name.endswith(".md")})
    with pytest.raises(PublishRefused) as refusal:
        askbook.publish(bare, book="course", force=True)
    assert all(name in str(refusal.value) for name in ("hw1.md", "later.md", "staff.md"))
