import pytest

from askbook.errors import PublishRefused, QuotaSpent, RateLimited, SourceError
from askbook.evaluation.gate import check_edition
from askbook.models.gate import GateReport
from askbook.publishing.overview import overview
from askbook.publishing.pipeline import publish
from tests.publishing.support import live_text, pointer, write_book

QUESTIONS = """\
- question: What is the current limit of joint 0?
  contains: [5 A]
- question: What ratio has the gearbox of joint 2?
  contains: ["102 to one"]
"""


def test_a_book_with_no_text_is_refused_even_with_force(ports, book):
    publish(book, ports)
    for path in book.iterdir():
        path.write_text("")

    with pytest.raises(SourceError, match="is empty"):
        publish(book, ports, force=True)

    assert "5 A" in live_text(ports)


def test_a_live_page_that_cannot_be_read_stops_the_run(ports, book):
    notebook = '{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# Lab\\n\\nUse a 24 V supply."}]}'
    (book / "lab.ipynb").write_text(notebook)
    publish(book, ports)
    (book / "lab.ipynb").write_text(notebook[:40])

    with pytest.raises(PublishRefused, match=r"could not be read:\n  lab\.ipynb: \w"):
        publish(book, ports)

    assert "24 V" in live_text(ports)
    last = overview(ports).last_publish
    assert (last.status, last.stage) == ("failed", "chunk")
    assert publish(book, ports, force=True).status == "published"
    assert "24 V" not in live_text(ports)


def test_a_new_file_that_cannot_be_read_is_only_reported(ports, book):
    publish(book, ports)
    (book / "lab.ipynb").write_text("{")

    assert [(file.path, file.failed) for file in publish(book, ports).skipped] == [("lab.ipynb", True)]


def test_an_index_that_drops_points_is_not_committed(ports, book, monkeypatch):
    publish(book, ports)
    upsert = ports.index.upsert
    monkeypatch.setattr(ports.index, "upsert", lambda collection, points: upsert(collection, points[:-1]))

    with pytest.raises(PublishRefused, match="7 of 8"):
        publish(write_book(book, limit="2 A"), ports)

    assert "5 A" in live_text(ports)
    assert ports.index.collections() == [pointer(ports).live.collection]


@pytest.mark.parametrize("broken", [0, 1], ids=["dense", "sparse"])
def test_an_index_that_finds_nothing_is_not_committed(ports, book, monkeypatch, broken):
    search = ports.index.search
    monkeypatch.setattr(
        ports.index, "search", lambda *args: [[] if n == broken else hits for n, hits in enumerate(search(*args))]
    )

    with pytest.raises(PublishRefused, match="did not find"):
        publish(book, ports)

    assert pointer(ports).live is None


def with_questions(book, text=QUESTIONS):
    (book / "askbook-questions.yaml").write_text(text)
    return book


@pytest.mark.parametrize("check", [False, True])
def test_the_gate_names_a_lost_answer_and_stops_the_edition(ports, book, check):
    assert publish(with_questions(book), ports, gate=check_edition).gate.found == 2
    with_questions(write_book(book, limit="unknown"))

    with pytest.raises(PublishRefused, match="current limit of joint 0") as refusal:
        publish(book, ports, gate=check_edition, check=check)

    assert "gearbox" not in str(refusal.value)
    assert "5 A" in live_text(ports)
    assert ports.index.collections() == [pointer(ports).live.collection]


def test_force_passes_the_gate_and_still_reports_the_loss(ports, book):
    publish(with_questions(book), ports, gate=check_edition)

    report = publish(with_questions(write_book(book, limit="unknown")), ports, gate=check_edition, force=True)

    assert (report.status, report.gate.losses) == ("published", 1)


def test_a_malformed_question_file_stops_the_run_unless_forced(ports, book):
    with_questions(book, "- question: [")

    with pytest.raises(PublishRefused, match=r"askbook-questions\.yaml"):
        publish(book, ports, gate=check_edition)

    assert "did not run" in publish(book, ports, gate=check_edition, force=True).warnings[0]


def test_force_publishes_when_the_gate_has_no_quota_left(ports, book):
    def gate(*arguments):
        raise QuotaSpent("The month's calls are spent.")

    with pytest.raises(PublishRefused, match=r"(?s)calls are spent.*--force"):
        publish(with_questions(book), ports, gate=gate)

    assert "calls are spent" in publish(book, ports, gate=gate, force=True).warnings[0]


def test_a_long_gate_is_not_failed_by_many_rate_limits(ports, book):
    calls = []

    def gate(ports, name, data, candidate, live, out_of_time):
        calls.append(name)
        if len(calls) > 40:
            return GateReport(file=name, questions=20, found=20)
        if len(calls) % 2:
            out_of_time()
        raise RateLimited("Slow down.")

    assert publish(with_questions(book), ports, gate=gate).gate.found == 20
