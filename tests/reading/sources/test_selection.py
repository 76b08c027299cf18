import pytest

from askbook.errors import SettingsError, SourceError
from tests.reading.books import html_page, markdown_page, of_html, of_markdown, paths, read, reasons, texts

PAGES = {name: markdown_page(name) for name in ("ch/a.md", "ch/extras/a.md", "notes.md")}


def test_patterns_choose_the_files():
    book = read(PAGES, include="ch/**", exclude="extras/")
    assert paths(book) == ["ch/a.md"]
    assert reasons(book) == {
        "ch/extras/a.md": "it matches ASKBOOK_EXCLUDE or `exclude` in askbook.toml",
        "notes.md": "it does not match ASKBOOK_INCLUDE or `include` in askbook.toml",
    }


def test_the_content_selector_takes_every_match_and_skips_pages_with_none():
    html = "<title>T</title><div class=x><p>One.<p class=x>Two.</div>Out.<main>Out.</main><div class=x>Three.</div>"
    book = read({"a.html": html, "b.html": html_page("B")}, content_selector=".x")
    assert [texts(page) for page in book.pages] == [["One.", "Two.", "Three."]]
    assert "ASKBOOK_CONTENT_SELECTOR" in reasons(book)["b.html"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", markdown_page("A", "askbook: false")),
        ("a.html", html_page("A", head='<meta name="askbook" content="ignore">')),
        ("a.ipynb", '{"metadata": {"askbook": false}, "cells": [{"cell_type": "markdown", "source": "Text."}]}'),
    ],
)
def test_a_page_opts_out(name, source):
    assert reasons(read({name: source})) == {name: "it opts out"}


@pytest.mark.parametrize(
    "secret",
    [
        '<div class="askbook-ignore"><p>42</p></div>',
        "<p data-askbook-ignore>42</p>",
        '<details class="solution"><summary>Solution</summary>42</details>',
        "<!-- askbook-ignore-start -->42<h2>42</h2><ul><li>42<!-- 42 --></ul>42<!-- askbook-ignore-end -->",
    ],
)
def test_an_element_opts_out(secret):
    assert of_html(f"<p>Before.</p>{secret}<p>After.</p>", ignore_selector=".solution") == ["Before.", "After."]


@pytest.mark.parametrize(
    "secret",
    [
        '<div className="askbook-ignore">\n\n42\n\n```\n42\n```\n\n</div>',
        "{/* askbook-ignore-start */}\n\n## 42\n\n- 42\n\n{/* askbook-ignore-end */}",
        "<Solution>\n\n42\n\n- 42\n\n</Solution>",
        "<Solution>42\n\n42</Solution>",
        '<details class="solution"><summary>Show</summary>\n\n42\n\n</details>',
        ":::solution\n42\n\n:::note\n42\n:::\n\n42\n:::",
        "??? solution\n    42",
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
def test_a_part_of_markdown_opts_out(secret, name):
    blocks = of_markdown(f"Before.\n\n{secret}\n\nAfter.", name, ignore_selector=".solution, .Solution")
    assert blocks == ["Before.", "After."]


def test_a_range_that_is_never_closed_runs_to_the_end():
    assert of_markdown("Before. <!-- askbook-ignore-start --> 42\n\n42") == ["Before."]


@pytest.mark.parametrize("setting", ["content_selector", "ignore_selector"])
def test_a_bad_selector_is_named(setting):
    with pytest.raises(SettingsError, match=f"ASKBOOK_{setting.upper()} is not a CSS selector"):
        read(PAGES, **{setting: "div[["})


def test_a_bad_base_url_is_named():
    with pytest.raises(SourceError, match=r"base URL 'book\.example'"):
        read(PAGES, "book.example")


def test_other_files_are_explained_and_assets_are_not():
    others = dict.fromkeys(("a.odt", "robots.txt", "_sources/a.txt", "askbook-questions.md", "a.png", "a.js"), "x")
    skipped = reasons(read({**PAGES, **others}))
    assert set(skipped) == {"a.odt", "robots.txt", "_sources/", "askbook-questions.md"}
    assert skipped["a.odt"].startswith(".odt is not read")


PROJECT = {"_toc.yml": "root: intro", "intro.md": markdown_page("Intro"), "handouts/units.txt": "Use metres."}


@pytest.mark.parametrize("include", ["*,*.txt", "*.md,handouts/", "*,handouts/units.txt"])
def test_include_lets_in_a_file_beside_a_project(include):
    book = read({**PROJECT, "handouts/hw1-solutions.txt": "Twelve."}, include=include)
    assert [page.url for page in book.pages] == ["/intro.html", "/handouts/units.txt"]


def test_a_file_beside_a_project_is_named_with_the_line_that_reads_it():
    assert reasons(read(PROJECT, include="*"))["handouts/units.txt"].endswith('include = ["*", "*.txt"]')


@pytest.mark.parametrize(("include", "others"), [("*.md", []), ("*,syllabus.md", ["syllabus.md"])])
def test_markdown_outside_a_project_needs_a_pattern_of_its_own(include, others):
    files = {"mkdocs.yml": "", **{f"{name}.md": markdown_page(name) for name in ("docs/a", "README", "syllabus")}}
    assert paths(read(files, include=include)) == ["docs/a.md", *others]


def test_data_files_neither_fail_a_publish_nor_join_a_built_site():
    site = {"a.html": '<div id="quarto-document-content"><h1>A</h1><p>Some text.', "x.csv": "a,b\n1,2", "y.csv": ""}
    book = read(site)
    assert (paths(book), [skip.failed for skip in book.skipped]) == (["a.html"], [False, False])
    assert paths(read(site, include="*,x.csv")) == ["a.html", "x.csv"]
