from datetime import UTC, datetime

import pytest

from askbook.errors import BadReply, Unavailable
from askbook.serving import live as editions
from askbook.serving.question_log import read_log
from tests.api.stage import FUSE, PID, Breakable, paid_calls, paid_ports, publish_book, write_book


def test_a_repeated_first_question_makes_no_paid_call_even_with_the_budget_spent(serve, windows):
    ports = paid_ports(daily_answers=1)
    first = serve(ports).ask(FUSE)
    elsewhere = serve(ports, published=False)
    again = elsewhere.ask("  what is the rating  of the wrist fuse ")
    assert paid_calls(ports) == (1, 1, 1)
    assert {field for field in first if first[field] != again[field]} == {"answer_id", "session_id"}
    assert len(elsewhere.get(f"/sessions/{again['session_id']}").json()["turns"]) == 1
    assert sorted((entry.cost > 0, entry.citations_valid) for entry in read_log(ports.state)) == [(False, 1), (True, 1)]


@pytest.mark.parametrize(
    "context",
    [
        {"selected_text": "It blows when the gripper stalls."},
        {"page_url": "https://book.example/power"},
        {"mode": "agent"},
    ],
)
def test_the_same_words_in_another_context_are_another_question(serve, context):
    ports = paid_ports()
    api = serve(ports)
    api.ask(FUSE)
    api.ask(FUSE, **context)
    assert paid_calls(ports)[2] > 1


def test_a_follow_up_neither_reads_nor_fills_the_cache(serve):
    ports = paid_ports()
    api = serve(ports)
    session_id = api.ask(FUSE)["session_id"]
    api.ask(FUSE, session_id=session_id)
    api.ask(PID, session_id=session_id)
    api.ask(PID)
    assert paid_calls(ports)[2] == 4


def test_a_question_after_an_expired_session_is_a_first_question(serve):
    ports = paid_ports()
    api = serve(ports)
    api.ask(FUSE)
    api.ask(FUSE, session_id="expired")
    assert paid_calls(ports) == (1, 1, 1)


def test_a_plainer_answer_is_not_kept(serve):
    api = serve(paid_ports(BadReply("blocked")))
    assert [api.ask(FUSE)["status"] for _ in range(2)] == ["quoted", "answered"]


def test_a_new_edition_leaves_no_trace_of_the_old_answer(serve, monkeypatch):
    monkeypatch.setattr(editions, "POINTER_SECONDS", 0)
    ports = paid_ports()
    api = serve(ports)
    assert "3 A" in api.ask(FUSE)["answer"]
    publish_book(ports, fuse="2 A")
    answer = api.ask(FUSE)
    assert "2 A" in answer["answer"]
    assert "3 A" not in str(answer)


@pytest.mark.parametrize("change", [{"verifier": "off"}, {"cache_hours": 0}])
def test_a_changed_setting_takes_effect_at_once(serve, change):
    serve(paid_ports()).ask(FUSE)
    changed = paid_ports(**change)
    serve(changed, published=False).ask(FUSE)
    assert paid_calls(changed) == (1, 1, 1)


def test_the_cache_and_the_question_log_can_fail_unnoticed(serve):
    def down(method, key):
        if key[0] in ("cache", "questions"):
            raise Unavailable("down")

    ports = paid_ports()
    ports = ports.replace(state=Breakable(ports.state))
    api = serve(ports)
    ports.state.fault = down
    answer = api.ask(FUSE)
    assert (answer["status"], answer["degraded"]) == ("answered", [])


def test_an_answer_is_kept_only_until_the_book_s_own_midnight(serve, monkeypatch):
    class Clock(datetime):
        utc_hour = 0

        @classmethod
        def now(cls, zone):
            return datetime(2027, 2, 1, cls.utc_hour, tzinfo=UTC).astimezone(zone)

    monkeypatch.setattr("askbook.models.answers.datetime", Clock)
    ports = paid_ports()
    (write_book(ports.settings.home.parent / "book") / "askbook.toml").write_text('timezone = "America/Denver"')
    api, embedded = serve(ports), []
    for Clock.utc_hour in (1, 6, 7, 20):
        api.ask(FUSE)
        embedded.append(paid_calls(ports)[0])
    assert embedded == [1, 1, 2, 2]
