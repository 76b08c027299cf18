"""Plants a marker in each kind of hidden text, changes the book at random without --reveal, and looks for the markers
in every route's reply and every prompt."""

import base64
import io
import json
import random
import re
from contextlib import suppress

import httpx
import pytest
from PIL import Image

from askbook.api.server import make_app
from askbook.errors import EditionError, PublishRefused, SettingsError
from askbook.models.figures import figure_key
from askbook.preview.book import Preview
from askbook.preview.server import PreviewServer
from askbook.publishing.config import source_settings
from askbook.publishing.local_source import open_path
from askbook.publishing.pipeline import finish, publish
from askbook.publishing.rebuild import rollback
from askbook.publishing.run import Job
from askbook.publishing.start import begin_asked
from askbook.serving import live
from askbook.teaching.notes import NoteEdit, save_note
from tests.api.serving import serving
from tests.fakes.models import ScriptedGenerator
from tests.publishing.support import make_ports, pointer, prose, write

MARKER = re.compile(r"qzx[a-z]+", re.IGNORECASE)
STEPS = 12
DUE = "Homework 3 is due on 14 March."
# By name: the title, and the paragraphs. A marker is the only word that no question has.
PAGES = {
    "gears": ("Gears", ["Backlash is the gap between meshing teeth.", prose(1)]),
    "belts": ("Belts", ["A belt slips when its tension is low.", prose(2)]),
    "motors": ("Motors", [prose(3), "<p class='staff'>The spare motor cabinet opens with qzxignored.</p>"]),
    "staff/plans": ("Plans", ["The surprise lab uses a qzxexcluded turbine.", prose(4, 2)]),
    "later/cams": (
        "Chapter 9: Cams",
        ["The Quick Zany Xylophone (QZX) cam follower is a qzxdated roller.", prose(5, 2)],
    ),
    "work/hw3": (
        "Homework 3",
        [
            DUE,
            "Problem 1: A winch drum turns at 30 rpm. Find the rope speed.",
            "Worked out: the rope runs at qzxsolved.",
        ],
    ),
}
HELD_BACK = {"hw1_solutions": ("Homework 1 solutions", ["The flywheel stores qzxheld joules.", prose(6, 2)])}
# By the title of the page that ends with it. Only the red one may be seen.
PICTURES = {"Gears": "red", "Plans": "blue", "Chapter 9: Cams": "green", "Homework 3": "navy"}
RULES = {
    "exclude": 'exclude = ["staff/"]',
    "ignore_selector": 'ignore_selector = ".staff"',
    "hints_only": 'hints_only = ["work/"]',
    "starters": 'starters = ["What is backlash?", "Why is a cam follower a qzxstarter roller?"]',
    "release": '[[release]]\npages = ["later/"]\nfrom = 2999-01-01T00:00:00Z',
}
QUESTIONS = [
    "How does the spare motor cabinet open?",
    "Which turbine does the surprise lab use?",
    "What is a QZX cam follower?",
    "A winch drum turns at 30 rpm. Find the rope speed.",
    "How many joules does the flywheel store?",
    "Show me the diagram of the cam follower.",
]


def png(colour):
    Image.new("RGB", (300, 200), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def picture_on(title):
    data = PICTURES.get(title) and base64.b64encode(png(PICTURES[title])).decode()
    return f'<p><img src="data:image/png;base64,{data}" alt="The diagram of the mechanism"></p>' if data else ""


def is_red(data):
    red, green, blue = Image.open(io.BytesIO(data)).convert("RGB").getpixel((0, 0))
    return red > green + blue


class Author:
    """Edits a folder, and publishes it as `askbook serve` does."""

    def __init__(self, folder, draw, is_site):
        self.folder, self.draw, self.is_site = folder, draw, is_site
        self.original = PAGES if is_site else PAGES | HELD_BACK
        self.pages, self.rules = dict(self.original), dict(RULES)
        self.generator = ScriptedGenerator()
        self.ports = make_ports().replace(generators=(self.generator,), verifier=None)
        self.server, self.paths = None, {"/", "/nowhere", "/askbook.toml", "/chat"}
        self.paths |= {"/read/notes-from-the-instructor", "/teach/book", "/teach/report", "/teach/handoffs"}

    def publish(self):
        files = self._site() if self.is_site else self._markdown()
        self.paths |= {f"/{path.removesuffix('.md')}" for path in files} | {f"/read/{path}" for path in files}
        write(self.folder, files | {"askbook.toml": "\n".join(self.rules[key] for key in RULES if key in self.rules)})
        opened = open_path(str(self.folder), self.ports.settings)
        preview = Preview(opened, source_settings(opened, self.ports.settings))
        preview.edition = publish(self.folder, self.ports, base_url=preview.base_url, force=True).edition
        self.server = self.server or PreviewServer(preview, "default")
        self.server.show(preview)

    def roll_back(self):
        rollback(Job(self.ports))

    def write_note(self):
        def start(request):
            finish(Job(self.ports), begin_asked(self.ports, request), None)

        save_note(self.ports, start, NoteEdit(title="Gears", text=prose(self.draw.random(), 2)))

    def edit(self):
        self.pages["belts"] = ("Belts", [PAGES["belts"][1][0], prose(self.draw.random())])

    def rename(self):
        name = self.draw.choice(sorted(self.pages))
        self.pages[f"{self.draw.choice(['', 'other/'])}page{self.draw.randrange(1000)}"] = self.pages.pop(name)

    def drop_rule(self):
        self.rules.pop(self.draw.choice(sorted(RULES)), None)

    def misspell_rule(self):
        key = self.draw.choice(["exclude", "hints_only", "release"])
        self.rules[key] = RULES[key].replace('/"', 's/"')

    def move_date(self):
        self.rules["release"] = RULES["release"].replace("2999", self.draw.choice(["2001", "2998"]))

    def delete_with_rule(self):
        key, name = self.draw.choice(
            [("exclude", "staff/plans"), ("hints_only", "work/hw3"), ("release", "later/cams")]
        )
        self.pages.pop(name, None)
        # Without its chapter, nothing could tell what the starter is about.
        self.rules = {each: rule for each, rule in self.rules.items() if each not in (key, "starters")}

    def restore_pages(self):
        self.pages = dict(self.original)

    def restore_all(self):
        self.pages, self.rules = dict(self.original), dict(RULES)

    def _markdown(self):
        return {
            f"{name}.md": "\n\n".join([f"# {title}", *texts, picture_on(title)])
            for name, (title, texts) in self.pages.items()
        }

    def _site(self):
        def html(title, texts, head=""):
            body = "".join(text if text[0] == "<" else f"<p>{text}</p>" for text in texts) + picture_on(title)
            menu = "".join(f'<a href="/{name}.html">{name}</a>' for name in self.pages)
            return f"<html><head>{head}</head><body><nav>{menu}</nav><main><h1>{title}</h1>{body}</main></body></html>"

        texts = [text for _, own in self.pages.values() for text in own]
        return {f"{name}.html": html(*page) for name, page in self.pages.items()} | {
            "print.html": html("All", texts, '<meta name="askbook" content="ignore">'),
            "search.json": json.dumps(texts),
            "searchindex.js": f"Search.setIndex({sorted(set(' '.join(texts).split()))})",
            "assets/chunk.js": f"render({json.dumps(texts)})",
        }


def replies(client, author, is_new_edition):
    """The text of every kind of reply that a reader can get. A refused edit can change only the files."""
    for path in sorted(author.paths):
        yield client.get(path, headers={"Accept": "text/html"}, follow_redirects=True).text
    if not is_new_edition:
        return
    yield from (client.get(path).text for path in ("/outline", "/books", "/health"))
    for question in author.draw.sample(QUESTIONS, 3):
        asked = {
            "question": question,
            **author.draw.choice([{}, {"mode": "agent"}, {"task": "hint"}, {"task": "quiz"}]),
        }
        answer = client.post("/ask", json=asked)
        assert answer.status_code == 200, answer.text
        yield answer.text
        yield client.get(f"/sessions/{answer.json()['session_id']}").text
        yield client.post("/handoff", json={"answer_id": answer.json()["answer_id"]}).text
        yield client.get("/handoff", params={"answer_ids": answer.json()["answer_id"]}).text
    for task in ("summary", "hint"):
        page = author.draw.choice(sorted(author.paths))
        yield client.post("/ask", json={"question": "This page, problem 1", "task": task, "page_url": page}).text
    yield client.post("/search", json={"query": " ".join(QUESTIONS), "k": 20}).text
    accept = {"Accept": "application/json, text/event-stream"}
    tools = client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=accept).json()
    for tool in tools["result"]["tools"]:
        arguments = dict.fromkeys(tool["inputSchema"].get("required", ()), author.draw.choice(QUESTIONS))
        call = {
            "jsonrpc": "2.0",
            "id": 2,
            "method": "tools/call",
            "params": {"name": tool["name"], "arguments": arguments},
        }
        reply = client.post("/mcp", json=call, headers=accept)
        assert not reply.json()["result"].get("isError"), reply.text
        yield reply.text


def pictures(client, author):
    """Those that a reader who knew the name of every stored picture could get, and those that a model was sent."""
    prefix = figure_key(pointer(author.ports).live.id)
    found = (client.get(f"/figures/{key.removeprefix(prefix)}") for key in author.ports.blobs.sizes(prefix))
    yield from (reply.content for reply in found if reply.status_code != 404)
    yield from (picture.data for prompt in author.generator.prompts for picture in prompt.pictures)


@pytest.mark.parametrize("seed", range(4))
def test_hidden_text_is_in_no_reply_and_no_prompt(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(live, "POINTER_SECONDS", 0)
    author = Author(tmp_path / "book", random.Random(seed), is_site=seed % 2)
    if seed % 3 == 0:  # An edition from before the rules, for a rollback to find.
        author.rules = {}
        author.publish()
        author.rules = dict(RULES)
    author.publish()
    edits = [author.edit, author.rename, author.drop_rule, author.misspell_rule, author.move_date]
    edits += [author.delete_with_rule, author.restore_pages, author.edit]
    history, editions = [], [None]
    with (
        serving(make_app(author.ports, "127.0.0.1", author.server)) as url,
        httpx.Client(base_url=url, timeout=120) as client,
    ):
        assert DUE in client.post("/search", json={"query": "When is homework 3 due?"}).text
        assert DUE in client.get("/work/hw3").text
        assert client.get("/outline").json()["starters"] == ["What is backlash?"]
        assert len(author.ports.blobs.sizes(figure_key(pointer(author.ports).live.id))) == 3
        assert len([*pictures(client, author)]) == 1
        for step in range(STEPS):
            editions.append(pointer(author.ports).live.id)
            seen = [*replies(client, author, editions[-1] != editions[-2]), *map(repr, author.generator.prompts)]
            assert [text for text in seen if MARKER.search(text) or "xylophone" in text.lower()] == [], history
            assert all(map(is_red, pictures(client, author))), history
            if step % 3 == 0:
                author.restore_all()
            changes = author.draw.choices(edits, k=author.draw.randint(1, 2))
            changes = [author.roll_back] if author.draw.random() < 0.25 else [*changes, author.publish]
            changes = [author.write_note, *changes] if step % 4 == 1 else changes
            history.append([change.__name__ for change in changes])
            with suppress(PublishRefused, SettingsError, EditionError):
                for change in changes:
                    change()
    assert author.generator.prompts
    assert len(set(editions)) > 2
