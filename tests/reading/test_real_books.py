import re
from functools import cache

import pytest

from askbook.reading.book import read_book
from askbook.reading.sources.files import open_files
from askbook.settings.reading import ReadingSettings


@pytest.fixture(scope="module")
def book(shared):
    settings = ReadingSettings()
    return cache(lambda name: read_book(open_files(shared / "books" / name, settings), settings))


@pytest.mark.parametrize(
    ("name", "count", "second", "place"),
    [
        ("physical-ai-a/site", 33, "Chapter 1: Introduction to Physical AI", ("Module 0", "Chapter 1")),
        ("rust-book-mdbook/site", 111, "Foreword", ()),
        ("python-tutorial-sphinx/site", 20, "1. Whetting Your Appetite", ("Chapter 1",)),
        ("cp-algorithms-mkdocs/site", 42, "Binary Exponentiation", ()),
        ("thermo-jupyterbook/site", 33, "Setting up your computing environment", ()),
        ("diveintopython3-handwritten/site", 25, "What’s New In “Dive Into Python 3”", ()),
        ("debmake/site", 11, "Preface", ()),
        ("debmake/debmake-doc.en.epub", 11, "Preface", ()),
        ("thermo-notebooks/notebooks", 6, "Combustion", ()),
    ],
)
def test_pages_and_their_order(book, name, count, second, place):
    pages = book(name).pages
    assert (len(pages), pages[1].title, pages[1].place) == (count, second, place)
    assert not [skip for skip in book(name).skipped if skip.failed]


def test_markdown_gives_the_urls_anchors_and_code_of_its_built_site(book):
    def summary(pages, prefix):
        return {
            prefix + page.url: [
                block.anchor or [line.rstrip() for line in block.text.split("\n")[1:]]
                for block in page.blocks
                if block.anchor or (block.kind == "code" and not block.text.startswith("```mermaid"))
            ]
            for page in pages
        }

    assert summary(book("physical-ai-a/docs").pages, "/docs") == summary(book("physical-ai-a/site").pages, "")


def test_the_pdf_has_the_sections_of_the_html_and_no_running_heads(book):
    def sections(pages):
        headings = (block.text for page in pages for block in page.blocks if block.kind == "heading")
        return {re.sub(r"\W", "", text) for text in headings if re.match(r"[2-5]\.\d+\.? ", text)}

    [page] = book("debmake/debmake-doc.en.pdf").pages
    assert sections([page]) == sections(book("debmake/site").pages)
    text = "\n".join(block.text for block in page.blocks)
    assert "The gbp command is the alias" in text
    assert "In case of doubts, disable them." in text
    assert not re.search(r"CHAPTER \d", text)


def test_bookdown_sources_have_their_numbers_and_no_raw_markup(book):
    pages = book("bookdown-source/book").pages
    titles = {page.url: page.title for page in pages}
    assert (titles["/figures.html"], titles["/software-tools.html"]) == ("2.4 Figures", "Appendix A Software Tools")
    prose = "\n".join(block.text for page in pages for block in page.blocks if block.kind not in ("code", "math"))
    assert not re.findall(r"@ref|\\index|\(ref:|\^\[|\[@|\(APPENDIX|\{[-#]", re.sub(r"(`+).+?\1", "", prose))


def test_an_epub_of_mathml_has_its_formulas(shared):
    settings = ReadingSettings(exclude="*li*.xhtml,!*li20.xhtml")
    pages = read_book(open_files(shared / "books/linear-algebra-epub", settings), settings).pages
    text = "\n".join(block.text for page in pages for block in page.blocks)
    assert "Alternative text" not in text
    assert r"\begin{matrix}" in text


def test_a_course_folder_holds_back_its_solutions_and_tells_its_decks_apart(book):
    course = book("../courses/environmental-systems/book")
    held = [skip.path for skip in course.skipped if skip.held_back]
    assert held == [f"assignments/hw{number}/vivek-solution.html" for number in (1, 2, 3)]
    assert len({page.title for page in course.pages}) == 43
