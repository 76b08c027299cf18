"""Who is shown a figure: the reader, the writer and the judge."""

import base64
import json
from contextlib import contextmanager

import httpx
import pytest

from askbook.answering.keyless import figure
from askbook.api.server import make_app
from askbook.editions.pointer import live_edition
from askbook.errors import Rejected, Unavailable
from askbook.publishing.pipeline import publish
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.api.serving import serving
from tests.fakes.gemini import FakeGemini
from tests.fakes.models import ScriptedGenerator
from tests.fakes.openai import FakeOpenAI
from tests.fakes.services import use
from tests.figures.support import BLACK, BLUE, GREEN, RED, WHITE, colour_of, png, write
from tests.publishing.support import chunks_of, make_ports

YELLOW = (255, 255, 0)
CAMS = """# Cams

A cam lifts the valve once a turn.

![](red.png)

Figure 1.1: Valve lift against cam angle.

## Followers

A roller follower wears less than a flat one.

![](blue.png)

## Graphs

A graph is a set of nodes joined by edges.

## Springs

![A coil spring under a valve](green.png)
"""
HOMEWORK = """# Homework 1

Use this winch throughout.

![](white.png)

Problem 1: Draw the forces on the winch.

Solution:

![The forces on the winch drum](black.png)
"""
BOOK = {
    "cams.md": CAMS,
    "hw1.md": HOMEWORK,
    "later.md": "# Turbines\n\n![The blades of a turbine](yellow.png)",
    "askbook.toml": 'hints_only = ["hw1.md"]\n[[release]]\npages = ["later.md"]\nfrom = 2999-01-01T00:00:00Z',
    **{f"{name}.png": png(colour) for name, colour in {"red": RED, "blue": BLUE, "green": GREEN}.items()},
    **{f"{name}.png": png(colour) for name, colour in {"white": WHITE, "black": BLACK, "yellow": YELLOW}.items()},
}
PEAK = "How high is the peak valve lift against cam angle?"


def published(tmp_path, book=None, **settings):
    ports = make_ports(**settings)
    publish(write(tmp_path / "book", BOOK), ports, book=book)
    return ports


@contextmanager
def client(ports, **headers):
    with (
        serving(make_app(ports, "127.0.0.1", None)) as url,
        httpx.Client(base_url=url, headers=headers, trust_env=False) as api,
    ):
        yield api


def test_a_reader_with_no_model_is_shown_the_figure_asked_for(tmp_path):
    with client(published(tmp_path, book="engines")) as api:

        def shown(question):
            citations = api.post("/ask", json={"question": question}).json()["citations"]
            figures = [citation["figure"] for citation in citations if citation["figure"]]
            return [(figure["caption"], colour_of(api.get(figure["url"]).content)) for figure in figures][:1]

        lift = [("Figure 1.1: Valve lift against cam angle.", RED)]
        assert shown("show me the graph of valve lift") == shown("what does figure 1.1 show?") == lift
        assert shown("is there a picture of a roller follower?") == [
            ("A roller follower wears less than a flat one.", BLUE)
        ]
        assert shown("What is a graph?") == shown("show me a photo of a zebra") == []
        assert YELLOW not in dict(shown("show me the picture of the turbine blades")).values()
        assert BLACK not in dict(shown("show me the diagram of the forces on the winch drum")).values()


@pytest.mark.parametrize(
    ("question", "asks"),
    [
        ("diagram of a cam", True),
        ("Can I see the valve timing chart?", True),
        ("muéstrame el diagrama de la leva", True),
        ("How do I find the shortest path in a graph?", False),
        ("Is there a cycle in the graph?", False),
        ("Explain the graph colouring algorithm", False),
        ("Show that a graph with no odd cycle is bipartite", False),
    ],
)
def test_a_question_about_graphs_does_not_ask_for_a_picture(question, asks):
    assert bool(figure._ASKS_FOR_PICTURE.search(question)) == asks


def test_the_route_gives_only_visible_figures_to_readers_who_have_signed_in(tmp_path):
    ports = published(tmp_path, access_code="lantern-harbour-92")
    urls = [figure.url for chunk in chunks_of(ports, live_edition(ports.state)) for figure in chunk.figures]
    with client(ports) as api:
        assert [api.get(url).status_code for url in urls] == [401] * 6
        api.headers["Authorization"] = "Bearer lantern-harbour-92"
        replies = [api.get(url) for url in urls]
        assert api.get(f"/figures/{'0' * 32}").status_code == 404
    assert {colour_of(reply.content) for reply in replies if reply.status_code != 404} == {RED, BLUE, GREEN, WHITE}
    assert (replies[0].headers["Content-Type"], replies[0].headers["Cache-Control"][:7]) == ("image/png", "private")


def pictures_in(body):
    if "contents" in body:
        parts = [part["inlineData"]["data"] for part in body["contents"][0]["parts"][1:]]
        return [colour_of(base64.urlsafe_b64decode(part)) for part in parts]
    content = body["messages"][1]["content"]
    parts = [] if isinstance(content, str) else [part["image_url"]["url"] for part in content[1:]]
    return [colour_of(base64.b64decode(part.partition("base64,")[2])) for part in parts]


def reads_the_graph(turn):
    number = next(number for number, text in turn.spans.items() if text.startswith("(Picture) Figure 1.1"))
    return {"answerable": True, "claims": [{"text": "It peaks at about 37 mm.", "spans": [number]}]}


@pytest.mark.parametrize(("fake", "mode"), [(FakeGemini, "direct"), (FakeOpenAI, "direct"), (FakeGemini, "agent")])
def test_the_writer_and_the_judge_see_at_most_two_pictures(tmp_path, monkeypatch, fake, mode):
    with fake(reads_the_graph) as model:
        use(monkeypatch, model)
        model.judge = lambda said: {
            "verdicts": [{"finding": "supported", "spans": []} for _ in json.loads(said)["claims"]]
        }
        answer = Assistant(published(tmp_path)).ask(AskRequest(question=PEAK, mode=mode))
        written, judged = (pictures_in(call.body) for call in model.calls()[-2:])
    assert (written[0], judged[0], len(written)) == (RED, RED, 2)
    assert (answer.claims[0].support, answer.citations[0].figure.caption[:10]) == ("supported", "Figure 1.1")


def test_no_hidden_picture_reaches_the_model(tmp_path):
    model = ScriptedGenerator()
    assistant = Assistant(published(tmp_path).replace(generators=(model,)))
    for question in ("Which winch do I use in homework 1?", "the forces on the winch drum", "blades of a turbine"):
        assistant.ask(AskRequest(question=question))
    seen = {colour_of(picture.data) for prompt in model.prompts for picture in prompt.pictures}
    assert (WHITE in seen, seen & {BLACK, YELLOW}) == (True, set())


@pytest.mark.parametrize("error", [Rejected("Status 400."), Unavailable("Status 500 (image input is not supported).")])
def test_a_model_that_takes_no_pictures_answers_from_the_text(tmp_path, error):
    class Blind(ScriptedGenerator):
        def generate(self, prompt, *rest):
            if prompt.pictures:
                raise error
            return super().generate(prompt, *rest)

    answer = Assistant(published(tmp_path).replace(generators=(Blind(),))).ask(AskRequest(question=PEAK))
    assert (answer.status, answer.degraded) == ("answered", ())


def test_an_example_is_of_the_last_subject_and_not_any_figure_called_one(tmp_path):
    pages = {"a.md": "# Cams\n\nFor example, a cam lifts it.", "b.md": "# Dams\n\n![An example dam](red.png)"}
    publish(write(tmp_path / "book", {**pages, "red.png": png(RED)}), ports := make_ports())
    session = Assistant(ports).ask(AskRequest(question="What does a cam lift?")).session_id
    answer = Assistant(ports).ask(AskRequest(question="show me an example", session_id=session))
    assert answer.citations[0].path == "a.md"
