"""The contract of State, over SQLite and over DynamoDB."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

KEY = ("sessions", "a")
FUTURE = time.time() + 86_400


@pytest.fixture(params=["sqlite", "dynamodb"])
def state(request, use):
    return use(**(request.getfixturevalue("aws").new_stores() if request.param == "dynamodb" else {})).state


def at_once(action, times):
    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(action, range(times)))


def test_a_value_comes_back_with_its_types(state):
    value = {"text": "é\0\ud800", "empty": "", "whole": 2**62, "real": 0.1, "list": [None, True, {"a": 1.0}]}
    assert state.get(KEY) is None
    state.put(KEY, value)
    assert repr(state.get(KEY).value) == repr(value)
    state.delete(KEY)
    state.delete(KEY)
    assert state.get(KEY) is None


def test_replace_needs_the_revision_that_is_stored(state):
    assert not state.replace(KEY, {"n": 0}, 1)
    assert state.replace(KEY, {"n": 1}, None)
    assert not state.replace(KEY, {"n": 2}, None)
    seen = state.get(KEY).revision
    assert state.replace(KEY, {"n": 3}, seen)
    assert not state.replace(KEY, {"n": 4}, seen)
    assert state.get(KEY).value == {"n": 3}


def test_a_record_made_again_does_not_match_its_old_revision(state):
    state.put(KEY, {})
    seen = state.get(KEY).revision
    state.delete(KEY)
    state.put(KEY, {})
    assert not state.replace(KEY, {"stale": True}, seen)


def test_an_expired_record_is_absent_in_every_way(state, monkeypatch):
    state.put(KEY, {"old": True}, time.time() + 60)
    seen, later = state.get(KEY).revision, time.time() + 120
    monkeypatch.setattr(time, "time", lambda: later)
    assert state.get(KEY) is None
    assert list(state.scan("sessions")) == []
    assert not state.replace(KEY, {}, seen)
    assert state.replace(KEY, {"new": True}, None)
    assert state.get(KEY).value == {"new": True}


def test_one_of_many_racing_writers_wins(state):
    assert at_once(lambda number: state.replace(KEY, {"by": number}, None), 16).count(True) == 1
    seen = state.get(KEY).revision
    assert at_once(lambda number: state.replace(KEY, {"by": number}, seen), 16).count(True) == 1


def test_a_counter_stops_at_its_limit_and_a_refusal_takes_nothing(state):
    assert [state.take(KEY, amount, 5, FUTURE) for amount in (6, 3, 3, 2, 1)] == [False, True, False, True, False]
    assert state.get(KEY).value == {"count": 5}
    assert state.take(KEY, -2, 5, FUTURE)
    assert list(state.scan("sessions")) == [("a", {"count": 3})]


def test_racing_takers_never_pass_the_limit(state):
    assert at_once(lambda _: state.take(KEY, 1, 10, FUTURE), 30).count(True) == 10


def test_a_limit_of_nothing_admits_nobody(state):
    assert not state.take(KEY, 1, 0, FUTURE)
    assert state.get(KEY) is None


def test_a_scan_gives_one_group_by_name_past_a_page_of_results(state):
    big = {"text": "x" * 300_000}
    for name in ("b", "é", "a", "B", "c"):
        state.put(("log", name), big)
    state.put(("log-2", "a"), {})
    assert [(name, value == big) for name, value in state.scan("log")] == [(name, True) for name in "Babcé"]
