"""The public Python functions, with the real local models."""

from pathlib import Path

import pytest

import askbook

EXAMPLE = Path(__file__).parents[1] / "examples" / "book"


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    chosen = askbook.Settings(home=tmp_path_factory.mktemp("home"))
    assert askbook.publish(EXAMPLE, base_url="https://book.example/", settings=chosen).status == "published"
    return chosen


def test_the_public_names_are_all_there():
    assert all(getattr(askbook, name) for name in askbook.__all__)
    assert not hasattr(askbook, "Wiring")


def test_an_answer_quotes_the_book_and_links_to_the_sentence(settings):
    answer = askbook.ask("What is forward kinematics?", settings=settings)
    assert answer.status == "quoted"
    assert answer.citations[0].label == "Source: Chapter 3, Section 3.1 - Forward Kinematics"
    assert answer.citations[0].url.startswith("https://book.example/")
    assert ":~:text=" in answer.citations[0].url


@pytest.mark.parametrize("question", ["hi", "How do I bake bread?", "How can I raise my crop yields?", "who are you?"])
def test_other_subjects_are_refused_even_in_a_conversation(settings, question):
    session = askbook.ask("What is a PID controller?", settings=settings).session_id
    for answer in (
        askbook.ask(question, settings=settings),
        askbook.ask(question, session_id=session, settings=settings),
    ):
        assert (answer.answer, answer.citations) == (askbook.NOT_FOUND, ())


def test_a_follow_up_keeps_its_topic_and_a_new_topic_is_not_dragged_back(settings):
    session, cited = None, []
    for question in "What is a PID loop?", "How do I tune it?", "What is URDF?":
        answer = askbook.ask(question, session_id=session, settings=settings)
        session = answer.session_id
        cited.append({citation.path for citation in answer.citations})
    assert cited == [{"04-control.md"}, {"04-control.md"}, {"06-ros.md"}]


def test_an_identifier_alone_is_answered(settings):
    assert "simulator's clock" in askbook.ask("What is use_sim_time for?", settings=settings).answer


def test_the_tail_of_a_long_section_is_found_and_removed_text_is_gone_at_once(tmp_path):
    filler = " ".join(f"Bolt {number} of the frame is tightened by hand." for number in range(60))
    page = tmp_path / "arm.md"
    for amperes in "5", "3":
        page.write_text(f"# Arm\n\n{filler} The wrist fuse is {amperes} A. {filler}")
        askbook.publish(page)
        assert f"The wrist fuse is {amperes} A." in askbook.ask("What rating is the wrist fuse?").answer
    assert not any("5 A" in passage.text for passage in askbook.search("wrist fuse 5 A", k=20).passages)


def test_bad_input_raises_one_family_of_errors(tmp_path):
    with pytest.raises(askbook.AskbookError, match="nowhere"):
        askbook.publish(tmp_path / "nowhere")
    with pytest.raises(askbook.AskbookError, match="`k`"):
        askbook.search("arm", k=0)
