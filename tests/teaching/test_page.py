"""An empty book to a cited answer, a hidden page, and a hand-off to a note, on `serve` and on the stack."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from askbook.cli.main import main
from askbook.serving import live
from tests.aws.forking import forked_stack
from tests.teaching.support import BOOK, CALCULATOR, FUSE, NOTE
from tests.widget.stage import violations

PUBLISH_MS = 240_000


@pytest.fixture(params=["serve", "stack"])
def link(request, monkeypatch):
    """To the page of an empty book."""
    if request.param == "serve":
        course = request.getfixturevalue("course")
        yield f"{course.api.base_url}/teach?book=robots#token={course.token}"
        return
    with forked_stack(keys=["GEMINI_API_KEY"]) as stack:
        monkeypatch.setenv("AWS_ENDPOINT_URL", stack.cloud.url)
        monkeypatch.setattr("boto3.DEFAULT_SESSION", stack.cloud.session)
        command = ["teach", "--book", "robots", "--stack", stack.template.stack]
        yield CliRunner().invoke(main, command, catch_exceptions=False).stdout.strip()
        assert stack.cloud.denied == []


@pytest.fixture
def check(request):
    """Runs axe-core on a screen. The screens are the same on the stack, so that is spared the time."""

    def check(page, name):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"teach-{name}.png"), full_page=True)
        assert violations(page) == []

    return check if request.node.callspec.params["link"] == "serve" else lambda page, name: None


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def published(page, pages):
    expect(page.locator("#status")).to_contain_text(f": {pages} pages.", timeout=PUBLISH_MS)
    page.wait_for_timeout(live.POINTER_SECONDS * 1000)


def ask(student, question):
    student.locator("askbook-widget .field textarea").fill(question)
    student.keyboard.press("Enter")
    turn = student.locator(".turn").last
    expect(turn.locator(".answer")).to_be_visible(timeout=60_000)
    return turn


def test_a_course_is_run_from_the_page(link, page, check):
    page.goto(link)
    expect(page.locator("#status")).to_contain_text("Nothing is published", timeout=60_000)
    assert "token" not in page.url
    files = BOOK | {"hw1-solutions.md": "# Homework 1\n\nThe ratio is forty to one.", "extra.doc": "An old file."}
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    page.get_by_label("Choose files").set_input_files(chosen)
    published(page, 3)
    expect(page.locator("#reading")).to_contain_text("hw1-solutions.md: its path marks it as solutions.")
    check(page, "material")

    student = page.context.new_page()
    student.goto(link.partition("#")[0].replace("/teach", "/chat"))
    expect(ask(student, FUSE).locator(".label").first).to_contain_text("Power")

    page.get_by_role("link", name="What students see").click()
    page.get_by_label("Students see power.md").select_option("Hidden")
    page.get_by_label("From: models.md").fill("2090-02-01T09:00")
    page.get_by_label("Contact").fill("course@example.edu")
    press(page, "Save and publish")
    published(page, 2)
    page.get_by_label("Students see hw1-solutions.md").select_option("Open")
    press(page, "Save and publish")
    expect(page.locator("#status")).to_contain_text("hw1-solutions.md", timeout=PUBLISH_MS)
    check(page, "pages")
    press(page, "Discard the changes")
    published(page, 2)

    student.reload()
    press(student, "New chat")
    expect(ask(student, FUSE)).not_to_contain_text("3 A")
    turn = ask(student, f"<b>{CALCULATOR}</b>")
    if turn.locator(".handoff").is_hidden():
        turn.get_by_role("button", name="Not helpful").click()
    turn.get_by_role("button", name="Ask the instructor").click()
    expect(turn).to_contain_text("course@example.edu")
    turn.get_by_label("Anything to add?").fill("Mine can draw graphs.")
    check(student, "handoff")
    press(student, "Send to the instructor")
    expect(turn).to_contain_text("Sent.")

    page.get_by_role("link", name="Questions and notes").click()
    expect(page.locator("#handoffs")).to_contain_text(f"<b>{CALCULATOR}</b>", timeout=60_000)
    check(page, "questions")
    press(page, "Answer")
    page.get_by_label("The question").fill(NOTE["title"])
    page.get_by_label("Your answer").fill(NOTE["text"])
    check(page, "note")
    press(page, "Publish the note")
    published(page, 3)

    student.reload()
    expect(student.locator(".replies")).to_contain_text(NOTE["text"])
    check(student, "reply")
    press(student, "Got it")
    press(student, "New chat")
    ask(student, CALCULATOR).locator(".label", has_text="Notes from the instructor").first.click()
    expect(student.locator("main")).to_contain_text(NOTE["text"])

    page.get_by_role("link", name="View as a student").click()
    expect(page.frame_locator("#student-frame iframe").get_by_role("link", name="Control").first).to_be_visible()
    page.get_by_label("On this date").fill("2090-03-01T09:00")
    press(page, "View")
    expect(page.frame_locator("#student-frame iframe").get_by_role("link", name="Models").first).to_be_visible()
    check(page, "preview")

    page.get_by_role("link", name="Report").click()
    expect(page.frame_locator("#report-frame iframe").locator("output")).to_have_text("4 of 4", timeout=60_000)
    check(page, "report")
    with page.context.expect_page() as opened:
        page.frame_locator("#report-frame iframe").get_by_role("link", name="Notes from the instructor").first.click()
    expect(opened.value.locator("main")).to_contain_text(NOTE["text"])
