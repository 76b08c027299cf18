"""Text that a reader cannot see is left out and counted."""

import pytest

from tests.reading.books import texts
from tests.reading.formats.pdf.pdfs import left_out, line, lines, parsed, picture, shade, styled

SEEN = "Find the torque that the second joint needs to lift the box."
KEY = line("Forty newton metres", 200)
BOX = "70 588 200 16 re"
HIDDEN = {
    "white": [styled("1 g", KEY)],
    "nearly white": [styled("0.98 g", KEY)],
    "the colour of its ground": [styled("0 0 0.5 rg", BOX, "f", KEY)],
    "under a white box": [KEY, styled("1 g", BOX, "f")],
    "under a black box": [KEY, f"{BOX} f"],
    "under a picture": [KEY, picture(60, 180, 300, 40)],
    "off the page": [line("Forty newton metres", 200, x=700)],
    "clipped": [styled("0 0 10 10 re W n", KEY)],
    "tiny": [line("Forty newton metres", 200, size=1)],
    "squeezed": [styled("2 Tz", KEY)],
    "in a hidden layer": [f"/OC /Off BDC {KEY} EMC"],
    "unpainted": [styled("3 Tr", KEY)],
    "unpainted on a plain picture": [picture(60, 180, 300, 40), styled("3 Tr", KEY)],
    "transparent": [styled("/Clear gs", KEY)],
}
PRINT = picture(0, 0, 612, 792, "00ff" * 150, across=300)
SCANNED = ["The arm has six joints and it", "moves each of them in turn."]


@pytest.mark.parametrize("keys", ["", "/Rotate 90", "/CropBox [30 40 580 760]"])
@pytest.mark.parametrize("way", HIDDEN)
def test_hidden_text_is_left_out_and_counted(way, keys):
    page = parsed([[line(SEEN, 120), *HIDDEN[way]]], page_keys=keys)
    assert texts(page) == [SEEN]
    assert left_out(page) == {"invisible word": (3, "page 1")}


def test_a_covered_answer_is_left_out_though_another_is_written_over_it():
    assert texts(parsed([[KEY, styled("1 g", BOX, "f"), line(SEEN, 200)]])) == [SEEN]


def test_only_the_covered_part_of_a_line_is_left_out():
    assert texts(parsed([[KEY, "95.5 588 200 16 re f"]])) == ["Forty"]


@pytest.mark.parametrize(
    "drawn",
    [
        [f"{BOX} f", styled("1 g", KEY)],
        [picture(0, 0, 612, 300, "10"), styled("1 g", KEY)],
        [shade(60, 180, 300, 40), KEY],
        [styled("0.8 g", KEY)],
        [styled("1 g 1 Tr", KEY)],
        [styled("7 Tr", KEY, BOX, "f")],
        [line("Forty newton metres", 200, size=4)],
    ],
    ids=["on black", "on a dark picture", "on grey", "pale", "outlined", "as a stencil", "small"],
)
def test_text_that_can_be_seen_is_read(drawn):
    page = parsed([drawn])
    assert (texts(page), page.left_out) == (["Forty newton metres"], ())


@pytest.mark.parametrize(
    "drawn", [[PRINT, styled("3 Tr", *lines(SCANNED, 200))], [*lines(SCANNED, 200), PRINT]], ids=["over", "beneath"]
)
def test_the_text_that_ocr_adds_to_a_scan_is_read(drawn):
    page = parsed([drawn])
    assert (texts(page), page.left_out) == ([" ".join(SCANNED)], ())


def test_a_word_that_is_blanked_out_on_a_scan_is_not_read():
    drawn = [PRINT, styled("3 Tr", *lines(SCANNED, 120), KEY), styled("1 g", BOX, "f")]
    assert texts(parsed([drawn])) == [" ".join(SCANNED)]
