import pytest

from tests.answering.keyless.course import SITE
from tests.answering.shelf import Shelf

STEPS = "1. Drain the tank\n2. Flush it"
RANK, NORM = "The number of independent rows.", "The length of a vector."


def items_of(folder, page, question="Quiz me"):
    return [(item.question, item.answer) for item in Shelf(folder, {"page.md": page}).ask(question).quiz]


def test_the_books_answered_questions_are_asked_and_no_others(course):
    answer = course.ask("Quiz me on chapter 2")
    assert [(item.question, item.choices, item.answer) for item in answer.quiz] == [
        ("What does an encoder count?", (), "Turns of a shaft"),
        ("Which part finds north?", ("The gyroscope", "The magnetometer"), "The magnetometer"),
    ]
    assert (answer.task, answer.status, "Turns of" in answer.answer) == ("quiz", "quoted", False)


def test_nothing_is_made_from_ordinary_prose(course):
    answer = course.ask("Quiz me", page_url=f"{SITE}gears")
    assert (answer.status, answer.quiz) == ("not_found", ())
    assert "needs a language model" in answer.notice


@pytest.mark.parametrize(
    "layout",
    [
        "## Question 1\n\n{q1}\n\n### Answer 1\n\n{a1}\n\n## Question 2\n\n{q2}\n\n### Answer 2\n\n{a2}",
        "**Question 1**: {q1}\n\n**Answer 1**:\n\n{a1}\n\n**Question 2**: {q2}\n\n**Answer 2**: {a2}",
        "## Questions\n\nQuestion 1: {q1}\n\nQuestion 2: {q2}\n\n## Answers\n\nAnswer 1:\n\n{a1}\n\nAnswer 2: {a2}",
        "## Questions\n\n### Question 1\n\n{q1}\n\n### Question 2\n\n{q2}\n\n"
        "## Answers\n\n### Answer 1\n\n{a1}\n\n### Answer 2\n\n{a2}",
        "## Exercises\n\n1. {q1}\n2. {q2}\n\n## Answers\n\nAnswer 1:\n\n{a1}\n\nAnswer 2: {a2}",
        "Q: {q1}\n\nAnswer:\n\n{a1}\n\nQ: {q2}\n\nA: {a2}\n\nThat ends the lesson.",
        "## Quiz\n\n{q1}\n\n<details><summary>Answer</summary>\n\n{a1}\n\n</details>\n\n{q2}\n\nAnswer: {a2}",
    ],
)
def test_a_numbered_list_in_an_answer_stays_in_that_answer(tmp_path, layout):
    parts = {"q1": "How is a boiler cleaned?", "a1": STEPS, "q2": "What causes scale?", "a2": "Hard water."}
    found = items_of(tmp_path, f"# Boilers\n\n{layout.format(**parts)}\n")
    assert found == [(parts["q1"], STEPS), (parts["q2"], parts["a2"])]


def test_an_answer_whose_number_two_questions_share_is_given_to_neither(tmp_path):
    page = "# Pumps\n\n## Quiz\n\n1. What is head?\n\n## Exercises\n\n1. What is lift?\n\n## Answers\n\n1. A height.\n"
    assert items_of(tmp_path, page) == []


@pytest.mark.parametrize("gaps", [("\n", "\n"), ("\n\n", "\n"), ("\n", "\n\n"), ("  \n", "  \n")])
def test_a_question_typed_with_no_blank_lines_keeps_its_choices_and_answer(tmp_path, gaps):
    choices = "A) A resistor\nB) A capacitor\nC) A fuse"
    page = f"# Circuits\n\n## Review questions\n\n**Q1.** Which part stores charge?{choices.join(gaps)}**Answer:** B\n"
    (item,) = Shelf(tmp_path, {"circuits.md": page}).ask("Quiz me").quiz
    assert (item.choices, item.answer) == (("A resistor", "A capacitor", "A fuse"), "A capacitor")


@pytest.mark.parametrize(
    "page",
    [
        f"# Glossary\n\n**Rank**\n: {RANK}\n\n**Norm**\n: {NORM}\n",
        f"# Matrices\n\n## Key terms\n\n- **Rank**: {RANK}\n- **Norm** — {NORM}\n",
        f"# Glossary\n\n| Term | Meaning |\n|---|---|\n| Rank | {RANK} |\n| Norm | {NORM} |\n",
        f"# Glossary\n\n## Rank\n\n{RANK}\n\n## Norm\n\n{NORM}\n",
        f"# Matrices\n\nA matrix is a grid.\n\n**Definition 2.1 (Rank).** {RANK}\n\n## Norm\n\nDefinition: {NORM}\n",
    ],
)
def test_glossaries_and_marked_definitions_give_their_terms(tmp_path, page):
    assert items_of(tmp_path, page) == [("What is meant by “Rank”?", RANK), ("What is meant by “Norm”?", NORM)]


@pytest.mark.parametrize(
    "page",
    [
        "# Macros\n\n## In function definitions\n\nFilename: main.c\n",
        "# Macros\n\nWhich file is read first?\n\nLong files are hard to edit.\n\nSolution: Split them.\n",
        "# Glossary\n\n```\nint x\n\nerror: no semicolon\n```\n",
    ],
)
def test_text_that_only_looks_like_an_item_is_none(tmp_path, page):
    assert items_of(tmp_path, page) == []


def test_asking_again_gives_other_items(course):
    first, second = (course.ask(*["Ask me 1 question on chapter 2"] * times).quiz for times in (1, 2))
    assert len(first) == len(second) == 1
    assert first != second


def test_a_quiz_keeps_to_the_scope_and_out_of_pages_for_hints(course):
    assert {cited.path for cited in course.ask("Ask me 50 questions").citations} == {"02-sensors.md"}
    assert course.ask("Quiz me", scope={"within": ["01-gears.md"]}).quiz == ()


def test_a_topic_gets_its_own_items_and_one_outside_the_book_is_refused(course):
    assert [item.answer for item in course.ask("quiz me on the magnetometer").quiz] == ["The magnetometer"]
    assert course.ask("quiz me on sourdough bread").status == "not_found"


def test_that_is_what_was_last_asked_about(course):
    quiz = course.ask("What does a magnetometer do?", "Why is it used?", "thanks", "Quiz me on that").quiz
    assert [item.answer for item in quiz] == ["The magnetometer"]
    assert course.ask("Summarise chapter 3", "Quiz me on it").quiz == ()
    assert len(course.ask("Summarise chapter 3", "Quiz me on this", page_url=f"{SITE}sensors").quiz) == 2
    assert course.ask("What is backlash?", "Where is it covered?").citations[0].section[-1] == "1.1 Meshing"


def test_a_footnote_is_no_part_of_the_answer_above_it(tmp_path):
    page = "# Loads\n\nQuestion 1: What holds the beam?[^a]\n\nAnswer 1: A post.\n\n[^a]: The beam is of oak."
    assert [item.answer for item in Shelf(tmp_path, {"loads.md": page}).ask("Quiz me").quiz] == ["A post."]
