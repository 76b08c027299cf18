"""Right-to-left and vertical text. A PDF draws the first from left to right, as these tests list it."""

import pytest

from tests.reading.formats.pdf.pdfs import foreign, grid, texts_of


@pytest.mark.parametrize(
    ("glyphs", "typed"),
    [
        (".תירבע םולש", "שלום עברית."),
        ("תירבע 12.5 םולש", "שלום 12.5 עברית"),
        ("תירבע open lab םולש", "שלום open lab עברית"),
        ("(תירבע) םולש", "שלום (עברית)"),
        (")תירבע( םולש", "שלום (עברית)"),
        ("say תירבע םולש twice a day", "say שלום עברית twice a day"),
        (["م", "لا", "س", " ", "%", "4", "0", " ", "س", "لم"], "لمس 40% سلام"),
    ],
)
def test_right_to_left_text_is_read_as_typed(glyphs, typed):
    assert texts_of(foreign(glyphs, 200)) == [typed]


def test_a_right_to_left_table_starts_at_its_right():
    drawn = [foreign("םולש", 100, 100), foreign("תירבע", 100, 180), foreign("7", 116, 100), foreign("12", 116, 180)]
    assert texts_of(*drawn, *grid(2, 2)) == ["| עברית | שלום |\n| --- | --- |\n| 12 | 7 |"]


def test_vertical_text_is_read_down_each_column_from_the_right():
    columns = {300: "水は流れる弁", 286: "は流れる"}
    drawn = [foreign(char, 200 + 10 * row, x) for x, text in columns.items() for row, char in enumerate(text)]
    assert texts_of(*drawn) == ["水は流れる弁は流れる"]
