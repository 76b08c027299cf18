# ruff: noqa: F811
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from askbook.cli.main import main
from askbook.cli.progress import showing_progress
from askbook.editions.books import checked_id, for_book
from askbook.editions.files import is_intact
from askbook.models.book import Passage
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from askbook.publishing.run import Progress, Waiting
from askbook.serving import cache, question_log
from askbook.wiring import wiring_for
from tests.fakes.cohere import FakeCohere
from tests.fakes.qdrant import FakeQdrant
from tests.fakes.services import use
from tests.publishing.conftest import book, waits  # noqa: F401
from tests.publishing.support import make_ports, write_book
from tools.book_id import book_id


@pytest.fixture
def cohere(monkeypatch):
    """The commands run with the real SDKs, against loopback fakes."""
    with FakeCohere() as cohere, FakeQdrant() as qdrant:
        use(monkeypatch, cohere, qdrant)
        yield cohere


def askbook(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def as_json(*arguments):
    return json.loads(askbook(*arguments, "--json").stdout)


def test_ingest_status_and_rollback(cohere, book):
    assert "askbook ingest SOURCE" in askbook("status").stdout
    assert as_json("status")["live"] is None
    first = as_json("ingest", book)
    assert {"status": "published", "pages": 4, "chunks": 8, "embedded": 8, "reused": 0}.items() <= first.items()
    assert "is unchanged" in askbook("ingest", book).stdout

    assert "(1 embedded, 7 reused)" in askbook("ingest", write_book(book, limit="2 A")).stdout
    assert as_json("status")["previous"]["id"] == first["edition"]

    assert f"Rolled back to edition {first['edition']}" in askbook("rollback").stdout
    status = as_json("status")
    assert (status["live"]["id"], status["paused"], status["problem"]) == (first["edition"], True, None)
    assert "Paused:" in askbook("status").stdout


def test_books_are_published_listed_and_removed_by_id(cohere, book, tmp_path, monkeypatch):
    assert "no books" in askbook("books").stdout
    (tmp_path / "arms.toml").write_text('title = "Arms"\nversions = ["9"]')
    askbook("ingest", book, "--book", "arms", "--config", tmp_path / "arms.toml")
    assert "Warning: arms.toml, line 2" in askbook("status").stdout
    monkeypatch.setenv("ASKBOOK_BOOK", "legs")
    askbook("ingest", book)
    shown = askbook("ingest", write_book(book, limit="2 A")).stdout
    assert "of legs" in shown
    assert "Sentences: 0 added, 1 changed and 0 removed, of 8" in shown

    assert "no previous edition" in askbook("rollback", "--book", "arms", exit_code=1).stderr
    assert as_json("rollback")["live"]["book"] == "legs"
    assert [(row["id"], row["title"]) for row in as_json("books")["books"]] == [("arms", "Arms"), ("legs", "Joint 0")]

    askbook("remove", exit_code=2)
    assert "--yes" in askbook("remove", "--book", "arms", exit_code=2).stderr
    log = for_book(wiring_for(None), "arms").state
    log.put((question_log.GROUP, "1"), {"question": "Why?"})
    log.put((cache.GROUP, "1"), {})
    askbook("remove", "--book", "arms", "--yes")
    assert [*log.scan(question_log.GROUP), *log.scan(cache.GROUP)] == []
    assert askbook("books").stdout.startswith("legs  Joint 0 (en, 4 pages")
    assert "no book arms" in askbook("remove", "--book", "arms", "--yes", exit_code=1).stderr


def test_a_settings_file_beside_the_source_is_pointed_out(cohere, book, caplog):
    (beside := book.parent / "askbook.toml").write_text('title = "Arms"')

    askbook("ingest", book)
    assert "--config" in caplog.text
    assert askbook("ingest", book, "--config", beside).stderr == ""


def test_make_gives_each_source_an_id_of_its_own(tmp_path):
    sources = [tmp_path / "a/build", tmp_path / "b/build", tmp_path / "Mi libro ñ.pdf", "https://book.example/"]
    ids = [checked_id(book_id(str(source))) for source in sources]

    assert len(set(ids)) == 4
    assert book_id(f"{tmp_path}/b/../a/build/") == ids[0]
    assert book_id(str(Path(__file__).parents[2] / "examples/book")) == "example"


def test_an_unchanged_book_imports_no_reader_or_model(book):
    command = [sys.executable, "-X", "importtime", "-m", "askbook", "ingest", str(book)]
    publish(book, make_ports())

    run = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.rsplit("|", 1)[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "is unchanged" in run.stdout
    assert imported & {"lxml", "markdown_it", "httpx", "numpy", "onnxruntime", "rich", "tokenizers"} == set()


def test_the_overview_sees_no_damage_in_an_edition_that_was_swept_while_it_looked(cohere, book, monkeypatch):
    askbook("ingest", book)

    def after_two_publishes(ports, edition):
        monkeypatch.setattr("askbook.publishing.overview.is_intact", is_intact)
        for limit in ("2 A", "3 A"):
            publish(write_book(book, limit=limit), ports)
        return is_intact(ports, edition)

    monkeypatch.setattr("askbook.publishing.overview.is_intact", after_two_publishes)
    found = overview(wiring_for(None))
    assert (found.problem, found.live.id) == (None, found.last_publish.edition)


def test_check_publishes_nothing(cohere, book):
    assert "nothing was published" in askbook("ingest", book, "--check").stdout
    assert as_json("status")["live"] is None


def test_status_explains_a_failed_publish(cohere, book):
    cohere.inject("bad_key")

    assert "COHERE_API_KEY" in askbook("ingest", book, exit_code=1).stderr

    shown = askbook("status").stdout
    assert "failed in the embed stage" in shown
    assert "COHERE_API_KEY" in shown
    assert cohere.key not in shown + askbook("status", "--json").stdout


def test_waits_and_unreadable_files_are_told_on_stderr(cohere, book):
    cohere.inject("rate_minute", times=1)
    (book / "lab.ipynb").write_text("{")

    result = askbook("ingest", book, "--json")

    assert "Trying again in" in result.stderr
    assert "lab.ipynb could not be read" in result.stderr
    assert json.loads(result.stdout)["skipped"][0]["path"] == "lab.ipynb"


def test_inspect_shows_what_is_kept_and_why_the_rest_is_not(book, home):
    (book / "_parts").mkdir()
    for name in ("_intro.md", *(f"_parts/part{number}.md" for number in range(7))):
        (book / name).write_text("Shared words.")
    (book / "lab.ipynb").write_text("{")

    shown = askbook("inspect", book, "--base-url", "https://book.example/").stdout

    assert "joint002.md -> https://book.example/joint002, 2 chunks" in shown
    assert all(words in shown for words in ("underscore", "_intro.md", "_parts/ (7 files)", "Could not be read"))
    assert "4 pages and 8 chunks would be indexed; 9 files would not." in shown
    assert all(words in askbook("inspect", book, "--full").stdout for words in ("is 5 A", "_parts/part6.md"))
    assert not home.exists()


def test_inspect_gives_passages_in_reading_order(book):
    found = as_json("inspect", book)

    assert [chunk["path"] for chunk in found["chunks"][::2]] == [f"joint00{number}.md" for number in range(4)]
    assert found["chunks"][0].keys() == Passage.model_fields.keys()


@pytest.mark.parametrize("arguments", [["ingest", "absent"], ["inspect", "absent"], ["rollback"]])
def test_an_expected_failure_is_one_message(arguments):
    result = askbook(*arguments, "--json", exit_code=1)

    assert result.stdout == ""
    assert result.stderr.startswith("Error: There is no ")


@pytest.mark.parametrize("terminal", [True, False])
def test_bars_are_drawn_only_on_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")

    with showing_progress() as tell:
        tell(Progress("embed", 96, 200))
        tell(Waiting("Cohere answered 429.", 15))

    shown = capsys.readouterr()
    assert ("Embedding" in shown.err and "96/200" in shown.err) is terminal
    assert "Cohere answered 429. Trying again in 15 s." in shown.err
    assert shown.out == ""


@pytest.mark.parametrize("command", ["inspect", "ingest"])
def test_settings_beside_the_source_stop_it_if_they_hide_text(cohere, tmp_path, command):
    (tmp_path / "askbook.toml").write_text('exclude = ["joint000.md"]')
    assert "--config" in askbook(command, write_book(tmp_path / "build"), exit_code=1).stderr
