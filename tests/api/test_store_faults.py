"""Qdrant and State failing, and editions changing under a reader."""

import shutil
import tempfile
import threading
import time
from types import SimpleNamespace

import pytest

from askbook.errors import Unavailable
from askbook.models.editions import POINTER_KEY
from askbook.serving import live as editions
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.api.stage import FUSE, PID, Breakable, keyless_ports, paid_calls, paid_ports, publish_book
from tests.evaluation.manual import askbook


def unavailable(reply):
    return (reply.status_code, reply.json()["error"]["message"]) == (503, "Service temporarily unavailable")


def every_route(api):
    return [api.post("/ask", json={"question": FUSE}), api.post("/search", json={"query": FUSE}), api.get("/health")]


@pytest.fixture
def hang():
    """A fault that holds every call until the test is over."""
    over = threading.Event()
    yield lambda method, argument: over.wait(60)
    over.set()


@pytest.mark.parametrize("fault", ["refuse", "rate_minute", "bad_key", "no_cluster", "not_json"])
def test_qdrant_down_is_503_until_it_is_back(keyed, fakes, fault):
    api = keyed()
    fakes.qdrant.inject(fault)
    replies = every_route(api)
    assert [unavailable(reply) for reply in replies] == [True] * 3
    assert not any("127.0.0.1" in reply.text for reply in replies)
    assert fakes.gemini.calls() == []
    fakes.qdrant.heal()
    assert [reply.status_code for reply in every_route(api)] == [200] * 3


def test_qdrant_hanging_is_503_and_then_nobody_waits_for_it(keyed, fakes):
    api = keyed()
    hurried = keyed(request_deadline=1)
    fakes.qdrant.inject("hang")
    assert [unavailable(reply) for reply in every_route(hurried) + every_route(hurried)] == [True] * 6
    assert len(fakes.qdrant.calls()) == 3
    fakes.qdrant.heal()
    assert api.ask(FUSE)["status"] == "answered"


@pytest.mark.parametrize("loss", ["deleted", "emptied"])
def test_a_lost_collection_is_503_and_never_not_found(keyed, fakes, loss):
    api = keyed()
    ((name, collection),) = fakes.qdrant.collections.items()
    del fakes.qdrant.collections[name]
    if loss == "emptied":
        fakes.qdrant.collections[name] = type(collection)(collection.config)
    assert [unavailable(reply) for reply in every_route(api)] == [True] * 3


def test_with_all_of_state_down_the_last_known_edition_answers(serve, monkeypatch):
    def down(method, key):
        raise Unavailable("down")

    monkeypatch.setattr(editions, "POINTER_SECONDS", 0)
    ports = paid_ports()
    ports = ports.replace(state=Breakable(ports.state))
    warm, cold = serve(ports, public=True), serve(ports, published=False, public=True)
    session_id = warm.ask(PID)["session_id"]
    ports.state.fault = down
    answer = warm.ask(FUSE, session_id=session_id)
    assert (answer["status"], answer["degraded"][-2:]) == ("quoted", ["sessions", "budget"])
    assert paid_calls(ports) == (1, 1, 1)
    assert [unavailable(reply) for reply in every_route(cold)] == [True] * 3
    assert unavailable(warm.post("/feedback", json={"answer_id": "a", "helpful": True}))


def test_state_hanging_keeps_the_deadline(serve, hang, monkeypatch):
    monkeypatch.setattr(editions, "POINTER_SECONDS", 0)
    ports = paid_ports(request_deadline=4)
    ports = ports.replace(state=Breakable(ports.state))
    api = serve(ports, public=True)
    session_id = api.ask(PID)["session_id"]
    ports.state.fault = hang
    started = time.monotonic()
    answer = api.ask(FUSE, session_id=session_id)
    assert time.monotonic() - started < 4
    assert "3 A" in answer["answer"]
    assert answer["degraded"][-2:] == ["sessions", "budget"]


def test_a_new_edition_is_noticed_once_the_pointer_is_a_second_old(serve):
    ports = keyless_ports()
    api = serve(ports)
    assert "3 A" in api.ask(FUSE)["answer"]
    publish_book(keyless_ports(), fuse="2 A")
    time.sleep(editions.POINTER_SECONDS)
    assert "2 A" in api.ask(FUSE)["answer"]


def test_an_edition_swept_under_a_question_gives_way_to_the_live_one(serve):
    def publish_twice(method, collection):
        ports.index.fault = None
        for fuse in ("2 A", "1 A"):
            publish_book(ports, fuse)

    ports = paid_ports(daily_answers=1)
    ports = ports.replace(index=Breakable(ports.index))
    api = serve(ports)
    ports.index.fault = publish_twice
    answer = api.ask(FUSE)
    assert (answer["status"], answer["edition"]) == ("answered", api.get("/health").json()["edition"])
    assert "1 A" in answer["answer"]


def test_a_lost_word_list_or_a_newer_format_says_what_to_do(serve):
    ports = keyless_ports()
    api = serve(ports)
    ports.blobs.delete([editions.live_edition(ports).lexicon_key])
    assert "Publish the book again" in api.get("/health").json()["error"]["detail"]
    ports.state.put(POINTER_KEY, {"format": 99})
    assert "pgrade askbook" in api.get("/health").json()["error"]["detail"]


def test_replaced_and_removed_editions_leave_the_temporary_folder(tmp_path, monkeypatch):
    def open_indexes():
        return len(list(scratch.glob("askbook-index-*/")))

    monkeypatch.setattr(editions, "POINTER_SECONDS", 0)
    (scratch := tmp_path / "scratch").mkdir()
    author, server = keyless_ports(), Assistant(keyless_ports())
    for rating in range(4):
        publish_book(author, fuse=f"{rating} A")
        with monkeypatch.context() as patch:
            patch.setattr(tempfile, "tempdir", str(scratch))
            assert f"{rating} A" in server.ask(AskRequest(question=FUSE)).answer
        assert open_indexes() == 1
    assert askbook("remove", "--book", "default", "--yes").exit_code == 0
    server.close_replaced()
    assert open_indexes() == 0


def test_a_nearly_full_temporary_folder_is_503_until_there_is_room(serve, monkeypatch, capsys):
    publish_book(keyless_ports())
    api = serve(keyless_ports(), published=False)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
        assert api.post("/ask", json={"question": FUSE}).status_code == 503
    assert "1 MiB are free" in capsys.readouterr().err
    assert api.ask(FUSE)["status"] == "quoted"
