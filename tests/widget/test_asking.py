"""Opening the panel, asking, and what happens when asking fails."""

import pytest
from playwright.sync_api import expect

from askbook.models.answers import NOT_FOUND
from tests.widget.stage import LABEL, SENTENCE, answer, error, not_found


def test_the_button_opens_a_focused_box_and_warms_the_api(reader):
    reader.visit()
    assert [path for _, path, _ in reader.api.requests] == ["/widget.js"]
    reader.button("Ask the book").click()
    expect(reader.box).to_be_focused()
    reader.wait_until(lambda: reader.api.sent("GET", "/health"))


def test_enter_sends_the_question_with_the_page_and_then_the_session(reader):
    reader.visit("/docs/arms?token=private")
    reader.ask(question="First?")
    reader.ask(question="Second?")
    page_url = f"{reader.site.url}/docs/arms"
    assert reader.api.sent("POST", "/ask") == [
        {"question": "First?", "page_url": page_url},
        {"question": "Second?", "page_url": page_url, "session_id": "s1"},
    ]
    expect(reader.box).to_have_value("")
    assert reader.page.context.cookies() == []


def test_a_blank_overlong_unfinished_or_impatient_question_is_not_sent(reader):
    reader.send("   ")
    reader.send("x" * 2001)
    expect(reader.page.get_by_role("alert")).to_contain_text("2000 characters")
    reader.box.fill("one")
    reader.box.press("Shift+Enter")
    reader.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(reader.box).to_have_value("one\n")
    reader.api.gate.clear()
    reader.send("Slow?")
    reader.send("Next?")
    reader.api.gate.set()
    expect(reader.page.locator(".answer")).to_be_visible()
    expect(reader.box).to_have_value("Next?")
    assert [sent["question"] for sent in reader.api.sent("POST", "/ask")] == ["Slow?"]


def test_the_shortcut_opens_and_escape_gives_the_focus_back(reader):
    reader.visit(body='<a href="/next">Next</a>')
    reader.page.get_by_role("link").focus()
    reader.page.keyboard.press("Control+i")
    expect(reader.box).to_be_focused()
    reader.page.keyboard.press("Escape")
    expect(reader.panel).to_be_hidden()
    expect(reader.page.get_by_role("link")).to_be_focused()
    reader.open()
    reader.button("Close").click()
    expect(reader.button("Ask the book")).to_be_focused()


def test_typing_does_not_set_off_the_sites_own_keys(reader):
    reader.visit(head="<script>keys = []; addEventListener('keydown', event => keys.push(event.key))</script>")
    reader.open()
    reader.box.press_sequentially("s?/")
    reader.box.press("ArrowLeft")
    assert reader.page.evaluate("keys") == []


def test_selected_text_can_be_asked_about(reader):
    reader.visit()
    reader.page.get_by_text(SENTENCE).click(click_count=3, position={"x": 20, "y": 5})
    reader.button("Ask about this").click()
    expect(reader.box).to_be_focused()
    expect(reader.panel).to_contain_text(SENTENCE)
    reader.ask(question="")
    reader.ask(question="And then?")
    first, second = reader.api.sent("POST", "/ask")
    assert (first["question"], first["selected_text"]) == ("Explain this.", SENTENCE)
    assert "selected_text" not in second


def test_a_selection_has_its_tex_once_and_fits_the_limit(reader):
    math = '<span class="katex"><math><mi>τ</mi><annotation>\\tau</annotation></math><span>τ</span></span>'
    reader.visit(body=f"<p>Torque {math} is {'very ' * 1100}high.</p>")
    reader.page.locator("main p").select_text()
    reader.page.keyboard.press("Control+i")
    reader.ask()
    selected = reader.api.sent("POST", "/ask")[0]["selected_text"]
    assert selected.startswith("Torque $\\tau$ is very")
    assert len(selected) == 5000


def test_selecting_an_answer_offers_nothing(reader):
    reader.ask().get_by_text("Joint angles fix").click(click_count=3)
    reader.page.wait_for_timeout(400)
    expect(reader.button("Ask about this")).to_be_hidden()


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(429, headers={"Retry-After": "20"}), "Too many questions just now.Please wait 20 seconds"),
        (error(429, headers={"Retry-After": "7200"}), "wait 2 hours"),
        (error(503), "temporarily unavailable"),
        ((200, b"<html>Sign in to the Wi-Fi", {}), "temporarily unavailable"),
        ((200, b"{}", {"Access-Control-Allow-Origin": "null"}), "could not be reached"),
        (answer(SENTENCE, status="quoted", degraded=["generator"]), "could not be written just now"),
    ],
)
def test_a_failure_is_named_and_a_retry_keeps_the_question(reader, reply, words):
    turn = reader.ask(reply, "Why?")
    expect(turn).to_contain_text(words)
    reader.button("Try again").click()
    expect(turn).to_contain_text("Joint angles fix")
    expect(reader.page.locator(".turn")).to_have_count(1)
    assert [sent["question"] for sent in reader.api.sent("POST", "/ask")] == ["Why?", "Why?"]


def test_a_refusal_links_near_sections_and_a_rejection_gives_its_reason(reader):
    turn = reader.ask(not_found(LABEL), "Crop yields?")
    expect(turn.get_by_text(NOT_FOUND, exact=True)).to_be_visible()
    expect(turn.get_by_role("link", name="Section 3.1")).to_have_attribute("href", f"{reader.site.url}/near#here")
    reader.button("Edit the question").click()
    expect(reader.box).to_have_value("Crop yields?")
    expect(reader.ask(error(422, "The question has no words."))).to_contain_text("The question has no words.")


def test_thumbs_and_a_comment_go_to_the_api(reader):
    turn = reader.ask()
    reader.api.broken.add("/feedback")
    reader.button("Helpful").click()
    expect(turn).to_contain_text("could not be sent")
    expect(reader.button("Helpful")).to_have_attribute("aria-pressed", "false")
    reader.api.broken.clear()
    reader.button("Not helpful").click()
    turn.get_by_role("textbox").fill("Wrong arm")
    reader.button("Add comment").click()
    expect(turn.get_by_role("textbox")).to_be_hidden()
    assert reader.api.sent("POST", "/feedback") == [
        {"answer_id": "a1", "helpful": True},
        {"answer_id": "a1", "helpful": False},
        {"answer_id": "a1", "helpful": False, "comment": "Wrong arm"},
    ]
    reader.page.reload()
    expect(reader.button("Not helpful")).to_have_attribute("aria-pressed", "true")
