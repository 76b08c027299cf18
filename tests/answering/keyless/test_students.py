"""Keyless answers to questions as students type them, with the real local models."""

import pytest

from askbook.errors import Unavailable
from askbook.settings import Settings
from askbook.wiring import Wiring
from tests.answering.shelf import Shelf
from tests.fakes.models import ScriptedGenerator
from tests.retrieval.course import LISTINGS, PAGES
from tests.retrieval.test_interpreting import TRACEBACK

pytestmark = pytest.mark.models


class LocalShelf(Shelf):
    def __init__(self, folder, pages=PAGES):
        self._ports = Wiring(Settings(home=folder / "home", cache_hours=0))
        super().__init__(folder, pages)

    def ports(self, generator=None, **settings):
        return self._ports.replace(generators=(generator,) if generator else ())


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return LocalShelf(tmp_path_factory.mktemp("students"))


@pytest.mark.parametrize(
    ("questions", "opening"),
    [
        (["What is cooling?"], "Cooling is the removal"),
        (["What are goods?"], "Goods are the things"),
        (["What is velocity?", "Explain work"], "Work is the energy"),
        (["what even is ownership"], "Ownership is a set of rules"),
        (["wat is ownershipp"], "Ownership is a set of rules"),
        (["What does `&&` do?"], "The `&&` operator"),
        (["what does // do"], "The `//` operator"),
        (["..= meaning"], "The `..=` syntax"),
        (["what is %in%"], "The `%in%` operator"),
        ([TRACEBACK], "Fix: Run `source install/setup.bash`"),
        (["my simulator window stays black"], "Switch to software rendering."),
        (["why are services asynchronous"], "Services are synchronous"),
        (["How do topics differ from services?"], "Topics carry a continuous stream, whereas"),
        (["why does a lost message go unnoticed"], "Topics carry a continuous stream, whereas"),
        (["the answer to question 3"], "3. Taking heat away."),
        (["what is question 2"], "2. What is work?"),
    ],
)
def test_the_first_quote_is_the_one_that_answers(book, questions, opening):
    assert book.ask(*questions).answer.startswith(opening)


@pytest.mark.parametrize(
    "questions",
    [
        ["What is a node?", "What about pizza?"],
        ["What is a node?", "and in football?"],
        ["how do i get the nodes out of my bike chain"],
    ],
)
def test_another_subject_is_refused(book, questions):
    assert book.ask(*questions).status == "not_found"


def test_the_books_own_name_does_not_make_another_subject_relevant(tmp_path):
    things = ("traits", "closures", "macros", "threads", "lifetimes", "vectors", "modules", "slices", "enums", "crates")
    uses = ("keeps", "checks", "chains")
    pages = {
        f"{thing}.md": f"# {thing.title()}\n\n"
        + "\n\n".join(
            f"## How Rust {use} {thing}\n\nRust {use} {thing} when it gets a program to compile." for use in uses
        )
        for thing in things
    }
    book = LocalShelf(tmp_path, pages)
    for question in "how do i get rust off my bike chain", "what causes rust on iron":
        assert book.ask(question).status == "not_found"
    assert "lifetimes" in book.ask("when does rust verify lifetimes").answer


def test_a_short_question_in_other_words_than_the_syllabus_gets_the_closest_passage(tmp_path):
    marks = "| Component | Weight |\n|---|---|\n| Labs | 20% |\n| Homework | 25% |\n| Midterm | 20% |\n| Final | 35% |"
    late = "You have three slip days for the semester. After those are used, work handed in late loses 15% per day."
    book = LocalShelf(tmp_path, {**PAGES, "rules.md": f"# Syllabus\n\n## Grading\n\n{marks}\n\n## Deadlines\n\n{late}"})
    for question, words in ("how much is the midterm worth", "| Midterm | 20% |"), ("what's the late policy", "15%"):
        answer = book.ask(question)
        assert (words in answer.answer, answer.closest) == (True, True)
    for question in "how late is the supermarket open", "who won the final of the world cup":
        assert book.ask(question).status == "not_found"


def test_this_is_the_open_page_when_nothing_was_said_before(tmp_path):
    due = {"essay": "The essay is due on 3 May.", "poster": "Due: 9 June.", "talk": "This talk is due on 1 July."}
    book = LocalShelf(tmp_path, {f"{name}.md": f"# {name.title()}\n\n{line}" for name, line in due.items()})
    for name in due:
        assert {each.path for each in book.ask("when is this due", page_url=f"/{name}").citations} == {f"{name}.md"}


def test_a_model_that_fails_leaves_the_refusal_that_there_is_with_none(book):
    generator = ScriptedGenerator(*[Unavailable("down")] * 4)
    assert book.ask("How do I tune a guitarr with a launch pedal?", generator=generator).status == "not_found"
    assert generator.prompts


def test_a_numbered_table_gives_its_rows_and_an_equation_itself(book):
    table = book.ask("what does table 3.1 show").answer
    assert table.startswith("Table 3.1: Ranges of the joints")
    assert all(f"| joint{n} |" in table for n in (1, 14))
    assert r"Q = m c \Delta T" in book.ask("explain eq (14)").claims[0].text


@pytest.mark.parametrize(("listing", "section"), [(LISTINGS[0], "Waving"), (LISTINGS[1], "Bowing")])
def test_a_long_selected_listing_is_told_from_a_similar_one(book, listing, section):
    answer = book.ask("Explain this", selected_text=listing)
    assert {citation.section[-1] for citation in answer.citations} == {section}


def test_a_footnote_is_cited_under_its_own_section(book):
    assert book.ask("which word was borrowed from law?").citations[0].section[-1] == "Getting started"
