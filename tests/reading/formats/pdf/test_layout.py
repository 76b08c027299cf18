import pytest

from askbook.reading.formats.glyphs import UNREADABLE
from askbook.reading.formats.pdf.layout.symbols import character, font_of
from askbook.text.markup import inline_parts
from tests.reading.books import of_html
from tests.reading.formats.pdf.pdfs import cells, grid, line, lines, parsed, rule, scripted, texts_of

LEFT = ["The arm has six joints and it", "moves each of them in turn when", "the program asks it to do so."]
RIGHT = ["Legs carry all of the weight that", "the robot has to move along the", "floor of the hall every day."]
CELLS = [["Joint", "Torque", "Speed"], ["Hip", "", "20"], ["Knee", "35", "40"], ["Ankle", "12", ""]]
TABLE = "| Joint | Torque | Speed |\n| --- | --- | --- |\n| Hip |  | 20 |\n| Knee | 35 | 40 |\n| Ankle | 12 |  |"


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (("It holds 2", "^16", " values."), "It holds 2¹⁶ values."),
        (("Work modulo 10", "^9", " + 7 here."), "Work modulo 10⁹ + 7 here."),
        (("Water is H", "_2", "O and boils."), "Water is H₂O and boils."),
        (("It takes 2", "^n-1", " steps."), "It takes 2^(n-1) steps."),
        (("It has 2", "^|S|", " subsets."), "It has 2^(|S|) subsets."),
        (("It is the 2", "^nd", " joint."), "It is the 2nd joint."),
    ],
)
def test_raised_and_lowered_text_is_written_as_from_html(pieces, expected):
    tags = {"^": "<sup>{}</sup>", "_": "<sub>{}</sub>"}
    html = "".join(tags.get(text[0], "{}").format(text.lstrip("^_")) for text in pieces)
    assert texts_of(scripted(100, *pieces)) == of_html(f"<p>{html}</p>") == [expected]


@pytest.mark.parametrize("by_rows", [True, False])
def test_two_columns_are_read_one_after_the_other_however_they_are_drawn(by_rows):
    left, right = lines(LEFT, 100), lines(RIGHT, 100, x=320)
    drawn = [part for row in zip(left, right, strict=True) for part in row] if by_rows else left + right
    assert texts_of(*drawn) == [" ".join(LEFT), " ".join(RIGHT)]


@pytest.mark.parametrize("rules", [[], grid(4, 3)], ids=["plain", "ruled"])
def test_an_empty_cell_keeps_its_place(rules):
    assert texts_of(*cells(CELLS), *rules) == [TABLE]


def test_the_labels_beside_and_above_a_grid_are_part_of_its_table():
    drawn = [*cells([["Mon", "Tue"], ["6", "9"], ["8", "2"]]), line("Oil", 116, x=75), line("Gas", 132, x=75)]
    assert texts_of(*drawn, *grid(2, 2, y=105)) == [
        "|  | Mon | Tue |\n| --- | --- | --- |\n| Oil | 6 | 9 |\n| Gas | 8 | 2 |"
    ]


def test_a_fraction_is_not_flattened_into_a_number():
    fraction = [line("1", 93, x=130), rule(129.5, 97.4, 135.5, 97.4), line("2", 107, x=130)]
    assert texts_of(line("The chance is", 100), *fraction, line("for each toss.", 100, x=139)) == [
        r"The chance is $\frac{1}{2}$ for each toss."
    ]


def test_an_accent_that_is_drawn_apart_joins_its_letter():
    assert texts_of(line("Ask Tardos or Jose", 100), line("´", 100, x=144.3)) == ["Ask Tardos or José"]


@pytest.mark.parametrize(
    ("font", "code", "meaning"),
    [
        ("ABCDEF+CMSY10", 20, "≤"),
        ("CMMI10", 25, "π"),
        ("CMEX10", 88, "∑"),
        ("CMR10", 12, "fi"),
        ("MSBM10", 45, "∤"),
        ("MSBM10", 126, "ℏ"),
        ("MSAM10", 0x36, "⩽"),
        ("MSAM10", 0x7F, "⊝"),
        ("wasy10", 45, UNREADABLE),
    ],
)
def test_the_codes_of_tex_fonts_are_translated_or_marked(font, code, meaning):
    assert character(code, font_of(font, 0), is_unicode=False) == meaning


def test_dollar_signs_in_prose_are_not_math():
    [text] = texts_of(line("Run $(MAKE) install DESTDIR=$(pwd) to finish.", 100))
    assert {kind for kind, _ in inline_parts(text)} == {"text"}
    assert text.replace("\\$", "$") == "Run $(MAKE) install DESTDIR=$(pwd) to finish."


def test_a_footnote_ends_the_section_that_cites_it():
    drawn = [
        line("1 Arms", 70, 18),
        scripted(100, "Arms lift heavy things", "^1", " all day long in the hall."),
        line("They never tire of the work that they are given.", 130),
        line("2 Legs", 170, 18),
        line("Legs carry the weight of it all across the floor.", 200),
        "q BT 72 80 Td /serif 6 Tf 3 Ts (1) Tj /serif 8 Tf 0 Ts (Up to a tonne.) Tj ET Q",
    ]
    blocks = parsed([drawn]).blocks
    assert [(block.text, block.footnote) for block in blocks[-3:-1]] == [
        ("[1] Up to a tonne.", True),
        ("2 Legs", False),
    ]


def test_a_numbered_equation_keeps_its_number():
    assert texts_of(line("U = Q + W", 100, x=250), line("(1.4)", 100, x=500)) == ["$$\nU = Q + W \\tag{1.4}\n$$"]


def test_a_running_head_is_known_by_the_page_numbers_at_the_foot_of_other_pages():
    margins = [line("1", 760, x=300), line("2 CHAPTER 1. ARMS", 40), line("3", 760, x=300), line("4", 760, x=300)]
    page = parsed([[margin, line(f"Joint {name} turns.", 300)] for margin, name in zip(margins, "ABCD", strict=True)])
    assert [block.text for block in page.blocks[1:]] == [f"Joint {name} turns." for name in "ABCD"]


def test_a_short_line_below_two_columns_follows_both():
    drawn = [*lines(LEFT, 100), *lines(RIGHT, 100, x=320), line("That is all.", 150), line("It ends here.", 170)]
    assert texts_of(*drawn) == [" ".join(LEFT), " ".join(RIGHT), "That is all.", "It ends here."]


def test_an_underscore_that_is_drawn_as_a_rule_is_kept():
    assert texts_of(line("Call read", 100), rule(108.5, 100, 111.5, 100), line("file now.", 100, x=112)) == [
        "Call read_file now."
    ]


@pytest.mark.parametrize(
    ("font", "code", "expected"),
    [
        ("SymbolMT", ord("m"), "μ"),
        ("ABCDEF+OpenSymbol", ord("W"), "Ω"),
        ("Symbol", ord("×"), "×"),
        ("Symbola", ord("m"), "m"),
        ("Wingdings-Regular", 0xF0FC, "✓"),
        ("Wingdings", ord("û"), "✗"),
        ("Wingdings", ord("§"), "•"),
        ("Wingdings2", 0xF052, "☑"),
    ],
)
def test_a_font_of_signs_gives_what_it_draws(font, code, expected):
    assert character(code, font_of(font, 0), True) == expected


@pytest.mark.parametrize(
    ("stroke", "expected"),
    [
        (rule(96, 97, 132, 97), "Due Friday."),
        (rule(96, 101, 132, 101), "Due Monday Friday."),
        (rule(20, 97, 400, 97), "Due Monday Friday."),
    ],
)
def test_struck_out_words_are_left_out_but_not_underlined_or_crossed_ones(stroke, expected):
    [text] = texts_of(line("Due Monday Friday.", 100, font="mono"), stroke)
    assert text.strip("`\n").split() == expected.split()


def test_the_footer_that_a_browser_prints_is_a_running_head():
    pages = [
        [line(f"Joint {name} turns.", 300), line(f"https://a.example {n}/3", 770)] for n, name in enumerate("ABC", 1)
    ]
    assert [block.text for block in parsed(pages).blocks[1:]] == [f"Joint {name} turns." for name in "ABC"]


def test_a_syllable_of_several_glyphs_is_read_once():
    """Chrome draws a vowel sign apart from its letter, and states the text of the two."""

    def syllable(text, letter_x, sign_x):
        glyphs = f"{line('n', 100, x=letter_x)} {line('i', 100, x=sign_x)}"
        return f"/Span << /ActualText <feff{text.encode('utf-16-be').hex()}> >> BDC {glyphs} EMC"

    assert texts_of(syllable("มี", 72, 77.5), syllable("ชี", 77, 82.5), syllable("วิ", 92, 97)) == ["มีชี วิ"]


def test_terms_in_code_are_not_taken_for_notes_in_the_margin():
    first = [*lines(["set xlab", "set ylab"], 100, font="mono"), *lines(LEFT, 124, x=200)]
    second = [line("set main", 170, font="mono"), *lines(RIGHT, 182, x=200)]
    text = " ".join(texts_of(*first, *second))
    assert text.index("ylab") < text.index("The arm") < text.index("main") < text.index("Legs")
