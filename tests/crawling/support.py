"""A small web site on loopback."""

import hashlib
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from askbook.publishing.inspection import inspect
from tests.publishing.support import make_ports


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def html(title, *links, head="", text=None):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    text = text or f"This page explains {title} at some length."
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav>{anchors}</nav><main><h1>{title}</h1><p>{text}</p></main></body></html>"  # noqa: E501


def redirect(to):
    return Reply(status=301, headers={"Location": to})


def sitemap(*urls, kind="urlset"):
    item = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{item}><loc>\n  {url}\n</loc></{item}>" for url in urls)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


class FakeSite:
    """`pages` maps a path to a body, a Reply, or a list of them to give in turn. `log` has each path and status."""

    def __init__(self):
        self.pages, self.log = {}, []
        self.missing = Reply(status=404)
        self.etags = True
        self.busy = self.most_busy = 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    @property
    def asked(self):
        return [path for path, _ in self.log]

    def _reply(self, path, asked):
        reply = self.pages.get(path, self.missing)
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html" if body.startswith(b"<!doctype") else "text/plain", **reply.headers}
        if self.etags:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()}"'
        pairs = (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
        fresh = reply.status == 200 and any(own in headers and headers[own] == asked[other] for own, other in pairs)
        with self._lock:
            self.log.append((path, 304 if fresh else reply.status))
            self.busy += 1
            self.most_busy = max(self.most_busy, self.busy)
        time.sleep(reply.delay)
        with self._lock:
            self.busy -= 1
        return (304, headers, b"") if fresh else (reply.status, headers, body)

    def _handler(self):
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = site._reply(self.path, self.headers)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": str(len(body))}.items():
                    self.send_header(name, value)
                try:
                    self.end_headers()
                    self.wfile.write(body)
                except ConnectionError:
                    self.close_connection = True

            def log_message(self, *arguments):
                pass

        return Handler


def crawl(url, base_url=None, **settings):
    return inspect(url, make_ports(**settings), base_url).book


def paths(book):
    return sorted(page.path for page in book.pages)


def reasons(book):
    return {file.path: file.reason for file in book.skipped}
