import base64
import json

import pytest

from askbook.api.gateway import make_handler
from askbook.errors import SettingsError
from askbook.settings import Settings
from askbook.widget.assets import asset
from askbook.wiring import Wiring
from tests.api.stage import FUSE, event, logged, paid_ports, publish_book

ONE_OF_TWO = {"answerable": True, "claims": [{"text": "It is rated 3 A.", "spans": [1, 999]}]}


def handler_for(ports):
    publish_book(ports)
    return make_handler(lambda: ports)


def test_an_answer_logs_one_line_without_the_readers_words_or_address(capsys):
    reply = handler_for(paid_ports(ONE_OF_TWO))(event("POST", "/ask", {"question": FUSE}), None)
    answer, (line,) = json.loads(reply["body"]), logged(capsys)
    assert (line["status"], line["answer_id"], line["edition"]) == ("answered", answer["answer_id"], answer["edition"])
    assert set(line["milliseconds"]) == {"total", "state", "embed", "search", "rerank", "generate"}
    assert (line["output_tokens"], line["valid_citations"]) == (50 + 20, 0.5)
    assert line["cost"] == pytest.approx((1200 * 0.30 + 70 * 2.50 + (line["input_tokens"] - 1200) * 0.10) / 1e6)
    for private in ("wrist", "192.0.2.1", answer["session_id"]):
        assert private not in json.dumps(line)


def test_prompts_and_replies_are_logged_when_asked(capsys):
    handler_for(paid_ports(ONE_OF_TWO, log_prompts=True))(event("POST", "/ask", {"question": FUSE}), None)
    exchange, _judged = logged(capsys)[0]["exchanges"]
    assert FUSE in exchange["messages"][-1]["text"]
    assert json.loads(exchange["reply"]["text"]) == ONE_OF_TWO


def test_an_answer_emits_metrics_at_the_set_price(capsys):
    prices = {"gemini-3.5-flash-lite": (1, 10), "embed-english-v3.0": (0, 0)}
    handler_for(paid_ports(ONE_OF_TWO, prices=prices))(event("POST", "/ask", {"question": FUSE}), None)
    metrics = json.loads(capsys.readouterr().out)
    (declared,) = metrics["_aws"]["CloudWatchMetrics"]
    assert (declared["Namespace"], declared["Dimensions"]) == ("askbook", [["service"]])
    assert {"Latency", "EmbedTime", "SearchTime", "RerankTime", "GenerateTime"} <= set(metrics)
    expected = {"Answered": [1], "NotFound": [0], "Degraded": [0], "ValidCitations": [50], "Cost": [0.0019]}
    assert {name: metrics[name] for name in expected} == expected


def test_readers_are_told_apart_by_the_gateways_source_address(windows):
    handler = handler_for(paid_ports(reader_per_minute=1))
    events = [event("POST", "/ask", {"question": FUSE}, address=f"192.0.2.{n}") for n in (1, 2, 1)]
    events[2]["headers"]["x-forwarded-for"] = "192.0.2.3"
    assert [handler(each, None)["statusCode"] for each in events] == [200, 200, 429]


def test_ports_that_cannot_be_opened_give_503_but_leave_the_widget_served(capsys):
    def open_ports():
        raise SettingsError("QDRANT_URL is not set.")

    handler, health = make_handler(open_ports), event("GET", "/health")
    health["headers"]["Origin"] = "https://book.example"
    reply = handler(health, None)
    assert (reply["statusCode"], json.loads(reply["body"])["error"]["detail"]) == (503, "QDRANT_URL is not set.")
    assert logged(capsys)[0]["cause"] == "QDRANT_URL is not set."
    assert handler(event("GET", "/widget.js"), None)["body"] == asset("widget.js").body.decode()


def test_a_font_goes_through_the_gateway_as_base64():
    name = "KaTeX_Main-Regular.woff2"
    reply = make_handler(paid_ports)(event("GET", f"/widget/{name}"), None)
    assert reply["isBase64Encoded"]
    assert base64.b64decode(reply["body"]) == asset(name).body


@pytest.mark.parametrize(
    "body", [{"body": '{"question": "\ud800"}'}, {"body": "é", "isBase64Encoded": True}, {"body": None}]
)
def test_a_body_that_the_gateway_mangled_is_refused(body):
    assert make_handler(paid_ports)(event("POST", "/ask") | body, None)["statusCode"] == 400


def test_a_bug_shows_neither_its_message_nor_a_trace_to_the_reader(capsys, monkeypatch):
    def broken(calls, question):
        raise KeyError(question.text)

    monkeypatch.setattr("askbook.serving.assistant.respond", broken)
    reply = handler_for(paid_ports())(event("POST", "/ask", {"question": FUSE}), None)
    assert (reply["statusCode"], json.loads(reply["body"])["error"]["code"]) == (500, "internal")
    cause = logged(capsys)[0]["cause"]
    assert "in broken" in cause
    assert FUSE not in cause + reply["body"]


def test_a_missing_cohere_key_is_an_error_that_names_it():
    publish_book(paid_ports())
    handler = make_handler(lambda: Wiring(Settings(embedder="cohere")))
    reply = handler(event("POST", "/ask", {"question": FUSE}), None)
    assert reply["statusCode"] == 503
    assert "COHERE_API_KEY" in json.loads(reply["body"])["error"]["detail"]
