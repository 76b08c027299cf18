from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbook.errors import SourceError
from askbook.evaluation.cases import parse_questions, read_questions

EXAMPLE = Path(__file__).parents[2] / "examples" / "book"

SAME_QUESTIONS = {
    "q.yaml": """
- question: What is the limit, in amps?
  contains: [0.50, no]
  pages: power.md
- question: Crop yields?
  out_of_scope: yes
  pages: ~
""",
    "under-a-key.yml": """
questions:
  - {question: "What is the limit, in amps?", contains: "0.50, no", pages: [power.md]}
  - {question: "Crop yields?", answerable: false}
""",
    "q.csv": 'Question,Contains,Pages,Out of scope\r\n"What is the limit, in amps?",0.50; no,power.md,\r\n'
    "Crop yields?,,,TRUE\r\n,,,\r\n",
    "european.CSV": "question;contains;pages;out_of_scope\n"
    "What is the limit, in amps?;0.50|no;power.md\nCrop yields?;;;1",
    "q.jsonl": '{"question": "What is the limit, in amps?", "contains": ["0.50", "no"], "pages": ["power.md"]}\n\n'
    '{"question": "Crop yields?", "answerable": false, "page": null, "answers": []}\n',
    "q.json": '[{"question": "What is the limit, in amps?", "contains": "0.50;no", "pages": "power.md"},'
    '{"question": "Crop yields?", "out_of_scope": true}]',
}


@pytest.mark.parametrize("name", SAME_QUESTIONS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_questions(name, encoding):
    limit, crops = parse_questions(name, SAME_QUESTIONS[name].encode(encoding))
    assert (limit.question, limit.contains, limit.pages) == (
        "What is the limit, in amps?",
        ("0.50", "no"),
        ("power.md",),
    )
    assert (limit.in_scope, limit.searchable) == (True, True)
    assert (crops.in_scope, crops.searchable, crops.group) == (False, False, "out-of-scope")


def test_a_question_without_an_id_is_named_by_its_line():
    cases = parse_questions("q.yaml", b"# mine\n- Why?\n\n- {id: 7, question: How}\n- question: When")
    assert [case.id for case in cases] == ["line 2", "7", "line 5"]


def test_a_comma_within_a_number_separates_nothing():
    (case,) = parse_questions("q.yaml", b"- {question: How many, contains: '2,000 counts, 4 edges'}")
    assert case.contains == ("2,000 counts", "4 edges")


@pytest.mark.parametrize(
    ("name", "data", "says"),
    [
        ("q.txt", b"Why?", "must end in one of .yaml"),
        ("q.yaml", b"# nothing yet", "holds no questions"),
        ("q.csv", b"question,pages\n", "holds no questions"),
        ("q.yaml", b"question: Why?", "is not a list"),
        ("q.yaml", b"- question: a\n- question: Error: why?", "line 2: not valid YAML"),
        ("q.yaml", b"[" * 5000, "not valid YAML"),
        ("q.yaml", b"- [a, b]", "line 1: this is not a question"),
        ("q.yaml", b"- {question: a, contians: b}", "Did you mean `contains`"),
        ("q.yaml", b"- {question: a, out_of_scope: perhaps}", "`out_of_scope`"),
        ("q.yaml", b"- {question: a, out_of_scope: true, pages: b}", "cannot expect words or pages"),
        ("q.yaml", b"- question: " + b"a" * 2001, "at most 2000"),
        ("q.csv", b"Why?,a\nHow?,b", "line 1: no `question` column"),
        ("q.csv", b"question,pages\nWhy, then?,a.md", "line 2: not valid CSV"),
        ("q.csv", "question\nЧто такое люфт в передаче?\n".encode() + b"\xff", "Cannot read q.csv"),
        ("q.jsonl", b'{"question": "a"}\n{"question": ', "line 2: not valid JSON"),
        ("q.jsonl", b'{"question": " "}', "line 1: `question`"),
        ("q.json", b"{}", "is not a list"),
    ],
)
def test_a_wrong_file_is_told_where_and_why(name, data, says):
    with pytest.raises(SourceError, match=says):
        parse_questions(name, data)


def test_an_unknown_column_is_named_in_a_warning(caplog):
    parse_questions("q.csv", b"question,owner,notes\nWhy?,me,later")
    assert "['owner']" in caplog.text


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SourceError, match=r"Cannot read .*askbook-questions\.yaml"):
        read_questions(tmp_path)


@given(
    st.sampled_from(sorted(SAME_QUESTIONS)),
    st.integers(0, 150),
    st.integers(0, 9),
    st.text('-:,;"[]{}\n &*!?1', max_size=4),
)
def test_a_damaged_file_gives_questions_or_a_plain_error(name, at, cut, inserted):
    text = SAME_QUESTIONS[name]
    try:
        assert parse_questions(name, (text[:at] + inserted + text[at + cut :]).encode())
    except SourceError as error:
        assert name in str(error)


def test_the_shared_sets_are_read_whole(shared):
    for path in shared.glob("questions/*/questions.jsonl"):
        cases = read_questions(path)
        assert len(cases) == path.read_bytes().count(b"\n")
        assert all(case.searchable == (case.kind == "answerable") for case in cases)


def test_the_example_questions_are_true_to_the_example_book():
    cases = read_questions(EXAMPLE)
    assert 30 <= len(cases) <= 50
    assert {"answerable", "ambiguous", "multi-hop", "other-document", "near-miss"} == {case.group for case in cases}
    for case in cases:
        text = " ".join((EXAMPLE / page).read_text().lower() for page in case.pages)
        assert [phrase for phrase in case.contains if phrase.lower() not in text] == []


@pytest.mark.parametrize("above", ["sep=;\r\n", "Questions for week 1, draft;\r\n;\r\n", "\r"])
def test_lines_above_a_csv_s_header_are_skipped(above):
    (case,) = parse_questions("q.csv", f"{above}contains;Question\r\ngap;What is backlash?\r\n".encode())
    line = len(above.splitlines()) + 2
    assert (case.id, case.question, case.contains) == (f"line {line}", "What is backlash?", ("gap",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", "```csv\nquestion\nWhy?\n```\n"),
        ("q.csv", "\n```\nquestion\nWhy?"),
        ("q.yaml", "~~~yaml\n- Why?\n~~~"),
    ],
)
def test_a_file_pasted_with_its_code_fence_gives_only_its_questions(name, text):
    assert [case.question for case in parse_questions(name, text.encode())] == ["Why?"]
