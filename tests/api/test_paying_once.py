"""Identical requests that arrive together. Two Assistants share nothing but State, as two function instances do."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from askbook.errors import BadReply, Cancelled, Unavailable
from askbook.serving import cache
from askbook.serving.access import Reader
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.api.stage import FUSE, Breakable, at_once, paid_ports, publish_book
from tests.fakes.models import spans_shown

ASKED = AskRequest(question=FUSE)
UNHURRIED = {"request_deadline": 300, "model_timeout": 120}


class Writer:
    """A step for the generator's script, which holds its first call until it is released."""

    def __init__(self, error=None):
        self.calls, self.error = 0, error
        self.started, self.released = threading.Event(), threading.Event()

    def __call__(self, prompt):
        self.calls += 1
        if self.calls == 1:
            self.started.set()
            self.released.wait(100)
        number, text = next(iter(spans_shown(prompt).items()))
        return self.error or {"answerable": True, "claims": [{"text": text, "spans": [number]}]}


def published(writer):
    ports = paid_ports(*[writer] * 100, **UNHURRIED)
    publish_book(ports)
    return ports


@pytest.fixture
def waiting(monkeypatch):
    """The requests that have looked at the cache, each of which then leads or waits."""
    seen, may_wait = set(), cache.AnswerCache._may_wait
    monkeypatch.setattr(cache.AnswerCache, "_may_wait", lambda self: seen.add(self) or may_wait(self))
    return seen


def ask_together(ports, writer, waiting, readers=12):
    instances = [Assistant(ports) for _ in range(3)]
    with ThreadPoolExecutor() as threads:
        answers = threads.submit(at_once, readers, lambda n: instances[n % 3].ask(ASKED))
        while len(waiting) < readers and not answers.done():
            time.sleep(0.05)
        time.sleep(0.5)
        writer.released.set()
        return answers.result()


def test_a_class_pays_once_across_instances(either_state, waiting):
    ports = published(writer := Writer())
    # moto's conditional writes are not atomic.
    answers = ask_together(ports.replace(state=Breakable(ports.state, most_at_once=1)), writer, waiting)
    assert writer.calls == 1
    assert {(answer.status, answer.answer, answer.degraded) for answer in answers} == {
        ("answered", answers[0].answer, ())
    }
    assert len({answer.session_id for answer in answers}) == 12


def test_a_failed_generation_is_not_repeated_for_each_who_waited_but_is_for_the_next(waiting):
    ports = published(writer := Writer(BadReply("blocked")))
    answers = ask_together(ports, writer, waiting)
    assert (writer.calls, {(answer.status, answer.degraded) for answer in answers}) == (1, {("quoted", ("generator",))})
    writer.error = None
    assert Assistant(ports).ask(ASKED).status == "answered"


def test_a_slow_leader_keeps_its_lease(monkeypatch):
    monkeypatch.setattr(cache, "_LEASE_SECONDS", 1.5)
    ports = published(writer := Writer())
    with ThreadPoolExecutor() as threads:
        answers = [threads.submit(Assistant(ports).ask, ASKED) for _ in range(2)]
        writer.started.wait(100)
        time.sleep(2.5)
        writer.released.set()
    assert (writer.calls, [answer.result().status for answer in answers]) == (1, ["answered"] * 2)


def test_when_the_leader_dies_one_of_the_others_takes_over(monkeypatch):
    def dead(*_):
        raise Unavailable("The process is gone.")

    monkeypatch.setattr(cache, "_LEASE_SECONDS", 1.5)
    ports = published(writer := Writer())
    doomed = ports.replace(state=Breakable(ports.state))
    with ThreadPoolExecutor() as threads:
        threads.submit(Assistant(doomed).ask, ASKED)
        writer.started.wait(100)
        doomed.state.fault = dead
        answers = at_once(4, lambda _: Assistant(ports).ask(ASKED))
        writer.released.set()
    assert (writer.calls, {answer.status for answer in answers}) == (2, {"answered"})


def test_a_leader_who_hangs_up_takes_nobody_with_them(waiting):
    assistant, gone = Assistant(published(writer := Writer())), threading.Event()
    with ThreadPoolExecutor() as threads:
        leader = threads.submit(assistant.ask, ASKED, listener=lambda event: None, cancelled=gone)
        writer.started.wait(100)
        follower = threads.submit(assistant.ask, ASKED)
        while len(waiting) < 2:
            time.sleep(0.05)
        gone.set()
        writer.released.set()
    assert isinstance(leader.exception(), Cancelled)
    assert follower.result().status == "answered"


def test_a_leader_with_no_budget_left_does_not_pass_its_quotes_on(waiting, windows):
    ports = paid_ports(reader_daily_answers=1, **UNHURRIED)
    publish_book(ports)
    ports = ports.replace(index=Breakable(ports.index))
    assistant, spent, searching = Assistant(ports), Reader("192.0.2.1", "ada", is_public=True), threading.Event()
    assistant.ask(AskRequest(question="What is URDF?"), spent)
    waiting.clear()

    def hold(*_):
        searching.set()
        while len(waiting) < 2:
            time.sleep(0.05)

    ports.index.fault = hold
    with ThreadPoolExecutor() as threads:
        leader = threads.submit(assistant.ask, ASKED, spent)
        searching.wait(100)
        assert assistant.ask(ASKED).status == "answered"
    assert "budget" in leader.result().degraded
