import pytest

from tests.answering.keyless.course import SITE, texts
from tests.answering.shelf import Shelf


def test_the_authors_own_summary_is_used_without_its_signpost(course):
    answer = course.ask("Summarise chapter 2")
    assert answer.answer.startswith("Encoders tell a robot")
    assert ("rough ground" in answer.answer, "next chapter" in answer.answer) == (True, False)
    assert (answer.task, answer.notice) == ("summary", "This is the author's own summary.")


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        ("Summarise chapter 1", {}),
        ("what is chapter one about?", {}),
        ("summary of the chapter on gears", {}),
        ("Summarise this page", {"page_url": f"{SITE}gears"}),
        ("Summarise", {"scope": {"within": ["01-gears.md"]}}),
    ],
)
def test_failing_that_its_objectives(course, question, fields):
    answer = course.ask(question, **fields)
    assert texts(answer) == ["- Explain how meshing gears pass motion between shafts"]
    assert "objectives" in answer.notice


def test_objectives_may_have_no_heading(tmp_path):
    aims = "By the end of this section, you will be able to:\n\n- Name the tides\n- Read a tide table"
    shelf = Shelf(tmp_path, {"tides.md": f"# Tides\n\n{aims}\n\nThe moon pulls the sea.\n"})
    assert texts(shelf.ask("Summarise")) == [aims]


def test_failing_both_the_outline_is_called_that(shelf):
    answer = shelf.ask("Summarise chapter 2")
    assert texts(answer) == ["- 2.1 Power", "- 2.2 Start-up", "- 2.3 Tracking"]
    assert answer.notice.startswith("This is the outline.")


def test_a_place_with_no_headings_gives_its_own_text(course):
    answer = course.ask("summarise section 1.2")
    assert {citation.section[-1] for citation in answer.citations} == {"1.2 Reduction"}
    assert answer.notice.startswith("This is the book's own text.")


@pytest.mark.parametrize(
    ("question", "fields"),
    [("Summarise chapter 9", {}), ("Summarise chapter 9", {"task": "summary"}), ("Quiz me on chapter 9", {})],
)
def test_a_place_that_is_missing_is_refused(course, question, fields):
    answer = course.ask(question, **fields)
    assert (answer.status, answer.notice[:13]) == ("not_found", "No such place")


def test_a_title_tells_apart_two_chapters_with_one_number(tmp_path):
    pages = {
        "module-1/01-gears.md": "# Chapter 1: Gears\n\nMeshing gears trade turning speed for greater torque.",
        "module-2/01-belts.md": "# Chapter 1: Belts\n\nRubber belts carry rotary motion between distant shafts.",
    }
    shelf = Shelf(tmp_path, pages)
    named, unclear = shelf.ask("Summarise Chapter 1: Belts"), shelf.ask("Summarise chapter 1")
    assert (named.citations[0].path, "Several" in named.notice) == ("module-2/01-belts.md", False)
    assert unclear.notice.startswith("Several places have that name. This is the first, in Module 1.")


@pytest.mark.parametrize(("label", "word"), [("Resume esta página", "esquema"), ("总结本页", "提纲")])
def test_a_button_in_another_language_means_the_open_page_and_gets_a_notice_in_it(shelf, label, word):
    answer = shelf.ask(label, task="summary", page_url=f"{SITE}belt")
    assert (texts(answer)[0], word in answer.notice) == ("- 2.1 Power", True)


def test_a_page_that_is_all_exercises_for_hints_says_so(tmp_path):
    pages = {"a.md": "# Tides\n\nThe moon pulls the sea.\n", "b.md": "# Sheet\n\nExercise 1: When is high tide?\n"}
    shelf = Shelf(tmp_path, pages | {"askbook.toml": 'hints_only = ["b.md"]'})
    assert "Ask for a hint" in shelf.ask("Summarise this page", page_url=f"{SITE}b").notice


def test_a_chapter_is_named_by_its_title_among_other_words(tmp_path):
    pages = {"a.md": "# Tides\n\nThe moon pulls.\n", "b.md": "# Ship-to-Shore Radio\n\n## Summary\n\nCall on 16.\n"}
    answer = Shelf(tmp_path, pages).ask("give me the gist of the ship to shore radio chapter before my quiz")
    assert (answer.task, texts(answer)) == ("summary", ["Call on 16."])
