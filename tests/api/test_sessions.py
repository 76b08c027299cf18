import threading
import time
import uuid

from askbook.errors import Unavailable
from askbook.serving import live as editions
from tests.api.stage import FUSE, PID, Breakable, at_once, keyless_ports, paid_ports, publish_book, written


def questions_in(api, session_id):
    return [turn["question"] for turn in api.get(f"/sessions/{session_id}").json()["turns"]]


def test_a_follow_up_keeps_the_topic_and_a_new_topic_is_not_dragged_back(api):
    session_id, paths = None, []
    for question in (PID, "How do I tune it?", "What is URDF?"):
        answer = api.ask(question, session_id=session_id)
        assert session_id in (None, answer["session_id"])
        session_id = answer["session_id"]
        paths.append({citation["path"] for citation in answer["citations"]})
    assert paths == [{"02-control.md"}, {"02-control.md"}, {"03-models.md"}]


def test_the_last_five_turns_are_remembered(api):
    session_id = api.ask(FUSE)["session_id"]
    later = [f"{PID} {n}" for n in range(5)]
    for question in later:
        api.ask(question, session_id=session_id)
    assert questions_in(api, session_id) == later


def test_a_client_cannot_choose_its_session_id(api):
    issued = api.ask(FUSE, session_id="my-own-id")["session_id"]
    assert uuid.UUID(issued).version == 4
    assert api.get("/sessions/my-own-id").status_code == 404


def test_a_deleted_session_is_gone(api):
    session_id = api.ask(FUSE)["session_id"]
    assert [api.delete(f"/sessions/{session_id}").status_code for _ in range(2)] == [204, 204]
    assert api.get(f"/sessions/{session_id}").status_code == 404
    assert api.ask(FUSE, session_id=session_id)["session_id"] != session_id


def test_a_session_ends_after_thirty_idle_minutes(api, monkeypatch):
    session_id, now = api.ask(FUSE)["session_id"], time.time()
    for minutes in (29, 58):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: now + minutes * 60)
        assert api.ask(PID, session_id=session_id)["session_id"] == session_id
    monkeypatch.setattr(time, "time", lambda: now + 89 * 60)
    assert api.get(f"/sessions/{session_id}").status_code == 404
    assert api.ask(PID, session_id=session_id)["session_id"] != session_id


def test_turns_at_once_lose_none(serve, either_state):
    ports = paid_ports()
    api = serve(ports)
    session_id = api.ask(FUSE)["session_id"]
    # No turn is saved until all have loaded the session, so all but one must find it changed.
    all_loaded = threading.Barrier(4, timeout=30)
    ports.generators[0].script = [lambda prompt: (all_loaded.wait(), {"answerable": False})[1]] * 4
    answers = at_once(4, lambda n: api.ask(f"{PID} {n}", session_id=session_id))
    assert [answer["degraded"] for answer in answers] == [[]] * 4
    assert sorted(questions_in(api, session_id)) == sorted([FUSE, *(f"{PID} {n}" for n in range(4))])


def test_an_answer_under_way_does_not_bring_back_a_deleted_session(serve):
    ports = paid_ports()
    api = serve(ports)
    session_id = api.ask(FUSE)["session_id"]
    ports.generators[0].script = [lambda prompt: (api.delete(f"/sessions/{session_id}"), {"answerable": False})[1]]
    api.ask(PID, session_id=session_id)
    assert api.get(f"/sessions/{session_id}").status_code == 404


def test_with_the_session_store_down_the_answer_has_no_history_and_the_session_survives(serve):
    def sessions_down(method, key):
        if key[0] == "sessions":
            raise Unavailable("down")

    ports = paid_ports()
    ports = ports.replace(state=Breakable(ports.state))
    api = serve(ports)
    session_id = api.ask(FUSE)["session_id"]
    ports.state.fault = sessions_down
    for answer in (api.ask(PID, session_id=session_id), api.ask("What is URDF?")):
        assert (answer["status"], answer["degraded"]) == ("answered", ["sessions"])
    assert not any(FUSE in prompt.messages[-1].text for prompt in written(ports)[1:])
    assert api.get(f"/sessions/{session_id}").status_code == api.delete(f"/sessions/{session_id}").status_code == 503
    ports.state.fault = None
    assert questions_in(api, session_id) == [FUSE]


def test_an_earlier_answer_does_not_carry_removed_text_to_the_model(serve, monkeypatch):
    monkeypatch.setattr(editions, "POINTER_SECONDS", 0)
    ports = paid_ports()
    api = serve(ports)
    session_id = api.ask(FUSE)["session_id"]
    publish_book(ports, fuse="2 A")
    api.ask("When does the wrist fuse blow?", session_id=session_id)
    shown = written(ports)[-1].messages[-1].text
    assert FUSE in shown
    assert "3 A" not in shown


def test_a_damaged_session_costs_only_its_history(serve):
    ports = keyless_ports()
    api = serve(ports)
    ports.state.put(("sessions", "damaged"), {"format": 1, "turns": [{"question": 7}]})
    answer = api.ask(FUSE, session_id="damaged")
    assert (answer["status"], answer["degraded"]) == ("quoted", ["sessions"])
