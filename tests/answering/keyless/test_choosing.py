import pytest

from askbook.languages.study import read_request
from tests.answering.keyless.course import SITE


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("Could you summarise chapter 3?", ("summary", "chapter 3", None)),
        ("tl;dr", ("summary", "", None)),
        ("give me the key points of this page", ("summary", "this page", None)),
        ("Quiz me!", ("quiz", "", None)),
        ("give me 10 practice questions on gears", ("quiz", "gears", 10)),
        ("quiz me with 3 questions on module 2", ("quiz", "module 2", 3)),
        ("another hint please", ("hint", "", None)),
        ("I'm stuck on exercise 2.1", ("hint", "exercise 2.1", None)),
        ("list the chapters", ("contents", "", None)),
        ("Where is backlash covered?", ("where", "backlash", None)),
        ("What should I read before chapter 5?", ("before", "chapter 5", None)),
    ],
)
def test_a_request_is_read_from_its_words(question, asked):
    read = read_request(question)
    assert (read.request, read.rest, read.count) == asked


@pytest.mark.parametrize(
    "question",
    [
        "What is a type hint?",
        "What does the summarize method return?",
        "How do I test my code?",
        "What are modules?",
        "Summarise the difference between torque and speed",
        "What is backlash all about?",
        "Where is the idler mounted?",
    ],
)
def test_a_question_about_the_subject_is_answered(course, question):
    answer = course.ask(question, page_url=f"{SITE}gears")
    assert (answer.task, answer.quiz) == ("answer", ())
    assert not answer.answer.startswith("- Chapter")


def test_a_named_task_outranks_the_words(course):
    assert course.ask("chapter 1", task="summary").task == "summary"
    assert course.ask("Quiz me on gears", task="answer").task == "answer"


def test_summarise_that_is_about_the_last_answer(course):
    assert course.ask("What is backlash?", "summarise that", page_url=f"{SITE}gears").task == "answer"


@pytest.mark.parametrize("words", ["please, ", "the ", "a. ", "?"])
def test_the_longest_question_of_repeated_words_is_read_without_backtracking(words):
    assert read_request((words * 2000)[:1999] + "x").request is None
