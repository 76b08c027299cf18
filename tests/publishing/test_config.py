from datetime import UTC, datetime

import pytest

from askbook.editions import stored
from askbook.editions.files import load_config
from askbook.editions.pointer import change_pointer
from askbook.errors import PublishRefused, SettingsError
from askbook.models.book import Skipped
from askbook.models.config import ConfigFile
from askbook.models.editions import omissions_key
from askbook.publishing.config_file import parse_config
from askbook.publishing.history import Notes
from askbook.publishing.inspection import inspect
from askbook.publishing.pipeline import publish
from askbook.publishing.rebuild import rollback
from askbook.publishing.run import Job
from tests.publishing.support import chunks_of, live_outline, live_text, make_ports, pointer, prose, serving, write

pytestmark = pytest.mark.usefixtures("memory_index")

FILES = {
    "intro.md": f"# Intro\n\n{prose(1)}",
    "exercises/one.md": f"# Exercise\n\n{prose(2)}",
    "module-3/arms.md": f"# Arms\n\n{prose(3)}",
    "quiz.html": f"<main><h1>Quiz</h1><p>{prose(4)}</p><p class='key'>The password is swordfish.</p></main>",
    "staff/plans.md": "# Plans\n\nThe door code is 42.",
}
RELEASE = '[[release]]\npages = ["module-3/"]\nfrom = 2999-02-01T09:00:00Z\n'
TOML = f"""title = "Robots"
exclude = ["staff/"]
hints_only = ["exercises/"]
instructions = "Say 'joint', not 'axis'."
starters = ["What is a robot?"]

{RELEASE}"""


def with_config(book, text, files=FILES):
    return write(book, files | {"askbook.toml": text})


def parsed(text):
    return parse_config(ConfigFile(name="askbook.toml", text=text)).config


def test_the_edition_keeps_the_settings_and_the_outline_has_their_effect(ports, book):
    report = publish(with_config(book, TOML), ports)

    live, outline = pointer(ports).live, live_outline(ports)
    assert (report.warnings, live.title) == ((), "Robots")
    assert load_config(ports.blobs, live) == parsed(TOML)
    assert "42" not in live_text(ports)
    assert [path for path, page in outline.items() if page.hints_only] == ["exercises/one.md"]
    dates = {path: page.opens_at for path, page in outline.items() if page.opens_at}
    assert dates == {"module-3/arms.md": datetime(2999, 2, 1, 9, tzinfo=UTC)}
    assert [page.path for page in inspect(str(book), ports).book.pages] == list(outline)


def test_a_change_of_settings_alone_is_a_new_edition(ports, book):
    publish(with_config(book, TOML), ports)

    report = publish(with_config(book, TOML.replace("2999", "2998")), ports)

    assert (report.status, report.embedded) == ("published", 0)
    assert live_outline(ports)["module-3/arms.md"].opens_at.year == 2998


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_is_the_same(ports, book, encoding):
    publish(with_config(book, TOML), ports)

    assert publish(with_config(book, TOML.replace("\n", "\r\n").encode(encoding)), ports).status == "unchanged"


def test_a_given_file_replaces_the_source_s_and_a_variable_adds_to_what_it_hides(book, tmp_path):
    (tmp_path / "mine.toml").write_text('title = "Mine"\nexclude = "intro.md"\nlanguage = "es"')
    ports = make_ports(exclude="staff/", language="en")

    report = publish(with_config(book, TOML), ports, config=tmp_path / "mine.toml")

    assert (pointer(ports).live.title, report.pages) == ("Mine", 3)
    assert report.warnings == ("ASKBOOK_LANGUAGE overrides `language` in mine.toml.",)
    assert load_config(ports.blobs, pointer(ports).live).exclude == ("staff/", "intro.md")
    with pytest.raises(SettingsError, match=r"gone\.toml cannot be opened"):
        publish(book, ports, config=tmp_path / "gone.toml")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('title = "A"\n# exclud = 1\nexclud = ["a"]', 3, "Did you mean `exclude`?"),
        ('\n[book]\ntitle = "A"', 2, "no key `book`"),
        ('title = "A"\nexclude = [“a”]', 2, "straight quotes"),
        ('exclude = ["keys\\solutions"]', 1, "with /"),
        ('title = "A"\nexclude = ["a",\n', 2, "not valid TOML"),
        ("exclude = [1]", 1, "a list of texts"),
        ('multilingual = "yes"', 1, "true or false"),
        ('language = "Spanish"', 1, "language's code"),
        ('\nignore_selector = "p["', 2, "CSS selector"),
        ('exclude = [\n"a",\n"!",\n]', 3, "valid pattern"),
        (RELEASE + 'exclude = ["a"]', 4, "before the first [[release]]"),
        (RELEASE + RELEASE.replace("from", "form"), 6, "Did you mean `from`?"),
        (RELEASE + '[[release]]\npages = ["a"]', 4, "needs `from`"),
        (RELEASE + RELEASE.replace("Z", ""), 6, "time zone"),
        (RELEASE.replace("2999-02-01T09:00:00Z", '"1 February"'), 3, "a date or a time"),
        (RELEASE.replace("T09:00:00Z", ""), 3, 'timezone = "America/Denver"'),
        ('timezone = "Denver"', 1, "Did you mean 'America/Denver'?"),
        ('timezone = "../../etc/passwd"', 1, "not a time zone"),
        ('speaker_notes = "yes"', 1, "true or false"),
        ('contact = "javascript:alert(1)"', 1, "https:"),
        ('exclude = ["keys\\bank"]', 1, "with /"),
        (f'exclude = ["{"*a" * 30}"]', 1, "wildcards"),
        (f'ignore_selector = "{":not(" * 150}a{")" * 150}"', 1, "CSS selector"),
        (f"title = {'9' * 5000}", 1, "not valid TOML"),
        (f"starters = {['a'] * 21}", 1, "at most 20"),
        (f'instructions = "{"x" * 2001}"', 1, "at most 2,000"),
    ],
)
def test_a_fault_is_reported_with_its_line(text, line, words):
    with pytest.raises(SettingsError) as error:
        parsed(text)

    assert str(error.value).startswith(f"askbook.toml, line {line}: ")
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("value", "utc"),
    [
        ("2027-02-01", "2027-02-01T08:00"),
        ('"2027-07-01"', "2027-07-01T07:00"),
        ("2027-02-01T09:00:00", "2027-02-01T17:00"),
        ("2027-02-01T09:00:00-05:00", "2027-02-01T14:00"),
        ("9999-12-31T23:59:59", "9999-12-29T00:00"),
        ("0001-01-01T00:00:00+23:59", "1970-01-01T00:00"),
    ],
)
def test_a_date_with_no_zone_is_in_the_book_s(value, utc):
    (release,) = parsed(f'timezone = "america/los angeles"\n[[release]]\npages = "a/"\nfrom = {value}').release

    assert release.opens_at == datetime.fromisoformat(f"{utc}Z")


def test_no_break_spaces_count_as_spaces_except_in_quotes():
    config = parsed('\u200btitle\xa0=\xa0"A\xa0B"\xa0# it\'s\n\xa0exclude =\u202f[\xa0\'a\',\u3000"b"]\n')

    assert (config.title, config.exclude) == ("A\xa0B", ("a", "b"))


def test_a_wrong_file_changes_nothing_even_with_force(ports, book):
    with pytest.raises(SettingsError, match="line 1"):
        publish(with_config(book, 'exclud = ["staff/"]'), ports, force=True)

    assert pointer(ports) is None


def test_a_rule_that_hides_nothing_stops_the_publish_and_names_the_nearest_path(book):
    text = 'exclude = [\n  "intro.md",\n  "stafff/",\n]\nhints_only = ["exercise/"]\n' + RELEASE.replace("3/", "4/")
    ports = make_ports(ignore_selector=".nothing")

    with pytest.raises(PublishRefused) as error:
        publish(with_config(book, text), ports, force=True, reveal=True)

    assert pointer(ports).live is None
    assert sorted(line.partition(" Correct")[0] for line in str(error.value).split("\n")[:-1]) == [
        "ASKBOOK_IGNORE_SELECTOR: '.nothing' in `ignore_selector` matches nothing in the book.",
        "askbook.toml, line 3: 'stafff/' in `exclude` matches nothing in the book. The nearest path is 'staff/'.",
        "askbook.toml, line 5: 'exercise/' in `hints_only` matches nothing in the book. "
        "The nearest path is 'exercises/'.",
        "askbook.toml, line 7: 'module-4/' in `release` matches nothing in the book. The nearest path is 'module-3/'.",
    ]


def test_a_rule_may_be_marked_as_for_files_still_to_come(ports, book):
    text = 'to_come = ["marking/", "module-4/"]\nexclude = ["marking/", ".git/"]\n' + RELEASE.replace("3/", "4/")
    assert publish(with_config(book, text), ports).warnings == ()

    publish(with_config(book, text, FILES | {"module-4/legs.md": f"# Legs\n\n{prose(5)}"}), ports)

    assert live_outline(ports)["module-4/legs.md"].opens_at


@pytest.mark.parametrize("name", ["exercises/askbook.toml", "askbook.toml.txt", "../askbook.toml"])
def test_a_misplaced_file_stops_the_publish(ports, book, name):
    with pytest.raises((PublishRefused, SettingsError), match="--config"):
        publish(write(book, FILES | {name: TOML}), ports)

    assert publish(book, ports, config=book / name).status == "published"


@pytest.mark.parametrize("as_variable", [False, True])
@pytest.mark.parametrize(
    ("setting", "value", "page"),
    [
        ("exclude", "staff/", "staff/plans.md"),
        ("include", "intro.md", "staff/plans.md"),
        ("ignore_selector", ".key", "quiz.html"),
    ],
)
def test_a_rule_that_goes_missing_reveals_nothing_without_reveal(ports, book, as_variable, setting, value, page):
    if as_variable:
        publish(write(book, FILES), make_ports(**{setting: value}))
    else:
        publish(with_config(book, f'{setting} = "{value}"'), ports)
    before = live_text(ports)

    for force in (False, True):
        with pytest.raises(PublishRefused, match=rf"(?s)`{setting}` = '{value}'.*{page}.*--reveal"):
            publish(write(book, FILES), ports, force=force)

    assert live_text(ports) == before
    assert page in publish(book, ports, reveal=True).warnings[0]
    assert live_text(ports) != before
    assert publish(book, ports).status == "unchanged"


def test_a_rule_may_be_reworded_or_leave_with_its_pages(ports, book):
    publish(with_config(book, 'exclude = ["staff/"]'), ports)

    assert publish(with_config(book, 'exclude = ["plans.md"]'), ports).status == "published"
    assert publish(write(book, {k: v for k, v in FILES.items() if "plans" not in k}), ports).status == "published"


def test_what_a_format_1_edition_excluded_stays_hidden(ports, book):
    run = publish(write(book, FILES), make_ports(exclude="staff/")).run
    change_pointer(ports.state, lambda old: old.model_copy(update={"live": old.live.model_copy(update={"format": 1})}))
    notes = Notes(skipped=[Skipped(path="staff/plans.md", reason="it matches ASKBOOK_EXCLUDE")])
    ports.blobs.delete([omissions_key(run)])
    stored.save(ports.blobs, f"runs/{run}/notes.json.gz", [notes])

    with pytest.raises(PublishRefused, match=r"(?s)reveal:.*staff/plans\.md"):
        publish(book, ports)


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize(
    ("rule", "later", "words"),
    [
        (RELEASE, "", "release date"),
        (RELEASE, RELEASE.replace("2999", "2001").replace("module-3/", "arms.md"), "release date"),
        ('hints_only = ["module-3/"]', "", "hints_only"),
        ('exclude = ["module-3/"]', "", "exclude"),
    ],
)
def test_a_page_cannot_lose_its_rule_even_with_its_name(ports, book, rule, later, words, renamed):
    publish(with_config(book, rule), ports)
    moved = {path.replace("module-3", "unit-3"): text for path, text in FILES.items()}

    with pytest.raises(PublishRefused, match=rf"(?s){words}.*3/arms\.md.*--reveal"):
        publish(with_config(book, later, moved if renamed else FILES), ports, force=True)


def test_a_past_release_may_be_deleted(ports, book):
    publish(with_config(book, RELEASE.replace("2999", "2001")), ports)

    assert publish(write(book, FILES), ports).warnings == ()


@pytest.mark.parametrize(
    "rule", [RELEASE, 'hints_only = ["module-3/"]', 'exclude = ["module-3/"]', 'ignore_selector = ".key"']
)
def test_a_rollback_to_before_a_rule_needs_reveal(ports, book, rule):
    first = publish(write(book, FILES), ports)
    publish(with_config(book, rule), ports)

    with pytest.raises(PublishRefused, match=r"(?s)(arms\.md|quiz\.html).*--reveal"):
        rollback(Job(ports))

    assert rollback(Job(ports), reveal=True).live.id == first.edition
    assert publish(write(book, FILES), ports).status == "unchanged"


@pytest.mark.parametrize(
    "mark", ["---\naskbook: false\n---\n{}", "# Plans\n\nNone.\n\n<!-- askbook-ignore-start -->\n\n{}"]
)
def test_a_rollback_to_before_a_page_opted_out_needs_reveal(ports, book, mark):
    publish(write(book, FILES), ports)
    publish(write(book, FILES | {"staff/plans.md": mark.format(FILES["staff/plans.md"])}), ports)

    with pytest.raises(PublishRefused, match=r"staff/plans\.md"):
        rollback(Job(ports))


def test_speaker_notes_and_held_back_files_are_let_in_with_reveal(ports, book):
    files = FILES | {
        "deck.md": f"---\nmarp: true\n---\n# Deck\n\n{prose(6)}\n\n<!-- Do not tell them yet. -->\n",
        "hw1_solutions.md": "# Homework 1 solutions\n\nThe torque is nine.",
    }
    publish(write(book, files), ports)

    for rule, text in (("speaker_notes = true", "tell them"), ('include = ["*", "hw1_solutions.md"]', "is nine")):
        assert text not in live_text(ports)
        with pytest.raises(PublishRefused, match="--reveal"):
            publish(with_config(book, rule, files), ports)
        publish(book, ports, reveal=True)
        assert text in live_text(ports)


def test_a_rollback_may_bring_back_a_deleted_page(ports, book):
    first = publish(with_config(book, TOML), ports)
    publish(with_config(book, TOML, {path: text for path, text in FILES.items() if path != "intro.md"}), ports)

    assert rollback(Job(ports)).live.id == first.edition


def test_versions_are_in_the_outline_and_labels_and_share_a_release_date(ports, book):
    files = {
        f"{top}/{name}.md": f"# {name.title()}\n\n{prose(top + name)}"
        for top in ("docs", "versioned_docs/version-1.0")
        for name in ("setup", "later")
    }
    files |= {"docusaurus.config.js": "module.exports = {};", "versions.json": '["1.0"]'}
    text = 'versions = ["*"]\n' + RELEASE.replace("module-3/", "docs/later.md")

    publish(with_config(book, text, files), ports)

    found = [(page.title, page.version, bool(page.opens_at)) for page in live_outline(ports).values()]
    assert sorted(found) == [
        ("Later", "", True),
        ("Later", "next", True),
        ("Setup", "", False),
        ("Setup", "next", False),
    ]
    labels = {chunk.label for chunk in chunks_of(ports, pointer(ports).live) if chunk.title == "Setup"}
    assert labels == {"Source: Setup", "Source: Setup (version next)"}


def test_a_crawled_site_s_own_file_applies(ports, book):
    links = "<a href='unit/a.html'>a</a> <a href='keys/b.html'>b</a>"
    files = {
        f"course/{path}": f"<main><h1>{path}</h1><p>{prose(path)}</p>{links * (path == 'index.html')}</main>"
        for path in ("index.html", "unit/a.html", "keys/b.html")
    }
    files["course/askbook.toml"] = 'exclude = ["/keys/"]\n' + RELEASE.replace("module-3/", "/unit/a.html")

    with serving(write(book, files)) as url:
        report = publish(f"{url}course/", ports)

    assert report.warnings == ()
    assert {path: bool(page.opens_at) for path, page in live_outline(ports).items()} == {
        "/course/": False,
        "/course/unit/a.html": True,
    }
    assert pointer(ports).live.site == f"{url}course/"


@pytest.mark.parametrize("hidden", ["old/cams.md", "hw1-solutions.md"])
def test_a_hidden_file_is_known_when_it_is_renamed_and_edited(ports, book, hidden):
    rule, files = 'exclude = ["old/"]', {**FILES, "old/other.md": "# Other\n\nIt stays."}
    publish(with_config(book, rule, {**files, hidden: f"# Cams\n\n{prose(71)}"}), ports)
    files["belts.md"] = f"# Belts\n\n{prose(72)}"
    publish(with_config(book, rule, files), ports)

    edited = f"# Lobes\n\n{prose(71).replace('.', ' too.')} One more line."
    with pytest.raises(PublishRefused, match=r"(?s)another.*lobes\.md.*--reveal"):
        publish(with_config(book, rule, {**files, "lobes.md": edited}), ports)
