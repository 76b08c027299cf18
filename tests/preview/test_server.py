"""`askbook serve`, over HTTP."""

import re
import shutil
import time
from queue import Empty, Queue

import httpx
import jwt
import pytest

from askbook.preview.following import Edits
from tests.publishing.support import write, write_book

BROWSER = {"Accept": "text/html"}
SECRET = "s" * 32


def get(url, **headers):
    return httpx.get(url, headers=BROWSER | headers, timeout=60)


def status_once(url, is_reached):
    deadline = time.monotonic() + 120
    while not is_reached(status := get(f"{url}/_askbook/status").json()):
        assert time.monotonic() < deadline, status
        time.sleep(0.1)
    return status


def found(url, question):
    return httpx.post(f"{url}/search", json={"query": question}, timeout=60).text


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_an_edit_is_published_and_a_broken_one_is_shown_while_the_last_edition_answers(serve, tmp_path, flags):
    book = write_book(tmp_path / "book", pages=6)
    with serve(book, *flags) as url:
        first = status_once(url, bool)
        assert first["revision"] in get(f"{url}/joint000").text
        (book / "wrist.md").write_text("# Wrist\n\nThe wrist fuse is rated 7 A.")
        second = status_once(url, lambda status: status != first)
        assert second["problem"] == ""
        assert "rated 7 A" in get(f"{url}/wrist").text
        assert "rated 7 A" in found(url, "wrist fuse")

        (book / "wrist.md").write_bytes(b"\x89PNG" + bytes(100))
        broken = status_once(url, lambda status: status != second)
        assert (broken["revision"], "wrist.md" in broken["problem"]) == (second["revision"], True)
        assert "rated 7 A" in get(f"{url}/wrist").text
        assert "rated 7 A" in found(url, "wrist fuse")

        (book / "wrist.md").write_text("# Wrist\n\nThe wrist fuse is rated 9 A.")
        assert status_once(url, lambda status: status != broken)["problem"] == ""
        assert "rated 9 A" in get(f"{url}/wrist").text


def test_edits_are_noticed_in_a_folder_that_is_made_again_and_in_a_file_that_is_replaced(tmp_path):
    folder, file, seen = write_book(tmp_path / "build"), tmp_path / "book.md", Queue()
    file.write_text("One")
    edits = Edits([folder, file], folder / "home")
    (folder / "a.md").write_text("Saved during the first publish")
    with edits.handled_by(lambda: seen.put(True)):
        assert seen.get(timeout=60)
        (tmp_path / "new").write_text("Twelve")
        (tmp_path / "new").replace(file)
        assert seen.get(timeout=60)
        for ignored in (folder / name for name in ("home/state", "node_modules/a.js", ".git/HEAD", "a.md~")):
            ignored.parent.mkdir(exist_ok=True)
            ignored.touch()
        with pytest.raises(Empty):
            seen.get(timeout=1)
        shutil.rmtree(folder)
        assert seen.get(timeout=60)
        write_book(folder)
        assert seen.get(timeout=60)


def test_a_browser_gets_a_chapter_named_like_a_route_and_a_page_for_a_missing_one(serve, tmp_path):
    book = write_book(tmp_path / "book")
    (book / "health.md").write_text("# Health\n\nCheck the battery daily.")
    with serve(book, "--book", "robots") as url:
        assert "Check the battery" in get(f"{url}/health").text
        assert 'data-book="robots"' in get(f"{url}/health").text
        assert httpx.get(f"{url}/health").json()["book"] == "robots"
        assert get(f"{url}/openapi.json").json()["openapi"]
        missing = get(f"{url}/nowhere")
        assert (missing.status_code, "Page not found" in missing.text) == (404, True)
        assert httpx.get(f"{url}/nowhere").json()["error"]
    with serve() as url:
        assert 'href="/read/health.md?book=robots"' in get(url).text
        assert "Check the battery" in get(f"{url}/health").text


def test_a_folder_may_mix_built_pages_and_others(serve, tmp_path):
    home = "<title>Home</title><main><h1>Home</h1><p>All about robots, told at enough length to be a page.</p></main>"
    code = "<title>Code</title><main><h1>Code</h1><p>The wrist has its own firmware, which is kept here.</p></main>"
    files = {"index.html": home, "code.html": code, "arms.md": "# Arms\n\nArms lift."}
    with serve(write(tmp_path / "book", files)) as url:
        assert home in get(url).text
        assert "Arms lift." in get(f"{url}/arms").text


def test_the_widget_precedes_the_sites_own_and_leaves_the_doctype_first(serve, tmp_path):
    own = '<script src="https://api.example/widget.js" defer></script>'
    site = write(tmp_path / "site", {"a.html": f"<html><head>{own}</head><h1>Arms</h1><p>Arms lift loads.</p>"})
    (site / "b.html").write_bytes("<!-- <head> --><!DOCTYPE html><h1>Café</h1><p>It is open.</p>".encode("utf-16"))
    with serve(site) as url:
        assert f'<script src="/widget.js" data-book="default" defer></script>{own}' in get(f"{url}/a.html").text
        assert re.match("<!-- <head> --><!DOCTYPE html><script .*Café", get(f"{url}/b").text)


def test_a_sites_file_under_a_route_is_let_in_by_the_cookie(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("ASKBOOK_ACCESS_CODE", "robots")
    files = {"reading.html": "<h1>Arms</h1><p>Arms lift loads.</p>", "figures/arm.png": "picture"}
    with serve(write(tmp_path / "site", files)) as url:
        replies = [
            httpx.get(f"{url}/figures/arm.png", headers={"Cookie": f"askbook-credential={c}"}) for c in ("", "robots")
        ]
        assert [reply.text == "picture" for reply in replies] == [False, True]


def test_pages_need_the_same_sign_in_as_the_api(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("ASKBOOK_ACCESS_CODE", 'robots"101')
    monkeypatch.setenv("ASKBOOK_TOKEN_SECRET", SECRET)
    elsewhere = jwt.encode({"sub": "sam", "exp": time.time() + 600, "books": ["other"]}, SECRET)
    with serve(write_book(tmp_path / "book")) as url:
        for path in ("/", "/joint000", "/nowhere", "/_askbook/status", "/chat", "/read/joint000.md"):
            for headers in ({}, {"Cookie": "askbook-credential=wrong"}, {"Authorization": f"Bearer {elsewhere}"}):
                reply = get(url + path, **headers)
                assert (reply.status_code, "Joint" in reply.text, 'id="sign-in"' in reply.text) == (401, False, True)
        assert httpx.get(f"{url}/joint000").status_code == 401
        assert "current limit" in get(f"{url}/joint000", Authorization='Bearer robots"101').text
        assert get(f"{url}/_askbook/status", Cookie='theme={"a b"}; askbook-credential=robots%22101').json()["revision"]


def test_an_unreleased_page_is_not_served_or_listed(serve, tmp_path):
    book = write_book(tmp_path / "book")
    (book / "askbook.toml").write_text('[[release]]\npages = ["joint000.md"]\nfrom = 2999-01-01T00:00:00Z\n')
    with serve(book) as url:
        assert get(url).headers["Location"] == "/joint001"
        for path, status in (("/joint000", 404), ("/joint000.md", 404), ("/joint001", 200)):
            reply = get(url + path)
            assert (reply.status_code, "oint 0" in reply.text) == (status, False)


def test_text_that_a_built_page_hides_is_not_sent(serve, tmp_path):
    key = "The torque on the third shaft is twelve newtons."
    formula = '<span aria-hidden="true">x</span>'
    page = f'<link rel="stylesheet" href="a.css"><h1>Gears</h1><p>They turn. {formula}</p><p class="key">{key}</p>'
    files = {"gears.html": page, "cams.html": "<h1>Cams</h1><p>They lift.</p>", "a.css": ".key {display: none}"}
    with serve(write(tmp_path / "site", {**files, "all.json": f'["{key}"]'})) as url:
        sent = get(f"{url}/gears.html").text
        assert (formula in sent, "twelve" in sent + get(f"{url}/all.json").text) == (True, False)
