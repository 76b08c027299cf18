"""The files in server/, with only their paths and ports changed, under a real nginx."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import httpx
import pytest

from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini

ROOT = Path(__file__).parents[2]
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
QUESTION = {"question": "What is integral windup?"}
PER_MINUTE = 4


def installed(name, folder, changes=()):
    text = (ROOT / "server" / name).read_text()
    places = {
        "/opt/askbook/.venv": sys.prefix,
        "/var/lib/askbook": folder / "home",
        "/etc/askbook.env": folder / "askbook.env",
    }
    for old, new in (places | dict(changes)).items():
        text = text.replace(old, str(new))
    (folder / name).write_text(text)
    return folder / name


@contextmanager
def reserved_port():
    """Bound but not listening, so that Linux lets a server take it by number and gives it to no other test."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextmanager
def running(command, port, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            assert process.poll() is None
            yield
        finally:
            process.terminate()


def start_askbook(folder, port, fakes):
    own = {"PER_MINUTE=60": f"PER_MINUTE={PER_MINUTE}", "GEMINI_API_KEY=": f"GEMINI_API_KEY={fakes['GEMINI_API_KEY']}"}
    installed("askbook.env", folder, own)
    environment = os.environ | fakes | {"ASKBOOK_MODEL_TIMEOUT": "30", "ASKBOOK_REQUEST_DEADLINE": "60"}
    askbook = ["sh", installed("askbook", folder)]
    subprocess.run([*askbook, "ingest", ROOT / "examples/book"], env=environment, check=True)
    unit = installed("askbook.service", folder, {"8000": port}).read_text()
    return running([*askbook, *re.search("ExecStart=(.*)", unit)[1].split()[1:]], port, env=environment)


def start_nginx(folder, upstream, plain, secure):
    certificate = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem", "-subj", "/CN=localhost"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *key, *certificate], check=True, capture_output=True)
    changes = {
        ":8000": f":{upstream}",
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
    }
    site = installed("nginx.conf", folder, changes | {"/etc/letsencrypt/live/ask.example.edu": folder})
    paths = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    http = f"http {{ access_log off; {paths} include {site}; }}"
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}} {http}"
    (folder / "main.conf").write_text(main)
    return running([NGINX, "-e", "stderr", "-c", folder / "main.conf"], secure)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if not (NGINX and sys.platform == "linux") and not os.environ.get("CI"):
        pytest.skip("these need Linux and nginx")
    folder = tmp_path_factory.mktemp("server")
    with ExitStack() as held:
        upstream, plain, secure = (held.enter_context(reserved_port()) for _ in range(3))
        cohere, gemini = held.enter_context(FakeCohere()), held.enter_context(FakeGemini())
        held.enter_context(start_askbook(folder, upstream, cohere.env | gemini.env))
        held.enter_context(start_nginx(folder, upstream, plain, secure))
        trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
        client = held.enter_context(httpx.Client(base_url=f"https://127.0.0.1:{secure}", verify=trust, timeout=60))
        client.headers["Host"] = "ask.example.edu"
        yield SimpleNamespace(client=client, gemini=gemini, plain=f"http://127.0.0.1:{plain}")


def test_an_event_passes_through_tls_while_the_model_is_still_writing(site):
    seen, respond = threading.Event(), site.gemini.respond
    headers = {"Accept": "text/event-stream", "Origin": "https://book.example.edu"}
    with (
        patch.object(site.gemini, "respond", lambda request: seen.wait(60) and respond(request)),
        site.client.stream("POST", "/ask", json=QUESTION, headers=headers) as reply,
    ):
        lines = reply.iter_lines()
        assert next(line for line in lines if line.startswith("event:")) == "event: sources"
        seen.set()
        last = [line for line in lines if line.startswith("data:")][-1]
    assert json.loads(last.removeprefix("data:"))["status"] == "answered"
    assert reply.headers["Access-Control-Allow-Origin"] == headers["Origin"]


def test_plain_http_is_sent_to_https(site):
    assert site.client.get(f"{site.plain}/widget.js").headers["Location"] == "https://ask.example.edu/widget.js"


def test_the_limit_follows_the_real_address_whatever_the_request_says(site):
    claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(2 * PER_MINUTE + 1)]
    assert 429 in [site.client.post("/ask", json=QUESTION, headers=claim).status_code for claim in claims]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = installed("askbook.service", tmp_path)
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, "askbook.service" in checked.stderr) == (0, False), checked.stderr
