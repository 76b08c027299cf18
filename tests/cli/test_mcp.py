"""`askbook mcp`, driven by the official client."""

import json
import os
import sys
from types import SimpleNamespace

import anyio
import httpx
import pytest
from mcp import Client, StdioServerParameters

from askbook.api.mcp import make_server
from askbook.api.server import make_app
from askbook.cli import target
from tests.api.serving import serving
from tests.evaluation.manual import BREAD, FUSE, publish_manual, write_manual
from tests.fakes.cohere import FakeCohere
from tests.fakes.services import use


@pytest.fixture
def ports(monkeypatch):
    with FakeCohere() as cohere:
        yield use(monkeypatch, cohere)


def server_for(stack):
    book = target.assistant_for(stack)
    return make_server(book.ask, book.search)


def talk(server, conversation, **options):
    async def run():
        async with Client(server, read_timeout_seconds=120, **options) as client:
            await conversation(client)

    anyio.run(run)


async def use_both_tools(client):
    found = await client.call_tool("retrieve_documents", {"query": FUSE, "k": 2})
    best, _ = found.structured_content["passages"]
    assert "3 amperes" in best["text"]
    assert best["source_url"].startswith("https://book.example/")
    assert json.loads(found.content[0].text) == found.structured_content

    answer = (await client.call_tool("ask_book", {"question": FUSE})).structured_content
    assert answer["citations"][0]["chunk_id"] == best["chunk_id"]
    refusal = await client.call_tool("ask_book", {"question": BREAD, "session_id": answer["session_id"]})
    assert not refusal.is_error
    assert refusal.structured_content["answer"] == "Information not found in the book."
    assert refusal.structured_content["session_id"] == answer["session_id"]


@pytest.mark.parametrize("handshake", ["auto", "legacy"])
def test_a_client_on_stdio_reads_a_book_published_after_it_connected(ports, tmp_path, handshake):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["retrieve_documents", "ask_book"]
        assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
        early = await client.call_tool("ask_book", {"question": FUSE})
        assert early.is_error
        assert "askbook ingest" in early.content[0].text
        publish_manual(write_manual(tmp_path / "manual"), ports)
        await use_both_tools(client)

    command = StdioServerParameters(command=sys.executable, args=["-m", "askbook", "mcp"], env=dict(os.environ))
    talk(command, conversation, mode=handshake)


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("ask_book", {"question": " "}, "`question` is blank"),
        ("ask_book", {"question": "a" * 2001}, "2000 characters"),
        ("ask_book", {}, "question"),
        ("retrieve_documents", {"query": FUSE, "k": 21}, "20"),
    ],
)
def test_a_wrong_call_is_told_why(tool, arguments, says):
    async def conversation(client):
        result = await client.call_tool(tool, arguments)
        assert result.is_error
        assert says in result.content[0].text

    talk(server_for(None), conversation)


def test_with_a_stack_the_tools_go_through_its_api(ports, tmp_path, monkeypatch):
    publish_manual(write_manual(tmp_path / "manual"), ports)
    with serving(make_app(ports, "127.0.0.1")) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as api:
        stack = SimpleNamespace(call=lambda method, path, body=None: api.request(method, path, json=body).json())
        monkeypatch.setattr(target, "open_stack", {"my-book": stack}.get)
        monkeypatch.setenv("ASKBOOK_HOME", str(tmp_path / "empty"))
        talk(server_for("my-book"), use_both_tools)
