"""What may be quoted of a `hints_only` page, and what is given out as its exercises."""

import pytest

from askbook.editions.files import load_config, load_outline
from askbook.editions.stored import chunks_of
from askbook.publishing.pipeline import publish
from askbook.retrieval.book_index import BookIndex
from askbook.serving.live import load_lexicon
from askbook.serving.scope import Contents
from tests.publishing.support import make_ports, pointer, write

DUE = "It is due on 3 March."
ASKED = "A motor drives a gearbox of ratio 30. Find the output torque."
NEXT = "Why does a belt slip?"
SOLUTIONS = [
    "\n\nSolution: zebra",
    "\n\nWorked solution: zebra",
    "\n\nAns: zebra",
    " Ans: zebra",
    " (Answer: zebra)",
    " It comes to zebra.",
    "\n\nSolution — zebra",
    "\n\n**Solution.** Find the zebra first.",
    "\n\n<details><summary>Click to reveal</summary>\n\nzebra\n\n</details>",
    "\n\n<details><summary>Stuck?</summary>\n\nIt is zebra.\n\n</details>",
    "\n\nHow we did it:\n\nCompute the zebra.",
    "\n\nThe torque comes to zebra.",
    "\n\nOdpowiedź: zebra",
    "\n\n```python\nzebra = 60\n```",
    "\n\n#### The zebra way\n\nFind the zebra.",
    "\n\n#### Solution\n\nFind the zebra.",
    "\n\nSolution:\n\n   1. Find the zebra.\n   2. Compute the zebra.",
]
LAYOUTS = [
    "Problem 1: {asked}{solution}\n\nProblem 2: {next}",
    "## Exercise 1\n\n{asked}{solution}\n\n## Exercise 2\n\n{next}",
    "## Exercises\n\n**Q1.** {asked}{solution}\n\n**Q2.** {next}",
    "## Zadanie 1\n\n{asked}{solution}\n\n## Zadanie 2\n\n{next}",
]


def opened(tmp_path, pages, config=""):
    """The text that the index gives of each page, and the view."""
    ports = make_ports()
    publish(write(tmp_path / "book", pages | {"askbook.toml": f'hints_only = ["*.md"]\n{config}'}), ports)
    live = pointer(ports).live
    stored = load_outline(ports.blobs, live), load_config(ports.blobs, live), load_lexicon(ports, live)
    view = Contents(*stored, lambda: chunks_of(ports.blobs, live.id)).view()
    chunks = BookIndex(ports.index, live, view.within, view.shortened).at_positions([range(10_000)], 10_000)
    return {path: " ".join(chunk.text for chunk in chunks if chunk.path == path) for path in pages}, view


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_solution_is_hidden_however_it_is_labelled(tmp_path, layout):
    pages = {
        f"hw{n}.md": f"# Homework {n}\n\n{DUE}\n\n{layout.format(asked=ASKED, solution=solution, next=NEXT)}\n"
        for n, solution in enumerate(SOLUTIONS)
    }
    texts, view = opened(tmp_path, pages)
    assert set(texts.values()) == {DUE}
    assert "zebra" not in view.outline.model_dump_json()
    for page in view.outline.pages:
        exercises = view.exercises.on([page])
        assert [exercise.number for exercise in exercises] == ["1", "2"], pages[page.path]
        assert exercises[0].text.endswith(ASKED), pages[page.path]
        assert exercises[1].text.endswith(NEXT)


@pytest.mark.parametrize(
    ("body", "statements"),
    [
        (f"1. {ASKED}\n2. {NEXT}\n\n## Answers\n\n1. Find the zebra.\n2. zebra", 2),
        (f"1. {ASKED}\n2. {NEXT}\n\n## Check yourself\n\n1. zebra\n2. zebra", 2),
        (f"1. {ASKED}\n\nSolution:\n\n1. Find the zebra.\n2. Compute the zebra.\n3. State the zebra.", 1),
        (f"Problem 1. {ASKED}\n\n## At the back\n\nProblem 1. The zebra.", 1),
        (f"{ASKED}\n\nThe zebra is 60.", 1),
        (f"The gears of a clock.\n\nThe zebra is 60.\n\nQ2. {NEXT}", 1),
        (f"I. The gears of a clock.\n\nThe zebra is 60.\n\nII. {NEXT}", 1),
        (f"Part A: the gears of a clock.\n\nThe zebra is 60.\n\nPart B. {NEXT}", 1),
        (f"Label the gears.\n\nThe zebra is the large one.\n\n{NEXT}", 1),
        (f"- a) {ASKED}\n\nThe zebra is 60.\n\n- b) {NEXT}", 1),
        ("An essay on belts.\n\nThe zebra is the point to make.", 0),
    ],
)
def test_lists_of_answers_and_unnumbered_exercises(tmp_path, body, statements):
    texts, view = opened(tmp_path, {"hw.md": f"# Homework 9\n\n{DUE}\n\n{body}\n"})
    exercises = view.exercises.on(view.outline.pages)
    assert texts["hw.md"] == DUE
    assert len(exercises) == statements
    assert "zebra" not in repr(exercises)


def test_instructions_before_the_first_problem_may_be_quoted(tmp_path):
    page = f"# Homework\n\n## 1 Rules\n\n1. Work alone.\n2. {DUE}\n\n## 2 Problems\n\n### 2.1 Problem 1\n\n{ASKED}\n"
    texts, view = opened(tmp_path, {"hw.md": page})
    assert texts["hw.md"] == f"1. Work alone.\n2. {DUE}"
    assert [heading.text for heading in view.outline.pages[0].headings] == ["1 Rules"]


def test_a_page_of_nothing_but_solutions_gives_nothing(tmp_path):
    """Even when it is included by name, without which it would not be read at all."""
    page = "# Homework 2 Solutions\n\nA zebra.\n\n## Problem 1\n\nThe zebra is 4.\n"
    texts, view = opened(tmp_path, {"two.md": page}, 'include = ["*", "/two.md"]')
    assert (texts["two.md"], view.exercises.on(view.outline.pages)) == ("", [])


def test_a_reworded_exercise_is_recognised(tmp_path):
    _, view = opened(tmp_path, {"hw.md": f"# Homework\n\nProblem 1: {NEXT}\n\nProblem 2: {ASKED}\n"})
    assert [each.number for each in view.exercises.like("what torque comes out of my 30 to 1 gearbox", 1)] == ["2"]
    assert view.exercises.like("ice hockey", 3) == []
