"""An LMS export gives what students can see, in the order and from the dates that the LMS has."""

import json
from datetime import UTC, datetime

import pytest

from askbook.editions.files import load_outline
from askbook.editions.pointer import read_pointer
from askbook.errors import PublishRefused, SourceError
from askbook.preview.book import Preview
from askbook.publishing.inspection import inspect
from askbook.publishing.pipeline import publish
from askbook.reading.book import read_book, survey
from askbook.reading.sources.files import MemoryFiles, open_files, zip_files
from askbook.settings import load_settings
from tests.publishing.support import make_ports, write
from tests.reading.cartridges import Export, tags

SECRET = "The answer is a zebra."
LATER, EARLIER = "2999-03-01T07:00:00", "2001-03-01T07:00:00"
LINK = '<a href="%24IMS-CC-FILEBASE%24/x.txt?canvas_download=1">the handout</a>'


@pytest.fixture
def export():
    export = Export()
    export.page("welcome", "Robots have joints.")
    return export


def read(export, **settings):
    settings = load_settings(**settings)
    return read_book(zip_files(export.zipped(), settings), settings)


def text_of(book):
    return "\n".join(block.text for page in book.pages for block in page.blocks)


def opening_dates(export, tmp_path):
    ports = make_ports()
    publish(export.save(tmp_path / "course.imscc"), ports)
    return {page.path: page.opens_at for page in load_outline(ports.blobs, read_pointer(ports.state).live).pages}


def role(name):
    return tags(metadata=tags(intendedEndUserRole=tags(value=name)))


def without_tab(export, tab):
    tabs = tags(tab_configuration=json.dumps([{"id": tab, "hidden": True}]))
    export.files["course_settings/course_settings.xml"] = tags(course=tabs)


def in_folder(export, **rules):
    export.file("x", SECRET, "Week 9/more/")
    export.rules.append(f'<folder path="Week 9">{tags(**rules)}</folder>')


def with_attachment(export, who):
    inside = tags(title="Essay", text="Write.") + f'<attachments><attachment href="x.txt" role="{who}"/></attachments>'
    export.resource("a", "assignment_xmlv1p0", {"a/a.xml": tags(assignment=inside), "a/x.txt": SECRET})


HIDDEN = {
    "page": lambda e: e.page("x", SECRET, workflow_state="unpublished"),
    "unknown state": lambda e: e.page("x", SECRET, workflow_state="duplicating"),
    "unreadable date": lambda e: e.page("x", SECRET, unlock_at="soon"),
    "assignment": lambda e: e.assignment("x", SECRET, workflow_state="unpublished"),
    "some students": lambda e: e.assignment("x", SECRET, only_visible_to_overrides="true"),
    "discussion": lambda e: e.topic("x", SECRET, workflow_state="unpublished"),
    "quiz": lambda e: e.quiz("x", SECRET, "Why?", available="false"),
    "question": lambda e: e.quiz("x", "Ten minutes.", SECRET, available="true"),
    "module": lambda e: (e.page("x", SECRET), e.module("M", ["x"], workflow_state="unpublished")),
    "module item": lambda e: (e.file("x", SECRET), e.module("M", ["x"], item_state="unpublished")),
    "hidden file": lambda e: e.file("x", SECRET, hidden="true"),
    "locked file": lambda e: e.file("x", SECRET, locked="1"),
    "expired file": lambda e: e.file("x", SECRET, lock_at=EARLIER),
    "hidden folder": lambda e: in_folder(e, hidden="true"),
    "locked folder": lambda e: in_folder(e, locked="true"),
    "role": lambda e: e.resource("x", "webcontent", {"x.txt": SECRET}, role("Instructor")),
    "attachment": lambda e: with_attachment(e, "Instructor"),
    "files tab": lambda e: (e.file("x", SECRET), without_tab(e, 11)),
    "pages tab": lambda e: (e.page("x", SECRET), e.module("M", ["welcome"]), without_tab(e, 2)),
    "file of a draft": lambda e: (e.file("x", SECRET), e.page("y", LINK, workflow_state="unpublished")),
    "file of a question": lambda e: (e.file("x", SECRET), e.quiz("y", "Ten minutes.", LINK)),
    "key in no module": lambda e: e.file("hw1-solutions", SECRET),
    "key behind other work": lambda e: (
        e.file("hw1-solutions", SECRET),
        e.module("M", ["welcome", "hw1-solutions"], require_sequential_progress="true"),
    ),
}


@pytest.mark.parametrize("add", HIDDEN.values(), ids=HIDDEN)
def test_what_students_cannot_see_is_left_out_and_listed(export, add):
    add(export)
    book = read(export)
    assert "Robots have joints." in text_of(book)
    assert "zebra" not in text_of(book)
    assert any(skip.held_back for skip in book.skipped)


SHOWN = {
    "one open module of two": lambda e: (
        e.page("x", SECRET),
        e.module("M", ["x"], workflow_state="unpublished"),
        e.module("N", ["x"]),
    ),
    "closed assignment": lambda e: e.assignment("midterm exam", SECRET, lock_at=EARLIER),
    "locked discussion": lambda e: e.topic("x", SECRET, locked="true"),
    "role": lambda e: e.resource("x", "webcontent", {"x.txt": SECRET}, role("Learner")),
    "attachment": lambda e: with_attachment(e, "Learner"),
    "linked file": lambda e: (e.file("x", SECRET), e.page("y", f"Please read {LINK} first."), without_tab(e, 11)),
    "key in a module": lambda e: (e.file("hw1-solutions", SECRET), e.module("M", ["hw1-solutions"])),
    "syllabus": lambda e: e.resource("s", "associatedcontent/x", {"course_settings/syllabus.html": tags(p=SECRET)}),
}


@pytest.mark.parametrize("add", SHOWN.values(), ids=SHOWN)
def test_what_students_can_see_is_read(export, add):
    add(export)
    assert SECRET in text_of(read(export))


def test_modules_give_the_order_and_the_places(export):
    export.page("arms", "Arms reach.")
    export.file("legs", "Legs walk.")
    export.module("Week 2", ["arms"], position=2)
    export.module("Week 1", ["welcome", "legs"], position=1)
    found = [(page.title, page.place) for page in read(export).pages]
    assert found == [("Welcome", ("Week 1",)), ("Legs", ("Week 1",)), ("Arms", ("Week 2",))]


def test_without_canvas_the_manifest_gives_the_order_and_hides():
    export = Export()
    for name in "abc":
        export.resource(name, "webcontent", {f"{name}%20.html": ""})
        export.files[f"{name} .html"] = export.files.pop(f"{name}%20.html") + f"<p>This is {name}.</p>"
    items = '<item identifierref="c"/><item identifierref="a"/><item isvisible="False"><item identifierref="b"/></item>'
    export.organization = tags(organization=items)
    assert [page.path for page in read(export).pages] == ["c .html", "a .html"]


def test_a_page_waits_for_its_own_date_its_modules_and_what_links_to_it(export, tmp_path):
    export.assignment("essay", f"Write about {LINK} in your own words.", unlock_at=LATER)
    export.file("x", "Gears mesh.")
    export.page("arms", "Arms reach.", unlock_at=EARLIER)
    export.page("legs", "Legs walk.")
    export.topic("news", "Class is off.", workflow_state="post_delayed", delayed_post_at=LATER, type="announcement")
    export.module("One", ["arms"], unlock_at=LATER, locked="true")
    export.module("Two", ["legs"], prerequisites=tags(prerequisite=tags(identifierref="One")))
    dates = opening_dates(export, tmp_path)
    assert dates.pop("wiki_content/welcome.html") is None
    assert list(dates.values()) == [datetime(2999, 3, 1, 7, tzinfo=UTC)] * 5


@pytest.mark.parametrize("before", [{"unlock_at": LATER}, {"workflow_state": "unpublished"}])
def test_a_later_export_that_shows_more_needs_reveal(tmp_path, before):
    def saved(**facts):
        export = Export()
        export.page("welcome", "Robots have joints.")
        export.page("x", SECRET)
        export.module("M", ["x"], **facts)
        return export.save(tmp_path / "course.imscc")

    ports = make_ports()
    publish(saved(**before), ports)
    with pytest.raises(PublishRefused, match=r"(?s)wiki_content/x\.html.*--reveal"):
        publish(saved(), ports)
    assert publish(saved(), ports, reveal=True).pages == 2


def test_a_due_date_is_in_the_books_time_zone(export, tmp_path):
    export.assignment("essay", "", due_at="2027-02-06T06:59:59")
    source, config = export.save(tmp_path / "course.imscc"), tmp_path / "book.toml"
    config.write_text('timezone = "America/Denver"')
    local, plain = (inspect(source, make_ports(), config=one).book for one in (config, None))
    assert "Essay is due on Friday, February 5, 2027 at 23:59 MST." in text_of(local)
    assert "Saturday, February 6, 2027 at 06:59 UTC" in text_of(plain)
    assert (len(local.warnings), len(plain.warnings)) == (0, 1)


def test_links_and_equations_are_kept(export):
    equation = '<img class="equation_image" src="https://lms.test/e" data-equation-content="x^2&lt;y" alt="LaTeX">'
    export.assignment("essay", f'Show that {equation}, as <a href="$WIKI_REFERENCE$/pages/welcome">we</a> did.')
    essay = read(export).pages[0]
    assert essay.links == ("wiki_content/welcome.html",)
    assert essay.blocks[-1].text == "Show that $x^2<y$, as we did."


def test_a_renamed_or_unpacked_export_is_the_same_book_and_a_nested_one_is_not_read(export, tmp_path):
    export.page("x", SECRET, workflow_state="unpublished")
    sources = [export.save(tmp_path / name) for name in ("a.IMSCC", "a.zip")]
    sources.append(str(write(tmp_path / "course" / "export", export.contents())))
    first, *others = (inspect(source, make_ports()).book for source in sources)
    assert others == [first, first]
    (tmp_path / "course" / "notes.md").write_text("Legs walk.")
    assert [page.path for page in inspect(str(tmp_path / "course"), make_ports()).book.pages] == ["notes.md"]


def test_the_preview_serves_no_file_of_an_export_as_it_is(export):
    export.resource("x", "webcontent", {"web_resources/answers.py": SECRET})
    export.module("M", ["x"], unlock_at=LATER)
    files = zip_files(export.zipped(), load_settings())
    preview = Preview(files, load_settings())
    assert [preview.reply(f"/{path}") for path in files.sizes if not path.endswith(".html")] == [None, None]


def test_joined_exports_keep_their_dates(tmp_path):
    joined = {}
    for name in ("arms", "legs"):
        export = Export()
        export.page(name, f"The {name} move.", unlock_at=LATER)
        files = zip_files(export.zipped(), load_settings())
        joined |= {f"course/{path}": files.read(path) for path in files.sizes}
    assert [item.opens_at.year for item in survey(MemoryFiles(joined), load_settings()).course.values()] == [2999] * 2


def test_a_moodle_backup_is_refused_by_its_name_or_its_contents(tmp_path):
    (tmp_path / "course.mbz").write_bytes(b"\x1f\x8b")
    for source in (tmp_path / "course.mbz", write(tmp_path / "unpacked", {"moodle_backup.xml": "<x/>"})):
        with pytest.raises(SourceError, match=r"Moodle backup.*give the \.imscc"):
            open_files(source, load_settings())


@pytest.mark.parametrize(
    ("modules", "cause"),
    [
        ("<modules><module>", "damaged at line 1"),
        ('<!DOCTYPE m [<!ENTITY e SYSTEM "note.txt">]><modules>&e;</modules>', "entities"),
        ('<!DOCTYPE m [<!ENTITY e "a">]><modules id="&e;"/>', "entities"),
    ],
)
def test_an_export_whose_modules_cannot_be_read_is_refused(export, modules, cause):
    export.files["course_settings/module_meta.xml"] = modules
    with pytest.raises(SourceError, match=rf"module_meta\.xml .*{cause}"):
        read(export)


def test_an_item_whose_settings_are_missing_fails_alone(export):
    export.assignment("x", SECRET)
    del export.files["x/assignment_settings.xml"]
    book = read(export)
    assert ([page.title for page in book.pages], [skip.failed for skip in book.skipped]) == (["Welcome"], [True])


def test_an_export_has_the_limits_of_a_zip(export):
    with pytest.raises(SourceError, match="ASKBOOK_MAX_ZIP_ENTRIES"):
        read(export, max_zip_entries=2)


def test_real_exports_give_what_is_expected(shared):
    folder, settings = shared / "courses" / "cartridges", load_settings()
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        text = text_of(read_book(open_files(folder / name, settings), settings))
        assert [phrase for phrase in expected["visible"] if phrase not in text] == []
        assert [
            phrase for phrase in expected["hidden"] + expected.get("in_unpublished_module", []) if phrase in text
        ] == []
        for title, due in expected.get("due_at", {}).items():
            assert f"{title} is due on {datetime.fromisoformat(due):%A, %B %d, %Y at %H:%M} UTC" in text


def test_a_hidden_picture_is_there_only_for_a_page_that_shows_it(export):
    for name, rule in {"shown": "hidden", "unused": "hidden", "locked": "locked"}.items():
        export.resource(name, "webcontent", {f"web_resources/{name}.png": "picture"})
        export.rules.append(f'<file identifier="{name}">{tags(**{rule: "true"})}</file>')
    export.page("arms", 'An arm: <img src="$IMS-CC-FILEBASE$/shown.png"><img src="$IMS-CC-FILEBASE$/locked.png">')
    files = zip_files(export.zipped(), load_settings())
    assert [path for path in files.sizes if path.endswith(".png")] == ["web_resources/shown.png"]
    assert b'src="../web_resources/shown.png"' in files.read("wiki_content/arms.html")
