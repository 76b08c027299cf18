import json

import pytest

from askbook.errors import SourceError
from askbook.reading.book import assemble, read_batch, survey
from askbook.reading.sources.files import MemoryFiles
from askbook.settings.reading import ReadingSettings
from tests.reading.books import as_bytes, failures, markdown_page, paths, read, texts, zipped

TOO_MANY = "elements, table cells or lines"
SWELLING = {
    "spans.html": "<table><tr><th rowspan=100 colspan=100>" + "word " * 1200 + "<tr><td>a<td>b" * 100,
    "header.html": "<table><tr><th>" + "word " * 1200 + "<th>b" + "<tr><td>a<td><pre>x\ny</pre>" * 100,
    "paragraphs.html": "<p>a" * 60_000,
    "short-rows.md": "|a" * 150 + "|\n" + "|-" * 150 + "|\n" + "|b\n" * 400,
    "list.md": "- a\n" * 250_000,
    "directives.md": ("```{note}\n" + "word " * 100 + "\n") * 1000,
    "brackets.md": "[" * 60_000,
    "variables.md": "---\na: '" + "{{a}}" * 900 + "'\n---\n{{a}}",
    "lines.txt": "a\n\n" * 100_000,
    "cells.ipynb": json.dumps({"cells": [{}] * 7000}),
    "outputs.ipynb": json.dumps({"cells": [{"outputs": [{}] * 7000}]}),
}


@pytest.mark.parametrize("name", SWELLING)
def test_a_small_file_that_makes_a_huge_page_fails_by_name(name):
    book = read({name: SWELLING[name], "b.md": markdown_page("B")}, max_page_mb=1)
    assert paths(book) == ["b.md"]
    assert TOO_MANY in failures(book)[name]


def test_an_endless_paragraph_fails_but_an_embedded_picture_does_not():
    book = read({"a.md": "a-" * 60_000, "b.md": f"# B\n\nSee ![the arm](data:image/png;base64,{'A' * 200_000})."})
    assert "a paragraph of over" in failures(book)["a.md"]
    assert texts(book.pages[0]) == ["See the arm ."]


def test_plain_text_without_blank_lines_has_a_limit():
    assert "no blank line" in failures(read({"a.txt": "." * 2_000_001}))["a.txt"]


def test_one_endless_word_is_read():
    """Time that grew with the square of its length would take hours here."""
    assert texts(read({"a.txt": "9" * 1_000_000}).pages[0]) == ["9" * 1_000_000]


def test_only_the_pictures_of_a_notebook_may_pass_the_limit_for_a_page():
    def notebook(kind):
        return json.dumps({"cells": [{"source": "plot()", "outputs": [{"data": {kind: "A" * 2_000_000}}]}]})

    book = read({"a.ipynb": notebook("image/png"), "b.ipynb": notebook("text/plain")}, max_page_mb=1)
    assert texts(book.pages[0]) == ["```\nplot()\n```"]
    assert "without its pictures it is 1.9 MiB" in failures(book)["b.ipynb"]


LONG_PAGES = {f"{number}.html": f"<h1>{number}</h1><p>" + "word " * 80_000 for number in range(3)}


def test_a_book_with_too_much_text_is_refused_while_it_is_read():
    with pytest.raises(SourceError, match="ASKBOOK_MAX_BOOK_MB"):
        read(LONG_PAGES, max_book_mb=1)


def test_an_epub_with_too_much_text_fails():
    items = "".join(f'<item id="{name}" href="{name}"/><itemref idref="{name}"/>' for name in LONG_PAGES)
    book = read({"a.epub": zipped({"content.opf": f"<package>{items}</package>", **LONG_PAGES})}, max_book_mb=1)
    assert "ASKBOOK_MAX_BOOK_MB" in failures(book)["a.epub"]


def test_a_book_with_too_much_text_is_refused_before_all_its_batches_are_loaded():
    files, settings = MemoryFiles(as_bytes(LONG_PAGES)), ReadingSettings(max_book_mb=1)
    plan = survey(files, settings)
    batches = iter([read_batch(files, plan, 0, 1, settings)] * 5)
    with pytest.raises(SourceError, match="ASKBOOK_MAX_BOOK_MB"):
        assemble(plan, batches, settings)
    assert len(list(batches)) == 2


def test_batches_are_cut_by_count_and_by_size():
    files = {f"a{number}.md": b"x" for number in range(25)} | {f"b{n}.pdf": b"x" * (5 << 20) for n in range(3)}
    assert survey(MemoryFiles(files), ReadingSettings()).batches == [(0, 20), (20, 26), (26, 27), (27, 28)]
    assert survey(MemoryFiles({}), ReadingSettings()).batches == []
