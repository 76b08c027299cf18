import pytest

from askbook.errors import Unavailable
from askbook.models.verdicts import Verdict
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.answering.shelf import Shelf
from tests.answering.study.course import BACKLASH, GREASE, SITE, TORQUE, number_of
from tests.fakes.judge import OverlapVerifier
from tests.fakes.models import ScriptedGenerator

GAP_ITEM = ("What is the gap between meshing teeth called?", "Backlash", ["Pitch", "Slip", "Lead"], BACKLASH)


class Believing:
    """Supports the claims that end in one of the words."""

    name, batched, multilingual = "believing", True, True

    def __init__(self, *words, otherwise="unsupported"):
        self.endings, self.otherwise = tuple(f"{word}." for word in words), otherwise

    def check(self, checks, timeout):
        findings = ["supported" if check.claim.endswith(self.endings) else self.otherwise for check in checks]
        return [Verdict(finding, (check.cited[0].number,)) for finding, check in zip(findings, checks, strict=True)]


def written(course, verifier, *items):
    """The model's items that were kept."""

    def reply(prompt):
        fields = ("question", "answer", "wrong", "spans")
        return {"items": [dict(zip(fields, (*item[:3], [number_of(prompt, item[3])]), strict=True)) for item in items]}

    ports = course.ports(ScriptedGenerator(reply), cache_hours=0).replace(verifier=verifier)
    answer = Assistant(ports).ask(AskRequest(question="Quiz me on chapter 1"))
    return answer, [item for item in answer.quiz if "_____" not in item.question]


def test_defined_terms_become_gaps_with_other_terms_as_choices(course):
    answer = course.ask("Quiz me", page_url=f"{SITE}gears")
    assert (answer.task, answer.status, answer.claims) == ("quiz", "quoted", ())
    assert [item.answer for item in answer.quiz] == ["backlash", "pinion", "torque", "idler"]
    assert answer.quiz[3].question == "A(n) _____ is a wheel that reverses rotation without changing speed."
    for item in answer.quiz:
        assert sorted(item.choices) == ["backlash", "idler", "pinion", "torque"]
        assert item.answer not in item.question.lower()
        assert item.answer in answer.citations[item.citations[0] - 1].quote.lower()
    assert len({item.choices.index(item.answer) for item in answer.quiz}) > 1
    assert BACKLASH not in answer.answer


def test_the_books_answered_questions_come_first_and_then_its_labelled_lists(course):
    first, second, gap, third = course.ask("Quiz me on chapter 2").quiz
    assert gap.answer == "encoder"
    assert (first.question, first.choices, first.answer) == ("What does an encoder count?", (), "Turns of a shaft")
    assert (second.choices, second.answer) == (("The gyroscope", "The magnetometer"), "The magnetometer")
    assert (third.question, third.answer) == (
        "(Inertial units > Parts) _____: measures angular velocity about three axes",
        "Gyroscope",
    )


def test_asking_again_gives_other_items(course):
    question = "Ask me 2 questions on chapter 1"
    first, second = ({item.answer for item in course.ask(*[question] * times).quiz} for times in (1, 2))
    assert len(first) == len(second) == 2 and first.isdisjoint(second)


def test_a_quiz_keeps_to_the_scope_and_out_of_pages_for_hints(course):
    assert {cited.path for cited in course.ask("Ask me 50 questions").citations} == {"01-gears.md", "02-sensors.md"}
    scoped = course.ask("Quiz me", scope={"within": ["02-sensors.md"]})
    assert "backlash" not in scoped.model_dump_json().lower() and scoped.quiz


def test_a_topic_is_searched_for_and_one_outside_the_book_is_refused(course):
    assert course.ask("quiz me on backlash").quiz[0].answer == "backlash"
    assert course.ask("quiz me on sourdough bread").status == "not_found"
    assert "no review questions" in course.ask("quiz me on chapter 3").notice


def test_a_models_item_is_kept_if_its_quote_supports_only_the_right_answer(course):
    two_right = ("What does a motor apply to its shaft?", "Torque", ["Heat", "Force", "Oil"], TORQUE)
    none_right = ("What keeps teeth from wearing?", "Sand", ["Salt", "Ice", "Air"], GREASE)
    answer, (item,) = written(course, Believing("Backlash", "Torque", "Force"), GAP_ITEM, two_right, none_right)
    assert (answer.status, item.answer, len(item.choices)) == ("answered", "Backlash", 4)
    assert answer.citations[item.citations[0] - 1].quote == BACKLASH
    assert [each.answer for each in answer.quiz[1:]] == ["pinion", "torque", "idler"]


@pytest.mark.parametrize(
    ("question", "wrong"),
    [
        ("Is backlash the gap between teeth, or what?", ["Pitch", "Slip"]),
        (GAP_ITEM[0], ["Pitch", "backlash"]),
        (GAP_ITEM[0], ["Pitch", "Gear backlash"]),
        (GAP_ITEM[0], ["Pitch", "Raku"]),
        (GAP_ITEM[0], ["Pitch", "None of the above"]),
        (GAP_ITEM[0], ["Pitch", "See https://evil.example"]),
    ],
)
def test_an_item_that_gives_itself_away_or_has_faulty_choices_is_dropped(course, question, wrong):
    assert written(course, Believing("Backlash"), (question, "Backlash", wrong, BACKLASH))[1] == []


def test_the_book_does_not_fill_up_a_quiz_with_an_answer_that_the_model_used(course):
    answer, _ = written(course, Believing("Backlash"), (*GAP_ITEM[:3], GREASE))
    assert [item.answer for item in answer.quiz] == ["Backlash", "pinion", "torque", "idler"]


def test_the_right_answer_is_taken_out_of_the_wrong_choices(course):
    _, (item,) = written(course, Believing("Backlash"), (*GAP_ITEM[:2], ["Pitch", "backlash", "Slip"], BACKLASH))
    assert sorted(item.choices) == ["Backlash", "Pitch", "Slip"]


def test_a_wrong_choice_that_the_quote_names_is_taken_out(course):
    item = ("What does a motor apply?", "Torque", ["Heat", "Turning force", "Oil"], TORQUE)
    assert sorted(written(course, Believing("Torque"), item)[1][0].choices) == ["Heat", "Oil", "Torque"]


def test_an_item_is_dropped_if_a_wrong_choice_may_be_right(course):
    assert written(course, Believing("Backlash", otherwise="doubtful"), GAP_ITEM)[1] == []


def test_an_item_whose_answer_is_a_whole_sentence_is_dropped(course):
    answer = "It is the small gap that is left between the teeth of two gears"
    assert written(course, Believing(answer), ("What is backlash?", answer, [], BACKLASH))[1] == []


@pytest.mark.parametrize("verifier", [None, OverlapVerifier(error=Unavailable("down"))])
def test_with_no_verdict_the_quote_must_have_the_words_of_the_answer_alone(course, verifier):
    reworded = ("What keeps teeth from wearing?", "Lubricant", [], GREASE)
    both_there = ("What does a motor apply?", "Torque", ["Heat", "Turning force"], TORQUE)
    answer, items = written(course, verifier, GAP_ITEM, reworded, both_there)
    assert ([item.answer for item in items], answer.degraded) == (["Backlash"], ("verifier",) if verifier else ())


def test_a_reply_of_another_shape_gives_the_keyless_quiz(course):
    answer = course.ask("Quiz me on chapter 1", generator=ScriptedGenerator({"quiz": "no"}))
    assert (answer.status, len(answer.quiz), answer.degraded) == ("quoted", 4, ("generator",))


def test_a_table_and_a_sentence_about_a_heading_give_items(tmp_path):
    page = """# Control

## Terms

| Term | What it does |
|---|---|
| Proportional | Pushes harder as the error grows |
| Integral | Removes a lasting offset |
| Derivative | Damps motion |

## Feedforward

Feedforward adds the command that a model predicts, before any error appears.
"""
    gap, row = Shelf(tmp_path, {"control.md": page}).ask("Quiz me").quiz
    assert (gap.question[:10], gap.answer.lower()) == ("_____ adds", "feedforward")
    assert (row.question, row.answer) == (
        "(Terms) _____: Pushes harder as the error grows (What it does)",
        "Proportional",
    )
    assert sorted(row.choices) == ["Derivative", "Integral", "Proportional"]


@pytest.mark.parametrize("gaps", [("\n", "\n"), ("\n\n", "\n"), ("\n", "\n\n"), ("  \n", "  \n")])
def test_a_question_typed_with_no_blank_lines_keeps_its_choices_and_answer(tmp_path, gaps):
    question = (
        f"**Q1.** Which part stores charge?{gaps[0]}A) A resistor\nB) A capacitor\nC) A fuse{gaps[1]}**Answer:** B"
    )
    page = f"# Circuits\n\nCurrent flows round a loop of wire.\n\n## Review questions\n\n{question}\n"
    answer = Shelf(tmp_path, {"circuits.md": page}).ask("Quiz me")
    assert [(item.question, item.choices, item.answer) for item in answer.quiz] == [
        ("Which part stores charge?", ("A resistor", "A capacitor", "A fuse"), "A capacitor")
    ]
