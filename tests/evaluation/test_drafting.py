import pytest

from askbook.errors import SourceError
from askbook.evaluation.cases import read_questions
from askbook.evaluation.drafting import write_draft
from askbook.evaluation.runner import evaluate
from tests.answering.shelf import Shelf
from tests.answering.tutor.playing import Tutor, reply

BACKLASH = "Backlash is the gap between meshing teeth."
GEARS = f"""# Gears

## Play

{BACKLASH} An idler is a gear that only turns the direction round.

## Review questions

Question 1: Which gear only turns the direction round?

Answer: The idler.
"""


@pytest.fixture(scope="module")
def gears(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("gears"), {"gears.md": GEARS})
    for question in ("What is backlash?", "what's backlash", "Why is that?", "Quiz me", "=SUM(bread)"):
        shelf.ask(question)
    return shelf


@pytest.mark.parametrize("name", ["q.yaml", "q.csv", "q.jsonl", "q.json"])
def test_a_draft_is_a_question_file_that_the_book_passes_with_no_readers_words(gears, tmp_path, name):
    write_draft(gears.ports(), tmp_path / name)
    cases = read_questions(tmp_path / name)
    assert [(case.question, case.page) for case in cases] == [
        ("Which gear only turns the direction round?", "gears.md")
    ]
    assert evaluate(gears.ports(), cases).replies[0].search.found


def test_readers_questions_are_drafted_on_request_and_stay_text(gears, tmp_path):
    write_draft(gears.ports(), tmp_path / "asked.csv", from_readers=True)
    cases = read_questions(tmp_path / "asked.csv")
    assert [(case.pages, case.out_of_scope) for case in cases] == [(("gears.md",), False), ((), True)]
    assert cases[-1].question == "'=SUM(bread)"


def test_readers_questions_never_go_in_the_file_that_is_published_with_the_book(gears, tmp_path):
    with pytest.raises(SourceError, match="published with the book"):
        write_draft(gears.ports(), tmp_path / "askbook-questions.yaml", from_readers=True)


def test_what_a_model_wrote_is_marked(gears, tmp_path):
    model = Tutor(reply(items=[{"question": "What is the gap called?", "answer": "Backlash", "spans": [BACKLASH]}]))
    assert write_draft(gears.ports(model), tmp_path / "q.yaml").fields["model_labelled"] == 1
    assert "answers: Backlash\n  note: model-labelled\n" in (tmp_path / "q.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "cause"), [("q.yaml", "exists already"), ("q.txt", "no known format"), ("a/q.csv", "no folder")]
)
def test_it_never_replaces_a_file_and_refuses_before_any_work(gears, tmp_path, name, cause):
    (tmp_path / "q.yaml").write_text("- My own question")
    model = Tutor()
    with pytest.raises(SourceError, match=cause):
        write_draft(gears.ports(model), tmp_path / name)
    assert ((tmp_path / "q.yaml").read_text(), model.prompts) == ("- My own question", [])
