"""What instructors have uploaded and chosen for one book.

Each change saves a new version of the material, which is never altered, and a publish reads one version. The draft
record names the newest. It is changed atomically, so instructors who edit at once keep each other's changes.
"""

import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Literal

from pydantic import Field

from askbook.editions import stored
from askbook.editions.pointer import change_record, kept_editions, live_edition, read_pointer
from askbook.errors import EditionError
from askbook.models.base import Frozen, Stored
from askbook.ports import Blobs, Ports
from askbook.publishing.history import Notes, last_report, last_request, reading_of
from askbook.publishing.run import MATERIAL, is_material
from askbook.reading.routes import file_of
from askbook.reading.sources.kinds import ARCHIVES, suffix_of

FILES, _VERSIONS = "material/files/", "material/versions/"
_DRAFT = ("material", "draft")
# Until then, a file that no version lists may belong to an upload or a publish that is under way.
_UNUSED_SECONDS = 24 * 3600


class Upload(Frozen):
    """`deleted` are the book's paths that an archive no longer gives."""

    id: str
    size: int
    deleted: tuple[str, ...] = ()


class Choice(Frozen):
    """What students see of one page. It overrides any askbook.toml among the files."""

    state: Literal["open", "hints", "hidden"]
    opens_at: datetime | None = None


class Material(Stored):
    """`files` and `choices` are by path. `details` holds keys of askbook.toml, such as `contact`."""

    files: dict[str, Upload] = Field(default_factory=dict)
    choices: dict[str, Choice] = Field(default_factory=dict)
    details: dict[str, str] = Field(default_factory=dict)


class MaterialDraft(Stored):
    """The newest version, and the checks that its publish may override. `source` is empty before the first change."""

    source: str = ""
    force: bool = False
    reveal: bool = False


def is_archive(path: str) -> bool:
    return suffix_of(path) in ARCHIVES


def file_holding(page: str) -> str:
    """An EPUB gives a page for each chapter, and a bookdown file one for each section, as `02-arms.Rmd#joints`."""
    return re.sub(r"(?i)(\.r?md)#[^/]*$", r"\1", file_of(page))


def new_id() -> str:
    return f"{int(time.time())}-{secrets.token_hex(8)}"


def load_material(blobs: Blobs, source: str) -> Material:
    return stored.load(blobs, _version_key(source), Material) if source else Material()


def save_material(blobs: Blobs, material: Material) -> str:
    """Returns the source that names it."""
    source = MATERIAL + new_id()
    stored.save(blobs, _version_key(source), [material])
    return source


def read_draft(ports: Ports) -> MaterialDraft:
    record = ports.state.get(_DRAFT)
    return MaterialDraft.model_validate(record.value) if record else MaterialDraft()


def change_draft(ports: Ports, change: Callable[[MaterialDraft], MaterialDraft]) -> None:
    change_record(ports.state, _DRAFT, lambda value: change(MaterialDraft.model_validate(value or {})))


def live_source(ports: Ports) -> str:
    """Empty if nothing is live. It is newer than the edition's own source if the last publish changed no text."""
    pointer = read_pointer(ports.state)
    if pointer is None or pointer.live is None:
        return ""
    # A run makes its edition live before it records its request, so the record can be older than the edition.
    last = None if pointer.paused else last_request(ports, since=pointer.live.ticket)
    return last.source if last else pointer.live.source


def reading(ports: Ports) -> Notes:
    """What the last run left out, which may say why it failed. A run's lists expire, so the edition has a copy."""
    report, live = last_report(ports), live_edition(ports.state)
    if report and (report.skipped or report.left_out or report.warnings):
        return report
    with suppress(EditionError):
        if live:
            return reading_of(ports.blobs, live)
    return Notes()


def sweep_material(ports: Ports) -> None:
    """Delete old versions and files, except those of the draft, the live edition and the previous one."""
    sources = {read_draft(ports).source, live_source(ports)}
    sources |= {edition.source for edition in kept_editions(read_pointer(ports.state))}
    kept = set()
    for source in filter(is_material, sources):
        kept |= {_version_key(source), *(FILES + one.id for one in load_material(ports.blobs, source).files.values())}
    unused = {*ports.blobs.sizes(FILES), *ports.blobs.sizes(_VERSIONS)} - kept
    made_at = {key: int(key.rpartition("/")[2].partition("-")[0]) for key in unused}
    ports.blobs.delete([key for key in unused if made_at[key] < time.time() - _UNUSED_SECONDS])


def _version_key(source: str) -> str:
    return _VERSIONS + source.removeprefix(MATERIAL)
