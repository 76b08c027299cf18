"""Schedules, stalled syncs and dead letters never make a wrong edition live. The handlers run in this process."""

import pytest

from askbook.editions.instructor_notes import NOTEBOOK, Note, Notebook
from askbook.editions.pointer import change_pointer
from askbook.errors import PublishRefused
from askbook.lambdas import trigger
from askbook.models.editions import Requested
from tests.aws.books import site
from tests.publishing.support import pointer
from tests.publishing.test_ordering import CONTEXT, World, zipped

pytestmark = pytest.mark.usefixtures("memory_index")

DAY = 86_400


@pytest.fixture
def world(monkeypatch):
    with site() as url:
        monkeypatch.setenv("ASKBOOK_SITE_URL", url)
        yield World(monkeypatch)


def crawl(world, seconds_later=1):
    world.now += seconds_later
    world.deliver([world._message({"detail-type": "Crawl"})])


def run_all(world):
    while world.flows:
        world.step(world.flows[0])


def live_source(world):
    return pointer(world.ports).live.source


def upload_like_the_site(world, key="uploads/book.zip"):
    """So that the guard against lost text would let either replace the other."""
    world.upload("default", key)
    pages = {f"{n}.md": f"# Joint {n}\n\nJoint {n} turns through {n + 90} degrees." for n in (1, 2)}
    world.bucket[key] = (zipped(pages | {"wrist.md": f"# Wrist\n\nThe wrist fuse is rated {world.version} A."}), key)


def test_the_schedule_stops_at_an_upload_and_resumes_when_the_site_is_published(world):
    crawl(world)
    world.settle()
    upload_like_the_site(world)
    world.settle()
    crawl(world, DAY)
    assert (world.flows, live_source(world)) == ([], "s3://b/uploads/book.zip")

    url = world.ports.settings.site_url
    trigger.handler({"publish": {"source": url}}, CONTEXT)
    world.settle()
    crawl(world, DAY)
    assert (len(world.flows), live_source(world)) == (1, url)


@pytest.mark.parametrize("upload_is", ["running", "in the queue"])
def test_the_schedule_yields_to_an_upload_that_is_not_live_yet(world, upload_is):
    upload_like_the_site(world)
    if upload_is == "running":
        world.deliver(world.queue)
    crawl(world, 200)
    run_all(world)
    world.settle()
    assert live_source(world) == "s3://b/uploads/book.zip"


def test_a_dead_letter_does_not_replace_a_later_crawl(world):
    upload_like_the_site(world)
    dead = world.queue.pop()
    crawl(world, DAY)
    world.settle()
    world.repeat(dead)
    world.settle()
    assert live_source(world) == world.ports.settings.site_url


@pytest.mark.parametrize("knows_its_last_request", [True, False], ids=["format 2", "format 1"])
def test_dead_letters_do_not_replace_a_later_upload(world, knows_its_last_request):
    world.now = 1_700_000_000  # Before the real clock, which dates an edition.
    upload_like_the_site(world, "uploads/old.zip")
    dead = [world.queue.pop(), world._message({"detail-type": "Crawl"})]
    upload_like_the_site(world, "uploads/new.zip")
    world.settle()
    if not knows_its_last_request:
        change_pointer(world.ports.state, lambda old: old.model_copy(update={"requested": Requested()}))
    world.now += DAY
    for message in dead:
        world.repeat(message)
        world.settle()
    assert live_source(world) == "s3://b/uploads/new.zip"


def sync(world, files):
    """Leave exactly these files in book/."""
    world.upload("default", "book/")
    world.bucket.clear()
    world.bucket.update({f"book/{path}": (text.encode(), world.version) for path, text in files.items()})
    try:
        world.settle()
    finally:
        world.flows.clear()


def markdown_book(names):
    summary = "".join(f"- [{name}]({name}.md)\n" for name in names)
    pages = {f"{name}.md": f"# {name}\n\nThe {name} turns through {len(name)} degrees." for name in names}
    return {"SUMMARY.md": summary, ".gitbook.yaml": "root: ./"}, pages


def built_site(names):
    menu = "".join(f'<li><a href="{name}.html">{name}</a></li>' for name in names)
    page = f"<title>{{0}}</title><nav><ul>{menu}</ul></nav><main><h1>{{0}}</h1><p>The {{0}} turns freely.</p></main>"
    return {}, {f"{name}.html": page.format(name) for name in names}


JOINTS = ["ankle", "elbow", "hip", "jaw", "knee", "neck", "thumb", "wrist"]


@pytest.mark.parametrize("make_book", [markdown_book, built_site])
def test_a_sync_that_stopped_half_way_is_refused_until_the_rest_arrives(world, make_book):
    contents, pages = make_book(JOINTS)
    with pytest.raises(PublishRefused, match=r"unfinished.*thumb"):
        sync(world, contents | dict(list(pages.items())[:6]))
    assert pointer(world.ports).live is None
    sync(world, contents | pages)
    whole = pointer(world.ports).live
    assert whole.pages == len(JOINTS)

    # Two pages are renamed. `sync --delete` has removed the old files, and not sent the new ones yet.
    with pytest.raises(PublishRefused, match=r"unfinished.*ankle"):
        sync(world, contents | dict(list(pages.items())[2:]))
    assert pointer(world.ports).live == whole


def test_a_part_of_a_larger_site_can_be_synced_once_it_is_published(world):
    part = dict(list(built_site(JOINTS)[1].items())[:4])
    with pytest.raises(PublishRefused, match="askbook publish"):
        sync(world, part)
    world.publish("default")
    world.settle()
    sync(world, part | {"hip.html": part["hip.html"].replace("freely", "freely now")})
    assert pointer(world.ports).previous


def test_a_first_sync_that_stopped_does_not_replace_a_book_that_was_uploaded_whole(world):
    pages = markdown_book(JOINTS)[1]
    world.upload("default", "uploads/book.zip")
    world.bucket["uploads/book.zip"] = (zipped(pages), 1)
    world.settle()
    whole = pointer(world.ports).live

    with pytest.raises(PublishRefused, match=r"unfinished.*wrist"):
        sync(world, dict(list(pages.items())[:-1]))
    assert pointer(world.ports).live == whole

    # Once the whole book has come from the folder, a file that it lacks was deleted.
    sync(world, pages)
    sync(world, dict(list(pages.items())[:-1]))
    assert pointer(world.ports).live.pages == len(JOINTS) - 1


@pytest.mark.parametrize("has_contents", [False, True])
def test_a_sync_that_stopped_between_deleting_and_sending_renamed_pages_is_refused(world, has_contents):
    def book(folder):
        names = [f"{folder}/{name}" for name in JOINTS[:2]] + JOINTS[2:]
        pages = dict(zip((f"{name}.md" for name in names), markdown_book(JOINTS)[1].values(), strict=True))
        return (markdown_book(names)[0] if has_contents else {}) | pages

    sync(world, book("part"))
    whole = pointer(world.ports).live

    with pytest.raises(PublishRefused, match=r"unfinished.*part/ankle"):
        sync(world, {path: text for path, text in book("unit").items() if not path.startswith("unit/")})
    assert pointer(world.ports).live == whole

    sync(world, book("unit"))
    assert pointer(world.ports).previous == whole


@pytest.mark.parametrize("change", ["contents", "exclude"])
def test_a_sync_may_drop_several_pages_that_its_contents_or_settings_leave_out(world, change):
    contents, pages = markdown_book(JOINTS[2:])
    every_page = markdown_book(JOINTS)[1]
    sync(world, every_page)

    excluded = every_page | {"askbook.toml": 'exclude = ["ankle.md", "elbow.md"]'}
    sync(world, contents | pages if change == "contents" else excluded)

    assert pointer(world.ports).live.pages == len(JOINTS) - 2


def test_a_withdrawn_note_is_no_page_that_a_sync_lacks(world):
    pages = markdown_book(JOINTS)[1]
    note = Note(id="oil", title="Oil", text="Oil each gear weekly, with a light brush.")
    world.ports.state.put(NOTEBOOK, Notebook(notes=(note,)).model_dump(mode="json"))
    sync(world, pages)
    world.ports.state.delete(NOTEBOOK)

    sync(world, dict(list(pages.items())[:-1]))
    assert pointer(world.ports).live.pages == len(JOINTS) - 1
