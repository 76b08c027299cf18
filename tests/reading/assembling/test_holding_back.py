import io
import json
import tomllib

import docx
import pytest
import xlsxwriter

from askbook.models.config import BookConfig
from askbook.reading.book import read_book
from askbook.reading.sources.files import MemoryFiles
from askbook.settings import Settings
from tests.reading.books import as_bytes, html_page, markdown_page, paths, read
from tests.reading.formats.office.files import saved
from tests.reading.formats.pdf.pdfs import line, pdf

LESSON = {"gears.md": markdown_page("Gears")}
PLAIN = "# Torque\n\nThe torque is twelve."
MARKS = "| Name | Midterm |\n|-|-|\n| Ada Obi | 91 |\n| Li Wen | 47 |\n"


def held(book):
    return [skip.path for skip in book.skipped if skip.held_back]


@pytest.mark.parametrize(
    "name",
    """hw1_solutions; HW3Soln; hw1/priya-solution; Solutions to problem set 2; solutions/week1; ps4-key; ch3 answers;
    lecture5_solutions; answer-key; 03-kinematics-solutions; practice exam solutions; Final exam DRAFT; midterm2;
    ME201 final; exams/thermo; quiz3; Thermo exam 2024; drafts/cams; cams (draft); grades; ME201_marks_fall; gradebook;
    class list; roster; students; private/cams; instructor/cams; instructor-notes; Lösungen 3; corrigé; examen parcial;
    Cams worksheet key; Recitation 4 key; Cams KEY; Test Bank Ch 3; Unit 3 Test Form B; take-home final; MT1;
    Lab 3 TA notes; Instructor Resources/cams; Submissions/obi_essay; Graded homework/obi; Lab groups;
    Accommodation letter Obi; Survey - Form Responses 1; meeting_saved_chat;
    作业答案; ответы; 第三章答案与解析; 期中考试; 草稿/凸轮; 期末試験; 宿題3の答え; 下書き; soluciones tarea 3;
    ejercicios resueltos; lista de alumnos; TD3 correction; partiel 2024; relevé de notes; Klausur Informatik;
    Übungsblatt 2 Lösung; esame di fisica; soluzioni esercizi 4; bozza; voti; prova 2; rascunho; gabarito lista 1;
    контрольная работа 2; решения дз 3; черновик; حل الواجب 3; الامتحان النهائي; كشف الدرجات; مسودة;
    अभ्यास 2 के हल; परीक्षा 2024; अंक सूची; مشق 3 کا حل; پرچہ 2; 期中成绩; 学生名单""".replace("\n    ", " ").split("; "),
)
def test_a_private_name_is_held_back(name):
    book = read({**LESSON, f"{name}.md": PLAIN})
    assert (paths(book), held(book)) == (["gears.md"], [f"{name}.md"])


@pytest.mark.parametrize(
    "name",
    """hw1; syllabus; exam review; midterm-study-guide; exams/review sheet; practice-exam; final project; notes_final;
    hw2_final; t-test; z-scores; private-methods; public-key; key-terms; numerical-solution-of-odes; grading; quiz;
    Lecture 5 - Aqueous solutions; solutions-and-mixtures; examples; resolution; rubric; questions-and-answers-on-git;
    instructor; unit-testing; week3_final_slides; 作业3; 期中考试复习; 常见问题解答; 引張試験; tarea 3; notas;
    03-public-key; Cams quiz; submissions; tas; groups; What to expect on the midterm;
    derivada parcial; soluciones acuosas; repaso examen; Probeklausur; Übungsblatt 2; prova de convergência;
    контрольная сумма; решение уравнений; подготовка к экзамену; حل المعادلات; مراجعة الامتحان; उत्तर प्रदेश; होली;
    परीक्षा की तैयारी; error correction; 学生成绩管理系统; 白名单; Lösungsmittel""".replace("\n    ", " ").split("; "),
)
def test_an_ordinary_name_is_read(name):
    assert held(read({**LESSON, f"{name}.md": PLAIN})) == []


@pytest.mark.parametrize(
    "text",
    [
        "# Homework 2: Solutions\n\nTwelve.",
        "# ME 201\n\nAnswer key\n\nTwelve.",
        "# Machines Final Exam, Fall 2031\n\nFind the torque.",
        "# Machines\n\nDo not open this booklet until told to.\n\nFind the torque.",
        "# Cams\n\nDRAFT, to be checked\n\nA cam turns.",
        "# Cams\n\nFor instructors only.\n\nA cam turns.",
        "# Homework 2\n\n" + "Find the torque.\n\nSolution: twelve.\n\n" * 3,
        "# Lab\n\n```python\n### BEGIN SOLUTION\nx = 12\n```",
        "# Lab\n\n```python\nx = 12  # SOLUTION\n```",
        f"# Autumn\n\n{MARKS}",
        "# Autumn\n\n| Student | Group |\n|-|-|\n| Ada Obi | 1 |",
        "# Autumn\n\n- Ada Obi, ada@example.edu\n- Li Wen, li@example.edu\n- Jo Paz, 20314455",
        "# Autumn\n\n| Ada Obi | 91 |\n|-|-|\n| Li Wen | 47 |\n| Jo Paz | 70 |",
        "# Autumn\n\n| Name | Lab 1 |\n|-|-|\n| Ada Obi | 9 |\n| Li Wen | 4 |",
        "# Autumn\n\n| ID | Q1 |\n|-|-|\n| 20314455 | 9 |",
        "# Autumn\n\nAda Obi scored 91.\nLi Wen scored 47.\nJo Paz got 70.",
        "# Tarea 2\n\n" + "Halla el par.\n\nSolución: doce.\n\n" * 3,
        "# 作业二\n\n" + "求扭矩。\n\n解：十二。\n\n" * 3,
        "# Nocken\n\nENTWURF, noch nicht geprüft\n\nEin Nocken dreht sich.",
        "# शरद\n\n| नाम | अंक |\n|-|-|\n| आशा | 91 |",
        "# 秋\n\n| 氏名 | 点数 |\n|-|-|\n| 田中 | 91 |",
        "# 秋\n\n- 张伟：91\n- 王小明：47\n- 李娜：70",
        "# الخريف\n\n- أحمد علي، 91\n- سارة حسن، 47\n- عمر خالد، 70",
        "# शरद\n\n- आशा वर्मा: 91\n- राज कुमार: 47\n- मीना शाह: 70",
        "# Autumn\n\n| Last | First | Midterm |\n|-|-|-|\n| Obi | Ada | 91 |",
        "# Autumn\n\n| | Sep 1 |\n|-|-|\n| Ada Obi | absent |\n| Li Wen | present |\n| Jo Paz | present |",
        "# Autumn\n\n- Ada Obi: extension to Friday\n- Li Wen: extra time\n- Jo Paz: excused, ill",
        "# Autumn\n\nada@example.edu; li@example.edu; jo@example.edu",
        "# Autumn\n\n| Who | Worry |\n|-|-|\n" + "".join(f"| {who}@example.edu | Sums |\n" for who in "abcde"),
        "# Cams (draft)\n\nA cam turns.",
        "# Autumn marks so far\n\n- Ada Obi: 91\n- Li Wen: 47\n- Jo Paz: B+",
    ],
)
def test_private_text_is_held_back_whatever_its_name(text):
    assert held(read({**LESSON, "doc7.md": text})) == ["doc7.md"]


@pytest.mark.parametrize(
    "text",
    [
        "# Aqueous solutions\n\nSalt dissolves.",
        "# Syllabus\n\nFinal exam: 40%\n\nSolutions are posted after each deadline.",
        "# Grades\n\n| Name | Points |\n|-|-|\n| Homework 1 | 20 |\n| Final exam | 80 |",
        "# 凸轮\n\n这个问题的答案很简单。",
        "# 评分\n\n- 出勤：10%\n- 作业：30%\n- 期末考试：60%",
        "# Writing a first draft\n\nStart early.",
        "# Weights\n\n- Class Participation: 10%\n- Weekly Homework: 30%\n- Final Project: 60%",
        "# Plan\n\n| Week | Student presentation |\n|-|-|\n| 1 | Gears |",
        "# Cities\n\n| Name | Total |\n|-|-|\n| Paris | 2100000 |",
        "# Final exam review\n\nTime allowed is two hours.",
        "# Gears\n\n" + "Find the torque.\n\nSolution: twelve.\n\n" * 3,
        "# Homework 2\n\n" + "Find the torque.\n\nAnswer: ____\n\n" * 3,
        "# Contacts\n\n| Name | Email | Office |\n|-|-|-|\n| Ada Obi | ada@example.edu | 12 |",
        f"# Averages\n\n{'The mean is the sum divided by the count. ' * 4}\n\n{MARKS}",
    ],
)
def test_ordinary_text_is_read(text):
    assert held(read({**LESSON, "doc7.md": text})) == []


@pytest.mark.parametrize("name", ["solutions.md", 'hw [1]/the "key" solutions.md'])
@pytest.mark.parametrize("include", [(), ("*.md",)])
def test_the_listed_line_lets_in_that_file_and_no_other(name, include):
    files = {**LESSON, name: PLAIN, "old/solutions.md": markdown_page("Cams")}
    notice = next(skip for skip in read(files, include=include).skipped if skip.path == name)
    book = read(files, **tomllib.loads(notice.reason.partition("askbook.toml: ")[2]))
    assert (set(paths(book)), held(book)) == ({"gears.md", name}, ["old/solutions.md"])


@pytest.mark.parametrize(("pattern", "is_read"), [("week1/", False), ("*.md", False), ("*solution*", True)])
@pytest.mark.parametrize("rule", ["include", "hints_only"])
def test_only_a_pattern_that_is_meant_for_it_lets_it_in(rule, pattern, is_read):
    files = MemoryFiles(as_bytes({"week1/gears.md": PLAIN, "week1/solutions.md": markdown_page("Cams")}))
    book = read_book(files, Settings().with_config(BookConfig(**{rule: (pattern,)})))
    assert ("week1/solutions.md" in paths(book)) == is_read


@pytest.mark.parametrize(
    "contents",
    [
        {"SUMMARY.md": "- [Gears](gears.md)\n- [Solutions](solutions.md)"},
        {"README.md": "# Chemistry\n\n- [Gears](gears.md)\n- [Solutions](solutions.md)"},
        {"_toc.yml": "root: gears\nchapters:\n- file: solutions"},
        {"_toc.yml": "root: gears\nchapters:\n- glob: sol*"},
        {
            "index.html": html_page(
                "Chemistry", '<ul><li><a href="gears.html">a</a><li><a href="solutions.html">b</a></ul>'
            )
        },
    ],
)
def test_a_chapter_in_the_contents_is_read(contents):
    assert "solutions.md" in paths(read({**LESSON, "solutions.md": markdown_page("Solutions"), **contents}))


def test_a_file_that_the_contents_leave_out_is_held_back():
    assert held(read({**LESSON, "solutions.md": PLAIN, "_toc.yml": "root: gears"})) == ["solutions.md"]


def test_a_file_that_is_given_alone_is_read():
    assert paths(read({"solutions.md": PLAIN})) == ["solutions.md"]


def test_a_whole_book_may_call_itself_a_draft():
    assert held(read({**LESSON, "book.md": "# Machines\n\nDraft\n\n" + "A cam turns.\n\n" * 3000})) == []


@pytest.mark.parametrize(("menu", "expected"), [("", ["solutions.html"]), ("ab", [])])
def test_a_generator_s_page_is_loose_unless_it_is_part_of_a_site(menu, expected):
    links = "".join(f'<a href="{name}.html">{name}</a>' for name in menu)
    page = '<nav>{}</nav><div id="quarto-document-content"><h1>{}</h1><p>Some text.</p></div>'
    assert held(read({f"{name}.html": page.format(links, name) for name in ("a", "b", "solutions")})) == expected


BUFFERS = "# Lab 3: Preparing buffer solutions\n\nMake 100 mL of a buffer solution from 0.1 M acetic acid."
EXAMS = "# Exams\n\nYou may bring one sheet of notes. Each exam is worth 20%. Ask early for a make-up."
GRADES = "# Grades\n\n- Homework: 30%\n- Final exam: 70%\n\nYour lowest score is dropped. Late work loses a tenth."


@pytest.mark.parametrize(
    ("name", "text", "is_held"),
    [
        ("lab3.md", BUFFERS, False),
        ("labs/Lab 3 - Preparing buffer solutions.md", BUFFERS, False),
        ("lab3-solutions.md", BUFFERS, True),
        ("solutions/lab3.md", BUFFERS, True),
        ("lab3-buffer-solutions-key.md", BUFFERS, True),
        ("lab3.md", f"{BUFFERS}\n\nAnswer: 4.76", True),
        ("lab3.md", BUFFERS.replace("solutions", "solutions (solutions)"), True),
        ("lab3.md", "# Lab 3: Recursive solutions\n\nThe recursive solution calls itself twice.", True),
        ("lab3.md", "# Lab 3: Sample solutions\n\nThis sample solution uses 25 mL.", True),
        ("exams.md", EXAMS, False),
        ("course/grades.md", GRADES, False),
        ("private/grades.md", GRADES, True),
        ("exam2.md", EXAMS, True),
        ("exams.md", f"{EXAMS}\n\n1. Find the torque.", True),
        ("exams.md", f"{EXAMS}\n\nWhat is the torque?", True),
        ("exams.md", f"{EXAMS}\n\n## Problem 1\n\nFind the torque.", True),
        ("grades.md", f"{GRADES}\n\n- ada: 91", True),
        ("grades.md", f"{GRADES}\n\nAda got 91 on the midterm.", True),
        ("grades.md", f"{GRADES}\n\n{MARKS}", True),
        ("grades.md", f"{GRADES}\n\nAda 91, Li 47.", True),
        ("grades.md", f"{GRADES}\n\nExtra time goes to Ada Obi.", True),
        ("hw1_worked.md", PLAIN, True),
        ("Cams quiz.md", "Name: ______\n\nWhat is a cam?", True),
        ("Cams test 2.md", "What is a cam? (5 points)", True),
    ],
)
def test_the_text_can_clear_a_name_that_has_two_meanings(name, text, is_held):
    assert held(read({**LESSON, name: text})) == [name] * is_held


@pytest.mark.parametrize(("form", "expected"), [("- [{0}]({0}.md)\n", []), ("See [{0}]({0}.md). ", ["solutions.md"])])
def test_a_short_list_of_chapters_is_the_contents_of_a_large_folder(form, expected):
    front = "# Chemistry\n\n" + "".join(map(form.format, ["a", "b", "solutions"]))
    files = {f"{name}.md": markdown_page(name.title()) for name in [*"abcdefg", "solutions"]}
    assert held(read({**files, "README.md": front})) == expected


@pytest.mark.parametrize(("header", "expected"), [("ME 201 - Answer key", ["a.docx", "b.pdf"]), ("ME 201", [])])
def test_a_header_can_mark_a_file(header, expected):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = header
    document.add_paragraph("A cam turns.")
    printed = pdf([[line(header, 40), line(f"Joint {name} turns.", 300)] for name in "ABC"])
    assert held(read({**LESSON, "a.docx": saved(document), "b.pdf": printed})) == expected


def test_one_sheet_of_marks_holds_back_a_workbook():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as workbook:
        for rows in [["Week", "Topic"]] + [[1, "Gears and cams"]] * 9, [["Name", "Midterm"], ["Ada Obi", 91]]:
            sheet = workbook.add_worksheet()
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    assert held(read({**LESSON, "plan.xlsx": data.getvalue()})) == ["plan.xlsx"]


def test_a_raw_cell_can_mark_a_notebook():
    cells = [{"cell_type": "markdown", "source": PLAIN}, {"cell_type": "raw", "source": "# BEGIN SOLUTION"}]
    assert held(read({**LESSON, "lab.ipynb": json.dumps({"cells": cells})})) == ["lab.ipynb"]
