"""Diagrams, pictures, and the grids that are tables."""

import pytest

from askbook.errors import SourceError
from tests.reading.formats.pdf.pdfs import cells, circle, grid, line, lines, parsed, rule, shade, texts_of

LEAD = line("The joints of the arm are linked as in the graph", 60)
REST = line("and so the arm can reach every shelf in the hall.", 220)
NODES = [circle(200, 120), circle(290, 120), rule(209, 120, 281, 120)]
ARRAY = [*cells([["1", "3", "8", "2"]], width=20), *grid(1, 4, width=20)]


def test_every_label_of_a_diagram_is_in_its_mark_and_none_in_the_text():
    labels = [line("1", 123, x=197), line("2", 123, x=287), line("57", 112, x=240), line("A", 143, x=197, font="mono")]
    assert texts_of(LEAD, *NODES, *labels, REST)[1:-1] == ["[Diagram with the labels 57, 1, 2, `A`]"]


def test_a_sentence_does_not_close_up_around_a_picture():
    assert texts_of(LEAD, *NODES, REST)[1:] == ["[Picture]", "and so the arm can reach every shelf in the hall."]


def test_a_short_line_divides_two_diagrams():
    second = [circle(200, 170), circle(230, 170), line("3", 173, x=197)]
    texts = texts_of(LEAD, *NODES, line("1", 123, x=197), line("or else", 148), *second, REST)
    assert texts[1:-1] == ["[Diagram with the labels 1]", "or else", "[Diagram with the labels 3]"]


def test_a_logo_and_an_icon_leave_no_mark():
    note = lines(["Oil each joint before the arm is", "switched on in the morning."], 120, x=110)
    assert texts_of(circle(85, 122, 14), *note, circle(300, 700, 30)) == [
        "Oil each joint before the arm is switched on in the morning."
    ]


def test_a_caption_is_not_a_label():
    assert "Figure 2: Arm" in texts_of(LEAD, *NODES, line("1", 123, x=197), line("Figure 2: Arm", 145, x=215))


def test_a_border_does_not_make_a_diagram_of_what_it_holds():
    assert texts_of(LEAD, *grid(1, 1), line("go();", 100, x=100, font="mono"))[1] == "```\ngo();\n```"
    assert texts_of(LEAD, circle(200, 120, 30), line("E = 2", 123, x=190))[1] == "E = 2"


def test_a_page_of_drawings_alone_is_not_text():
    with pytest.raises(SourceError, match="no text"):
        parsed([NODES])


def test_a_row_of_boxes_is_a_table_that_says_which_are_shaded():
    assert texts_of(shade(115, 89, 40, 16), *ARRAY) == [
        "| 1 | 3 [shaded] | 8 [shaded] | 2 |\n| --- | --- | --- | --- |"
    ]


def test_a_stripe_behind_a_whole_row_says_nothing():
    assert "shaded" not in texts_of(shade(95, 89, 80, 16), *ARRAY)[0]


def test_a_grid_may_have_no_label_for_its_first_row_and_column():
    labels = [line("M", 84, x=120), line("O", 84, x=140), line("L", 116, x=80), line("V", 132, x=80)]
    [table] = texts_of(*cells(["012", "112", "221"], width=20), *grid(3, 3, width=20), *labels)
    assert table.split("\n")[::2] == ["|  |  | M | O |", "|  | 0 | 1 | 2 |", "| V | 2 | 2 | 1 |"]


def test_grids_side_by_side_keep_their_own_cells():
    left, right = cells(["12", "34"], width=20), cells(["56", "78"], x=150, width=20)
    tables = texts_of(*left, *grid(2, 2, width=20), *right, *grid(2, 2, x=145, width=20))
    assert tables == ["| 1 | 2 |\n| --- | --- |\n| 3 | 4 |", "| 5 | 6 |\n| --- | --- |\n| 7 | 8 |"]


def test_a_board_with_empty_rows_is_not_shrunk_into_a_table():
    board = cells([["A", "", ""], [], ["", "", "B"]], width=20)
    assert texts_of(*board, *grid(4, 3, width=20)) == ["[Diagram with the labels A, B]"]
