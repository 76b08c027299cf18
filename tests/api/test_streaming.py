"""`Accept: text/event-stream`, from HTTP through the real SDKs to the fakes and back."""

import threading
import time

import pytest

from askbook.api.gateway import make_handler
from askbook.errors import Unavailable
from askbook.serving.question_log import read_log
from askbook.settings import Settings
from askbook.wiring import Wiring
from tests.api.stage import BREAD, FUSE, RATING, STALL, event, events_in, keyless_ports, paid_ports, publish_book, says
from tests.fakes.judge import OverlapVerifier
from tests.fakes.openai import FakeOpenAI
from tests.fakes.replies import Search
from tests.fakes.services import use

RATED = ("The wrist fuse has a 3 A rating.", RATING)
BLOWS = ("It blows when the gripper stalls at all.", STALL)
INVENTED = ("Ceramic ones explode underwater.", RATING)


def names(events):
    return [name for name, _ in events]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.fixture(params=["gemini", "openai"])
def model(request, fakes, monkeypatch):
    if request.param == "gemini":
        yield fakes.gemini
        return
    monkeypatch.delenv("GEMINI_API_KEY")
    with FakeOpenAI() as openai:
        use(monkeypatch, openai)
        yield openai


def checking_ports(**settings):
    return Wiring(Settings(request_deadline=90, model_timeout=60, **settings), verifier=OverlapVerifier())


def test_a_checked_claim_is_sent_while_the_model_is_still_writing(model, serve):
    first_claim_seen = threading.Event()
    model.script = [says(RATED, INVENTED, BLOWS)]
    model.before_piece = lambda sent: "gripper" not in sent or first_claim_seen.wait(30) or pytest.fail("held back")
    events = []
    for name, data in serve(checking_ports()).events(FUSE):
        events.append((name, data))
        if name == "claim":
            first_claim_seen.set()
    assert names(events) == ["sources", "claim", "claim", "answer"]
    (_, reading), *claims, (_, answer) = events
    assert reading["sources"][0]["label"] == "Source: Chapter 1, Section 1.1 - Fuses"
    assert [data["claim"] for _, data in claims] == answer["claims"]
    assert [cited for _, data in claims for cited in data["citations"]] == answer["citations"]
    assert [claim["support"] for claim in answer["claims"]] == ["supported"] * 2
    assert "Ceramic" not in str(events)


def test_a_judge_is_called_once_and_no_claim_is_sent_before_it(keyed, fakes):
    fakes.gemini.script = [says(RATED, INVENTED, BLOWS)]
    events = list(keyed(verifier="judge").events(FUSE))
    assert names(events) == ["sources", "claim", "claim", "answer"]
    assert "Ceramic" not in str(events)
    assert len(fakes.gemini.calls()) == 2


def test_a_failed_judge_leaves_the_claims_unchecked_and_says_so(keyed, fakes):
    fakes.gemini.script, fakes.gemini.judge = [says(RATED)], lambda said: {"verdicts": []}
    answer = keyed(verifier="judge").ask(FUSE)
    assert ([claim["support"] for claim in answer["claims"]], answer["degraded"]) == (["unchecked"], ["verifier"])


def test_the_judge_counts_in_the_minute(keyed, fakes, windows):
    fakes.gemini.script = [says(RATED)]
    answer = keyed(verifier="judge", generate_per_minute=1).ask(FUSE)
    assert (answer["status"], answer["degraded"], len(fakes.gemini.calls())) == ("answered", ["verifier"], 1)


def test_the_agent_streams_too(model, serve):
    model.script = [Search("wrist fuse"), says(RATED)]
    assert names(serve(checking_ports()).events(FUSE, mode="agent")) == ["sources", "claim", "answer"]


def test_the_answer_withdraws_the_claims_of_a_reply_that_breaks_off(fakes, serve):
    def broken(turn):
        number = next(number for number, words in turn.spans.items() if words == RATING)
        return f'{{"answerable": true, "claims": [{{"text": "{RATED[0]}", "spans": [{number}]}}, {{"text": "And then it'

    fakes.gemini.script = [broken]
    events = list(serve(checking_ports()).events(FUSE))
    assert names(events) == ["sources", "claim", "sources", "answer"]
    assert (events[-1][1]["status"], events[-1][1]["degraded"]) == ("quoted", ["generator"])


def test_a_reader_who_leaves_stops_the_model_and_leaves_no_turn(model, serve):
    ports = checking_ports()
    api = serve(ports)
    session = api.ask(FUSE)["session_id"]
    model.script = [says(RATED, ("Then " + "more and " * 500, STALL))]
    model.before_piece = lambda sent: time.sleep(0.05)
    events = api.events(FUSE, session_id=session)
    assert [next(events)[0], next(events)[0]] == ["sources", "claim"]
    events.close()
    assert eventually(lambda: model.streams_abandoned == 1)
    assert len(api.get(f"/sessions/{session}").json()["turns"]) == len(list(read_log(ports.state))) == 1


def test_quoted_cached_and_refused_answers_have_the_same_shape(fakes, serve):
    cached = serve(Wiring(Settings()))
    assert [names(cached.events(FUSE)) for _ in range(2)] == [["sources", "claim", "answer"]] * 2
    assert len(fakes.gemini.calls()) == 2
    keyless = serve(keyless_ports().replace(generators=()))
    assert names(keyless.events(BREAD)) == ["sources", "answer"]


def test_a_request_that_fails_before_any_event_gets_its_own_status(api):
    reply = api.post("/ask", json={"question": FUSE, "book": "absent"}, headers={"Accept": "text/event-stream"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (404, "not_found")


def test_a_failure_after_the_first_event_is_an_error_event(serve, monkeypatch):
    def fail(*_):
        raise Unavailable("The store at a private address is down.")

    monkeypatch.setattr("askbook.answering.tutor.teaching.write", fail)
    assert list(serve(paid_ports()).events(FUSE))[1:] == [
        ("error", {"error": {"code": "unavailable", "message": "Service temporarily unavailable"}})
    ]


def test_lambda_gives_the_same_events_at_once():
    ports = keyless_ports()
    publish_book(ports)
    asked = event("POST", "/ask", {"question": FUSE})
    asked["headers"]["Accept"] = "text/event-stream"
    reply = make_handler(lambda: ports)(asked)
    assert reply["headers"]["Content-Type"].startswith("text/event-stream")
    assert names(events_in(reply["body"].splitlines())) == ["sources", "claim", "answer"]


def test_a_stream_carries_the_origin_s_permission(api):
    headers = {"Accept": "text/event-stream", "Origin": "http://localhost:3000"}
    reply = api.post("/ask", json={"question": FUSE}, headers=headers)
    assert reply.headers["Access-Control-Allow-Origin"] == "http://localhost:3000"
    assert reply.headers["Cache-Control"] == "no-store"


def test_a_retry_takes_the_place_of_the_turn_that_it_repeats(api):
    session = api.ask(FUSE)["session_id"]
    api.ask(FUSE, session_id=session, retry=True)
    api.ask(BREAD, session_id=session, retry=True)
    assert [turn["question"] for turn in api.get(f"/sessions/{session}").json()["turns"]] == [FUSE, BREAD]
