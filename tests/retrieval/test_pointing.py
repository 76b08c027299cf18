"""Readers' own ways of asking: a selection, the page, an address, the last answer."""

import pytest

from tests.answering.shelf import Shelf

BELT = "https://book.example/belt/?from=search#top"


def paths(answer):
    return {citation.path for citation in answer.citations}


@pytest.mark.parametrize("question", ["explain this", "What does this mean?", "why?"])
def test_a_selection_is_located_and_cited_from_the_book(shelf, question):
    answer = shelf.ask(question, selected_text="it  blows within\n10 ms")
    assert "It blows within 10 ms." in answer.answer
    assert "wrist fuse" in answer.answer


def test_a_selection_in_two_places_is_cited_from_the_page_being_read(shelf):
    assert paths(shelf.ask("explain this", selected_text="The supply gives", page_url=BELT)) == {"02-belt.md"}


def test_a_selection_that_the_book_lacks_is_no_source(shelf):
    assert shelf.ask("explain this", selected_text="Sourdough needs a lively starter.").status == "not_found"


def test_a_selection_does_not_make_another_subject_answerable(shelf):
    assert shelf.ask("How do I bake bread?", selected_text="A breaker guards the motor.").status == "not_found"


@pytest.mark.parametrize("question", ["Summarise this page", "What is this chapter about?", "tl;dr"])
def test_this_page_is_the_one_being_read(shelf, question):
    assert paths(shelf.ask(question, page_url=BELT)) == {"02-belt.md"}


def test_the_page_being_read_is_favoured_but_not_imposed(shelf):
    for page, volts in (BELT, "48 V"), ("/arm.html", "24 V"):
        assert volts in shelf.ask("What does the supply give?", page_url=page).claims[0].text
    assert paths(shelf.ask("wrist fuse rating", page_url=BELT)) == {"01-arm.md"}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What does section 2.3 say?", "rollers are skewed"),
        ("show me listing 1-1", "arm.home(speed=0.2)"),
        ("What does the supply give in section 2.1?", "48 V"),
        ("What does the supply give in chapter 1?", "24 V"),
    ],
)
def test_the_book_s_addresses_lead_to_their_text(shelf, question, words):
    assert words in "".join(claim.text for claim in shelf.ask(question).claims[:2])


@pytest.mark.parametrize("question", ["Summarise section 9.9", "Summarise this page", "Say that more simply"])
def test_pointing_at_nothing_is_not_found(shelf, question):
    assert shelf.ask(question).status == "not_found"


def test_with_no_model_the_same_words_are_quoted_again(shelf):
    assert "rollers are skewed" in shelf.ask("Why does a belt wander?", "Say that more simply").answer


@pytest.mark.parametrize("earlier", [["How do I bake bread?"], ["Why does a belt wander?", "How do I bake bread?"]])
def test_a_refusal_cannot_be_said_more_simply(shelf, earlier):
    assert shelf.ask(*earlier, "Say that more simply").status == "not_found"


def test_thanks_is_not_a_request_to_repeat(shelf):
    assert shelf.ask("Why does a belt wander?", "thanks a lot!").status == "not_found"


def test_a_question_about_the_whole_book_gets_its_chapters(shelf):
    assert shelf.ask("What topics does this book cover?").claims[0].text == "- Chapter 1: The Arm"


def test_words_that_only_look_like_pointing_are_searched_for(tmp_path):
    pages = {
        "a.md": "# Access\n\nThe law known as Section 508 governs access.",
        "b.md": "# Memory\n\nA page table maps it.",
    }
    shelf = Shelf(tmp_path, pages)
    assert paths(shelf.ask("What is Section 508?")) == {"a.md"}
    assert paths(shelf.ask("What does the page table map?", page_url="/a")) == {"b.md"}


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    steps = "## Setting up\n\n1. Clamp the rod.\n2. Hang the bob.\n\nTable 2: Lengths of string."
    pages = {
        "lab.md": f"# Pendulums\n\n{steps}",
        "twice.md": f"# Springs\n\n{steps}\n\n## Packing up\n\n1. Unhook it.\n2. Coil it.",
        "open.md": f"# Levers\n\n{steps}\n\n## 3.2 Problem 2\n\nFind the load.\n\n### Part a\n\nSketch the beam.",
        "pulley.md": f"# Pulleys\n\n{steps}\n\nQuestion 2: How many ropes?\n\nAnswer 2: Four ropes.",
    }
    return Shelf(tmp_path_factory.mktemp("numbered"), pages)


@pytest.mark.parametrize(
    ("page", "question", "words", "closest"),
    [
        ("lab", "the answer to question 2", "not found", False),
        ("lab", "what is question 2", "not found", False),
        ("lab", "what is step 2", "Hang the bob", False),
        ("twice", "what is step 2", "Hang the bob", True),
        ("open", "what is question 2", "Sketch the beam", False),
        ("open", "the answer to question 2", "Find the load", True),
        ("open", "solve problem 2", "Find the load", True),
        ("pulley", "what is question 2", "How many ropes", False),
        ("pulley", "the answer to question 2", "Four ropes", False),
    ],
)
def test_a_number_leads_only_to_an_item_of_the_kind_asked_for(numbered, page, question, words, closest):
    answer = numbered.ask(question, page_url=f"/{page}")
    assert (words in answer.answer, answer.closest) == (True, closest), answer.answer


@pytest.mark.parametrize(
    ("named", "closest"), [("problem 2", False), ("problem 9", True), ("lab 4 problem 2", True), ("table 7", True)]
)
def test_a_quote_is_not_sure_if_the_numbered_thing_asked_about_is_missing(tmp_path, named, closest):
    page = "# Levers\n\n## Problem 2\n\nThis problem is to find the load that the steel beam carries."
    answer = Shelf(tmp_path, {"levers.md": page}).ask(f"what load does the steel beam carry in {named}")
    assert (answer.status, answer.closest) == ("quoted", closest)
