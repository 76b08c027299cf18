"""Places by the book's own names."""

import pytest

from askbook.languages import Lexicon
from askbook.models.outline import Heading, Outline, OutlinePage
from askbook.retrieval.places import find_place, mentioned, spelt_out


def outline_of(*pages):
    """Each page is a path, a title, its numbers and its headings. It has one chunk, and one more for each heading."""
    built, start = [], 0
    for path, title, place, *texts in pages:
        headings = [Heading(text=text, level=2, url=path, position=start + n) for n, text in enumerate(texts, 1)]
        stop = start + 1 + len(texts)
        built.append(
            OutlinePage(path=path, url=path, title=title, place=place, start=start, stop=stop, headings=headings)
        )
        start = stop
    return Outline(pages=built)


COURSE = outline_of(
    ("syllabus.pdf", "Soil Science", (), "Grading", "Late work"),
    *((f"lecture-notes/{n:02}-topic/index.md", f"Soil, day {'abcd'[n - 1]}", ()) for n in (1, 2, 3, 4)),
    *((f"work/ps{n}.pdf", f"Problem Set {n}", (), "1.1 Question 1: Clay", "1.2 Question 2") for n in (1, 2, 3)),
    *((f"hw{n}.docx", "Untitled", ()) for n in (1, 2, 3)),
    ("field/a.md", "Excursion IV", ()),
    ("field/b.md", "Excursion V", ()),
    ("ros.md", "ROS 2 in the field", (), "ROS 2 nodes", "Grading"),
    ("zh/a.md", "第1讲 土壤", ()),
    ("zh/b.md", "第2讲 水分", ()),
)
BOOK = outline_of(
    ("preface.md", "Preface", (), "Chapter 1", "Chapter 2"),
    ("m1/ch01.md", "Arms", ("Module 1", "Chapter 1"), "1.1 Links", "1.2 Joints"),
    ("m1/ch02.md", "Legs", ("Module 1", "Chapter 2"), "Knees"),
    ("m2/ch01.md", "Cameras", ("Module 2", "Chapter 1")),
    ("m2/lens.md", "Lenses", ("Module 2", "Chapter 1", "Section 1.5")),
    ("b.md", "Units", ("Appendix B",)),
)


def shown(place):
    if place and place.is_section:
        return [f"{p.path}#{h.text}" for p in place.pages for h in p.headings if place.holds(h.position)]
    return place and [page.path for page in place.pages]


def lectures(*numbers):
    return [f"lecture-notes/{n:02}-topic/index.md" for n in numbers]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, lectures(3)) for name in ("Lecture 3", "lec3", "lecture #03", "lecture notes 3")),
        *((name, lectures(1, 2, 3)) for name in ("lectures 1-3", "lectures 1 to 3", "lecture 1 through lecture 3")),
        ("lectures 2–17", lectures(2, 3, 4)),
        ("lectures 1, 2 and 4", lectures(1, 2, 4)),
        ("lecture 1 and lecture 4", lectures(1, 4)),
        *((name, ["work/ps2.pdf"]) for name in ("Problem Set 2", "pset 2", "PS2", "work/ps2.pdf")),
        *((name, ["hw3.docx"]) for name in ("Homework 3", "hw 3")),
        *((name, ["work/ps3.pdf#1.2 Question 2"]) for name in ("pset 3 question 2", "q2 of ps3", "ps3 question 2b")),
        ("pset 3 question 9", ["work/ps3.pdf"]),
        ("excursion 4", ["field/a.md"]),
        ("第2讲", ["zh/b.md"]),
        ("soil science", ["syllabus.pdf"]),
        ("Late work", ["syllabus.pdf#Late work"]),
        ("ROS 2 in the field > Grading", ["ros.md#Grading"]),
        *((name, None) for name in ("lecture 9", "erosion", "", "?")),
    ],
)
def test_a_course_s_own_names(name, expected):
    assert shown(find_place(name, COURSE)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, ["m1/ch01.md#1.2 Joints"]) for name in ("Section 1.2", "1.2", "chapter 1.2", "sec. 1-2", "Joints")),
        ("chapter 2", ["m1/ch02.md"]),
        ("第2章", ["m1/ch02.md"]),
        ("Source: Module 1, Chapter 2 - Knees", ["m1/ch02.md#Knees"]),
        *((name, ["m2/ch01.md", "m2/lens.md"]) for name in ("ch 1 of module 2", "Cameras", "Chapter 1: Cameras")),
        ("Appendix B", ["b.md"]),
    ],
)
def test_a_book_s_own_numbers(name, expected):
    assert shown(find_place(name, BOOK)) == expected


def test_a_number_that_recurs_means_the_reader_s_own_module_or_else_the_first():
    first, near = (find_place("chapter 1", BOOK, here) for here in (None, BOOK.pages[4]))
    assert (first.pages[0].title, first.has_namesakes) == ("Arms", True)
    assert (near.pages[0].title, near.has_namesakes) == ("Cameras", False)


def test_a_section_of_another_page_is_not_joined_to_the_page_named():
    outline = outline_of(("a.md", "Homework 1", (), "Problem 1", "Problem 2"), ("b.md", "Homework 2", ()))
    assert shown(mentioned("problem 1 of homework 2", outline, lexicon=Lexicon()).place) == ["b.md"]


def test_a_sentence_keeps_its_other_words():
    place, rest, _ = mentioned("when is hw2 due", COURSE, lexicon=Lexicon())
    assert (shown(place), rest.split()) == (["hw2.docx"], ["when", "is", "due"])


@pytest.mark.parametrize("text", ["what is ROS 2", "how 3 layers form", "is the L2 norm used", "what is question 1"])
def test_a_subject_with_a_number_is_no_place(text):
    assert mentioned(text, COURSE, lexicon=Lexicon(terms={"l2": 1})) == (None, text, "")


def test_a_number_past_the_series_is_missing():
    assert mentioned("summarise lecture 40", COURSE, lexicon=Lexicon()).missing == "lecture 40"


@pytest.mark.parametrize(("asked", "expected"), [("hw3 due", "homework 3 due"), ("hw4 due", "hw4 due")])
def test_the_short_name_of_a_books_only_homework_is_spelt_out(asked, expected):
    assert spelt_out(asked, outline_of(("a.md", "Homework 3", ())), lambda word: word == "due") == expected
