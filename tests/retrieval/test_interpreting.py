"""Questions as students type them."""

import pytest

from askbook.languages import analyzer_for, build_lexicon
from askbook.models.answers import Question, Turn
from askbook.models.book import Chunk
from askbook.retrieval import interpreting
from askbook.retrieval.pasted import split_message
from askbook.retrieval.spelling import corrected
from tests.retrieval.course import retriever_of

TRACEBACK = """Traceback (most recent call last):
  File "/home/sam/hw2_final.py", line 4, in <module>
    import frobnicate_utils
ModuleNotFoundError: No module named 'rclpy'"""


@pytest.fixture(scope="module")
def interpret(course):
    retriever = retriever_of(course)
    return lambda text, **fields: interpreting.interpret(Question(text=text, **fields), retriever)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hi", "Hello"),
        ("Good morning!", "Hello"),
        ("hey there, how are you?", "Hello"),
        ("thanks!", "welcome"),
        ("ok cool, thank you so much", "welcome"),
        ("what can you help me with?", "I answer questions"),
        ("hi, who are you", "I answer questions"),
        ("help", "I answer questions"),
    ],
)
def test_small_talk_gets_a_notice(course, text, words):
    answer = course.ask(text)
    assert (answer.small_talk, words in answer.notice) == (True, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("What is cooling?", ("cooling",)),
        ("What are goods?", ("goods",)),
        ("what is Ok?", ("Ok",)),
        ("what does continue do", ("continue",)),
        ("Explain work", ("work",)),
        ("explain code points", ("code", "points")),
        ("hi, what even is ownership", ("ownership",)),
        ("explain that in simple terms", ()),
        ("why?", ()),
    ],
)
def test_the_book_s_words_outrank_the_word_lists(interpret, text, words):
    query = interpret(text)
    assert (query.words, query.small_talk) == (words, None)


@pytest.mark.parametrize("text", ["Summarise chapter three", "main points of ch 3 pls", "summarize Chapter 03"])
def test_a_chapter_s_number_may_be_a_word(interpret, text):
    assert ([page.place for page in interpret(text).place.pages], interpret(text).subject) == ([("Chapter 3",)], ())


def test_a_follow_up_keeps_the_earlier_selection(interpret):
    earlier = Turn(question="explain this", answer="", status="quoted", selected_text="A node is a process.")
    assert interpret("how do I start one?", history=(earlier,)).context == "A node is a process."


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        (f"{TRACEBACK}\nhelp pls", "ModuleNotFoundError: No module named 'rclpy' help pls"),
        ("error[E0384]: cannot assign twice\n --> src/main.rs:6:9", "error[E0384]: cannot assign twice"),
        ("Given:\n```\nlet x = 1;\n```\nIs x mutable?\n\na) Yes\nb) No", "Given: Is x mutable?"),
        ("let x = 1;\nlet y = x;", "let x = 1; let y = x;"),
        ("I have been at this all week. " * 40 + "What is a node?", "What is a node?"),
    ],
)
def test_what_is_asked_is_told_from_what_is_pasted(text, asked):
    kept = split_message(text, analyzer_for()).asked
    assert kept.endswith(asked)
    assert len(kept) <= 320


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("wat is moravecs paradocks", "what is moravecs paradox"),
        ("centrel patern genrator", "central pattern generator"),
        ("how to use a hashmpa", "how to use a hashmap"),
        ("what is a colr", "what is a color"),
        ("what colour is it", "what color is it"),
        ("a trail of `patern` in my_patern", "a trail of `patern` in my_patern"),
        ("donde esta el generador centrale para arrancarlo despacio", None),
    ],
)
def test_typos_are_mended_against_the_book(typed, meant):
    text = "Moravec's paradox. A central pattern generator has a color, a trait and a hashmap."
    place = {"path": "a", "title": "A", "section": (), "anchor": None, "url": "/a", "label": "", "position": 0}
    lexicon = build_lexicon([Chunk(chunk_id="a", text=text, **place)], analyzer_for())
    assert corrected(typed, lexicon) == (meant or typed)


def test_a_typo_is_not_mended_to_a_word_that_is_out_of_scope(course):
    question = Question(text="what is ownershp")
    assert interpreting.interpret(question, retriever_of(course)).text == "what is ownership"
    assert interpreting.interpret(question, retriever_of(course, only="01-physics.md")).text == "what is ownershp"
