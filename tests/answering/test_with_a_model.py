"""What a language model is shown, and what it may ask for."""

import json

import pytest

from askbook.errors import Unavailable
from askbook.models.prompts import Reply, ToolCall
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.answering.shelf import PAGES, Shelf
from tests.fakes.judge import OverlapVerifier
from tests.fakes.models import ScriptedGenerator, spans_shown

WANDERS = "A belt wanders when its rollers are skewed."
DISTRACTIONS = {f"1{n}-more.md": f"# Notes {n}\n\nShelf {n} holds paint and brushes.\n" for n in range(10)}


@pytest.fixture(scope="module")
def long_shelf(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("long"), DISTRACTIONS | {f"2{name}": text for name, text in PAGES.items()})


def searching(*words):
    return {"answerable": False, "claims": [], "searches": list(words)}


def citing(sentence, text):
    def reply(prompt):
        spans = [number for number, shown in spans_shown(prompt).items() if shown == sentence]
        return {"answerable": True, "claims": [{"text": text, "spans": spans}], "searches": []}

    return reply


def asked(prompt):
    return json.loads(prompt.messages[-1].text.splitlines()[-1])


@pytest.mark.parametrize(
    ("question", "claim"),
    [
        ("¿Por qué se desvía la cinta transportadora?", "La cinta se desvía cuando sus rodillos están torcidos."),
        ("پٹہ اپنی جگہ سے کیوں ہٹ جاتا ہے؟", "پٹہ اس وقت ہٹتا ہے جب اس کے رولر ٹیڑھے ہوں۔"),
        ("patta apni jagah se kyun hat jata hai?", "Patta tab hat jata hai jab us ke roller terhe hote hain."),
        ("पट्टा अपनी जगह से क्यों खिसक जाता है?", "पट्टा तब खिसकता है जब उसके रोलर टेढ़े होते हैं।"),
        ("传送带为什么会跑偏？", "滚筒歪斜时传送带就会跑偏。"),
    ],
)
def test_another_language_is_searched_again_in_the_book_s_and_answered_in_the_reader_s(long_shelf, question, claim):
    generator, verifier = ScriptedGenerator(searching("why a belt wanders"), citing(WANDERS, claim)), OverlapVerifier()
    answer = Assistant(long_shelf.ports(generator, cache_hours=0).replace(verifier=verifier)).ask(
        AskRequest(question=question)
    )
    assert (answer.status, answer.claims[0].text, answer.citations[0].quote) == ("answered", claim, WANDERS)
    # This verifier reads only English, so it is not asked, and the claim is not dropped for being translated.
    assert (answer.claims[0].support, verifier.batches) == ("unchecked", [])
    assert asked(generator.prompts[1])["searched"] == ["why a belt wanders"]


@pytest.mark.parametrize("generator", [None, ScriptedGenerator(Unavailable("down"), Unavailable("down"))])
def test_with_no_model_to_translate_the_reader_is_told_which_language_to_ask_in(shelf, generator):
    answer = shelf.ask("¿Por qué se desvía la cinta transportadora?", generator=generator)
    assert (answer.status, "ask in English" in answer.notice) == ("not_found", True)


def test_there_is_one_more_search_at_most(long_shelf):
    generator = ScriptedGenerator(searching("belt wanders", "wrist fuse", "homing"), searching("paint"))
    assert long_shelf.ask("which shelf holds paint and brushes", generator=generator).status == "not_found"
    assert [asked(prompt).get("searched") for prompt in generator.prompts] == [None, ["belt wanders", "wrist fuse"]]


@pytest.mark.parametrize(
    "question",
    [
        "y duz teh belt wandr",
        "belt?",
        'Traceback (most recent call last):\n  File "/home/me/qzx.py", line 9, in <module>\nValueError: slack belt',
        "ok so " + "my lab partner and i were up all night with this and " * 20 + "the belt wanders",
    ],
    ids=["spelling", "short", "noise", "long"],
)
def test_no_question_is_refused_for_its_form_before_the_model_has_seen_it(shelf, question):
    shelf.ask(question, generator=(generator := ScriptedGenerator()))
    assert [asked(prompt)["question"] for prompt in generator.prompts] == [question]


def test_a_follow_up_shows_the_model_the_earlier_selection(shelf):
    assistant = Assistant(shelf.ports(generator := ScriptedGenerator(), cache_hours=0))
    first = assistant.ask(AskRequest(question="Explain this", selected_text=WANDERS))
    assistant.ask(AskRequest(question="Why does that happen?", session_id=first.session_id))
    assert asked(generator.prompts[-1])["earlier"][0]["selection"] == WANDERS


def test_the_agent_pays_for_no_search_that_it_does_not_see(shelf):
    generator = ScriptedGenerator(Reply(calls=(ToolCall("retrieve_documents", {"query": "belt wanders"}),)))
    ports = shelf.ports(generator, cache_hours=0)
    assert Assistant(ports).ask(AskRequest(question="Why is it off centre?", mode="agent")).status == "answered"
    assert (len(ports.embedder.batches), ports.reranker.queries) == (1, ["belt wanders"])


@pytest.mark.parametrize("message", ["hi", "thanks!", "what can you help me with?"])
def test_small_talk_gets_a_notice_and_questions_that_the_book_answers_with_no_model_call(tmp_path, message):
    shelf = Shelf(tmp_path, {"seals.md": "# Seals\n\n## Gaskets\n\nA gasket is a ring that seals a joint.\n"})
    answer = shelf.ask(message, generator=(generator := ScriptedGenerator()))
    assert (answer.answer, bool(answer.notice), generator.prompts) == ("Information not found in the book.", True, [])
    assert answer.small_talk and answer.suggestions
    assert {shelf.ask(question).status for question in answer.suggestions} == {"quoted"}
