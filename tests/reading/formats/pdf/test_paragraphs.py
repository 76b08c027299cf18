import pytest

from tests.reading.formats.pdf.pdfs import line, lines, parsed, texts_of

ENTRY = "[1] A. Author. The arms of robots and how they move about in halls."


def test_a_list_in_two_columns_is_not_a_table():
    assert texts_of(*lines(["• 1 + 1", "• 1 + 2", "• 2"], 100), *lines(["• 3", "• 4", "• 5"], 100, x=300)) == [
        "- 1 + 1\n- 1 + 2\n- 2\n- 3\n- 4\n- 5"
    ]


def test_an_entry_with_a_hanging_indent_is_one_paragraph():
    drawn = [
        line(ENTRY, 100),
        line("The Letters of the Society for Robots and Other Machines, 9:321–", 112, x=90),
        line("322, 1979.", 124, x=90),
    ]
    assert texts_of(*drawn) == [f"{ENTRY} The Letters of the Society for Robots and Other Machines, 9:321–322, 1979."]


def test_an_address_that_is_broken_over_lines_is_whole():
    drawn = [line("See the notes at", 100), line("https://arms.", 100, x=142, font="mono")]
    assert texts_of(*drawn, line("example/oil", 112, x=90, font="mono")) == [
        "See the notes at `https://arms.example/oil`"
    ]


def test_a_sentence_goes_on_after_an_indented_first_line():
    drawn = [
        line("The sum of all the chances is always equal to one and no more.", 100, x=90),
        line("Nevertheless these events are sets and we can join them with", 112, x=90),
        line("standard operations.", 124),
    ]
    assert texts_of(*drawn)[-1].endswith("join them with standard operations.")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["f = min(a + 1,", "b + 1)"], ["f = min(a + 1, b + 1)"]),
        (["f = a +", "b + 2"], ["f = a + b + 2"]),
        (["f = a + b", "= 3 + 4"], ["f = a + b = 3 + 4"]),
        (["f = 1", "g = 2"], ["f = 1", "g = 2"]),
    ],
)
def test_a_formula_that_is_broken_over_lines_is_whole(rows, expected):
    assert texts_of(*lines(rows, 100, x=250)) == expected


def test_lines_of_code_are_never_joined_as_a_formula():
    assert texts_of(line("The patch is this:", 80), *lines(["a = 1 +", "+ b = 2"], 100, font="mono"))[1:] == [
        "```\na = 1 +\n+ b = 2\n```"
    ]


def test_numbers_that_stand_apart_do_not_become_one():
    assert texts_of(line("x = 29", 100, x=200), line("011", 100, x=260)) == ["x = 29; 011"]


def test_a_line_of_nothing_but_accents_gives_no_block():
    accents = [line("`", 760, size, x, "italic") for size, x in ((40, 200), (40, 200), (10, 99))]
    page = parsed([[line("{", 108, 18, -5, "mono"), *accents]])
    assert [block.kind for block in page.blocks] == ["heading", "code"]
