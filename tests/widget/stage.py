"""A book's site on one origin, a scripted API on another, and a reader who uses the widget between them."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from askbook.models.answers import NOT_FOUND, Answer, Citation, Claim, Related
from askbook.widget.assets import asset

LABEL = "Source: Chapter 3, Section 3.1 - Forward Kinematics"
SENTENCE = "Given every joint angle, the pose of the hand follows."


def citation(n=1, quote=SENTENCE, url="/kinematics#forward", label=LABEL):
    return Citation(n=n, label=label, quote=quote, url=url, path="k.md", title="K", section=("K",), chunk_id="c")


def answer(*claims, citations=None, status="answered", **fields):
    """A claim is a Claim, or a text that cites the first citation."""
    claims = [Claim(text=claim, citations=(1,)) if isinstance(claim, str) else claim for claim in claims]
    fields = {"answer": "not for the widget", "answer_id": "a1", "session_id": "s1", "edition": "e", **fields}
    cited = [citation()] if citations is None else citations
    return 200, Answer(status=status, claims=claims, citations=cited, **fields).model_dump(mode="json"), {}


def not_found(*labels):
    related = [Related(label=label, url="/near#here", path="n.md", title="N", section=("N",)) for label in labels]
    return answer(status="not_found", citations=[], answer=NOT_FOUND, related=related)


def error(status, message="No.", headers=None):
    return status, {"error": {"code": "code", "message": message}}, headers or {}


class Api:
    """Gives `replies` in turn to POST /ask, once `gate` is open, and records every request."""

    def __init__(self):
        self.replies, self.requests, self.broken = [], [], set()
        self.gate = threading.Event()
        self.gate.set()

    def sent(self, method, path):
        return [body for *route, body in self.requests if route == [method, path]]

    def __call__(self, method, path, body):
        self.requests.append((method, path, json.loads(body) if body else None))
        status, content, headers = self._reply(method, path.partition("?")[0])
        cors = {f"Access-Control-{name}": "*" for name in ("Allow-Origin", "Allow-Methods", "Expose-Headers")}
        headers = {**cors, "Access-Control-Allow-Headers": "Content-Type", **headers}
        return status, content if isinstance(content, bytes) else json.dumps(content).encode(), headers

    def _reply(self, method, path):
        if method != "OPTIONS" and path in self.broken:
            return error(503)
        if found := asset(path.rpartition("/")[2]):
            return 200, found.body, {"Content-Type": found.content_type}
        if method == "POST" and path.endswith("/ask"):
            self.gate.wait(20)
            return self.replies.pop(0) if self.replies else answer("Joint angles fix the pose of the hand.")
        return 204, b"", {}


class Site:
    def __init__(self):
        self.pages, self.headers = {}, {}

    def __call__(self, method, path, body):
        page = self.pages.get(path)
        kind = "text/javascript" if path.endswith(".js") else "text/html; charset=utf-8"
        return 200 if page else 404, (page or "").encode(), {"Content-Type": kind, **self.headers}


@contextmanager
def listening(respond):
    """Serve `respond(method, path, body)` on loopback, and set its `url`."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, headers = respond(self.command, self.path, sent)
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = do_OPTIONS = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        respond.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield respond
        finally:
            server.shutdown()


class Reader:
    def __init__(self, page, site, api):
        self.page, self.site, self.api = page, site, api
        self.panel = page.get_by_role("dialog")
        self.box = page.get_by_role("textbox", name="Your question")

    def publish(self, path, body=f"<p>{SENTENCE}</p>", head="", attributes="", script=None):
        script = script or f"{self.api.url}/widget.js"
        self.site.pages[path] = (
            f'<!doctype html><html lang="en"><title>Robots</title>{head}'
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
        self.page.locator(".waiting").wait_for(state="detached")
        return self.page.locator(".turn").last

    def wait_until(self, condition):
        for _ in range(250):
            if condition():
                return
            self.page.wait_for_timeout(40)
        raise AssertionError("it never happened")


def lit_text(page):
    """The words that the widget has highlighted."""
    page.wait_for_function("() => CSS.highlights.has('askbook-quote')")
    return " ".join(page.evaluate("[...CSS.highlights.get('askbook-quote')][0].toString()").split())
