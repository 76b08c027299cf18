import json
import time

import pytest

from askbook.errors import EditionError, Unavailable
from askbook.serving.access import Reader
from askbook.serving.assistant import Assistant
from askbook.serving.question_log import GROUP, log_feedback, read_log
from askbook.serving.requests import AskRequest, FeedbackRequest
from tests.evaluation.manual import BREAD, FUSE, publish_manual, write_manual
from tests.fakes.models import HashEmbedder
from tests.publishing.support import make_ports

DAY = 24 * 3600


@pytest.fixture
def reading(tmp_path):
    """Publishes the manual with some settings, and returns the ports and a function that asks."""

    def start(**settings):
        ports = make_ports(HashEmbedder(), **settings)
        publish_manual(write_manual(tmp_path / "manual"), ports)
        assistant = Assistant(ports)
        return ports, lambda question, **more: assistant.ask(
            AskRequest(question=question, **more), Reader("203.0.113.9")
        )

    return start


def test_an_answer_is_logged_with_its_sections_and_a_refusal_with_its_nearest(reading):
    ports, ask = reading()
    for question in (FUSE, BREAD, BREAD):
        ask(question)
    answered, *refused = sorted(read_log(ports.state), key=lambda entry: entry.question != FUSE)
    place = answered.cited[0]
    assert (place.label, place.path) == ("Chapter 1, Section 1.1 - Fuses", "1-power.md")
    assert place.url.endswith("#11-fuses")
    assert answered.citations_valid == answered.citations_offered > 0
    assert [(entry.status, entry.nearest is not None) for entry in refused] == [("not_found", True)] * 2


def test_nothing_stored_says_who_asked(reading):
    ports, ask = reading()
    private = ("sam@example.org", "415-555-0132", "AKIA" + "Q7" * 8)
    told = " ".join(private)
    answer = ask(f"{FUSE} {told}", selected_text=told, page_url="https://book.example/?user=sam")
    Assistant(ports).feedback(FeedbackRequest(answer_id=answer.answer_id, helpful=False, comment=told))
    stored = json.dumps(list(ports.state.scan(GROUP)))
    assert stored.count("[email] [phone] [key]") == 3
    assert [secret for secret in (*private, "203.0.113.9", answer.session_id, "user=sam") if secret in stored] == []


@pytest.mark.parametrize(("settings", "days"), [({}, 90), ({"question_log_days": 2}, 2)])
def test_an_entry_expires_and_feedback_does_not_prolong_it(reading, monkeypatch, settings, days):
    ports, ask = reading(**settings)
    answer, now = ask(FUSE), time.time()
    monkeypatch.setattr(time, "time", lambda: now + days * DAY - 60)
    assert log_feedback(ports.state, ports.settings, answer.answer_id, True)
    monkeypatch.setattr(time, "time", lambda: now + days * DAY + 60)
    assert list(read_log(ports.state)) == []


def test_a_log_that_is_off_keeps_nothing(reading):
    ports, ask = reading(question_log=False)
    assert not log_feedback(ports.state, ports.settings, ask(FUSE).answer_id, False, "No.")
    assert list(ports.state.scan(GROUP)) == []


def test_the_latest_verdict_counts_once_and_an_unknown_answer_stores_nothing(reading):
    ports, ask = reading()
    answer_id = ask(FUSE).answer_id

    def after(*feedback):
        log_feedback(ports.state, ports.settings, *feedback)
        return [(entry.helpful, entry.comment) for entry in read_log(ports.state)]

    assert after("made-up", False, "Spam") == [(None, None)]
    assert after(answer_id, False, "Too short") == [(False, "Too short")]
    assert after(answer_id, False) == [(False, "Too short")]
    assert after(answer_id, True) == [(True, None)]


@pytest.mark.parametrize("error", [Unavailable("down"), OSError("disk full")])
def test_failing_to_log_does_not_fail_the_answer(reading, monkeypatch, caplog, error):
    ports, ask = reading()
    put = ports.state.put

    def fail_for_the_log(key, *rest):
        if key[0] == GROUP:
            raise error
        put(key, *rest)

    monkeypatch.setattr(ports.state, "put", fail_for_the_log)
    answer = ask(FUSE)
    assert (answer.status, answer.degraded) == ("quoted", ())
    assert "not logged" in caplog.text


def test_a_damaged_entry_is_skipped_and_a_newer_one_refused(reading):
    ports, ask = reading()
    ask(FUSE)
    ports.state.put((GROUP, "damaged"), {"format": 1})
    assert [entry.question for entry in read_log(ports.state)] == [FUSE]
    ports.state.put((GROUP, "newer"), {"format": 99})
    with pytest.raises(EditionError, match="Upgrade askbook"):
        list(read_log(ports.state))


def test_a_follow_up_is_logged_with_its_earlier_question_and_long_text_is_cut_between_words(reading):
    ports, ask = reading()
    first = ask(f"{FUSE} I am sam@example.org")
    ask("Why?", session_id=first.session_id, selected_text="wrist " * 100)
    [entry] = [entry for entry in read_log(ports.state) if entry.question == "Why?"]
    assert entry.earlier == f"{FUSE} I am [email]"
    assert entry.about.endswith(" wrist…")
