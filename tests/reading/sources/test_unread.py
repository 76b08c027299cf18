import pytest

from askbook.errors import SourceError
from askbook.publishing.pipeline import publish
from askbook.reading.summary import reading_summary
from tests.publishing.support import make_ports
from tests.reading.books import markdown_page, paths, read, reasons

PROSE = "A robot senses the world and acts on it. " * 50


@pytest.mark.parametrize(
    ("chapters", "expected"),
    [
        ({"doc/conf.py": "x", "doc/a.rst": PROSE}, r"reStructuredText.*`sphinx-build -b html doc html`"),
        ({"book.asc": "include::ch/a.asc[]", "ch/a.asc": PROSE}, r"AsciiDoc.*`asciidoctor -D html book\.asc`"),
        ({"a.tex": PROSE, "main.tex": "\\documentclass{book}"}, r"LaTeX.*`make4ht -d html main\.tex"),
    ],
)
@pytest.mark.parametrize("beside", [{}, {"README.md": "# Book\n\n" + PROSE * 3}, {"words.txt": "robot\n" * 9000}])
def test_a_book_in_an_unread_markup_is_refused_with_its_build_command(chapters, expected, beside):
    with pytest.raises(SourceError, match=expected):
        read(chapters | beside)


def test_the_figures_of_a_latex_book_are_not_the_book():
    with pytest.raises(SourceError, match="LaTeX"):
        read({"main.tex": PROSE + "\n\\includegraphics{figs/arm}", "figs/arm.pdf": "%PDF-" + "x" * 90_000})


def test_a_few_such_files_in_a_book_give_a_warning():
    book = read({"a.md": f"# A\n\n{PROSE}", "b.md": f"# B\n\n{PROSE}.", "figure.tex": "\\draw (0,0);"})
    assert paths(book) == ["a.md", "b.md"]
    assert "LaTeX is not read (figure.tex)" in book.warnings[0]


def test_excluded_sources_are_not_the_book():
    assert read({"a.md": markdown_page("A"), "old/a.rst": PROSE}, exclude="old/").warnings == ()


def test_every_other_file_of_text_is_listed():
    others = ("notes.org", "lesson.wiki", "data.xls", "NOTES", "run.py", "book.xml")
    assert set(reasons(read({"a.md": markdown_page("A"), **dict.fromkeys(others, "Text.")}))) == set(others)


def test_font_licences_are_not_pages():
    licences = dict.fromkeys(("fonts/OPEN-SANS-LICENSE.txt", "fonts/SOURCE-CODE-PRO-LICENSE-1a2b3c4d.txt"), PROSE)
    assert paths(read({"a.md": markdown_page("A"), **licences})) == ["a.md"]


def test_a_publish_reports_what_it_did_not_read(tmp_path):
    files = {"a.md": "# A\n\nGears turn.\n\n???\nWhisper.", "hw1-key.md": markdown_page("B"), "old.odt": "x"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = publish(str(tmp_path), make_ports())
    summary = "\n".join(reading_summary(report.skipped, report.left_out))
    assert all(line in summary for line in ("old.odt: .odt is not", "speaker note × 1: a.md", "hw1-key.md: its path"))
