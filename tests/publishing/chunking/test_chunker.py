import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askbook.languages import analyzer_for
from askbook.models.book import Block, Page
from askbook.publishing.chunking.chunker import chunk_book
from askbook.settings import Settings
from askbook.text.tokens import count_tokens
from askbook.wiring import Wiring

spans_of = analyzer_for("en").spans

HEADER = "| Joint | Limit |\n| --- | --- |"
WORDS = ["arm", "Wrist", "turns.", "`a b`", "$x + y$", "機械", "3.5", "/cmd_vel", "então:", "x" * 150, "=" * 300]

line = st.lists(st.sampled_from(WORDS[:-2]), min_size=1, max_size=8).map(" ".join)
any_line = st.lists(st.sampled_from(WORDS), min_size=1, max_size=120).map(" ".join)
code_lines = st.lists(
    st.builds(lambda depth, text: "  " * depth + text, st.integers(0, 3), line), min_size=1, max_size=60
)
rows = st.lists(line.map("| {} | 5 |".format), min_size=1, max_size=60)
limits = st.integers(64, 600)


def block(kind, text, **more):
    return Block(kind=kind, text=text, **more)


def heading(text, level, anchor=None):
    return block("heading", text, level=level, anchor=anchor)


def code(lines):
    return block("code", "\n".join(["```py", *lines, "```"]))


def chunks_of(*blocks, title="Arms", place=(), path="arms.md", **settings):
    page = Page(path=path, url="/arms", title=title, place=place, blocks=(heading(title, 1), *blocks))
    ports = Wiring(Settings(**settings))
    return chunk_book([page], ports.settings, ports.embedder_spec)


def paragraphs(count):
    draw = random.Random(1)
    words = ["joint", "link", "torque", "sensor", "frame", "motor", "speed", "angle"]
    return [block("paragraph", " ".join(draw.choices(words, k=draw.randint(30, 70))) + ".") for _ in range(count)]


any_block = st.one_of(
    any_line.map(lambda text: block("paragraph", text)),
    st.builds(heading, any_line, st.integers(1, 5)),
    st.lists(any_line, min_size=1, max_size=4).map(lambda items: block("list", "- " + "\n- ".join(items))),
    st.lists(any_line, min_size=1, max_size=4).map(code),
    rows.map(lambda lines: block("table", "\n".join([HEADER, *lines]))),
)


@given(st.lists(any_block, max_size=6), limits)
def test_nothing_is_lost_and_everything_fits(blocks, limit):
    chunks = chunks_of(*blocks, chunk_tokens=limit)
    assert all(count_tokens(chunk.text) <= limit and count_tokens(chunk.document) <= 254 for chunk in chunks)
    assert len({chunk.chunk_id for chunk in chunks}) == len(chunks)
    kept = iter("".join(chunk.text for chunk in chunks))
    assert all(letter in kept for b in blocks if b.kind != "heading" for letter in "".join(b.text.split()))
    assert {b.text for b in blocks if b.kind == "heading"} <= {name for chunk in chunks for name in chunk.section}


@given(code_lines, limits)
def test_code_is_split_between_lines_and_keeps_its_fence(lines, limit):
    pieces = [chunk.text.split("\n") for chunk in chunks_of(code(lines), chunk_tokens=limit)]
    assert all((piece[0], piece[-1]) == ("```py", "```") for piece in pieces)
    assert [kept for piece in pieces for kept in piece[1:-1]] == lines


@given(rows, limits)
def test_each_piece_of_a_table_has_the_header(lines, limit):
    chunks = chunks_of(block("table", "\n".join([HEADER, *lines])), chunk_tokens=limit)
    assert all(chunk.text.startswith(HEADER + "\n") for chunk in chunks)
    assert [span.text for chunk in chunks for span in spans_of(chunk.text) if span.kind == "row"] == lines


def test_an_edit_changes_only_the_chunks_around_it():
    blocks = paragraphs(40)
    before = {chunk.text for chunk in chunks_of(*blocks)}
    for number, edited in enumerate(blocks):
        reworded = [*blocks[:number], block("paragraph", edited.text[:-1] + "s."), *blocks[number + 1 :]]
        grown = [*blocks[:number], block("paragraph", edited.text + " More words." * 15), *blocks[number + 1 :]]
        assert len({chunk.text for chunk in chunks_of(*reworded)} - before) == 1
        assert len({chunk.text for chunk in chunks_of(*grown)} - before) <= 3


def test_code_stays_with_the_line_that_introduces_it():
    chunks = chunks_of(*paragraphs(3), block("paragraph", "Run this:"), code(["move(arm, 1)"] * 100))
    assert any("Run this:\n\n```py\nmove" in chunk.text for chunk in chunks)


def test_ids_follow_page_and_content_but_not_position():
    text = block("paragraph", "The fuse is 3 A.")
    (alone,), (elsewhere,) = chunks_of(text), chunks_of(text, path="legs.md")
    assert alone.chunk_id != elsewhere.chunk_id
    assert chunks_of(heading("New", 2), *paragraphs(1), heading("Arms", 1), text)[-1].chunk_id == alone.chunk_id


def test_a_block_s_own_anchor_leads_to_it():
    pages = [block("paragraph", f"Text {number}.", anchor=f"page={number // 2 + 1}") for number in range(4)]
    assert [chunk.url for chunk in chunks_of(*pages)] == ["/arms#page=1", "/arms#page=2"]


@pytest.mark.parametrize(
    ("title", "place", "headings", "label"),
    [
        ("Kinematics", ("Chapter 3",), ["3.1 Forward Kinematics"], "Chapter 3, Section 3.1 - Forward Kinematics"),
        ("Kinematics", ("Chapter 3",), ["3.1. Chains", "Example"], "Chapter 3, Section 3.1 - Chains"),
        ("Chapter 1: Nodes", ("Module 2", "Chapter 1"), [], "Module 2, Chapter 1 - Nodes"),
        ("Nodes", ("Chapter 4", "Section 4.1"), ["Topics"], "Chapter 4, Section 4.1 - Topics"),
        ("Power", ("Chapter 1",), ["3.3 V logic"], "Chapter 1 - 3.3 V logic"),
        ("Setup", (), ["2. Install"], "Setup - 2. Install"),
        ("Guide", (), ["Chapter 2 Tools", "2.7. Quilt"], "Chapter 2, Section 2.7 - Quilt"),
        ("Guide", (), ["Chapter 2 Tools"], "Chapter 2 - Tools"),
        ("Preface", (), ["Contents", "Module 1: Arms"], "Preface - Module 1: Arms"),
        ("Setup", (), [], "Setup"),
    ],
)
def test_labels_give_the_book_s_own_numbers(title, place, headings, label):
    outline = [heading(text, level) for level, text in enumerate(headings, start=2)]
    (chunk,) = chunks_of(*outline, *paragraphs(1), title=title, place=place)
    assert chunk.label == f"Source: {label}"


def test_addresses_name_every_enclosing_place_and_caption():
    blocks = heading("3.1 Chains", 2), code(["x"]), block("paragraph", "Listing 3-2: A chain")
    (chunk,) = chunks_of(*blocks, block("paragraph", "Figure 9 shows it."), place=("Module 2", "Chapter 3"))
    assert {"page /arms", "module 2", "chapter 3", "section 3.1", "listing 3.2"} <= set(chunk.addresses)
    assert "figure 9" not in chunk.addresses


@pytest.mark.parametrize("caption_first", [True, False])
def test_every_piece_of_a_long_table_has_its_caption_s_address(caption_first):
    def captioned(number):
        table = block("table", "\n".join([HEADER, *(f"| joint {n} of arm{number} | 5 |" for n in range(80))]))
        return [block("paragraph", f"Table 3.{number}: Limits."), table][:: 1 if caption_first else -1]

    chunks = chunks_of(*captioned(1), *captioned(2), *paragraphs(4))

    for number in (1, 2):
        pieces = [chunk for chunk in chunks if f"arm{number}" in chunk.text]
        assert len(pieces) > 2
        assert all(f"table 3.{number}" in chunk.addresses for chunk in pieces)
    assert not any(address.startswith("table") for address in chunks[-1].addresses)


def test_footnotes_are_chunks_of_their_own_in_their_section():
    notes = [block("paragraph", f"Note {number}.", footnote=True) for number in (1, 2)]
    main, note = chunks_of(heading("Gears", 2, "gears"), block("paragraph", "Gears turn."), *notes)

    assert ("footnote" in main.addresses, "footnote" in note.addresses) == (False, True)
    assert (note.text, note.label, note.url) == ("Note 1.\n\nNote 2.", main.label, main.url)


def test_a_tagged_formula_has_an_address():
    (chunk,) = chunks_of(block("math", "$$\nF = ma \\tag{2-14}\n$$"))
    assert "equation 2.14" in chunk.addresses


def test_a_heading_that_states_a_figure_can_be_cited():
    [chunk] = chunks_of(heading("Labs: 35%", 2), block("paragraph", "There are six."))
    assert chunk.text == "Labs: 35%\n\nThere are six."


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_each_piece_of_a_long_derivation_is_a_whole_formula(gap):
    rows = f" \\\\{gap}".join(f"x_{{{n}}} &= \\frac{{a + {n}}}{{b}}" for n in range(80))
    chunks = chunks_of(block("math", f"$$\n\\begin{{aligned}}{gap}{rows}{gap}\\end{{aligned}}\n$$"))
    assert len(chunks) > 1
    for chunk in chunks:
        assert chunk.text.startswith(f"$$\n\\begin{{aligned}}{gap}x_")
        assert chunk.text.endswith("\\end{aligned}\n$$")
