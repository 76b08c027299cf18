import pytest

from askbook.errors import Unavailable
from askbook.serving.assistant import Assistant
from askbook.serving.requests import AskRequest
from tests.answering.shelf import Shelf
from tests.answering.study.course import BACKLASH, GREASE, SITE, TORQUE, texts, writing
from tests.fakes.models import ScriptedGenerator, spans_shown

JUDGED = {"verifier": "judge"}


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        ("Summarise chapter 1", {}),
        ("what is chapter one about?", {}),
        ("summary of the chapter on gears", {}),
        ("Summarise this page", {"page_url": f"{SITE}gears"}),
        ("Summarise", {"scope": {"within": ["01-gears.md"]}}),
    ],
)
def test_a_summary_has_a_sentence_from_each_section_in_order(course, question, fields):
    answer = course.ask(question, **fields)
    assert (answer.task, answer.status) == ("summary", "quoted")
    assert [c.section[-1] for c in answer.citations] == [
        "Chapter 1: Gears",
        "1.1 Meshing",
        "1.2 Reduction",
        "1.3 Lubrication",
    ]
    assert texts(answer) == [citation.quote for citation in answer.citations]
    assert "enough" not in answer.answer


def test_the_authors_own_summary_is_used_without_its_signpost(course):
    answer = course.ask("Summarise chapter 2")
    assert [text.split()[0] for text in texts(answer)] == ["Encoders", "Inertial"]
    assert {citation.section[-1] for citation in answer.citations} == {"Summary"}


def test_a_section_is_summarised_alone(course):
    assert {citation.section[-1] for citation in course.ask("summarise section 1.2").citations} == {"1.2 Reduction"}


@pytest.mark.parametrize(
    ("question", "fields", "notice"),
    [
        ("Summarise chapter 9", {"task": "summary"}, "No such place"),
        ("Summarise chapter 2", {"task": "summary", "scope": {"up_to": "01-gears.md"}}, "No such place"),
        ("Summarise this page", {"page_url": f"{SITE}homework"}, "Ask for a hint"),
    ],
)
def test_a_place_that_is_missing_out_of_scope_or_for_hints_is_refused(course, question, fields, notice):
    answer = course.ask(question, **fields)
    assert (answer.status, answer.citations) == ("not_found", ())
    assert notice in answer.notice


def test_a_models_summary_is_checked_ordered_and_filled_out(course):
    claims = [("Grease keeps gear teeth from wearing.", GREASE), ("Backlash is the gap between teeth.", BACKLASH)]
    generator = ScriptedGenerator(writing(*claims, ("Bread needs yeast and patience.", TORQUE)))
    answer = course.ask("Summarise chapter 1", generator=generator, settings=JUDGED)
    assert answer.status == "answered"
    assert texts(answer)[1::2] == [claims[1][0], claims[0][0]]
    assert [citation.section[-1] for citation in answer.citations][2] == "1.2 Reduction"
    assert "Bread" not in answer.answer
    assert generator.prompts[0].system.endswith("Say cog for gear.")


def test_a_sentence_gives_one_point_however_often_the_model_retells_it(course):
    first, again = "Grease keeps gear teeth from wearing.", "Gear teeth are kept from wearing by grease."
    generator = ScriptedGenerator(writing((first, GREASE), (again, GREASE)))
    points = texts(course.ask("Summarise chapter 1", generator=generator, settings=JUDGED))
    assert (first in points, again in points) == (True, False)


def test_a_thin_summary_is_filled_out_and_a_copied_signpost_is_left_out(tmp_path):
    facts = [
        f"A {tool} shapes hot iron bars on the heavy anvil in the {place}."
        for tool, place in [("hammer", "morning"), ("swage", "evening"), ("fuller", "winter"), ("punch", "summer")]
    ]
    signpost = "The next chapter covers welding."
    generator = ScriptedGenerator(writing((facts[0], facts[0]), (signpost, signpost)))
    shelf = Shelf(tmp_path, {"forge.md": f"# Chapter 1: Forging\n\n{' '.join(facts)} {signpost}"})
    answer = shelf.ask("Summarise chapter 1", generator=generator, settings=JUDGED)
    assert (answer.status, texts(answer)) == ("answered", facts)


def test_a_note_that_is_no_sentence_comes_under_its_heading(tmp_path):
    page = """# Chapter 1: Imitation

## Cloning

Idea: Learn a policy from expert demonstrations

## Aggregation

A learner asks the expert to label the states that it visits.
"""
    assert texts(Shelf(tmp_path, {"a.md": page}).ask("Summarise chapter 1")) == [
        "Cloning\n\nIdea: Learn a policy from expert demonstrations",
        "A learner asks the expert to label the states that it visits.",
    ]


def test_a_title_tells_apart_two_chapters_with_one_number(tmp_path):
    pages = {
        "module-1/01-gears.md": "# Chapter 1: Gears\n\nMeshing gears trade turning speed for greater torque.",
        "module-2/01-belts.md": "# Chapter 1: Belts\n\nRubber belts carry rotary motion between distant shafts.",
    }
    answer = Shelf(tmp_path, pages).ask("Summarise Chapter 1: Belts")
    assert (answer.citations[0].path, answer.notice) == ("module-2/01-belts.md", None)


def test_a_class_pays_for_a_summary_once_however_it_is_worded(tmp_path):
    generator = ScriptedGenerator()
    assistant = Assistant(Shelf(tmp_path).ports(generator))
    answers = [assistant.ask(AskRequest(question=text)).answer for text in ("Summarise chapter 2", "tl;dr of ch 2 ")]
    assert (answers[0], len(generator.prompts)) == (answers[1], 1)
    assert "tl;dr" not in str(generator.prompts) and "chapter 2" not in generator.prompts[0].messages[-1].text


def test_a_failed_model_gives_the_keyless_summary(course):
    answer = course.ask("Summarise chapter 1", generator=ScriptedGenerator(*[Unavailable("down")] * 3))
    assert (answer.answer, answer.degraded) == (course.ask("Summarise chapter 1").answer, ("generator",))


def test_a_long_chapter_is_shown_from_first_section_to_last_in_a_bounded_prompt(tmp_path):
    filler = " ".join(f"Lever {number} lifts a heavy crate onto the upper shelf." for number in range(30))
    sections = "".join(
        f"## Stage {stage}\n\nStage{stage} has rules. {filler}\n\n".replace("Lever", f"Lever{stage}x")
        for stage in range(40)
    )
    generator = ScriptedGenerator()
    Shelf(tmp_path, {"long.md": f"# Chapter 1: Long\n\n{sections}"}).ask("Summarise chapter 1", generator=generator)
    (prompt,) = generator.prompts
    shown = " ".join(spans_shown(prompt).values())
    assert len(prompt.messages[-1].text) < 15_000 < len(sections)
    assert "Lever0x" in shown and "Lever39x" in shown


@pytest.mark.parametrize("line", ["Filename: src/lever.py", "import the lever widget from the shared components;"])
def test_a_caption_or_an_unfinished_line_is_no_point(tmp_path, line):
    page = f"# Chapter 1: Levers\n\n## Pivots\n\nA lever turns about a fixed pivot point.\n\n## Listing\n\n{line}\n"
    answer = Shelf(tmp_path, {"levers.md": page}).ask("Summarise chapter 1")
    assert texts(answer) == ["A lever turns about a fixed pivot point."]


def test_a_labelled_note_comes_with_its_heading(tmp_path):
    note = "Definition: The ratio of the output force to the input force."
    page = f"# Chapter 1: Levers\n\n## Mechanical advantage\n\n{note}\n"
    assert texts(Shelf(tmp_path, {"levers.md": page}).ask("Summarise chapter 1")) == [f"Mechanical advantage\n\n{note}"]
