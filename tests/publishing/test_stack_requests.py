"""Schedules, stalled syncs and dead letters never make a wrong edition live. The handlers run in this process."""

import pytest

from askbook.editions.pointer import change_pointer
from askbook.errors import SourceError
from askbook.lambdas import trigger
from askbook.lambdas.sources import FILE_LIST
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


def sync(world, joints, limit, listing=None):
    """Send these pages to book/, and then the list of files if there is one. Nothing is deleted."""
    before = dict(world.bucket)
    world.upload("default", "book/")
    files = {f"{joint}.md": f"# {joint}\n\nThe fuse of the {joint} is rated {limit} A." for joint in joints}
    if listing:
        files[FILE_LIST] = "".join(f"./{joint}.md\r\n" for joint in listing)
    world.bucket.clear()
    world.bucket.update(before | {f"book/{path}": (text.encode(), world.version) for path, text in files.items()})
    try:
        world.settle()
    finally:
        world.flows.clear()


JOINTS = ["ankle", "elbow", "hip", "jaw", "knee", "neck", "thumb", "wrist"]


def test_a_sync_goes_live_only_when_its_list_says_that_it_is_whole(world):
    with pytest.raises(SourceError, match=r"has no askbook-files\.txt.*aws s3 cp - s3://b/book/askbook-files\.txt"):
        sync(world, JOINTS[:6], 1)
    with pytest.raises(SourceError, match=r"lacks thumb\.md"):
        sync(world, [], 1, JOINTS)
    assert pointer(world.ports).live is None
    sync(world, JOINTS[6:], 1, JOINTS)
    whole = pointer(world.ports).live
    assert whole.pages == len(JOINTS)

    with pytest.raises(SourceError, match=r"ankle\.md is newer"):
        sync(world, JOINTS[:2], 2)
    assert pointer(world.ports).live == whole


def test_a_removed_page_goes_though_the_sync_deleted_nothing(world):
    sync(world, JOINTS, 1, JOINTS)
    sync(world, [], 1, JOINTS[1:])
    assert pointer(world.ports).live.pages == len(JOINTS) - 1


def test_a_quiet_period_that_the_author_sets_stands_in_for_the_list(monkeypatch):
    monkeypatch.setenv("ASKBOOK_QUIET_SECONDS", "60")
    sync(world := World(monkeypatch), JOINTS, 1)
    assert pointer(world.ports).live.pages == len(JOINTS)
