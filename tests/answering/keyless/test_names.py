"""A course's own names for its parts, in questions."""

import pytest

from tests.answering.keyless.course import texts
from tests.answering.shelf import Shelf

DUE = {1: "3 March", 2: "17 March", 3: "7 April"}
TOPICS = {1: "Clay", 2: "Erosion", 3: "Compost"}
PAGES = {
    "rules.md": "# Rules\n\n## Field report: 30%\n\nThe field report is marked by two readers.\n\n"
    "## Handing in\n\nUpload homework to the portal.\n",
    **{
        f"work/{n}.md": f"# Homework {n}\n\nIt is due on {date}.\n\n## Problem 1\n\nThe sample weighs {n}1 grams.\n\n"
        f"## Problem 2\n\nThe sample weighs {n}2 grams. What does the clay hold?\n"
        for n, date in DUE.items()
    },
    **{f"lectures/{n:02}.md": f"# {topic}\n\n{topic} matters to a farmer.\n" for n, topic in TOPICS.items()},
    "lectures/04.md": "# Water\n\nClay can hold much water.\n",
}


@pytest.fixture(scope="module")
def soils(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("soils"), PAGES)


@pytest.mark.parametrize(
    ("questions", "words"),
    [
        (["when is hw3 due"], "7 April"),
        (["When is homework two due?"], "17 March"),
        (["when is hw3 due", "what about hw 1?"], "3 March"),
        (["what does the sample weigh in hw3 problem 2"], "32 grams"),
        (["summarize lecture 2"], "Erosion matters"),
        (["where do i upload my hw"], "the portal"),
        (["how is the field report marked"], "Field report: 30%"),
    ],
)
def test_the_named_place_answers(soils, questions, words):
    assert words in texts(soils.ask(*questions))[0]


@pytest.mark.parametrize("question", ["Make me a study guide for lectures 1-3", "explain lectures 1 to 3"])
def test_a_range_gives_its_outline(soils, question):
    assert texts(soils.ask(question)) == [f"- {topic}" for topic in TOPICS.values()]


def test_the_problems_of_a_homework_are_listed(soils):
    answer = soils.ask("which problems are on hw 2")
    assert (texts(answer), answer.citations[0].path) == (["- Problem 1", "- Problem 2"], "work/2.md")


def test_those_of_a_page_for_hints_are_not(tmp_path):
    answer = Shelf(tmp_path, PAGES | {"askbook.toml": 'hints_only = ["work/"]'}).ask("which problems are on hw 2")
    assert (answer.status, "Ask for a hint" in answer.notice) == ("not_found", True)


def test_a_hint_finds_the_problem_by_its_place(soils):
    answer = soils.ask("hint for hw1 problem 2")
    assert (answer.task, "lectures/04.md" in {cited.path for cited in answer.citations}) == ("hint", True)


def test_a_homework_that_is_not_there_does_not_get_another_s_date(soils):
    answer = soils.ask("when is hw9 due")
    assert (answer.status, answer.notice[:13]) == ("not_found", "No such place")


def test_an_answer_from_outside_the_named_place_is_never_sure(soils):
    answer = soils.ask("in lecture 2, where do I upload homework to the portal?")
    assert (texts(answer), answer.closest) == (["Upload homework to the portal."], True)
