"""What a reader may reach: the part that they chose, their version, and only what has been released."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from askbook.models.prompts import Reply, ToolCall
from askbook.publishing.pipeline import publish
from tests.api.course import SECRET, publish_with_exam
from tests.api.stage import BASE_URL, FUSE, PID, keyless_ports, paid_ports
from tests.api.test_mcp_http import call_tools

GEARBOX = "What is a harmonic gearbox made of?"
LATER = '[[release]]\npages = ["04-gears.md"]\nfrom = 2099-02-01T09:00:00Z\n'
HINTS = 'hints_only = ["04-gears.md"]\n'


def paths(api, **fields):
    reply = api.post("/search", json={"query": "robot joint fuse loop format", "k": 20, **fields})
    assert reply.status_code == 200, reply.text
    return sorted({passage["path"][:2] for passage in reply.json()["passages"]})


def test_a_scope_names_pages_by_path_url_or_number(api):
    scopes = [
        ({"within": ["02-control.md"]}, ["02"]),
        ({"within": ["https://book.example/control/", "/models.html"]}, ["02", "03"]),
        ({"within": ["chapter 3"]}, ["03"]),
        ({"within": [BASE_URL]}, ["01", "02", "03"]),
        ({"within": []}, ["01", "02", "03"]),
        ({"up_to": "control"}, ["01", "02"]),
        ({"within": ["power", "models"], "up_to": "control"}, ["01"]),
        ({"within": ["models"], "up_to": "power"}, []),
    ]
    assert [paths(api, scope=scope) for scope, _ in scopes] == [found for _, found in scopes]


def test_a_heading_s_url_names_its_section(api):
    scope = {"within": ["https://book.example/power#12-batteries"]}
    passages = api.post("/search", json={"query": FUSE, "scope": scope}).json()["passages"]
    assert [passage["section"][-1] for passage in passages] == ["1.2 Batteries"]


@pytest.mark.parametrize("scope", [{"within": ["contro"]}, {"within": "control"}, {"upto": "control"}, {"up_to": " "}])
def test_a_scope_that_names_nothing_is_an_error_and_not_the_whole_book(api, scope):
    assert api.post("/ask", json={"question": FUSE, "scope": scope}).status_code == 422


def test_an_answer_outside_the_scope_is_refused_with_the_reason_and_not_taken_from_the_cache(serve):
    api = serve(paid_ports())
    assert api.ask(PID)["status"] == "answered"
    answer = api.ask(PID, scope={"up_to": "power"})
    assert "control" not in json.dumps(answer)
    keyless = serve(paid_ports().replace(generators=()), published=False).ask(PID, scope={"up_to": "power"})
    assert (keyless["status"], keyless["notice"]) == ("not_found", "Only the chosen part of the book was searched.")


def every_way(api):
    """The reply to each way of reaching the fourth chapter. None of the requests holds the secret word."""
    page = {"page_url": f"{BASE_URL}gears"}
    questions = [
        *({"question": text} for text in (GEARBOX, "what is backlash", "harmonik gearboks zirconum", "hi")),
        *({"question": text} for text in ("table 4.1", "section 4.1", "Summarise chapter 4", "list the chapters")),
        *({"question": text} for text in ("Where are gearboxes covered?", "Quiz me on gearboxes", "Give me a hint")),
        *({"question": "gearbox", "task": task} for task in ("summary", "quiz", "hint")),
        {"question": "Explain this", "selected_text": "The gearbox ratio is 160 to 1.", **page},
        {"question": "Summarise this page", **page},
        {"question": GEARBOX, "scope": {"within": ["04-gears.md"]}},
        {"question": GEARBOX, "mode": "agent"},
    ]
    tools = call_tools(api, ("ask_book", {"question": GEARBOX}), ("retrieve_documents", {"query": GEARBOX}))
    return [
        *(json.dumps(list(api.events(**fields))) for fields in questions),
        api.post("/search", json={"query": GEARBOX, "k": 20}).text,
        api.get("/outline", params=page).text,
        *(result.content[0].text for result in tools),
    ]


@pytest.mark.parametrize("make_ports", [keyless_ports, paid_ports])
def test_no_way_reaches_a_chapter_before_its_date_and_then_it_opens_with_no_publish(serve, monkeypatch, make_ports):
    def search_or_answer(prompt, *_, **options):
        if prompt.tool_use == "required":
            return Reply(calls=(ToolCall("retrieve_documents", {"query": "harmonic gearbox"}),))
        return generate(prompt, **options)

    publish_with_exam(ports := make_ports(), LATER)
    for generator in ports.generators:
        generate, generator.generate = generator.generate, search_or_answer
    api = serve(ports, published=False)
    assert [reply for reply in every_way(api) if SECRET in reply.lower() or "04-gears" in reply] == []
    assert SECRET not in str([generator.prompts for generator in ports.generators]).lower()

    class Later(datetime):
        now = staticmethod(lambda zone: datetime(2099, 2, 1, 9, tzinfo=UTC) + timedelta(seconds=1))

    monkeypatch.setattr("askbook.serving.scope.datetime", Later)
    opened = every_way(api)
    assert sum(SECRET in reply.lower() for reply in opened) > len(opened) * 0.7


def test_a_refusal_says_when_the_chapter_opens(serve):
    publish_with_exam(ports := keyless_ports(), LATER)
    api = serve(ports, published=False)
    asked = [api.ask("Summarise chapter 4"), api.ask(GEARBOX, scope={"within": ["gears"]}), api.ask(GEARBOX)]
    assert [answer["notice"] for answer in asked] == [
        "Chapter 4 opens on 1 February 2099 at 09:00 UTC.",
        "That part of the book opens on 1 February 2099 at 09:00 UTC.",
        None,
    ]


def test_a_reader_gets_the_version_of_their_page_or_else_the_current_one(serve, tmp_path):
    site = tmp_path / "site"
    for folder, system in (("docs", "24.04"), ("versioned_docs/version-1.0", "22.04")):
        (site / folder).mkdir(parents=True)
        (site / folder / "setup.md").write_text(f"# Setup\n\nThe course needs Ubuntu {system} on your laptop.\n")
        (site / folder / "more.md").write_text(f"# More\n\nRelease {system} has further reading on robots.\n")
    (site / "docusaurus.config.js").write_text(
        "export default {presets: [['classic', {docs: {lastVersion: 'current'}}]]}"
    )
    (site / "versions.json").write_text('["1.0"]')
    (site / "askbook.toml").write_text('versions = ["current", "1.0"]\n')
    publish(str(site), ports := keyless_ports(), base_url=BASE_URL)
    api = serve(ports, published=False)

    def cited(**fields):
        citations = api.ask("Which Ubuntu does the course need?", **fields)["citations"]
        return [("22.04" in cited["quote"], "1.0" in cited["label"]) for cited in citations]

    assert cited() == cited(page_url=f"{BASE_URL}docs/more") == [(False, False)]
    assert cited(page_url=f"{BASE_URL}docs/1.0/more") == cited(page_url=f"{BASE_URL}docs/1.0/tags") == [(True, True)]


@pytest.mark.parametrize("make_ports", [keyless_ports, paid_ports])
def test_a_hints_only_page_is_never_quoted_as_an_answer(serve, make_ports):
    publish_with_exam(ports := make_ports(), HINTS)
    api = serve(ports, published=False)
    asked = [api.ask(GEARBOX), api.ask(GEARBOX, mode="agent"), api.ask("table 4.1"), api.ask(FUSE + " gearbox")]
    assert "04-gears.md" not in {cited["path"] for answer in asked for cited in answer["citations"]}
