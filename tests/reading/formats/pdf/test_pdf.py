import zlib

import pytest

from askbook.errors import SourceError
from tests.reading.books import failures, read, texts
from tests.reading.formats.pdf.pdfs import PICTURE, line, lines, parsed, pdf


def printed_page(number, *content):
    return [line("A BOOK OF ARMS", 40), *content, line(str(number + 10), 760, x=300)]


PAGES = [
    printed_page(1, line("Contents", 100, 18), *lines(["1 Arms . . . . . . 1", "2 Legs . . . . . . 3"], 130)),
    printed_page(
        2,
        line("Chapter 1", 100, 16),
        line("Arms", 130, 18),
        *lines(
            ["The closed-loop arm has a con-", "troller, which runs a closed-", "loop law that goes on to the"], 160
        ),
    ),
    printed_page(
        3,
        line("next page. It then stops.", 100),
        line("arm:", 130, font="mono"),
        line("joints:  6", 142, x=84, font="mono"),
        *lines(["• Oil the joints.", "• Check the fuse."], 170),
    ),
    printed_page(4, line("2 Legs", 100, 18), line("Legs carry the weight of it all.", 130)),
]
BLOCKS = [
    ("Chapter 1 Arms", "page=2"),
    ("The closed-loop arm has a controller, which runs a closed-loop law that goes on to the next page.", "page=2"),
    ("It then stops.", "page=3"),
    ("```\narm:\n  joints:  6\n```", "page=3"),
    ("- Oil the joints.\n- Check the fuse.", "page=3"),
    ("2 Legs", "page=4"),
    ("Legs carry the weight of it all.", "page=4"),
]


def test_a_pdf_is_read_without_its_running_heads_and_links_to_its_pages():
    [page] = read({"My arms.pdf": pdf(PAGES, [("Arms", 2), ("Legs", 4)])}, "https://b.example").pages
    assert (page.title, page.url) == ("My arms", "https://b.example/My%20arms.pdf")
    assert [(block.text, block.anchor) for block in page.blocks[1:]] == BLOCKS
    assert [block.level for block in page.blocks if block.kind == "heading"] == [1, 2, 2]


def test_without_an_outline_large_lines_are_headings():
    page = parsed(PAGES)
    assert [block.text for block in page.blocks[1:] if block.kind == "heading"] == ["Chapter 1 Arms", "2 Legs"]


def test_a_bookmark_that_is_not_printed_is_still_a_heading():
    page = parsed([[line("Some text.", 100)]], [("Fuses", 1)])
    assert texts(page) == ["Fuses", "Some text."]


def test_first_lines_that_differ_are_not_running_heads():
    sentences = [f"Joint {number} turns." for number in range(1, 6)]
    page = parsed([[line(text, 72)] for text in sentences])
    assert texts(page) == sentences


def test_a_scanned_pdf_is_refused_by_name():
    scan = pdf([[PICTURE], [PICTURE, line("2", 760)]])
    assert "scanned PDF" in failures(read({"scan.pdf": scan}))["scan.pdf"]


@pytest.mark.parametrize("title", ["PowerPoint-Präsentation", "Diapositive 1", "(anonymous)", "Document1", "arms.docx"])
def test_a_placeholder_title_gives_way_to_the_printed_one_or_the_files_name(title):
    text = line("This document is about the joints of an arm.", 130)
    assert parsed([[line("Robot joints", 100, 18), text]], title=title).title == "Robot joints"
    assert parsed([[text]], title=title).title == "A"


@pytest.mark.parametrize("title", ["Joints", "A handbook for the workshop"])
def test_a_title_that_the_author_gave_is_kept(title):
    drawn = [line("Preface", 100, 18), line("This is about the joints of an arm.", 130)]
    assert parsed([drawn], title=title).title == title


def test_a_pdf_with_too_many_pages_is_refused():
    assert "4 pages, over the limit of 3" in failures(read({"a.pdf": pdf(PAGES)}, max_pages=3))["a.pdf"]


def test_a_page_that_inflates_past_the_memory_fails_by_name_and_the_rest_is_read():
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(b" " * (1 << 20)) for _ in range(150)) + packer.flush()
    bomb = pdf([[packed.hex() + ">"]], filters="/Filter [/ASCIIHexDecode /FlateDecode]")
    book = read({"bomb.pdf": bomb, "a.md": "# Arms\n\nArms lift."}, max_parser_mb=100)
    assert "over 100 MiB of memory" in failures(book)["bomb.pdf"]
    assert [page.path for page in book.pages] == ["a.md"]


def test_a_bookmark_with_no_letters_does_not_give_an_empty_heading():
    assert all(block.text for block in parsed([[line("`", 100), line("Some text.", 130)]], [(".", 1)]).blocks)


def test_a_pdf_with_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr("askbook.reading.formats.pdf.extraction._MAX_CHARACTERS", 100)
    with pytest.raises(SourceError, match="over 100 characters"):
        parsed(PAGES)
