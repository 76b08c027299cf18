import csv
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from askbook.cli.main import main
from askbook.cli.quiz import as_cards
from askbook.models.answers import Answer, Citation, Draft, QuizItem
from askbook.serving.assistant import Assistant
from tests.answering.keyless.course import SITE, publish_course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return publish_course(tmp_path_factory.mktemp("course"))


@pytest.fixture
def quiz(course, monkeypatch):
    monkeypatch.setattr("askbook.cli.quiz.assistant_for", lambda stack: Assistant(course.ports()))
    return lambda *arguments, typed="": CliRunner().invoke(main, ["quiz", *map(str, arguments)], input=typed)


def test_each_answer_is_marked_with_its_sentence_and_a_missed_item_comes_back(quiz):
    shown = quiz("chapter 2", typed="turns of a shaft\nz\na\nb\n").stdout
    first, second, again = shown.split("\n\n")[:3]
    assert "Right." in first and f"{SITE}sensors#" in first
    assert "Type a letter from a to b" in second and "The answer is: The magnetometer" in second
    assert again.startswith("2 of 2, again.")
    assert "1 of 2 right at the first try. Reread:\n  Chapter 2 - Review Questions" in shown


def test_a_long_quiz_is_asked_for_again_until_nothing_is_new(monkeypatch):
    def reply(request):
        sessions.append(request.session_id)
        n = min(len(sessions), 2)
        place = {"label": "", "url": "/a", "path": "a", "title": "A", "section": (), "chunk_id": "a"}
        quiz, cited = QuizItem(question=f"Q{n}?", answer="A", citations=(1,)), Citation(n=1, quote=f"S{n}", **place)
        ids = {"answer_id": "a", "session_id": "s", "edition": "e"}
        return Answer(status="answered", answer="", quiz=(quiz,), citations=(cited,), **ids)

    sessions = []
    monkeypatch.setattr("askbook.cli.quiz.assistant_for", lambda stack: SimpleNamespace(ask=reply))
    whole = Answer.model_validate_json(CliRunner().invoke(main, ["quiz", "--count", "9", "--json"]).stdout)
    assert [(item.question, whole.citations[item.citations[0] - 1].quote) for item in whole.quiz] == [
        ("Q1?", "S1"),
        ("Q2?", "S2"),
    ]
    assert sessions == [None, "s", "s"]


def test_the_reader_marks_a_short_answer_and_may_leave_at_any_time(quiz):
    result = quiz("--within", "02-sensors.md", typed="rotations\ny\n")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "1 of 1 right at the first try.")


def test_cards_have_a_front_and_a_back_with_the_source_link(quiz, tmp_path):
    assert quiz("--within", "02-sensors.md", "--cards", tmp_path / "cards.txt").exit_code == 0
    lines = (tmp_path / "cards.txt").read_text().splitlines()
    cards = list(csv.reader(lines[2:], delimiter="\t"))
    assert lines[:2] == ["#separator:tab", "#html:true"]
    assert [len(card) for card in cards] == [2] * 2
    assert cards[0][1].startswith(f"Turns of a shaft<br><br>Turns of a shaft<br><a href='{SITE}sensors#")


def test_a_books_text_stays_text_on_a_card():
    item = QuizItem(question='#if "a"\t<b>\n`x<y` and $n^2$?', answer="=1+1", citations=())
    card = "".join(as_cards(Draft(status="quoted", answer="", quiz=(item,)))).splitlines()[2:]
    assert card == ["&#35;if &quot;a&quot; &lt;b&gt;<br><code>x&lt;y</code> and \\(n^2\\)?\t&#61;1+1"]


def test_an_escaped_dollar_is_plain_in_prose_and_stays_escaped_in_code_and_tex():
    item = QuizItem(question=r"Is \$5 `echo \$5` or $\$5 x$?", answer="Both", citations=())
    card = "".join(as_cards(Draft(status="quoted", answer="", quiz=(item,)))).splitlines()[2]
    assert card == "Is $5 <code>echo \\$5</code> or \\(\\$5 x\\)?\tBoth"


@pytest.mark.parametrize(
    ("about", "file", "cause"),
    [("chapter 3", "a.txt", "needs a language model"), ("sensors", "no/a", "Cannot write")],
)
def test_no_cards_is_an_error_with_its_cause(quiz, tmp_path, about, file, cause):
    result = quiz(about, "--cards", tmp_path / file)
    assert (result.exit_code, cause in result.stderr, (tmp_path / file).exists()) == (1, True, False)
