import subprocess
import sys

import pytest

from askbook.errors import EditionError
from askbook.models.book import Block
from askbook.reading.assembling.places import places_of
from askbook.reading.assembling.titles import titled
from askbook.reading.book import assemble, read_batch, read_book, survey
from askbook.reading.plan import Batch, ParsedPage, Plan
from askbook.reading.sources.files import MemoryFiles
from askbook.reading.sources.kinds import FORMATS, Format
from askbook.settings.reading import ReadingSettings
from tests.reading.books import as_bytes, html_page, markdown_page, paths, read, reasons

SETTINGS = ReadingSettings()


def leading_to(title, href):
    return html_page(title, head=f'<link rel="next" href="{href}">')


CHAIN = {
    "z/index.html": leading_to("Z", "/base/skipped"),
    "skipped.html": '<link rel="next" href="a.html"><h1>Only a title</h1>',
    "a.html": leading_to("A", "https://host.example/base/m.html#top"),
    "m.html": html_page("M"),
    "b.html": html_page("Orphan"),
}


def test_next_links_give_the_order_even_through_a_skipped_page():
    assert paths(read(CHAIN)) == ["z/index.html", "a.html", "m.html", "b.html"]


def test_a_menu_gives_the_order_and_the_numbers():
    menu = '<nav><ol><li><a href="z.html">1. Z</a><ol><li><a href="a.html">1.1. A</a></ol></ol></nav>'
    book = read({"a.html": menu + html_page("A"), "z.html": menu + html_page("Z")})
    assert [(page.title, page.place) for page in book.pages] == [
        ("Z", ("Chapter 1",)),
        ("A", ("Chapter 1", "Section 1.1")),
    ]


def test_names_give_the_order_when_nothing_else_does():
    names = ["index.md", "preface.md", "ch2.md", "ch10.md", "appendix-a.md"]
    assert paths(read({name: markdown_page(name) for name in reversed(names)})) == names


@pytest.mark.parametrize(
    ("trails", "places"),
    [
        (
            [["Module 1", "Chapter 1: A"], ["Module 2", "Chapter 1"]],
            [("Module 1", "Chapter 1"), ("Module 2", "Chapter 1")],
        ),
        ([["Part I", "Chapter 1"], ["Part II", "Chapter 2"]], [("Chapter 1",), ("Chapter 2",)]),
        ([["module-1-ros", "Topics"], ["Appendix B: Sums"]], [("Module 1",), ("Appendix B",)]),
        ([["22.1. A - Keywords", "Appendix A: Keywords"]], [("Appendix A",)]),
        ([["1 Arms"], ["2 Legs"]], [("Chapter 1",), ("Chapter 2",)]),
        (
            [["10 tips"], ["3.3 V logic"], ["Part of speech"], ["Chapters"], ["Module Index"], ["Unit Vectors"]],
            [()] * 6,
        ),
    ],
)
def test_places_hold_only_numbers_that_the_book_shows(trails, places):
    assert list(places_of({str(index): trail for index, trail in enumerate(trails)}).values()) == places


@pytest.mark.parametrize("suffix", ["md", "html"])
@pytest.mark.parametrize(
    ("current", "others", "setting"),
    [
        ("docs/setup", ["docs/1.0/setup", "docs/next/setup"], "versions"),
        ("v10/setup", ["v9/setup"], "versions"),
        ("en/stable/setup", ["en/3.1/setup", "en/latest/setup"], "versions"),
        ("docs/setup", ["fr/docs/setup", "zh-Hans/docs/setup"], "locales"),
        ("en/setup", ["de/setup"], "locales"),
        ("setup", ["setup.fr"], "locales"),
    ],
)
def test_only_the_current_version_and_default_locale_are_read(current, others, setting, suffix):
    def page(text):
        return f"# Setup\n\n{text}" if suffix == "md" else f"<h1>Setup</h1><p>{text}"

    files = {
        f"{current}.{suffix}": page("Use Jazzy."),
        **{f"{other}.{suffix}": page("Use Humble.") for other in others},
    }
    book = read(files)
    assert paths(book) == [f"{current}.{suffix}"]
    assert all(setting.upper() in reason for reason in reasons(book).values())
    assert len(read(files, **{setting: "*"}).pages) == len(files)


def test_a_banner_marks_another_version_whatever_its_folder():
    frame = '<meta name="docusaurus_version" content="{}">{}<div class="theme-doc-markdown"><h1>S</h1><p>{}</div>'
    old = frame.format("humble", '<div class="theme-doc-version-banner">Old</div>', "Humble.")
    book = read({"docs/a.html": frame.format("current", "", "Jazzy."), "docs/humble/b.html": old})
    assert reasons(book) == {"docs/humble/b.html": "version humble; see ASKBOOK_VERSIONS"}


def test_folders_that_only_look_like_versions_or_locales_are_kept():
    names = ["index", "1.1/index", "1.1/exercises", "1.2/index", "1.2/exercises", "it/index", "it/support", "v2/motor"]
    assert len(read({f"{name}.md": markdown_page(name) for name in names}).pages) == len(names)


def test_sources_beside_their_site_are_read_once():
    text = " ".join(f"Joint {chr(97 + number) * 2} turns freely." for number in range(20))
    book = read({"site/a.html": f"<h1>A</h1><p>{text}", "docs/a.md": f"# A\n\n{text}", "b.md": markdown_page("B")})
    assert reasons(book) == {"docs/a.md": "the book has its text in another format"}


def test_two_pages_may_say_the_same():
    assert paths(read({"a.md": markdown_page("Same"), "b.md": markdown_page("Same")})) == ["a.md", "b.md"]


def test_stored_batches_make_the_same_book():
    files = MemoryFiles(as_bytes({**CHAIN, "n.md": markdown_page("N"), "bad.pdf": "x", "askbook-questions.yaml": "-"}))
    plan = Plan.model_validate_json(survey(files, SETTINGS, "https://b.example").model_dump_json())
    stored = [read_batch(files, plan, at, at + 1, SETTINGS).model_dump_json() for at in range(len(plan.entries))]
    book = assemble(plan, [Batch.model_validate_json(batch) for batch in stored], SETTINGS)
    assert book == read_book(files, SETTINGS, "https://b.example")
    assert (len(book.pages), plan.questions) == (5, "askbook-questions.yaml")
    with pytest.raises(EditionError, match="newer askbook"):
        Plan.model_validate(plan.model_dump() | {"format": 99})


def test_of_several_question_files_the_gate_takes_the_one_that_eval_does():
    names = ("askbook-questions.bak", "askbook-questions.csv", "askbook-questions.yml", "a/askbook-questions.yaml")
    assert survey(MemoryFiles(dict.fromkeys(names, b"-")), SETTINGS).questions == "askbook-questions.yml"


def test_downloaded_files_go_by_their_urls():
    files = MemoryFiles(as_bytes({"a.php": html_page("A"), "b.html": b"\x89PNG\r\n\x1a\n\0", "c.html": b""}))
    book = read_book(files, SETTINGS, urls={name: f"https://b.example/x/{name[0]}" for name in files.sizes})
    assert [(page.path, page.url) for page in book.pages] == [("/x/a", "https://b.example/x/a")]
    assert [skip.path for skip in book.skipped if skip.failed] == ["/x/b", "/x/c"]


def test_a_translation_is_known_by_its_language_when_its_names_differ():
    pages = {"setup.html": "en", "fr/installation.html": "fr-FR"}
    book = read({path: f"<html lang={language}>{html_page(path)}" for path, language in pages.items()})
    assert reasons(book) == {"fr/installation.html": "locale fr; see ASKBOOK_LOCALES"}


def test_the_downloads_of_a_generated_site_are_read_only_on_request():
    files = {"a.html": '<div class="theme-doc-markdown"><h1>A</h1><p>Text.', "assets/files/data.txt": "Some data."}
    assert paths(read(files)) == ["a.html"]
    assert len(read(files, include="*.html,*.txt").pages) == 2


def test_assembling_needs_no_parser():
    parsers = {"chardet", "lxml", "yaml"}
    code = f"import askbook.reading.assembling.assembly, sys; print({parsers} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_loose_files_with_one_title_are_told_apart():
    book = read({f"{name}/sheet.md": f"# Rubric\n\nPoints for {name}." for name in ("hw1", "hw2")})
    assert [page.title for page in book.pages] == ["Rubric (hw1)", "Rubric (hw2)"]


def test_a_format_is_one_reader_and_one_line_in_the_table(monkeypatch):
    monkeypatch.setitem(FORMATS, "toy", Format((".toy",), f"{__name__}:read_toy"))
    book = read({"a.md": "# Cams\n\nThey lift.", "gears.toy": "They turn.", "hw1-solutions.toy": "Twelve."})
    assert [(page.title, page.url) for page in book.pages] == [("Cams", "/a"), ("Gears", "/gears.toy")]
    assert [skip.path for skip in book.skipped if skip.held_back] == ["hw1-solutions.toy"]


def read_toy(data, entry, _settings):
    title, blocks = titled([Block(kind="paragraph", text=data.decode())], entry.path)
    return ParsedPage(path=entry.path, format=entry.format, route=entry.source, title=title, blocks=blocks)
