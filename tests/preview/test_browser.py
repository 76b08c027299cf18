"""The preview and the report in a browser."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from askbook.serving.question_log import GROUP, LogEntry
from tests.evaluation.manual import askbook
from tests.pages.framing import framed
from tests.publishing.support import make_ports, write, write_book
from tests.widget.conftest import browser, device, page  # noqa: F401


def test_a_reader_signs_in_once_and_the_page_follows_the_source(serve, page, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ASKBOOK_ACCESS_CODE", "robots; 101")
    book = write_book(tmp_path / "book", pages=6)
    with serve(book) as url:
        page.goto(f"{url}/joint000")
        for code, shown in (("wrong", "not the class code"), ("robots; 101", "is 5 A")):
            page.get_by_label("Class code").fill(code)
            page.get_by_role("button", name="Sign in").click()
            expect(page.locator("main")).to_contain_text(shown)
        (book / "joint000.md").write_text((book / "joint000.md").read_text().replace("5 A", "8 A"))
        expect(page.locator("main")).to_contain_text("is 8 A", timeout=120_000)
        (book / "askbook.toml").write_text("title = <b>")
        expect(page.locator("#askbook-problem")).to_contain_text("askbook.toml", timeout=120_000)


def test_a_built_site_takes_the_class_code_in_a_frame_on_another_site(serve, page, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ASKBOOK_ACCESS_CODE", "robots-101")
    home = "<title>Arms</title><main><h1>Arms</h1><p>All about arms, told at enough length to be a page.</p></main>"
    with serve(write(tmp_path / "site", {"index.html": home})) as url:
        frame = framed(page, url)
        frame.get_by_label("Class code").fill("robots-101")
        frame.get_by_role("button", name="Sign in").click()
        expect(frame.get_by_text("All about arms")).to_be_visible()
        expect(frame.locator("#askbook-page")).to_have_count(0)


def test_the_report_searches_every_question(page, tmp_path):  # noqa: F811
    state, now = make_ports().state, datetime.now(UTC)
    for number in range(70):
        fields = {"question": f"Joint {number}?", "answer": "It turns.", "helpful": number != 3, "seconds": 1}
        entry = LogEntry(asked_at=now, expires_at=now, edition="1", status="quoted", **fields)
        state.put((GROUP, f"{number:02}"), entry.model_dump(mode="json"))
    askbook("insights", "--html", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    items = page.locator("#questions > li")
    expect(items).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(items).to_have_count(70)
    page.get_by_role("searchbox").fill("JOINT 13?")
    expect(items).to_have_count(1)
    page.get_by_role("searchbox").fill("turns")
    page.get_by_label("Kind").select_option("unhelpful")
    expect(items).to_contain_text(["Joint 3?"])
    expect(items).to_have_count(1)
