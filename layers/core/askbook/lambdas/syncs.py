"""Recognises a sync that stopped half way. S3 reports each file that arrives, and never that the last one has."""

from collections.abc import Sequence
from contextlib import suppress

from askbook.editions import stored
from askbook.editions.instructor_notes import NOTES_PATH
from askbook.editions.pointer import live_edition
from askbook.errors import EditionError, PublishRefused
from askbook.ports import Blobs, Ports
from askbook.publishing.history import last_request
from askbook.publishing.losses import Comparison
from askbook.publishing.run import Run
from askbook.reading.plan import Batch, Plan
from askbook.reading.routes import Locator, file_of, key_of

# A whole site's menus may lead to a few pages that it does not hold, such as a blog, and an author may delete a few.
_MOST_MISSING = 0.1


def require_whole_sync(ports: Ports, run: Run) -> None:
    """Refuse a folder that lacks pages of the live edition or, if there is none, pages that its contents list."""
    plan = stored.load(ports.blobs, run.key("plan"), Plan)
    batches = [stored.load(ports.blobs, run.key(f"batches/{batch}"), Batch) for batch in range(run.batches)]
    present = Locator((key_of(name), name) for name in _names(plan, batches) if name)
    menus = [plan.menu, *(menu for batch in batches for menu in batch.menus)]
    listed = dict.fromkeys(item.target for menu in menus for item in menu if item.target)
    missing = [target for target in listed if not present.find(target)]
    allowed = max(1, _MOST_MISSING * len(listed))
    with suppress(EditionError):
        if live := live_edition(ports.state):
            if (last_request(ports) or live).source != run.request.source:
                allowed = 0  # The live edition is not from this folder, so nobody has deleted its pages here.
            elif listed and not missing:
                return
            else:
                allowed = max(1, _MOST_MISSING * live.pages)
            missing = _lost_files(ports.blobs, live.id, run.id, present)
    if len(missing) > allowed:
        raise PublishRefused(
            f"The sync looks unfinished: the bucket lacks {len(missing)} of the book's pages, such as "
            f"{', '.join(missing[:3])}. Sync again. If the book is whole without them, publish it once with "
            "`askbook publish`."
        )


def _lost_files(blobs: Blobs, live: str, new: str, present: Locator) -> list[str]:
    """The absent files of the live pages whose text the new edition lacks. A page that was only renamed is not lost."""
    before = list(stored.chunks_of(blobs, live))
    paths = {chunk.path for chunk in before} - {NOTES_PATH}  # The instructor's notes were never in the bucket.
    absent = {file for file in map(file_of, paths) if not present.find(key_of(file))}
    if not absent:
        return []  # As after most syncs, which then need no comparison of the whole text.
    text = Comparison(before, stored.chunks_of(blobs, new))
    pages = [page for page in text.removed_pages if 2 * text.lost[page] > text.live[page]]
    files = dict.fromkeys(file_of(page.partition("#page=")[0]) for page in pages)
    return [file for file in files if file in absent]


def _names(plan: Plan, batches: Sequence[Batch]) -> set[str]:
    """Whatever a menu may call a file that is there: its path, its folder, its id or its route."""
    skipped = [*plan.skipped, *(file for batch in batches for file in batch.skipped)]
    paths = {file.path for file in plan.entries} | {file.path for file in skipped}
    folders = {path.rpartition("/")[0] for path in paths}
    return paths | folders | {name for batch in batches for page in batch.pages for name in (page.name, page.route)}
