"""Notes in books that came in other ways, and under the commands."""

import re

import pytest
from click.testing import CliRunner

from askbook.cli.main import main
from askbook.editions.books import for_book
from askbook.editions.pointer import read_pointer
from askbook.publishing.pipeline import publish
from askbook.settings import load_settings
from askbook.wiring import Wiring
from tests.publishing.support import prose, write
from tests.reading.formats.pdf.pdfs import line, lines, pdf, picture
from tests.release.restore import RELEASES, restore_home
from tests.teaching.support import BOOK, CALCULATOR, FUSE, NOTE, POWER, Course


def test_a_rollback_keeps_new_notes_and_brings_back_no_withdrawn_one(course, tmp_path, monkeypatch):
    book = for_book(course.ports, "robots")
    publish(write(tmp_path / "book", BOOK), book)
    (wrong,) = course.act("notes/save", title="The room", text="The final is in the boathouse.")["notes"]
    publish(write(tmp_path / "book", BOOK | {"power.md": POWER.replace("3 A", "5 A")}), book)
    course.act("notes/withdraw", ids=[wrong["id"]])
    course.act("notes/save", **NOTE)

    monkeypatch.setattr("askbook.cli.rollback.wiring_and_stack", lambda stack: (course.ports, None))
    printed = CliRunner().invoke(main, ["rollback", "--book", "robots"], catch_exceptions=False).output
    notes = course.api.get("/read/notes-from-the-instructor", params={"book": "robots"}).text
    assert ("no radio" in notes, "boathouse" in notes) == (True, False)
    assert "3 A" in course.ask(FUSE)["answer"]
    pointer = read_pointer(book.state)
    assert pointer.paused
    assert pointer.live.id in printed


@pytest.mark.parametrize("settings", [{"locales": "fr"}])
def test_a_note_answers_the_readers_of_a_translation(course):
    site = "module.exports = {title: 'Robots', url: 'https://example.org', baseUrl: '/', i18n: {locales: ['en', 'fr']}}"
    french = "i18n/fr/docusaurus-plugin-content-docs/current/power.md"
    course.upload({"docusaurus.config.js": site, "docs/power.md": POWER, french: "# Puissance\n\nLe fusible saute."})
    course.act("notes/save", **NOTE)
    reading = {"book": "robots", "page_url": "https://example.org/fr/docs/power"}
    pages = course.api.get("/outline", params=reading).json()["pages"]
    assert [page["title"] for page in pages] == ["Puissance", "Notes from the instructor"]
    assert "no radio" in course.api.ask(CALCULATOR, **reading)["answer"]


def test_a_book_of_one_file_still_lists_its_chapters_beside_a_note(course):
    course.upload({"robots.md": f"# Robots\n\n## Chapter 1: Arms\n\n{prose(1)}\n\n## Chapter 2: Legs\n\n{prose(2)}"})
    course.act("notes/save", **NOTE)
    contents = course.api.get("/chat", params={"book": "robots"}).text
    assert ("Chapter 2: Legs" in contents, "Notes from the instructor" in contents) == (True, True)


def test_an_uploaded_pdf_keeps_its_print_and_figure_beside_a_note_until_it_is_closed(course):
    text = lines(["The follower rides on the cam and opens the valve once a turn."] * 2, 100)
    cams = pdf([[*text, picture(150, 150, 200, 100, "000000ff", 4), line("Figure 1: A cam.", 270)]])
    course.upload({"cams.pdf": cams, "power.md": POWER})
    course.act("notes/save", **NOTE)
    figure = re.search('<img src="([^"]+)', course.api.get("/read/cams.pdf?book=robots&text=1").text)[1]

    def statuses():
        return [course.api.get(url).status_code for url in (figure, "/read/cams.pdf?book=robots&sheet=1")]

    assert statuses() == [200, 200]
    course.choose("cams.pdf", "open", "2999-01-01T00:00:00Z")
    assert statuses() == [404, 404]


@pytest.mark.parametrize("release", RELEASES)
def test_an_edition_of_an_earlier_release_takes_a_note(release, home, serve, monkeypatch):
    monkeypatch.setattr("askbook.serving.live.POINTER_SECONDS", 0)
    restore_home(release, home)
    ports = Wiring(load_settings())
    course = Course(serve(ports, published=False), ports, "default")
    before = course.pages()
    assert not course.get("book").json()["editable"]
    assert course.get("report").json()["totals"]["questions"]
    assert course.act("notes/save", **NOTE)["notes_are_live"]
    assert course.pages() == {*before, "notes-from-the-instructor"}
    assert "no radio" in course.ask(CALCULATOR)["answer"]
