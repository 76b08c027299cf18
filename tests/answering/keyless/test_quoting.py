import pytest

from tests.answering.shelf import PAGES, Shelf


def quotes(answer):
    return [citation.quote for citation in answer.citations]


def test_the_sentence_that_answers_is_quoted_and_not_the_objective_or_quiz_that_repeats_its_words(shelf):
    answer = shelf.ask("What rating has the wrist fuse?")
    assert answer.status == "quoted"
    assert "The wrist fuse has a rating of 3 A." in answer.claims[0].text
    assert {citation.label for citation in answer.citations} == {"Source: Chapter 1, Section 1.1 - Power"}


def test_a_quiz_is_quoted_to_a_reader_who_asks_for_it(shelf):
    assert shelf.search("wrist fuse quiz")[0].section[-1] == "Quiz"
    assert shelf.search("wrist fuse rating")[0].section[-1] == "1.1 Power"


def test_the_book_s_own_question_is_not_an_answer(shelf):
    assert quotes(shelf.ask("Why does a belt wander?")) == ["A belt wanders when its rollers are skewed."]


def test_a_row_comes_with_its_header(shelf):
    answer = shelf.ask("When to replace the gasket?")
    assert "| Part | Size | Note |\n| --- | --- | --- |\n" in answer.claims[0].text
    assert "| gasket | 40 mm | replace yearly |" in quotes(answer)[-1]
    assert "spare0" not in answer.answer


def test_code_comes_with_the_line_that_introduces_it(shelf):
    assert "Home the arm with this call:\n\n```python\narm.home(speed=0.2)\n```" in shelf.ask("arm.home speed").answer


def test_part_of_a_long_listing_is_fenced_and_keeps_its_indentation(shelf):
    text = shelf.ask("tighten newtons is_slack").claims[0].text
    assert text.startswith("The start-up script:\n\n```python\n")
    assert text.endswith("if belt.is_slack():\n    belt.tighten(newtons=90)\n```")
    assert "stage_0" not in text


def test_each_part_of_a_double_question_is_answered(shelf):
    answer = shelf.ask("wrist fuse and motor breaker", settings={"refusal_threshold": 0}).answer
    assert "3 A" in answer
    assert "A breaker guards the motor." in answer


def test_quotes_are_the_book_s_words_and_numbered_by_first_use(shelf):
    answer = shelf.ask("What does the supply give?")
    assert [n for claim in answer.claims for n in claim.citations] == [c.n for c in answer.citations] == [1, 2]
    assert all(citation.quote in PAGES[citation.path] for citation in answer.citations)


def test_what_is_x_is_answered_by_the_opening_of_the_section_on_x(tmp_path):
    mentions = "\n\n".join(f"## Use {n}\n\nAn encoder helps here, so check encoder {n}." for n in range(5))
    page = f"# Parts\n\n{mentions}\n\n## Encoders\n\nIt counts the turns of a shaft.\n"
    assert (
        quotes(Shelf(tmp_path, {"parts.md": page}).ask("What is an encoder?"))[0] == "It counts the turns of a shaft."
    )


def test_a_caption_comes_with_its_listing(shelf):
    assert "arm.home(speed=0.2)" in shelf.ask("homing listing").answer


def test_the_book_s_copy_of_an_error_is_not_quoted_back(tmp_path):
    error = "error[E0072]: recursive type has infinite size"
    page = f"# Boxes\n\n```\n{error}\n```\n\nA recursive type needs a box to have a size.\n"
    assert quotes(Shelf(tmp_path, {"boxes.md": page}).ask(error)) == ["A recursive type needs a box to have a size."]


def test_both_halves_of_a_double_question_are_quoted(shelf):
    answer = shelf.ask("What rating has the wrist fuse, and why does a belt wander?").answer
    assert ("3 A" in answer, "rollers are skewed" in answer) == (True, True)


def test_a_formula_comes_with_its_sentence(tmp_path):
    history = "Heron's method is named after a Greek engineer. " + "Scribes knew it long before that. " * 12
    formula = "Each step gives\n\n$$\nx' = (x + a/x)/2\n$$"
    page = f"# Roots\n\n## Heron's method\n\n{history}\n\n{formula}\n\nwhere $a$ is the square.\n"
    answer = Shelf(tmp_path, {"roots.md": page}).ask("What is the formula for Heron's method?").answer
    assert (formula in answer, "where $a$ is the square." in answer) == (True, True)


@pytest.mark.parametrize("question", ["How do I fix lathe not found?", "get lathe"])
def test_a_fix_comes_with_all_its_steps_and_no_other_fault_s(tmp_path, question):
    steps = "1. Verify:\n\n```sh\nwhich lathe\n```\n\n2. Install it:\n\n```sh\nget lathe\n```\n\n3. Open a new shell"
    page = f"# Faults\n\n## Lathe not found\n\nSolution:\n\n{steps}\n\n## Noise\n\nSolution: Oil the chuck.\n"
    answer = Shelf(tmp_path, {"faults.md": page}).ask(question).answer
    assert answer.startswith("Solution:")
    assert [words in answer for words in ("which lathe", "get lathe", "new shell", "Oil")] == [True, True, True, False]


@pytest.mark.parametrize(("selected", "own", "other"), [("n += 1", "raises", "lowers"), ("n -= 1", "lowers", "raises")])
def test_a_selected_listing_gets_its_own_paragraph(tmp_path, selected, own, other):
    listings = (
        f"The next line {verb} it.\n\n```\nn {sign}= 1\n```" for verb, sign in [("raises", "+"), ("lowers", "-")]
    )
    shelf = Shelf(tmp_path, {"count.md": "# Counting\n\n" + "\n\n".join(listings)})
    answer = shelf.ask("What does this do?", selected_text=selected).answer
    assert (selected in answer, own in answer, other in answer) == (True, True, False)


def test_a_selected_bullet_is_quoted_alone_under_its_lead(tmp_path):
    page = "# Flags\n\nThe flags are:\n\n- `-q` hides warnings\n- `-v` shows each step\n\nLogs go to a file.\n"
    answer = Shelf(tmp_path, {"flags.md": page}).ask("What does this do?", selected_text="-v shows each step")
    assert quotes(answer) == ["The flags are:", "- `-v` shows each step"]


@pytest.mark.parametrize(("operator", "code"), [("??", "a ?? b"), ("?.", "a?.b"), ("...", "f(...b)"), ("!!", "a !! b")])
def test_an_operator_that_looks_like_punctuation_is_found(tmp_path, operator, code):
    pages = {"signs.md": f"# Signs\n\nWrite `{code}` to be brief.\n", "loops.md": "# Loops\n\nA loop repeats.\n"}
    shelf = Shelf(tmp_path, pages)
    assert quotes(shelf.ask(f"What does {operator} do?")) == [f"Write `{code}` to be brief."]
    assert quotes(shelf.ask("what is a loop ?: thanks")) == ["A loop repeats."]


@pytest.mark.parametrize(("text", "word"), [("你好", "本书"), ("مرحبا", "الكتاب"), ("hola", "libro"), ("hi", "book")])
def test_a_greeting_is_returned_in_its_language(shelf, text, word):
    assert word in shelf.ask(text).notice


def test_the_explain_button_in_another_language_is_about_the_selection(shelf):
    assert "10 ms" in shelf.ask("解释一下。", task="answer", selected_text="It blows within 10 ms.").answer
