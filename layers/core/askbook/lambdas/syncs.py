"""Recognises a sync that stopped half way. S3 reports each file that arrives, and never that the last one has."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from askbook.editions import stored
from askbook.editions.files import load_outline
from askbook.editions.pointer import live_edition
from askbook.errors import EditionError, PublishRefused
from askbook.ports import Ports
from askbook.publishing.run import Run
from askbook.reading.plan import Batch, Plan
from askbook.reading.routes import Locator, key_of

# A whole site's menus may also lead to a few pages that it does not hold, such as a blog or a download.
_MOST_MISSING = 0.1


def require_whole_sync(ports: Ports, run: Run) -> None:
    """Refuse a folder that lacks pages which its own table of contents or menus list."""
    plan = stored.load(ports.blobs, run.key("plan"), Plan)
    batches = [stored.load(ports.blobs, run.key(f"batches/{batch}"), Batch) for batch in range(run.batches)]
    menus = [plan.menu, *(menu for batch in batches for menu in batch.menus)]
    listed = dict.fromkeys(item.target for menu in menus for item in menu if item.target)
    present = _locator(_names(plan, batches))
    missing = [target for target in listed if not present.find(target)]
    # A book may be one part of a larger site, so pages that the live edition did without do not count.
    with suppress(EditionError):
        if live := live_edition(ports.state):
            published = _locator(page.path for page in load_outline(ports.blobs, live).pages)
            missing = [target for target in missing if published.find(target)]
    if len(missing) > max(1, _MOST_MISSING * len(listed)):
        raise PublishRefused(
            f"The sync looks unfinished: the book's contents list {len(listed)} pages, and {len(missing)} are not in "
            f"the bucket, such as {', '.join(missing[:3])}. Sync again. If the book is whole without them, publish it "
            "once with `askbook publish`."
        )


def _names(plan: Plan, batches: Sequence[Batch]) -> set[str]:
    """Whatever a menu may call a file that is there: its path, its folder, its id or its route."""
    skipped = [*plan.skipped, *(file for batch in batches for file in batch.skipped)]
    paths = {file.path for file in plan.entries} | {file.path for file in skipped}
    folders = {path.rpartition("/")[0] for path in paths}
    return paths | folders | {name for batch in batches for page in batch.pages for name in (page.name, page.route)}


def _locator(names: Iterable[str]) -> Locator:
    return Locator((key_of(name), name) for name in names if name)
