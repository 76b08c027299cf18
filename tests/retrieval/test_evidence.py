"""What counts as off topic, and what a refused reader is offered instead."""

from types import SimpleNamespace

import pytest

from askbook.answering.citations import related_sections
from askbook.answering.keyless.suggesting import suggestions
from askbook.models.answers import Question
from askbook.retrieval.ranking import Candidate, varied
from tests.answering.shelf import Shelf
from tests.fakes.models import HashEmbedder, OverlapReranker
from tests.retrieval.course import retriever_of


def test_a_question_plainly_about_something_else_is_off_topic(course):
    assert retriever_of(course).retrieve(Question(text="Who won the football cup?"), 6).is_off_topic


@pytest.mark.parametrize(
    "text",
    [
        "¿Qué es la propiedad de la memoria?",
        "raftar kya hai aur kaise napte hain",
        "什么是速度？",
        "wot iz velossitee",
        "My teacher told me that this will be on the exam and I am lost. " * 5 + "Who won the football cup?",
        "Who won the football cup?\n```\nzzz = qqq(1)\n```",
        "Segmentation error: core dumped",
    ],
)
def test_language_spelling_length_and_pasted_text_are_not(course, text):
    assert not retriever_of(course).retrieve(Question(text=text), 6).is_off_topic


@pytest.mark.parametrize("ports", [{"embedder": HashEmbedder("cohere")}, {"reranker": OverlapReranker("cohere")}])
def test_an_unmeasured_scale_calls_nothing_off_topic(course, ports):
    assert not retriever_of(course, **ports).retrieve(Question(text="Who won the football cup?"), 6).is_off_topic


def test_suggestions_are_questions_that_the_book_answers(course):
    offered = suggestions(retriever_of(course))
    assert len(offered) == 3
    assert {course.ask(question).status for question in offered} == {"quoted"}


def test_suggestions_start_near_the_question_and_then_use_the_author_s(course):
    retriever = retriever_of(course)
    near = related_sections(retriever.retrieve(Question(text="process launch file"), 1).chunks)
    assert suggestions(retriever, near, ["Why?", "How?", "When?"]) == ("What is a node?", "Why?", "How?")


def test_suggestions_stay_in_scope(course):
    offered = suggestions(retriever_of(course, only="02-ros.md"))
    assert offered[:2] == ("What is a node?", "Why does a robot drift?")
    assert not any(word in " ".join(offered).lower() for word in ("velocity", "ownership", "cooling"))


def test_slides_are_suggested_by_their_titles_and_not_by_who_gave_them(tmp_path):
    opening = "## Ada Quillfeather\n\nAda Quillfeather, autumn term.\n\n## Notes\n\n"
    topics = ("Tides", "Glaciers", "Monsoons")
    pages = {f"{topic}.md": f"# {topic}\n\n{opening}{topic} move water about." for topic in topics}
    offered = suggestions(retriever_of(Shelf(tmp_path, pages)))
    assert set(offered) == {f"What does the book say about “{topic}”?" for topic in topics}


def test_a_book_of_one_word_headings_has_suggestions_too(shelf):
    offered = suggestions(retriever_of(shelf))
    assert len(offered) == 3
    assert {shelf.ask(question).status for question in offered} == {"quoted"}


@pytest.mark.parametrize(("other", "order"), [(-1.3, "aabaa"), (-3, "aaaba")])
def test_a_page_gives_way_to_another_only_in_a_close_call(other, order):
    scores = [("a", -1), ("a", -1), ("a", -1.1), ("b", other), ("a", -4)]
    found = varied([Candidate(SimpleNamespace(path=path), score, {}) for path, score in scores], depth=4)
    assert "".join(each.chunk.path for each in found) == order
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
