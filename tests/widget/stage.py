"""A book's site on one origin, a scripted API on another, and a reader who uses the widget between them."""

import json
import mimetypes
import os
import queue
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl

import pytest
from axe_playwright_python.sync_playwright import Axe

from askbook.models.answers import NOT_FOUND, Answer, Citation, Claim, QuizItem, Related
from askbook.models.events import ClaimEvent, SourcesEvent
from askbook.widget.assets import asset

LABEL = "Source: Chapter 3, Section 3.1 - Forward Kinematics"
SENTENCE = "Given every joint angle, the pose of the hand follows."
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}


def citation(n=1, quote=SENTENCE, url="/kinematics#forward", label=LABEL):
    return Citation(n=n, label=label, quote=quote, url=url, path="k.md", title="K", section=("K",), chunk_id="c")


def claim(text, citations=(1,), support="supported", **fields):
    return Claim(text=text, citations=citations, support=support, uncertain=support == "doubtful", **fields)


def answer(*claims, citations=None, status="answered", **fields):
    """A claim is a Claim, or a text that cites the first citation."""
    claims = [claim(each) if isinstance(each, str) else each for each in claims]
    fields = {"answer": "not for the widget", "answer_id": "a1", "session_id": "s1", "edition": "e", **fields}
    cited = [citation()] if citations is None else citations
    return 200, Answer(status=status, claims=claims, citations=cited, **fields).model_dump(mode="json"), {}


def sections(*labels):
    return [Related(label=label, url="/near#here", path="n.md", title="N", section=("N",)) for label in labels]


def not_found(*labels, **fields):
    return answer(status="not_found", citations=[], answer=NOT_FOUND, related=sections(*labels), **fields)


def error(status, message="No.", headers=None):
    return status, {"error": {"code": "code", "message": message}}, headers or {}


LIDAR = citation(2, "A lidar measures distance with light.", "/sensors#lidar", "Source: Lidar")
QUIZ = answer(
    task="quiz",
    citations=[citation(), LIDAR],
    quiz=[
        QuizItem(question="What fixes the pose?", choices=("Mass", "Angles $q$"), answer="Angles $q$", citations=(1,)),
        QuizItem(question='=A _____ <b>"measures"</b>\tdistance.', answer="lidar", citations=(2,)),
    ],
)


LONG = "a_very_long_name_" * 8
CODE = f"```python\n{LONG}\n```"
EVERYTHING = answer(
    claim(f"Call `{LONG}` with $x^2$.", (1, 2), "doubtful"),
    claim("Yours is 1.5.", support="unchecked", kind="worked"),
    "- One\n  - Two",
    claim(CODE, (2,)),
    f"| | {LONG} |\n|---|---|\n| a | b |",
    f"$$\n{'x + ' * 40}1\n$$",
    citations=[citation(), citation(2, CODE, label="Source: Code")],
)


class Stream:
    """A reply of server-sent events, each sent when the test says so."""

    def __init__(self):
        self.chunks = queue.Queue()
        self.reply = 200, iter(self.chunks.get, None), {"Content-Type": "text/event-stream"}

    def send(self, name, data):
        self.chunks.put(f"event: {name}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n".encode())

    def sources(self, *labels):
        self.send("sources", SourcesEvent(sources=sections(*labels)).model_dump(mode="json"))

    def claim(self, text, cited=None, **fields):
        event = ClaimEvent(claim=claim(text, **fields), citations=(cited or citation(),))
        self.send("claim", event.model_dump(mode="json"))

    def end(self):
        self.chunks.put(None)


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    credential: str
    body: dict | None


class Api:
    """Gives `replies` in turn to POST /ask, once `gate` is open, and records every request.

    If `sign_in` names a way to sign in, only the credentials in `accepted` pass. It also serves a site in `folder`.
    """

    def __init__(self):
        self.replies, self.requests, self.broken = [], [], set()
        self.sign_in, self.accepted = [], set()
        self.health = {"book": "default", "edition": "e", "published_at": "2020-01-01T00:00:00Z"}
        self.outline = {"starters": [], "pages": [], "has_model": True}
        self.book_at = lambda page_url: self.health["book"]
        self.folder = None
        self.gate = threading.Event()
        self.gate.set()

    def received(self, method, path):
        return [request for request in self.requests if (request.method, request.path) == (method, path)]

    def sent(self, method, path):
        return [request.body for request in self.received(method, path)]

    def list_pages(self, *pages):
        """Each is a name, which gives its path, address and title, and then its place in the book."""
        self.outline["pages"] = [
            {"path": f"{name}.md", "url": f"/{name}", "title": name.title(), "place": place, "headings": []}
            for name, *place in pages
        ]

    def __call__(self, request):
        self.requests.append(request)
        status, content, headers = self._reply(request)
        cors = {f"Access-Control-{name}": "*" for name in ("Allow-Origin", "Allow-Methods", "Expose-Headers")}
        headers = {**cors, "Access-Control-Allow-Headers": "Content-Type, Authorization", **headers}
        return status, json.dumps(content).encode() if isinstance(content, dict) else content, headers

    def _reply(self, request):
        name = request.path.rpartition("/")[2]
        if request.method == "OPTIONS":
            return 204, b"", {}
        if request.path in self.broken:
            return error(503)
        if found := asset(name):
            return 200, found.body, {"Content-Type": found.content_type}
        if self.folder and (file := _file_at(self.folder / request.path.lstrip("/"))):
            return 200, file.read_bytes(), {"Content-Type": mimetypes.guess_type(file)[0] or "text/plain"}
        health = {**self.health, "book": self.book_at(request.query.get("page_url", ""))}
        if name == "health":
            return 200, health, {}
        if self.sign_in and request.credential not in self.accepted:
            return 401, {"error": {"code": "unauthorized", "message": "Sign in.", "sign_in": self.sign_in}}, {}
        if name == "outline":
            return 200, {**health, **self.outline}, {}
        if name == "ask":
            self.gate.wait()
            return self.replies.pop(0) if self.replies else answer("Joint angles fix the pose of the hand.")
        return 204, b"", {}


def _file_at(path):
    return next((file for file in (path, path / "index.html") if file.is_file()), None)


class Site:
    def __init__(self):
        self.pages, self.headers = {}, {}

    def __call__(self, request):
        path = request.path
        page = self.pages.get(path)
        kind = "text/javascript" if path.endswith(".js") else "text/html; charset=utf-8"
        return 200 if page else 404, (page or "").encode(), {"Content-Type": kind, **self.headers}


@contextmanager
def listening(respond):
    """Serve `respond(request)` on loopback, and set its `url`."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, _, query = self.path.partition("?")
            credential = self.headers.get("Authorization", "").removeprefix("Bearer ")
            request = Request(self.command, path, dict(parse_qsl(query)), credential, json.loads(sent or "null"))
            status, body, headers = respond(request)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                for chunk in [body] if isinstance(body, bytes) else body:
                    self.wfile.write(chunk)

        do_GET = do_POST = do_DELETE = do_OPTIONS = handle_any

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        # A whole site opens more connections at once than the default of five.
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        respond.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield respond
        finally:
            server.shutdown()


class Reader:
    def __init__(self, page, site, api):
        self.page, self.site, self.api = page, site, api
        self.panel = page.locator("askbook-widget dialog")
        self.box = page.locator("askbook-widget textarea")

    def publish(self, path, body=f"<p>{SENTENCE}</p>", head="", attributes="", script=None, lang="en"):
        script = script or f"{self.api.url}/widget.js"
        self.site.pages[path.partition("?")[0]] = (
            f'<!doctype html><html lang="{lang}"><title>Robots</title>{head}'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<main><h1>Robots</h1>{body}</main><script src="{script}" {attributes} defer></script>'
        )

    def visit(self, path="/", **page):
        self.publish(path, **page)
        self.page.goto(self.site.url + path)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def open(self):
        if self.page.url == "about:blank":
            self.visit()
        self.panel.wait_for(state="attached")
        if not self.panel.is_visible():
            self.page.locator(".launcher").click()

    def send(self, question):
        self.open()
        self.box.fill(question)
        self.box.press("Enter")

    def ask(self, reply=None, question="What fixes the pose?"):
        """Ask, wait for the reply, and return the turn that shows it."""
        self.api.replies += [reply] if reply else []
        self.send(question)
        self.page.locator(".partial").wait_for(state="detached")
        return self.page.locator(".turn").last

    def asked(self):
        return self.api.sent("POST", "/ask")

    def choose_scope(self, *labels):
        self.open()
        self.page.get_by_role("button", name="Answer from:").click()
        for label in labels:
            self.panel.locator("label", has_text=label).click()

    def scope_of_next_question(self):
        self.ask()
        return self.asked()[-1].get("scope")

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            self.page.wait_for_timeout(40)


def skip_unless_in_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def on(*generators):
    """Run a test on these generators' builds. All but Docusaurus are left to `make test-sites`."""
    cases = [pytest.param(name, marks=() if name == "docusaurus" else pytest.mark.sites) for name in generators]
    return pytest.mark.parametrize("generator", cases)


def violations(page, within=None):
    """What axe-core finds against WCAG 2.2 AA and its own best practices, in the page or `within` a selector."""
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
    if not page.evaluate("Boolean(window.axe)"):
        page.evaluate(Axe().axe_script)
    options = {"runOnly": tags, "rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"]}
    results = page.evaluate(
        "async ([within, options]) => (await axe.run(within ?? document, options)).violations", [within, options]
    )
    return [(found["id"], found["nodes"][0]["html"]) for found in results]


def lit_text(page):
    """The words that the widget has highlighted."""
    page.wait_for_function("() => CSS.highlights.has('askbook-quote')")
    return " ".join(page.evaluate("[...CSS.highlights.get('askbook-quote')][0].toString()").split())


def overlap(one, other):
    """Whether two elements share more than a pixel's width of the window."""
    a, b = one.bounding_box(), other.bounding_box()
    axes = ("x", "width"), ("y", "height")
    return all(min(a[at] + a[size], b[at] + b[size]) - max(a[at], b[at]) > 1 for at, size in axes)


def drag_across(page, element):
    """Select an element's text as a reader would, with the mouse."""
    element.evaluate("element => element.scrollIntoView({ block: 'center', behavior: 'instant' })")
    first, last = element.evaluate(
        "element => [0, -1].map(index => [...element.getClientRects()].at(index).toJSON())",
    )
    page.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
    page.mouse.down()
    page.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=4)
    page.mouse.up()
