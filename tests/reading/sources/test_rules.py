import pytest

from askbook.models.book import Rules
from askbook.reading.book import read_book
from askbook.reading.sources.files import MemoryFiles
from askbook.settings.reading import ReadingSettings
from tests.reading.books import as_bytes, html_page, markdown_page, read

BOOK = {
    "a.html": html_page("A", "<p class=solution>It is 42.</p>") + "<aside>Marking notes.</aside>",
    "b.md": markdown_page("B"),
    "later/cams.md": markdown_page("Cams"),
}


def revealed(former, **settings):
    book = read_book(MemoryFiles(as_bytes(BOOK)), ReadingSettings(**settings), former=Rules(**former))
    return [(found.rule.setting, found.path) for found in book.revealed]


@pytest.mark.parametrize(
    ("former", "settings", "expected"),
    [
        ({"exclude": ("later/",)}, {}, [("exclude", "later/cams.md")]),
        ({"exclude": ("later/",)}, {"exclude": "cams.md"}, []),
        ({"exclude": ("gone/",)}, {}, []),
        ({"include": ("/a.html", "/b.md")}, {}, [("include", "later/cams.md")]),
        ({"ignore_selector": ".solution"}, {}, [("ignore_selector", "a.html")]),
        ({"ignore_selector": ".solution"}, {"ignore_selector": "p.solution"}, []),
        ({"content_selector": "main"}, {"content_selector": "body"}, [("content_selector", "a.html")]),
        ({}, {"ignore_selector": ".solution", "exclude": "later/"}, []),
    ],
)
def test_text_that_a_former_rule_left_out_is_reported(former, settings, expected):
    assert revealed(former, **settings) == expected


def test_rules_that_match_nothing_are_reported():
    book = read(BOOK, exclude="later/,exam/", ignore_selector=".solutions", content_selector="main", locales="fr")
    assert {rule.value for rule in book.unmatched} == {"exam/", ".solutions", "fr"}
