"""/mcp, driven by the official client."""

import json

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from askbook.api.gateway import make_handler
from askbook.api.mcp import make_server
from askbook.models.answers import Answer
from tests.api.stage import FUSE, RATING, event, keyless_ports, publish_book

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


def call_tools(api, *calls, headers=None, mode="auto"):
    async def run():
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http:
            transport = streamable_http_client(str(api.base_url.join("/mcp")), http_client=http)
            async with Client(transport, read_timeout_seconds=120, mode=mode) as client:
                return [await client.call_tool(name, arguments) for name, arguments in calls]

    return anyio.run(run)


@pytest.mark.parametrize("handshake", ["auto", "legacy"])
def test_both_tools_work_under_the_same_sign_in_and_limits(serve, windows, handshake):
    api = serve(keyless_ports(access_code="robots", reader_per_minute=1))
    calls = [
        ("ask_book", {"question": FUSE}),
        ("retrieve_documents", {"query": FUSE, "scope": {"within": ["control"]}}),
    ]
    answer, found = call_tools(api, *calls, headers={"Authorization": "Bearer robots"}, mode=handshake)
    assert answer.structured_content["citations"][0]["quote"].startswith(RATING)
    assert {passage["path"] for passage in found.structured_content["passages"]} == {"02-control.md"}


def test_a_reader_over_the_limit_is_told_so(serve, windows):
    first, second = call_tools(serve(keyless_ports(reader_per_minute=1)), *[("ask_book", {"question": FUSE})] * 2)
    assert (first.is_error, second.is_error) == (False, True)
    assert "Too many requests" in second.content[0].text


def test_a_page_of_another_site_is_refused_and_there_is_no_stream_to_get(api):
    assert api.post("/mcp", json=LIST, headers={**ACCEPT, "Origin": "https://other.example"}).status_code == 403
    assert api.post("/mcp", json=LIST, headers={**ACCEPT, "Origin": "http://localhost:6274"}).status_code == 200
    assert api.get("/mcp").status_code == 405


def test_a_subscription_does_not_hold_the_server(api):
    async def run():
        async with httpx2.AsyncClient(trust_env=False, timeout=20) as http:
            meta = {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            }
            body = {
                **LIST,
                "method": "subscriptions/listen",
                "params": {"_meta": meta, "notifications": {"toolsListChanged": True}},
            }
            headers = {**ACCEPT, "Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "subscriptions/listen"}
            return await http.post(str(api.base_url.join("/mcp")), json=body, headers=headers)

    assert anyio.run(run).status_code < 500


def test_lambda_serves_it_too():
    ports = keyless_ports()
    publish_book(ports)
    asked = event("POST", "/mcp", LIST)
    asked["headers"] |= ACCEPT
    tools = json.loads(make_handler(lambda: ports)(asked)["body"])["result"]["tools"]
    assert [tool["name"] for tool in tools] == ["retrieve_documents", "ask_book"]


@pytest.mark.parametrize(
    ("status", "claim", "closest", "caution"),
    [
        ("answered", {"support": "unchecked"}, False, "(Not checked against the book.)\n"),
        ("answered", {"support": "supported", "kind": "worked"}, False, "(Worked from Fuses, and not stated there.)\n"),
        ("quoted", {}, True, "These are the closest passages in the book, and may not answer the question.\n\n"),
        ("quoted", {}, False, ""),
        ("answered", {"support": "supported"}, False, ""),
    ],
)
def test_the_text_of_an_answer_says_how_far_it_can_be_trusted(status, claim, closest, caution):
    where = dict.fromkeys(("quote", "url", "path", "title", "chunk_id"), "a") | {
        "label": "Source: Fuses",
        "section": [],
    }
    answer = Answer(
        status=status,
        answer=f"{RATING} [1]",
        claims=[{"text": RATING, "citations": [1], **claim}],
        citations=[{"n": 1, **where}],
        closest=closest,
        **dict.fromkeys(("answer_id", "session_id", "edition"), "a"),
    )

    async def run():
        async with Client(make_server(lambda request: answer, None)) as client:
            return await client.call_tool("ask_book", {"question": FUSE})

    assert anyio.run(run).structured_content["answer"] == f"{caution}{RATING} [1]"
