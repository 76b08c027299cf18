import json
import socket
from collections import Counter

import pytest

from askbook import quotas
from askbook.errors import ReaderLimited, Unavailable
from askbook.serving.access import Reader
from askbook.serving.assistant import Assistant
from askbook.serving.context import RequestContext
from askbook.serving.limits import Limits
from askbook.serving.requests import AskRequest, FeedbackRequest
from askbook.settings import Settings
from tests.api.stage import FUSE, Breakable, at_once, keyless_ports, paid_calls, paid_ports, publish_book
from tests.fakes.models import ScriptedGenerator

pytestmark = pytest.mark.usefixtures("windows")

# Two hundred requests share two cores with their own clients, and these tests are not about time.
UNHURRIED = {"request_deadline": 300, "model_timeout": 60, "cache_hours": 0}


def post(api, headers=None):
    return api.post("/ask", json={"question": FUSE}, headers=headers)


def counted(ports, counter):
    return sum(value["count"] for name, value in ports.state.scan("limits") if name.startswith(counter))


def test_a_reader_over_the_limit_is_told_when_to_return(serve, windows):
    ports = paid_ports(reader_per_minute=3, cache_hours=0)
    api = serve(ports)
    answer_id = api.ask(FUSE)["answer_id"]
    assert api.post("/search", json={"query": FUSE}).status_code == 200
    assert api.post("/feedback", json={"answer_id": answer_id, "helpful": True}).status_code == 204
    refused = post(api)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "40")
    assert refused.json()["error"]["code"] == "rate_limited"
    assert paid_calls(ports) == (2, 2, 1)
    assert api.get("/health").status_code == 200
    windows.seconds += 40
    assert post(api).status_code == 200


@pytest.mark.parametrize(("public", "refused"), [(True, 1), (False, 0)])
def test_readers_are_limited_by_default_only_in_public(serve, public, refused):
    api = serve(keyless_ports(), public=public)
    codes = Counter(api.post("/feedback", json={"answer_id": "a", "helpful": True}).status_code for _ in range(61))
    assert codes[429] == refused


@pytest.mark.parametrize(("proxies", "second"), [((), 429), (("127.0.0.1",), 200)])
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(serve, proxies, second):
    api = serve(keyless_ports(reader_per_minute=1, trusted_proxies=proxies))
    assert [post(api, {"X-Forwarded-For": f"192.0.2.{n}"}).status_code for n in (1, 2)] == [200, second]


def test_pages_and_figures_have_a_far_larger_limit_of_their_own(serve, windows):
    api = serve(keyless_ports(reader_per_minute=1))
    paths = ["/read/01-power.md", "/chat", "/figures/none.png"]
    assert Counter(api.get(paths[number % 2 + 1]).status_code for number in range(200)) == {200: 100, 404: 100}
    assert [(reply.status_code, reply.headers["Retry-After"]) for reply in map(api.get, paths)] == [(429, "40")] * 3
    assert post(api).status_code == 200
    windows.seconds += 40
    assert api.get(paths[0]).status_code == 200


def test_processes_agree_on_a_reader_without_storing_the_address():
    ports = keyless_ports(reader_per_minute=1)
    request = FeedbackRequest(answer_id="a", helpful=True)
    for address in ("192.0.2.1", "192.0.2.2", "2001:db8:0:1::1", "2001:db8:0:2::1"):
        Assistant(ports).feedback(request, Reader(address))
    for same_reader in ("192.0.2.1", "::ffff:192.0.2.2", "2001:db8:0:1::ffff"):
        with pytest.raises(ReaderLimited):
            Assistant(ports).feedback(request, Reader(same_reader))
    stored = str(list(ports.state.scan("limits")))
    assert "192.0" not in stored
    assert "db8:" not in stored


def test_a_spent_budget_still_gives_cited_answers_until_tomorrow(serve, windows):
    ports = paid_ports(daily_answers=5, cache_hours=0)
    api = serve(ports)
    before = counted(ports, "cohere embed")
    answers = [api.ask(FUSE) for _ in range(20)]
    assert [answer["status"] for answer in answers] == ["answered"] * 5 + ["quoted"] * 15
    assert answers[-1]["degraded"] == ["embedder", "reranker", "generator", "budget"]
    assert "3 A" in answers[-1]["citations"][0]["quote"]
    found = api.post("/search", json={"query": FUSE}).json()
    assert "wrist fuse" in found["passages"][0]["text"]
    assert found["degraded"] == ["embedder", "reranker", "budget"]
    assert paid_calls(ports) == (5, 5, 5)
    # A request with no budget takes nothing from a provider's minute.
    assert counted(ports, "cohere embed") - before == 5
    windows.seconds += quotas.DAY
    assert api.ask(FUSE)["status"] == "answered"


@pytest.mark.parametrize(("public", "status"), [(True, "quoted"), (False, "answered")])
def test_the_budget_is_finite_by_default_in_public(serve, public, status):
    ports = paid_ports()
    assert quotas.take(ports.state, "answers", quotas.DAY, 500, 500)
    assert serve(ports, public=public).ask(FUSE)["status"] == status


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Forwarded-For": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
        {"Host": "ask.example"},
        {"Origin": "https://book.example"},
    ],
)
def test_a_request_that_was_forwarded_to_loopback_has_the_limits(serve, headers):
    ports = paid_ports()
    assert quotas.take(ports.state, "answers", quotas.DAY, 500, 500)
    api = serve(ports)
    assert "budget" in post(api, headers).json()["degraded"]
    assert post(api, {"Origin": "http://localhost:3000"}).json()["degraded"] == []


def test_a_proxy_that_adds_no_header_is_known_by_its_protocol(serve):
    ports = paid_ports()
    assert quotas.take(ports.state, "answers", quotas.DAY, 500, 500)
    url, body = serve(ports).base_url, json.dumps({"question": FUSE})
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall(
            f"POST /ask HTTP/1.0\r\nHost: {url.host}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        assert b'"budget"' in connection.makefile("rb").read()


def test_no_browser_or_address_can_spend_half_of_the_day():
    def paid_answers(address, browsers):
        reader = Reader(address, has_code=True, is_public=True)
        answers = [assistant.ask(AskRequest(question=FUSE, browser_id=browser), reader) for browser in browsers]
        return sum("budget" not in answer.degraded for answer in answers)

    ports = paid_ports(daily_answers=10, reader_daily_answers=2, cache_hours=0)
    publish_book(ports)
    assistant = Assistant(ports)
    assert paid_answers("192.0.2.1", "aaaa") == 2
    assert paid_answers("192.0.2.1", "bcde") == 2
    assert paid_answers("192.0.2.2", [None] * 6) == 4
    assert paid_answers("192.0.2.3", "f") == 1


def test_by_default_200_students_at_one_address_are_each_answered():
    ports = keyless_ports()
    limits, hall = Limits(ports.state, ports.settings), Reader("192.0.2.1", has_code=True, is_public=True)
    for student in range(200):
        limits.count_request(RequestContext(ports.settings), hall)()
        assert limits.take_answer(limits.caps(hall, f"browser-{student}")) is None
    assert [cap.answers for cap in limits.caps(hall, "one")] == [50, 249, 500]


def test_only_a_paid_call_takes_from_the_budget(serve):
    ports = keyless_ports(daily_answers=1, cache_hours=0)
    ports = ports.replace(generators=(ScriptedGenerator(),))
    api = serve(ports)
    assert api.post("/search", json={"query": FUSE}).json()["degraded"] == []
    assert api.ask(FUSE)["status"] == "answered"
    assert api.ask(FUSE)["degraded"] == ["generator", "budget"]


def test_while_the_counters_are_down_nothing_is_spent_and_a_flood_is_still_refused(serve):
    def counters_down(method, key):
        if key[0] == "limits":
            raise Unavailable("down")

    ports = paid_ports(daily_answers=100, reader_per_minute=1)
    ports = ports.replace(state=Breakable(ports.state))
    api = serve(ports)
    ports.state.fault = counters_down
    answer = api.ask(FUSE)
    assert (answer["status"], answer["degraded"][-1]) == ("quoted", "budget")
    assert paid_calls(ports) == (0, 0, 0)
    assert post(api).status_code == 429


@pytest.mark.parametrize(("daily", "status"), [(100, "quoted"), (None, "answered")])
def test_a_minute_that_cannot_be_counted_stops_calls_only_under_a_budget(serve, daily, status):
    def minute_down(method, key):
        if key[1].startswith("gemini"):
            raise Unavailable("down")

    ports = paid_ports(daily_answers=daily)
    ports = ports.replace(state=Breakable(ports.state))
    api = serve(ports)
    ports.state.fault = minute_down
    assert api.ask(FUSE)["status"] == status


def test_200_requests_at_once_pass_no_cap(serve, either_state):
    caps = {"reader_per_minute": 40, "daily_answers": 20, "rerank_per_minute": 10, "generate_per_minute": 5}
    # The judge would take a varying part of the minute's calls.
    caps["verifier"] = "off"
    ports = paid_ports(**caps, **UNHURRIED)
    # moto is slow enough that a long queue for it would time out.
    ports = ports.replace(state=Breakable(ports.state, most_at_once=8))
    # Two servers share nothing but State, as two Lambda instances do.
    servers = [serve(ports), serve(ports, published=False)]
    replies = at_once(200, lambda n: post(servers[n % 2]))
    assert Counter(reply.status_code for reply in replies) == {200: 40, 429: 160}
    assert paid_calls(ports) == (20, 10, 5)
    answers = [reply.json() for reply in replies if reply.status_code == 200]
    assert Counter(answer["status"] for answer in answers) == {"answered": 5, "quoted": 35}
    assert sum("budget" in answer["degraded"] for answer in answers) == 20


def test_publishing_leaves_readers_their_share_of_the_minute(serve, windows):
    ports = paid_ports(embed_per_minute=10, cache_hours=0)
    api = serve(ports)
    windows.seconds += 60
    taken = [quotas.take_minute(ports.state, ports.settings, "embed", ports.embedder, n, True) for n in (8, 1)]
    assert taken == [True, False]
    assert [api.ask(FUSE)["degraded"] for _ in range(3)] == [[], [], ["embedder"]]


def test_a_retry_counts_against_the_minute(serve):
    ports = paid_ports(Unavailable("503"), generate_per_minute=1)
    assert serve(ports).ask(FUSE)["status"] == "quoted"
    assert len(ports.generators[0].prompts) == 1


def test_publishing_can_always_embed_something():
    assert quotas.minute_limit(Settings(embed_per_minute=1), "embed", publishing=True) == 1
