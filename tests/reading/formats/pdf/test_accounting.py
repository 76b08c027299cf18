"""Each word of a PDF is read, or is counted in what was left out."""

import random
import re
import string

import pytest

from tests.reading.books import texts
from tests.reading.formats.pdf.pdfs import (
    PICTURE,
    circle,
    left_out,
    line,
    lines,
    parsed,
    picture,
    rule,
    shade,
    styled,
)

TEXT = ["The arm has six joints and it moves each of them in", "turn when the program of the day asks it to do so."]
TOPICS = ["Grippers", "Sensors", "Motors"]
CHAPTERS = [[line(topic, 150, 14), *lines(TEXT, 200)] for topic in TOPICS]


def slanted(text, size):
    return styled("0.8 0.6 -0.6 0.8 200 300 cm", line(text, 792, size, x=0))


@pytest.mark.parametrize(
    "entries",
    [
        ["Quiz: March 3, 2027", "Essay: April 9, 2027", "Exam: May 4, 2027"],
        ["Grippers . . . . . . . . 20", "Sensors . . . . . . . . 30", "Motors . . . . . . . . 50"],
        ["Grippers 1", "Sensors 2", "Motors 3"],
    ],
    ids=["dates", "marks", "weeks"],
)
def test_a_list_that_ends_in_numbers_is_read(entries):
    page = parsed([lines(entries, 200), *CHAPTERS])
    assert " ".join(entries).replace(" ", "") in "".join(texts(page)).replace(" ", "")
    assert not page.left_out


@pytest.mark.parametrize("lead", [" . . . . . . . . ", ", "])
def test_a_list_that_leads_to_its_pages_is_left_out_and_the_rest_of_its_page_is_read(lead):
    entries = [f"{topic}{lead}{number}" for number, topic in enumerate(TOPICS, 41)]
    page = parsed([[*lines(entries, 200), line("Bring this book to the exam.", 300)], *CHAPTERS])
    assert texts(page)[:2] == ["Bring this book to the exam.", "Grippers"]
    assert left_out(page) == {"page of the contents or the index": (1, "page 1")}


def test_scanned_pages_are_named_whatever_is_typed_around_them():
    footer = line("A reader for the second year of the course in robotics, spring term", 770)
    page = parsed([[PICTURE, footer], lines(TEXT, 200), [picture(50, 90, 500, 400), line("From Lee.", 520)], [PICTURE]])
    assert " ".join(TEXT) in " ".join(texts(page))
    assert [block.anchor for block in page.blocks if block.scan] == ["page=1", "page=4"]
    assert left_out(page)["page that is a scan or a picture"] == (1, "page 3")


@pytest.mark.parametrize(
    "mark", [styled("0.8 g", line("SAMPLE", 212, 50, x=90)), slanted("SAMPLE", 50)], ids=["flat", "slanted"]
)
def test_a_watermark_is_left_out_and_the_lines_under_it_are_whole(mark):
    page = parsed([[mark, *lines(TEXT, 200)]])
    assert (page.title, texts(page)) == ("A", [" ".join(TEXT)])
    assert left_out(page) == {"watermark": (1, "page 1")}


def test_a_watermark_that_crosses_no_text_is_known_by_being_on_every_page():
    page = parsed([[line("SAMPLE", 450, 50), *chapter] for chapter in CHAPTERS])
    assert "SAMPLE" not in " ".join([page.title, *texts(page)])


def test_a_slanted_label_is_read():
    assert "Wrist angle" in texts(parsed([[*lines(TEXT, 200), slanted("Wrist angle", 9)]]))


def test_lines_that_are_printed_over_each_other_are_read_one_after_the_other():
    stamp = "Licensed for use in this class only"
    text = " ".join(texts(parsed([[*lines(TEXT, 200), line(stamp, 200, x=80)]])))
    assert " ".join(TEXT) in text
    assert stamp in text


def test_comments_and_form_fields_are_counted():
    note = "/Annots [<< /Subtype /FreeText /Rect [300 300 400 320] /Contents (Room 4) >>]"
    assert left_out(parsed([lines(TEXT, 200)], page_keys=note)) == {"comment or form field": (1, "page 1")}


class RandomPage:
    """Parts are drawn one below the other. Every word is different, so each can be looked for."""

    def __init__(self, chance):
        self.chance, self.shown, self.hidden, self.drawn, self.stamps = chance, [], [], [], 0
        parts = [self.prose, self.columns, self.table, self.numbered, self.diagram, self.overprint, self.unseen]
        for y in range(130, 650, 65):
            self.drawn += chance.choice([*parts, self.stamped, self.turned])(y)

    def words(self, count, kept=None):
        new = ["".join(self.chance.choices(string.ascii_lowercase, k=7)) for _ in range(count)]
        (self.shown if kept is None else kept).extend(new)
        return " ".join(new)

    def prose(self, y):
        style = {
            "font": self.chance.choice(["serif", "mono", "bold", "italic"]),
            "size": self.chance.choice([8, 10, 12]),
        }
        return lines([self.words(self.chance.randint(1, 7)) for _ in range(3)], y, **style)

    def columns(self, y):
        return [line(self.words(4), y + 12 * row, x=x) for x in (72, 320) for row in range(3)]

    def table(self, y):
        places = [(y + 14 * row, 72 + 90 * column) for row in range(3) for column in range(3)]
        rules = [rule(70, y - 10 + 14 * n, 340, y - 10 + 14 * n) for n in range(4)]
        rules += [rule(70 + 90 * n, y - 10, 70 + 90 * n, y + 32) for n in range(4)]
        cells = [line(self.words(1), top, x=x) for top, x in self.chance.sample(places, 7)]
        return cells + self.chance.sample(rules, self.chance.choice([0, 4, 8]))

    def numbered(self, y):
        lead = self.chance.choice([" ", ", ", " . . . . . . "])
        return lines([f"{self.words(2)}{lead}{self.chance.randint(1, 9)}" for _ in range(4)], y)

    def diagram(self, y):
        return [circle(200, y + 10, 20), shade(260, y, 60, 20), *(line(self.words(1), y + 12, x=x) for x in (184, 265))]

    def overprint(self, y):
        return [line(self.words(6), y + self.chance.choice([0, 2]), x=x) for x in (72, self.chance.randint(80, 150))]

    def unseen(self, y):
        text = line(self.words(3, self.hidden), y)
        covered = f"{text} {styled('1 g', f'70 {787 - y} 200 16 re f')}"
        return [self.chance.choice([styled("1 g", text), styled("3 Tr", text), covered])]

    def stamped(self, y):
        self.stamps = 1
        return [styled("0.8 g", line("COPY", y + 26, 44, x=80)), *lines([self.words(7) for _ in range(3)], y)]

    def turned(self, y):
        turn = self.chance.choice(["0 1 -1 0", "0.8 0.6 -0.6 0.8"])
        return [styled(f"{turn} 540 {752 - y} cm", line(self.words(1), 792, x=0))]


@pytest.mark.parametrize("seed", range(25))
def test_every_word_of_a_random_pdf_is_read_or_counted(seed):
    chance = random.Random(seed)
    pages = [RandomPage(chance) for _ in range(3)]
    read = parsed([page.drawn for page in pages])
    words = set(re.findall(r"[a-zA-Z]+", " ".join(block.text for block in read.blocks)))
    hidden = {word for page in pages for word in page.hidden}
    assert {word for page in pages for word in page.shown} <= words
    assert not words & {*hidden, "COPY"}
    counts = {"invisible word": len(hidden), "watermark": sum(page.stamps for page in pages)}
    assert {part.what: part.count for part in read.left_out} == {what: n for what, n in counts.items() if n}


def test_a_scan_with_a_few_words_typed_across_it_is_named():
    page = parsed([[PICTURE, line("Read this by Monday", 300)], [PICTURE, *lines(TEXT, 200)]])
    assert left_out(page) == {"page that is a scan or a picture": (1, "page 1")}
