"""All that the instructor's page shows of a book, but for its students' questions."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from askbook import quotas
from askbook.editions.files import load_config, load_outline
from askbook.editions.instructor_notes import NOTES_PATH, notes_of, read_notebook
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import EditionError
from askbook.models.book import Skipped
from askbook.models.config import BookConfig
from askbook.models.editions import Edition, Pointer
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.history import Notes, Report, last_report
from askbook.publishing.run import is_material
from askbook.settings.serving import PUBLIC_DAILY_ANSWERS
from askbook.teaching.changes import is_editable, overrides_asked
from askbook.teaching.material import (
    Choice,
    Material,
    file_holding,
    is_archive,
    live_source,
    load_material,
    read_draft,
    reading,
)

# A server that is stopped leaves its run marked as running.
_LONGEST_RUN = timedelta(hours=2)
# Advice for someone at a terminal, where the page has a control instead.
_FOR_A_TERMINAL = re.compile(
    r" To read it, put in askbook\.toml.*| Another book needs its own id, with --book\.|\n.*If you mean it.*\Z"
)


def overview(ports: Ports) -> Json:
    """A publish that ends meanwhile may sweep the files of the edition that was live, so then it is read again."""
    while True:
        # The page stops asking once the run has ended. The run is read first, so that it never has an older edition.
        report, pointer = last_report(ports, notes=False), read_pointer(ports.state) or Pointer(installation="")
        try:
            return _overview(ports, report, pointer)
        except EditionError:
            if live_edition(ports.state) == pointer.live:
                raise


def _overview(ports: Ports, report: Report | None, pointer: Pointer) -> Json:
    live, editable, draft = pointer.live, is_editable(ports), read_draft(ports)
    material = load_material(ports.blobs, draft.source) if editable else Material()
    report = report if live or draft.source else None
    read, notes = reading(ports) if report else Notes(), read_notebook(ports.state).notes
    config = load_config(ports.blobs, live) if live else BookConfig()
    pages = _pages(ports, live, read, material)
    return {
        "live": live and live.model_dump(mode="json", include={"id", "title", "pages", "published_at"}),
        "editable": editable,
        "can_roll_back": editable and pointer.previous is not None and is_material(pointer.previous.source),
        "has_changes": editable and draft.source != live_source(ports),
        "run": report and _run(report, report.source == draft.source),
        "files": _files(material, [page["path"] for page in pages], read),
        "pages": pages,
        "unread": [_unread(file) for file in read.skipped if not _is_excluded(file)],
        "left_out": [part.model_dump() for part in read.left_out],
        "warnings": read.warnings,
        "details": config.model_dump(include={"title", "contact", "timezone"}) | material.details,
        "notes": [note.model_dump(exclude={"answers"}) for note in notes],
        "notes_are_live": live is None or notes == notes_of(ports.blobs, live.id),
        "budget": _budget(ports),
    }


def _run(report: Report, is_draft: bool) -> Json:
    run = report.model_dump(mode="json", include={"run", "status", "stage"})
    if report.status == "running" and datetime.now(UTC) - report.started_at > _LONGEST_RUN:
        run["status"] = "superseded"
    error = _FOR_A_TERMINAL.sub("", report.error or "").replace(report.source, "The book")
    return run | {"error": error, "asks": overrides_asked(report) if is_draft else []}


def _files(material: Material, pages: Iterable[str], read: Notes) -> dict[str, int | None]:
    """Each upload with its size, and with None each file that the last publish found in an archive."""
    sizes = {path: upload.size for path, upload in material.files.items()}
    found = {*map(file_holding, pages), *(file_holding(file.path) for file in read.skipped if not _is_lms_only(file))}
    inside = found.difference(*(upload.deleted for upload in material.files.values()))
    return {path: sizes.get(path) for path in sorted(inside.union(sizes) if any(map(is_archive, sizes)) else sizes)}


def _pages(ports: Ports, live: Edition | None, read: Notes, material: Material) -> list[Json]:
    """The live pages in reading order, then the hidden ones. Each has the newest choice, which may not be live yet."""
    shown = [page for page in load_outline(ports.blobs, live).pages if page.path != NOTES_PATH] if live else []
    titles = {page.path: page.title for page in shown}
    choices = {
        page.path: Choice(state="hints" if page.hints_only else "open", opens_at=page.opens_at) for page in shown
    }
    hidden = [file.path for file in read.skipped if _is_excluded(file) or (file.held_back and not _is_lms_only(file))]
    choices |= {path: Choice(state="hidden") for path in hidden if path not in choices}
    choices |= {
        path: own for path, own in material.choices.items() if path in choices or file_holding(path) in material.files
    }
    return [{"path": path, "title": titles.get(path), **own.model_dump(mode="json")} for path, own in choices.items()]


def _is_lms_only(file: Skipped) -> bool:
    """What an LMS hides from students is not read from its export at all."""
    return file.reason.startswith("in the LMS")


def _is_excluded(file: Skipped) -> bool:
    return "ASKBOOK_EXCLUDE" in file.reason


def _unread(file: Skipped) -> Json:
    kind = "lost" if file.failed else "held back" if file.held_back else "skipped"
    return {"path": file.path, "kind": kind, "reason": _FOR_A_TERMINAL.sub("", file.reason)}


def _budget(ports: Ports) -> Json:
    """The day's paid answers, of all the installation's books together."""
    counter = ports.state.get((quotas.GROUP, f"answers {quotas.window(quotas.DAY)}"))
    limit = ports.settings.daily_answers
    return {"used": counter.value["count"] if counter else 0, "limit": PUBLIC_DAILY_ANSWERS if limit is None else limit}
