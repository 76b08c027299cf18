"""Opening the panel, asking, and what happens when asking fails."""

import re

import pytest
from playwright.sync_api import expect

from askbook.models.answers import NOT_FOUND
from tests.widget.stage import LABEL, SENTENCE, answer, drag_across, error, not_found


def test_the_button_opens_a_focused_box_and_warms_the_api(reader):
    reader.visit()
    assert [request.path for request in reader.api.requests] == ["/widget.js"]
    reader.button("Ask the book").click()
    expect(reader.box).to_be_focused()
    reader.wait_until(lambda: reader.api.sent("GET", "/health"))


def test_enter_sends_the_question_with_the_page_and_then_the_session(reader):
    reader.visit("/docs/arms?token=private")
    reader.ask(question="First?")
    reader.ask(question="Second?")
    page_url = f"{reader.site.url}/docs/arms"
    expect(reader.box).to_have_value("")
    reader.button("New chat").click()
    reader.page.reload()
    reader.ask(question="Third?")
    always = {"page_url": page_url, "browser_id": reader.asked()[0]["browser_id"]}
    assert re.fullmatch(r"[\w-]{16,64}", always["browser_id"])
    assert reader.asked() == [
        {"question": "First?", **always},
        {"question": "Second?", "session_id": "s1", **always},
        {"question": "Third?", **always},
    ]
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
    assert [sent["question"] for sent in reader.asked()] == ["Slow?"]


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
    first, second = reader.asked()
    assert (first["question"], first["task"], first["selected_text"]) == ("Explain this.", "answer", SENTENCE)
    assert "selected_text" not in second


def test_a_selection_has_its_tex_once_and_fits_the_limit(reader):
    math = '<span class="katex"><math><mi>τ</mi><annotation>\\tau</annotation></math><span>τ</span></span>'
    reader.visit(body=f"<p>Torque {math} is {'very ' * 1100}high.</p>")
    reader.page.locator("main p").select_text()
    reader.page.keyboard.press("Control+i")
    reader.ask()
    selected = reader.asked()[0]["selected_text"]
    assert selected.startswith("Torque $\\tau$ is very")
    assert len(selected) == 5000


def test_a_selection_that_ends_below_the_window_still_has_its_offer(reader):
    reader.visit(body=f"<p>{f'{SENTENCE}<br>' * 100}</p>")
    reader.page.locator("main p").evaluate("paragraph => getSelection().selectAllChildren(paragraph)")
    expect(reader.button("Ask about this")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    "formula",
    [
        '<span class="katex"><math hidden><annotation>a^2</annotation></math><span id=drawn>2 a a</span></span>',
        '<math><semantics><mi id=drawn>aaa</mi><annotation encoding="application/x-tex">a^2</annotation></math>',
        "<span id=MathJax-Element-1-Frame><b id=drawn>a a 2</b></span>"
        "<script type=math/tex id=MathJax-Element-1>a^2</script>",
    ],
)
def test_a_formula_that_the_mouse_crosses_is_sent_and_shown_as_its_tex(reader, formula):
    reader.visit(body=f"<p>So {formula} it is.</p>")
    expect(reader.button("Ask the book")).to_be_visible()
    drag_across(reader.page, reader.page.locator("#drawn"))
    reader.button("Ask about this").click()
    expect(reader.page.locator(".attached .katex annotation")).to_have_text("a^2")
    reader.ask()
    assert reader.asked()[0]["selected_text"] == "$a^2$"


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
    assert [(sent["question"], sent.get("retry")) for sent in reader.asked()] == [("Why?", None), ("Why?", True)]


def test_a_refusal_links_near_sections_and_a_rejection_gives_its_reason(reader):
    turn = reader.ask(not_found(LABEL), "Crop yields?")
    expect(turn.get_by_text(NOT_FOUND, exact=True)).to_be_visible()
    expect(turn.get_by_role("link", name="Section 3.1")).to_have_attribute("href", f"{reader.site.url}/near#here")
    reader.button("Edit the question").click()
    expect(reader.box).to_have_value("Crop yields?")
    expect(reader.ask(error(422, "The question has no words."))).to_contain_text("The question has no words.")


def test_a_refusal_shows_the_contact_and_links_only_a_safe_address(reader):
    for contact, words, hrefs in [
        ("mailto:ta@example.edu?subject=Hi", "ta@example.edu", ["mailto:ta@example.edu?subject=Hi"]),
        ("ta@example.edu", "ta@example.edu", ["mailto:ta@example.edu"]),
        ("https://forum.example/a", "https://forum.example/a", ["https://forum.example/a"]),
        ("javascript:void(0)//@a", "javascript:void(0)//@a", []),
        ("<b>Room 4</b>, on Fridays", "<b>Room 4</b>, on Fridays", []),
    ]:
        shown = reader.ask(not_found(contact=contact)).locator(".contact")
        expect(shown).to_have_text(f"You can also ask: {words}")
        assert shown.locator("a").evaluate_all("links => links.map(link => link.href)") == hrefs


def test_a_refusal_with_a_notice_shows_both(reader):
    turn = reader.ask(not_found(notice="Some of the book is not open yet."))
    expect(turn).to_contain_text(f"{NOT_FOUND}Some of the book is not open yet.")


def test_a_greeting_gets_no_refusal_and_its_suggestions_can_be_asked(reader):
    greeting = not_found(notice="Hello! Ask me about robots.", small_talk=True, suggestions=["What is a robot?"])
    turn = reader.ask(greeting, "Hi")
    expect(turn).to_contain_text("Hello! Ask me about robots.")
    expect(turn).not_to_contain_text(NOT_FOUND)
    reader.button("What is a robot?").click()
    expect(reader.page.locator(".answer")).to_have_count(2)
    assert reader.asked()[1]["question"] == "What is a robot?"
    expect(reader.button("What is a robot?")).to_be_hidden()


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
        {"answer_id": "a1", "book": "default", "helpful": True},
        {"answer_id": "a1", "book": "default", "helpful": False},
        {"answer_id": "a1", "book": "default", "helpful": False, "comment": "Wrong arm"},
    ]
    reader.page.reload()
    expect(reader.button("Not helpful")).to_have_attribute("aria-pressed", "true")
