"""Which book is asked, and which part of it."""

import pytest
from playwright.sync_api import expect

from tests.widget.stage import answer


@pytest.fixture
def course(reader):
    reader.api.list_pages(
        ("wheels", "Module 1", "Chapter 1"), ("arms", "Module 1", "Chapter 2"), ("maps", "Module 2", "Chapter 3")
    )
    return reader


def test_the_book_is_named_on_every_route(reader):
    reader.visit(attributes='data-book="physics" data-mode="agent" data-task="hint"')
    reader.ask(answer("Yes.", book="physics"))
    reader.button("Helpful").click()
    expect(reader.panel).to_contain_text("Thank you.")
    reader.button("New chat").click()
    reader.wait_until(lambda: reader.api.sent("DELETE", "/sessions/s1"))
    calls = [call for call in reader.api.requests if call.method != "OPTIONS" and call.path != "/widget.js"]
    assert {(call.path, (call.body or call.query)["book"]) for call in calls} == {
        (path, "physics") for path in ("/health", "/outline", "/ask", "/feedback", "/sessions/s1")
    }
    assert (reader.asked()[0]["mode"], reader.asked()[0]["task"]) == ("agent", "hint")


def test_a_book_of_one_page_offers_no_scope(reader):
    reader.api.list_pages(("only",))
    assert reader.scope_of_next_question() is None
    expect(reader.page.get_by_role("button", name="Answer from:")).to_be_hidden()


def test_chapters_are_chosen_singly_or_by_module_and_the_choice_lasts(course):
    course.choose_scope("These chapters", "Module 1")
    course.button("Done").click()
    expect(course.button("Answer from: 2 chapters")).to_be_focused()
    assert course.scope_of_next_question() == {"within": ["wheels.md", "arms.md"]}
    course.choose_scope("Chapter 1: Wheels")
    course.visit("/maps")
    assert course.scope_of_next_question() == {"within": ["arms.md"]}
    course.choose_scope("The whole book")
    assert course.scope_of_next_question() is None


def test_a_chosen_scope_is_never_silently_dropped_but_lost_pages_are(course):
    course.choose_scope("These chapters", "Chapter 2", "Chapter 3")
    course.api.broken.add("/outline")
    course.page.reload()
    expect(course.ask()).to_contain_text("temporarily unavailable")
    assert course.asked() == []
    course.api.broken.clear()
    course.api.list_pages(("wheels",), ("maps",))
    assert course.scope_of_next_question() == {"within": ["maps.md"]}


def test_the_tag_sets_the_first_scope(course):
    course.visit("/arms", attributes='data-within="a/ | b.md" data-up-to="here"')
    assert course.scope_of_next_question() == {"within": ["a/", "b.md"], "up_to": "arms.md"}
    course.visit("/not-in-the-book", attributes='data-up-to="here"')
    assert course.scope_of_next_question() is None
