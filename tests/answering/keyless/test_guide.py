from tests.answering.keyless.course import SITE, texts


def test_the_chapters_are_listed_with_links(course):
    answer = course.ask("List the chapters", page_url=f"{SITE}wiring")
    assert texts(answer) == ["- Chapter 1: Gears", "- Chapter 2: Sensors", "- Chapter 3: Wiring"]
    assert answer.citations[0].url.partition("#")[0] == f"{SITE}gears"
    assert answer.task == "answer"


def test_the_contents_keep_to_the_scope(course):
    answer = course.ask("table of contents", scope={"up_to": "02-sensors.md"})
    assert texts(answer) == ["- Chapter 1: Gears", "- Chapter 2: Sensors"]


def test_the_sections_of_a_chapter_are_its_headings(course):
    assert texts(course.ask("What sections are in chapter 1?"))[1:] == [
        "- 1.1 Meshing",
        "- 1.2 Reduction",
        "- 1.3 Lubrication",
    ]


def test_where_a_subject_is_covered(course):
    assert texts(course.ask("Where is backlash covered?"))[0] == "- Chapter 1, Section 1.1 - Meshing"
    assert "Backlash is the gap" in course.ask("Where is backlash covered?").answer
    assert texts(course.ask("which chapter covers encoders"))[0] == "- Chapter 2, Section 2.1 - Encoders"
    assert course.ask("Where is sourdough bread covered?").status == "not_found"


def test_what_to_read_first_comes_from_prerequisites_and_links(course):
    stated, linked = texts(course.ask("What should I read before chapter 2?"))
    assert (stated[:14], linked) == ("Prerequisites:", "- Chapter 1: Gears")


def test_with_neither_it_is_the_page_before(course):
    answer = course.ask("what should I read before twisted cables")
    assert texts(answer) == ["- Chapter 2: Sensors"]
    assert "No prerequisites" in answer.notice
