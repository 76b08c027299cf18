"""From a student's hand-off to a note that is cited."""

import shutil

import pytest

from askbook.editions.books import for_book
from askbook.editions.files import load_config
from askbook.editions.pointer import read_pointer
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import rollback
from askbook.publishing.run import Job, Request
from askbook.publishing.start import begin_now
from askbook.serving.tokens import mint, signing_key
from tests.publishing.support import write
from tests.teaching.support import BOOK, CALCULATOR, FUSE, NOTE, POWER


def test_one_note_answers_all_who_asked_the_like_and_shows_none_of_their_words(course):
    course.upload(BOOK)
    first = course.hand_off(CALCULATOR, comment="Mine is borrowed from my aunt. Write to kim@example.edu")
    second, other = course.hand_off(CALCULATOR.lower()), course.hand_off("Where is the lab?")
    groups = course.get("handoffs").json()["groups"]
    assert [{one["id"] for one in group} for group in groups] == [{first, second}, {other}]
    assert ("my aunt" in str(groups), "kim@" in str(groups)) == (True, False)
    assert course.replies_to(first) == []

    course.act("notes/save", answers=[first, second], **NOTE)
    course.act("handoffs/dismiss", ids=[other])
    assert course.get("handoffs").json()["groups"] == []
    (reply,) = course.replies_to(second)
    assert (reply["answer_ids"], reply["text"], course.replies_to(other)) == ([second], NOTE["text"], [])
    answer = course.ask(CALCULATOR)
    assert "Notes from the instructor" in answer["citations"][0]["label"]
    assert answer["citations"][0]["url"].startswith(reply["url"])
    assert "aunt" not in str([answer, reply])


def test_a_note_is_edited_by_one_instructor_at_a_time_and_withdrawn(course):
    course.upload(BOOK)
    asked = course.hand_off(CALCULATOR)
    (note,) = course.act("notes/save", answers=[asked], **NOTE)["notes"]
    course.act("notes/save", **note | {"text": "You may bring no calculator to the midterm."})
    assert "Someone else" in course.post("notes/save", **note).json()["error"]["message"]
    assert "no calculator" in course.replies_to(asked)[0]["text"]
    assert course.act("notes/withdraw", ids=[note["id"]])["notes_are_live"]
    assert (course.pages(), course.replies_to(asked)) == (BOOK.keys(), [])


def test_the_page_outlasts_the_sweep_of_the_edition_that_it_was_reading(course, tmp_path, monkeypatch):
    book = for_book(course.ports, "robots")
    publish(write(tmp_path / "book", BOOK), book)

    def after_two_publishes(blobs, edition):
        monkeypatch.setattr("askbook.teaching.overview.load_config", load_config)
        for fuse in ("4 A", "5 A"):
            publish(write(tmp_path / "book", BOOK | {"power.md": POWER.replace("3 A", fuse)}), book)
        return load_config(blobs, edition)

    monkeypatch.setattr("askbook.teaching.overview.load_config", after_two_publishes)
    assert course.get("book").json()["live"]["id"] == read_pointer(book.state).live.id


def test_a_note_needs_no_source_survives_a_publish_and_uses_up_no_rollback(course, tmp_path):
    book, folder = for_book(course.ports, "robots"), tmp_path / "repository"
    rules = {"askbook.toml": '[[release]]\npages = ["models.md"]\nfrom = 2090-01-01T00:00:00Z'}
    for fuse in ("3 A", "5 A"):
        publish(write(folder, BOOK | rules | {"power.md": POWER.replace("3 A", fuse)}), book)
    shutil.rmtree(folder)
    course.act("notes/save", **NOTE)
    assert course.pages() == {"power.md", "control.md", "notes-from-the-instructor"}
    assert "5 A" in course.ask(FUSE)["answer"]

    rollback(Job(book))
    assert course.act("notes/publish")["notes_are_live"]
    assert "3 A" in course.ask(FUSE)["answer"]
    assert read_pointer(book.state).paused

    report = publish(write(folder, BOOK | rules | {"more.md": "# More\n\nA servo holds its angle."}), book)
    assert (report.warnings, "no radio" in course.ask(CALCULATOR)["answer"]) == ((), True)


def test_a_note_is_read_from_askbook_even_if_the_book_has_a_site(course, tmp_path):
    publish(write(tmp_path / "repository", BOOK), course.ports, book="robots", base_url="https://book.example/")
    text = "Use <script>alert(1)</script> never.\n\n- A ruler\n- A pencil\n\n```python\nx = 1\n\ny = 2\n```"
    course.act("notes/save", title="What to bring", text=text)
    page = course.api.get(course.api.get("/outline?book=robots").json()["pages"][-1]["url"]).text
    assert ("&lt;script&gt;" in page, "<li>A pencil" in page, "x = 1\n\ny = 2" in page) == (True, True, True)


def test_a_note_does_not_stop_a_publish_that_is_under_way(course):
    course.upload(BOOK)
    run = begin_now(for_book(course.ports, "robots"), Request(source="https://book.example/"))
    overview = course.post("notes/save", **NOTE).json()
    assert (overview["run"]["run"], overview["notes_are_live"]) == (run.id, False)


def test_a_reader_has_ten_hand_offs_a_day_and_a_repeat_is_free(course, windows):
    course.upload(BOOK)
    headers = {"Authorization": f"Bearer {mint(signing_key(course.ports.state), 'student', 60, ['robots'])}"}
    ids = [course.ask(CALCULATOR)["answer_id"] for _ in range(11)]
    sent = [course.api.post("/handoff", json={"answer_id": one}, headers=headers) for one in [ids[0], *ids]]
    assert [reply.status_code for reply in sent] == [204] * 11 + [429]
    assert "10 questions a day" in sent[-1].json()["error"]["message"]


@pytest.mark.parametrize("settings", [{"question_log": False}])
def test_with_no_log_a_hand_off_is_refused_and_not_dropped(course):
    course.upload(BOOK)
    assert course.api.post("/handoff", json={"answer_id": course.ask(CALCULATOR)["answer_id"]}).status_code == 404


def test_a_notes_markdown_is_shown_as_such_and_its_tags_and_lines_stay_as_typed(course):
    course.upload(BOOK)
    text = "Bring **one** sheet, by [the rules](https://example.org/r).\nA List<Arm> if $a<b$.\n\n# Rooms\n\n* Hall A"
    course.act("notes/save", title="What to bring", text=text)
    course.act("notes/save", title="Deep", text="> " * 300 + "Still here.")
    page = course.api.get("/read/notes-from-the-instructor?book=robots").text
    assert 'Bring <strong>one</strong> sheet, by <a href="https://example.org/r">the rules</a>.<br>' in page
    assert 'A List&lt;Arm&gt; if <span class="math">a&lt;b</span>.' in page
    assert ("<h3>Rooms</h3>" in page, "<li>Hall A" in page, "Still here." in page) == (True, True, True)
