import gzip

import pytest

from askbook.api.server import listen
from askbook.errors import SettingsError
from askbook.serving.question_log import read_log
from askbook.widget.assets import asset
from tests.api.stage import BREAD, FUSE, PID, at_once, keyless_ports, publish_book
from tests.fakes.models import HashEmbedder


def test_a_keyless_answer_quotes_the_book_and_links_to_it(api):
    answer = api.ask(FUSE)
    citation = answer["citations"][0]
    assert (answer["status"], answer["degraded"], answer["related"]) == ("quoted", [], [])
    assert "The wrist fuse has a rating of 3 A." in citation["quote"]
    assert citation["label"] == "Source: Chapter 1, Section 1.1 - Fuses"
    assert citation["url"].startswith("https://book.example/")
    assert ":~:text=" in citation["url"]
    assert answer["claims"][0]["citations"] == [1]
    assert answer["edition"] == api.get("/health").json()["edition"]


@pytest.mark.parametrize("question", ["hi", BREAD])
def test_what_the_book_lacks_is_refused_with_no_sources(api, question):
    answer = api.ask(question)
    assert (answer["status"], answer["answer"]) == ("not_found", "Information not found in the book.")
    assert answer["claims"] == answer["citations"] == []


def test_search_gives_k_passages_best_first_and_never_refuses(api):
    found = api.post("/search", json={"query": FUSE, "k": 2}).json()
    first, second = found["passages"]
    assert "wrist fuse" in first["text"]
    assert first["score"] >= second["score"]
    assert {"chunk_id", "text", "path", "title", "section", "anchor", "url", "score"} <= set(first)
    assert found["degraded"] == []
    assert len(api.post("/search", json={"query": BREAD}).json()["passages"]) == 5


def test_search_reads_a_follow_up_with_its_history(api):
    found = api.post("/search", json={"query": "When does it blow?", "history": [FUSE], "k": 1}).json()
    assert "wrist fuse" in found["passages"][0]["text"]


def test_feedback_reaches_the_question_log(serve):
    ports = keyless_ports()
    api = serve(ports)
    answer_id = api.ask(FUSE)["answer_id"]
    reply = api.post("/feedback", json={"answer_id": answer_id, "helpful": False, "comment": "Which wrist?"})
    assert (reply.status_code, reply.content) == (204, b"")
    assert api.post("/feedback", json={"answer_id": "unknown", "helpful": True}).status_code == 204
    (entry,) = read_log(ports.state)
    assert (entry.question, entry.helpful, entry.comment) == (FUSE, False, "Which wrist?")


def test_with_no_edition_the_api_says_what_to_do_and_then_finds_the_first(serve):
    ports = keyless_ports()
    api = serve(ports, published=False)
    for reply in (api.get("/health"), api.post("/ask", json={"question": FUSE})):
        assert reply.status_code == 503
        assert reply.json()["error"]["message"] == "Service temporarily unavailable"
        assert "askbook ingest" in reply.json()["error"]["detail"]
    publish_book(ports)
    assert api.ask(FUSE)["status"] == "quoted"


def test_an_edition_of_another_embedder_is_not_searched(serve):
    publish_book(keyless_ports())
    ports = keyless_ports()
    ports = ports.replace(embedder=HashEmbedder("cohere", "embed-english-v3.0"))
    reply = serve(ports, published=False).post("/ask", json={"question": FUSE})
    assert reply.status_code == 503
    assert "all-MiniLM-L6-v2" in reply.json()["error"]["detail"]
    assert "embed-english-v3.0" in reply.json()["error"]["detail"]
    assert ports.embedder.batches == []


def test_readers_at_once_each_get_their_own_answer(api):
    questions = [FUSE, PID] * 15
    answers = at_once(len(questions), lambda n: api.ask(questions[n]))
    assert [answer["citations"][0]["path"] for answer in answers] == ["01-power.md", "02-control.md"] * 15
    assert len({answer["session_id"] for answer in answers}) == len(questions)


def test_the_widget_is_served_to_be_cached(api):
    reply = api.get("/widget.js", headers={"Accept-Encoding": "gzip;q=0"})
    assert reply.content == asset("widget.js").body
    assert "javascript" in reply.headers["content-type"]
    assert "max-age=3600" in reply.headers["cache-control"]
    assert "content-encoding" not in reply.headers
    again = api.get("/widget.js", headers={"If-None-Match": reply.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")
    with api.stream("GET", "/widget.js", headers={"Accept-Encoding": "br, gzip"}) as packed:
        assert gzip.decompress(b"".join(packed.iter_raw())) == reply.content


def test_any_site_may_load_the_widgets_files_and_nothing_beside_them(api):
    reply = api.get("/widget/math.js", headers={"Origin": "https://other.example"})
    assert reply.content == asset("math.js").body
    assert reply.headers.get_list("access-control-allow-origin") == ["*"]
    for name in ("assets.py", "..%2Fwiring.py", "nothing.js"):
        assert api.get(f"/widget/{name}").json()["error"]["code"] == "not_found"


def test_head_is_get_without_the_body(api):
    reply = api.head("/health")
    assert (reply.status_code, reply.content) == (200, b"")


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0) as taken, pytest.raises(SettingsError, match="--port"):
        listen("127.0.0.1", taken.getsockname()[1])
