"""Text that a style sheet hides."""

import pytest

from askbook.reading.formats.html.styles import MAX_CSS_BYTES
from tests.reading.books import of_html, of_markdown, read, texts

KEY = '<div class="solution">Twelve newtons.</div>'
DOCUSAURUS = '<div id="__docusaurus"><div class="theme-doc-markdown markdown"><h1>Gears</h1><p>They turn.</p>{}'


def read_site(link, body=KEY, page="docs/a/index.html", **files):
    book = read({page: f'<link rel="stylesheet" href="{link}">{DOCUSAURUS.format(body)}', **files})
    return texts(book.pages[0])[1:], {part.what: part.count for part in book.left_out}


@pytest.mark.parametrize("top", ["", "build/"])
@pytest.mark.parametrize("link", ["../../css/a.css?v=2", "/base/css/a.css", "https://book.example/base/css/a.css"])
def test_a_generated_site_is_checked_against_its_style_sheets(link, top):
    files = {f"{top}css/a.css": "@import url('own.css');", f"{top}css/own.css": ".markdown .solution{display:none}"}
    assert read_site(link, page=f"{top}docs/a/index.html", **files) == ([], {"hidden word": 2})


def test_markdown_is_checked_against_the_style_sheets_of_its_project():
    project = {"mkdocs.yml": "extra_css: [own.css]", "docs/own.css": ".md-typeset .solution { display: none }"}
    assert of_markdown("They turn.\n\n!!! solution\n    Twelve.", "docs/a.md", project) == ["They turn."]


def test_a_vitepress_theme_is_found_outside_the_folder_of_pages():
    project = {".vitepress/config.js": "srcDir: 'src'", ".vitepress/theme/own.css": ".solution { display: none }"}
    assert of_markdown(f"They turn.\n\n{KEY}", "src/a.md", project) == ["They turn."]


def test_a_sheet_on_another_host_is_taken_to_hide_a_key_unless_it_is_folded():
    link = "https://college.example/course.css"
    assert read_site(link) == ([], {"possibly hidden word": 2})
    assert read_site(link, f"<details>{KEY}</details>") == (["Twelve newtons."], {})
    assert read_site("https://fonts.googleapis.com/css?family=Lato") == (["Twelve newtons."], {})


def test_a_local_sheet_with_only_the_same_name_is_no_copy_of_one_on_another_host():
    files = {"css/style.css": "p { margin: 0 }"}
    assert read_site("https://college.example/shared/style.css", **files) == ([], {"possibly hidden word": 2})
    assert read_site("https://book.example/base/css/style.css", **files) == (["Twelve newtons."], {})


def test_a_sheet_that_is_too_large_to_read_is_taken_to_hide_a_key():
    assert read_site("/a.css", **{"a.css": " " * MAX_CSS_BYTES}) == ([], {"possibly hidden word": 2})


@pytest.mark.parametrize(
    ("css", "is_seen"),
    [
        (".solution { display: block } .solution { display: none }", False),
        (".solution { display: none } @media print { .solution { display: block } }", False),
        (".solution { display: none } .instructor .solution { display: block }", False),
        (".solution { display: none !important } .solution.open { display: block }", False),
        ("@media screen { main { .solution { visibility: hidden } } }", False),
        ("div.solution:not(#\\#) { display: none }", False),
        (":is(.solution, .answer) { display: none }", False),
        (".solution { display: block } :where(html, .page) div:is(.answer, .solution) { display: none }", False),
        (":is(.hint, .answer) { display: none }", True),
        (":is(.solution, .answer) { display: none } .solution.open { display: block }", True),
        (".solution { display: none } .solution { display: block }", True),
        (".solution { display: none } .solution.open { display: block }", True),
        (".solution { display: none } p:hover + .solution { display: block }", True),
        (".solution { opacity: 0; animation: appear 1s forwards }", True),
        ("@media (max-width: 600px) { .solution { display: none } }", True),
        (".solution::before { display: none }", True),
        (".no-js .solution, .closed .solution { display: none }", True),
    ],
)
def test_a_rule_hides_text_unless_another_can_show_it(css, is_seen):
    page = f'<style>{css}</style><div class="no-js closed"><p>They turn.</p>{KEY}</div>'
    assert of_html(page) == ["They turn.", *["Twelve newtons."] * is_seen]


def test_a_sentence_in_small_print_is_no_subscript():
    sentence = "This is a long sentence in small print."
    assert of_html(f"<p>H<sub>2</sub>O</p><p><sub>{sentence}</sub></p>") == ["H₂O", sentence]
