"""/chat and /read in a browser."""

import time

import jwt
import pytest
from playwright.sync_api import expect

from tests.pages.books import COURSE
from tests.pages.framing import block_third_parties, framed
from tests.publishing.support import prose
from tests.reading.formats.pdf.pdfs import line, pdf
from tests.widget.conftest import browser, device, page  # noqa: F401
from tests.widget.stage import lit_text, violations

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "color_scheme": "dark"}
SECRET = "s" * 32


def follow_citation(frame, question):
    frame.get_by_role("textbox").fill(question)
    frame.get_by_role("textbox").press("Enter")
    citation = frame.locator("askbook-widget a.label").first
    address = citation.get_attribute("href")
    citation.click()
    return address


def test_in_a_frame_with_no_cookies_or_storage_a_reader_signs_in_once(published, page, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ASKBOOK_ACCESS_CODE", "robots-101")
    url = published(COURSE).base_url
    block_third_parties(page)
    frame = framed(page, f"{url}/chat")
    assert violations(frame) == []
    frame.get_by_label("Class code").fill("wröng")
    frame.get_by_role("button", name="Sign in").click()
    expect(frame.get_by_role("alert")).to_contain_text("not the class code")
    frame.get_by_label("Class code").fill("robots-101")
    frame.get_by_role("button", name="Sign in").click()
    expect(frame.get_by_role("textbox")).to_be_focused()
    assert violations(frame) == []

    follow_citation(frame, "What is the knee fuse rated?")
    assert lit_text(frame).startswith("The knee fuse is rated 7 A.")
    assert frame.url == f"{url}/read/legs.md?book=default#knee"
    frame.evaluate("history.back()")
    frame.locator(".chat").get_by_role("link", name="Arms").click()
    expect(frame.get_by_alt_text("A red arm")).to_have_js_property("naturalWidth", 300)
    expect(frame.locator("article .katex")).to_have_count(2)
    expect(frame.locator('img[src^="data:image/svg"]')).to_be_visible()
    expect(frame.get_by_role("log")).to_contain_text("rated 7 A")
    assert violations(frame) == []


def test_a_reader_keeps_their_sheet_when_the_assistant_narrows_the_page(published, page):  # noqa: F811
    sheets = [[line(prose(number, 1), 100)] for number in range(30)]
    page.goto(f"{published({'book.pdf': pdf(sheets)}).base_url}/read/book.pdf#page=25")
    sheet = page.locator('[id="page=25"]')
    expect(sheet.locator("img")).to_be_in_viewport()
    width = sheet.bounding_box()["width"]
    page.get_by_role("button", name="Ask the book").click()
    page.wait_for_function("width => document.querySelector('.printed').offsetWidth < width", arg=width)
    expect(sheet).to_be_in_viewport(ratio=0.4)


@pytest.mark.parametrize("device", [PHONE])
def test_on_a_phone_a_token_leads_to_a_sentence_lit_on_its_printed_page(published, page, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ASKBOOK_TOKEN_SECRET", SECRET)
    sheets = [[line(f"{name} move along the track.", 100)] for name in ("Arms", "Legs", "Cams", "Belts")]
    sheets[2] += [line("The knee fuse is rated 7 A.", 594, x=306)]
    url = published({"book.pdf": pdf(sheets, [("Arms", 1), ("Cams", 3)])}).base_url
    page.goto(f"{url}/chat#token={jwt.encode({'sub': 'sam', 'exp': time.time() + 600}, SECRET)}")
    expect(page.get_by_role("textbox")).to_be_visible()
    assert (page.url, violations(page)) == (f"{url}/chat?book=default", [])

    def check_lit():
        sheet = page.locator('[id="page=3"]')
        expect(sheet.locator(".words").get_by_text("fuse")).to_be_in_viewport()
        page.wait_for_function("() => [...CSS.highlights.get('askbook-quote') ?? []][0]?.toString().includes('fuse')")
        box, word = sheet.bounding_box(), sheet.get_by_text("knee").bounding_box()
        place = (word["x"] - box["x"]) / box["width"], (word["y"] - box["y"]) / box["height"]
        assert place == pytest.approx((0.53, 0.74), abs=0.01)

    address = follow_citation(page, "What is the knee fuse rated?")
    check_lit()
    assert (page.evaluate("document.documentElement.scrollWidth"), violations(page)) == (360, [])
    page.goto("about:blank")
    page.goto(address)
    check_lit()
    page.get_by_role("link", name="Show as text").click()
    expect(page.locator(".sheet")).to_have_count(0)
    expect(page.get_by_text("The knee fuse is rated 7 A.", exact=True).last).to_be_in_viewport()


def test_back_straight_after_a_citation_returns_to_the_readers_place(published, page):  # noqa: F811
    filler = "\n\n".join(f"Arm number {number} moves along the track." for number in range(60))
    url = published({"a.md": f"# Arms\n\n{filler}\n\n## Fuses\n\nThe knee fuse is rated 7 A."}).base_url
    page.goto(f"{url}/read/a.md")
    page.locator(".launcher").click()
    follow_citation(page, "What is the knee fuse rated?")
    page.wait_for_function("() => scrollY > 600")
    page.go_back()
    page.wait_for_function("() => !scrollY && !CSS.highlights.get('askbook-quote')?.size")
