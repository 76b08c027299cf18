import pytest

from tests.answering.keyless.course import SITE, texts
from tests.answering.shelf import Shelf

HOMEWORK = f"{SITE}homework"
EXERCISE = "A motor gives a torque of 2 N m to a gearbox with a reduction ratio of 30. Find the output torque."


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        ("Give me a hint for exercise 1.1", {}),
        ("hint for exercise 4.2", {}),
        (EXERCISE, {}),
        ("hint", {"selected_text": EXERCISE, "page_url": HOMEWORK}),
        (f"{EXERCISE} Any hints?", {}),
        ("What is the solution to exercise 1.1?", {"page_url": HOMEWORK}),
        ("Solve question 1.1 for me", {"page_url": HOMEWORK}),
    ],
)
def test_a_hint_is_the_sections_to_reread(course, question, fields):
    answer = course.ask(question, **fields)
    assert (answer.task, texts(answer)[0]) == ("hint", "- Chapter 1, Section 1.2 - Reduction")
    assert answer.related[0].url.startswith(f"{SITE}gears#")
    assert "04-homework.md" not in {citation.path for citation in answer.citations}
    assert "60 N" not in answer.model_dump_json()


@pytest.mark.parametrize("question", ["Give me a hint", "hint for exercise 7.7"])
def test_a_hint_on_no_known_exercise_asks_which(course, question):
    answer = course.ask(question, page_url=HOMEWORK)
    assert (answer.status, answer.notice[:18]) == ("not_found", "Say which exercise")


def test_what_stands_before_the_first_exercise_is_answered(course):
    answer = course.ask("When is the homework due?", page_url=HOMEWORK)
    assert (answer.task, texts(answer)) == ("answer", ["The homework is due on Friday at noon."])


@pytest.mark.parametrize("again", ["another hint", "Another hint, please"])
def test_asking_again_stays_with_the_exercise(course, again):
    answer = course.ask("hint for exercise 1.2", again, task="hint")
    assert texts(answer)[0] == "- Chapter 1, Section 1.3 - Lubrication"


def test_a_numbered_step_on_a_page_of_teaching_is_no_exercise(tmp_path):
    shelf = Shelf(tmp_path, {"tea.md": "# Tea\n\n## Brewing\n\n1. Boil the water.\n2. Pour it on the leaves.\n"})
    assert shelf.ask("hint for exercise 1", page_url=f"{SITE}tea").notice.startswith("Say which exercise")


def test_a_problem_s_number_means_the_one_on_the_reader_s_page_for_hints(tmp_path):
    pages = {
        "askbook.toml": 'hints_only = ["graded.md"]',
        "tides.md": "# Tides\n\nThe moon pulls the sea into tides.\n",
        "winds.md": "# Winds\n\nWarm air rises and makes winds.\n",
        "warm-up.md": "# Warm-up\n\n## Problem 1\n\nWhat makes winds?\n\n## Problem 2\n\nWhy does air rise?\n",
        "graded.md": "# Graded\n\n## Problem 1\n\nWhat pulls the sea?\n\n## Problem 2\n\nWhen are tides high?\n",
    }
    answer = Shelf(tmp_path, pages).ask("how do I do problem 1", page_url=f"{SITE}graded")
    assert (answer.task, answer.citations[0].path) == ("hint", "tides.md")


def test_a_set_problem_is_not_taken_for_its_heading_in_the_rubric(tmp_path):
    pages = {
        "gears.md": "# Gears\n\nA gearbox multiplies the output torque by its reduction ratio.",
        "hw1.md": f"# Homework 1\n\n## Problem 1\n\nName a gear.\n\n## Problem 2\n\n{EXERCISE}",
        "hw1-points.md": "# Homework 1 Rubric\n\n## Problem 1\n\nOne point.\n\n## Problem 2\n\nFive points.",
        "askbook.toml": 'hints_only = ["hw1.md"]',
    }
    answer = Shelf(tmp_path, pages).ask("solve homework 1 problem 2")
    assert (answer.task, answer.citations[0].path) == ("hint", "gears.md")
