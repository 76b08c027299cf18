"""Claims are shown as they come, and the reader can stop them."""

import pytest
from playwright.sync_api import expect

from tests.widget.stage import LABEL, Stream, answer


@pytest.fixture
def stream(reader):
    stream = Stream()
    reader.api.replies.append(stream.reply)
    reader.send("Why?")
    yield stream
    stream.end()


def test_sections_then_claims_are_shown_and_the_answer_may_withdraw_them(reader, stream):
    expect(reader.panel).to_contain_text("Searching the book")
    stream.sources(LABEL)
    expect(reader.panel).to_contain_text("Reading these sections…Chapter 3, Section 3.1")
    stream.claim("Kept.")
    # An event may be cut anywhere, even inside a letter.
    event = 'event: claim\r\ndata: {"claim": {"text": "Withdrawn é.", "citations": [1]}, "citations": []}\r\n\r\n'
    start, _, end = event.encode().partition(b"\xa9")
    stream.chunks.put(b": still here\n\n" + start)
    expect(reader.panel.locator("a.number")).to_have_count(1)
    stream.chunks.put(b"\xa9" + end)
    expect(reader.panel).to_contain_text("Withdrawn é.")
    expect(reader.panel.locator("a.number")).to_have_count(2)
    stream.send("answer", answer("Kept.")[1])
    expect(reader.page.locator(".answer")).to_contain_text("Kept.")
    expect(reader.panel).not_to_contain_text("Withdrawn")
    expect(reader.button("Stop")).to_be_hidden()


def test_a_question_that_was_stopped_before_any_claim_is_not_shown_twice(reader, stream):
    reader.wait_until(reader.asked)
    reader.button("Stop").click()
    expect(reader.page.locator(".turn")).to_have_text("Why?You stopped this answer.Try again")
    expect(reader.ask(question="Why?")).to_contain_text("Joint angles fix")
    expect(reader.page.locator(".turn")).to_have_count(1)


def test_a_claim_that_nothing_checked_is_marked_as_it_arrives(reader, stream):
    stream.claim("Quizá.", support="unchecked")
    expect(reader.panel.locator(".partial .badge")).to_have_text("not checked")


@pytest.mark.parametrize(("code", "words"), [("unavailable", "temporarily unavailable"), (None, "not be reached")])
def test_a_stream_that_fails_or_breaks_off_withdraws_its_claims(reader, stream, code, words):
    stream.claim("Half.")
    if code:
        stream.send("error", {"error": {"code": code, "message": "No."}})
    stream.end()
    expect(reader.panel).to_contain_text(words)
    expect(reader.panel).not_to_contain_text("Half.")
