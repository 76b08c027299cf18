import json

import pytest

from askbook.api.call import MAX_BODY
from tests.api.stage import FUSE, keyless_ports, paid_calls, paid_ports

MALFORMED = [
    b"",
    b"{",
    b"null",
    b'["question"]',
    b'{"question": "caf\xe9"}',
    b'{"question": "\xed\xa0\x80"}',
    rb'{"question": "lone \ud800 surrogate"}',
    rb'{"question": "fuse", "\udfff": 1}',
    b'{"question": "fuse", "k": NaN}',
    '{"question": "fuse"}'.encode("utf-16"),
    b"[" * 100_000,
    b'{"question": "fuse", "deep": ' + b"[" * 5000 + b"]" * 5000 + b"}",
    b'{"query": "fuse", "k": ' + b"9" * 10_000 + b"}",
]

WRONG = [
    ("/ask", {}, "`question` is required"),
    ("/ask", {"question": ""}, "`question` is empty"),
    ("/ask", {"question": " \n\u00a0\x00"}, "`question` is blank"),
    ("/ask", {"question": "x" * 2001}, "`question` should have at most 2000 characters"),
    *(("/ask", {"question": wrong}, "`question` should be a valid string") for wrong in (7, None, [FUSE], {}, True)),
    ("/ask", {"question": FUSE, "selected_text": "x" * 5001}, "`selected_text`"),
    ("/ask", {"question": FUSE, "page_url": ["/a"]}, "`page_url`"),
    ("/ask", {"question": FUSE, "mode": "wizard"}, "`mode` should be 'direct' or 'agent'"),
    *(
        ("/ask", {"question": FUSE, "session_id": odd}, "`session_id`")
        for odd in ("", "../editions/pointer", "a b", "a\n", "\x00", "é", "x" * 65, 7, {"S": "a"})
    ),
    ("/search", {"question": FUSE}, "`query` is required"),
    *(("/search", {"query": FUSE, "k": wrong}, "`k`") for wrong in (0, 21, "5", True, 1.5, None)),
    *(("/search", {"query": FUSE, "history": wrong}, "`history") for wrong in (["a"] * 6, "a", [1], [""])),
    ("/feedback", {"answer_id": "a"}, "`helpful` is required"),
    ("/feedback", {"answer_id": "a", "helpful": "yes"}, "`helpful`"),
    ("/feedback", {"answer_id": "a", "helpful": True, "comment": "x" * 2001}, "`comment`"),
]


def error_of(reply):
    """The status and code of a reply, which must have the documented shape."""
    assert reply.headers["content-type"] == "application/json"
    (error,) = reply.json().values()
    assert set(error) == {"code", "message"}
    assert len(error["message"]) < 400
    return reply.status_code, error["code"]


def test_bad_bodies_are_refused_before_anything_is_spent_or_stored(serve):
    ports = paid_ports(daily_answers=5, reader_per_minute=5)
    api = serve(ports)
    counters = list(ports.state.scan("limits"))
    for path in ("/ask", "/search", "/feedback"):
        for body in MALFORMED:
            assert error_of(api.post(path, content=body)) == (400, "malformed_request"), body[:40]
    for path, body, named in WRONG:
        reply = api.post(path, json=body)
        assert error_of(reply) == (422, "invalid_request"), body
        assert named in reply.json()["error"]["message"]
    assert paid_calls(ports) == (0, 0, 0)
    assert list(ports.state.scan("sessions")) == []
    assert all(counter in counters for counter in ports.state.scan("limits"))


def test_a_huge_body_is_refused_with_or_without_its_length(api):
    assert error_of(api.post("/ask", content=b" " * (MAX_BODY + 1))) == (413, "too_large")
    assert error_of(api.post("/ask", content=(b" " * 65_536 for _ in range(200)))) == (413, "too_large")
    assert api.ask(FUSE)["status"] == "quoted"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/ask", {"question": "🤖" * 2000, "selected_text": "🤖" * 5000, "page_url": "🤖" * 2000}),
        ("/search", {"query": "🤖" * 2000, "history": ["🤖" * 2000] * 5, "k": 20.0}),
        ("/ask", {"question": "fuse\x00\x1b[2J", "page_url": "http://[", "selected_text": " ", "unknown": 1}),
    ],
)
def test_the_longest_and_oddest_valid_requests_are_served(api, path, body):
    assert api.post(path, content=json.dumps(body)).status_code == 200


def test_odd_paths_and_methods_get_the_same_shape(api):
    for odd in ("a%20b", "%00", "%ff", "..%2Feditions", "x" * 5000, "a/b", "a%0A", ""):
        for method in ("GET", "DELETE"):
            assert error_of(api.request(method, f"/sessions/{odd}"))[0] in (404, 422), odd
    assert error_of(api.get("/questions")) == (404, "not_found")
    assert error_of(api.get("/ask")) == (405, "method_not_allowed")
    assert api.put("/sessions/a").headers["allow"] == "GET, DELETE"
    assert api.get("/health?x=%ff", headers={b"X-Odd": b"\xff"}).status_code == 200


def test_curl_need_not_name_the_content_type_but_a_page_must(serve):
    api, form = serve(keyless_ports()), {"Content-Type": "application/x-www-form-urlencoded"}
    body = json.dumps({"question": FUSE})
    assert api.post("/ask", content=body, headers=form).status_code == 200
    from_a_page = api.post("/ask", content=body, headers={**form, "Origin": "https://other.example"})
    assert error_of(from_a_page) == (400, "malformed_request")
