"""What an instructor does to a book's material. Each change is saved and then published by the usual flow."""

import re
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field

from askbook.editions.books import book_of
from askbook.editions.files import load_outline
from askbook.editions.instructor_notes import NOTES_PATH
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import RequestError, SettingsError
from askbook.models.base import Frozen
from askbook.models.config import BookConfig, ConfigFile
from askbook.ports import Ports
from askbook.publishing.config_file import parse_config
from askbook.publishing.history import Report, last_report
from askbook.publishing.run import Request, is_material
from askbook.reading.routes import file_of
from askbook.reading.sources.archive import escapes
from askbook.reading.sources.kinds import MIB, is_media, is_picture, is_tool_path
from askbook.teaching.material import (
    FILES,
    Choice,
    Material,
    MaterialDraft,
    Upload,
    change_draft,
    file_holding,
    is_archive,
    live_source,
    load_material,
    new_id,
    read_draft,
    reading,
    save_material,
    sweep_material,
)
from askbook.teaching.source import as_toml

# Begins a publish, and returns once its run is recorded.
Start = Callable[[Request], object]

_MOST_FILES = 1000
# Room for the draft, two editions and a day's replaced files, as a multiple of the limit on one book.
_MOST_STORED = 5
_COPY = re.compile("^it repeats|in another format|^a download")


def _checked_path(path: str) -> str:
    if escapes(path) or re.search(r"[\x00-\x1f\x7f\\]", path) or {"", "."} & set(path.split("/")):
        raise ValueError("cannot name a file. Rename the file")
    return unicodedata.normalize("NFC", path)


FilePath = Annotated[str, Field(max_length=400), AfterValidator(_checked_path)]


class Offer(Frozen):
    """The files that a browser is about to upload: their sizes, by path."""

    files: dict[FilePath, Annotated[int, Field(ge=0)]]


class PageChoice(Choice):
    opens_at: AwareDatetime | None = None


class Change(Frozen):
    """`add` gives the id of each finished upload, by path."""

    add: dict[FilePath, Annotated[str, Field(max_length=64)]] = Field(default_factory=dict)
    delete: tuple[FilePath, ...] = Field((), max_length=_MOST_FILES)
    choices: dict[FilePath, PageChoice] = Field(default_factory=dict)
    details: dict[Literal["title", "contact", "timezone"], str] = Field(default_factory=dict)


def is_editable(ports: Ports) -> bool:
    source = live_source(ports)
    return not source or is_material(source)


def accept(ports: Ports, offer: Offer) -> dict[str, Upload]:
    """An id for each file that is worth uploading, if all of them fit."""
    _require_editable(ports)
    _refuse_unpacked_export(offer.files)
    wanted = {
        path: Upload(id=new_id(), size=size)
        for path, size in offer.files.items()
        if not is_tool_path(path) and (is_picture(path) or not is_media(path))
    }
    _require_room(ports, load_material(ports.blobs, read_draft(ports).source).files | wanted)
    _require_storage(ports, sum(upload.size for upload in wanted.values()))
    return wanted


def store(ports: Ports, upload_id: str, data: bytes) -> None:
    """Keep a file that was sent to this server, and not to S3. Nothing signs its id, so the limits apply again."""
    _require_editable(ports)
    _require_storage(ports, len(data))
    # An id starts with the time that it was made, and one from the future would never be swept.
    if int(upload_id.partition("-")[0]) > time.time():
        raise RequestError("This server did not give that address. Upload the file again.")
    ports.blobs.put(FILES + upload_id, data)


def change(ports: Ports, start: Start, asked: Change) -> None:
    _require_editable(ports)
    _require_valid(asked)
    _refuse_unpacked_export(asked.add)
    sizes = ports.blobs.sizes(FILES) if asked.add else {}
    if lost := [path for path, name in asked.add.items() if FILES + name not in sizes]:
        raise RequestError(f"{lost[0]} did not arrive. Upload it again.")
    added = {path: Upload(id=name, size=sizes[FILES + name]) for path, name in asked.add.items()}
    choices: dict[str, Choice] = {path: own for path, own in asked.choices.items() if own.state != "hidden"}
    # `exclude` can name an EPUB's chapter, but of any other file only the whole.
    hidden = {path if path != file_of(path) else file_holding(path) for path in asked.choices.keys() - choices}
    if not added and not choices:
        _require_a_page(ports, {*hidden, *asked.delete})
    if hidden:
        # A PDF that is skipped as the copy of a Word file would be read once that file is hidden.
        hidden |= {file.path for file in reading(ports).skipped if _COPY.search(file.reason)} - asked.choices.keys()
    choices |= dict.fromkeys(sorted(hidden), Choice(state="hidden"))

    def changed(draft: MaterialDraft) -> MaterialDraft:
        old = load_material(ports.blobs, draft.source)
        files = dict(_without(old.files, asked.delete)) | added
        _require_room(ports, files if added else {})
        new = Material(files=files, choices=old.choices | choices, details={**old.details, **asked.details})
        # To hide or delete a page is to lose its text on purpose. An upload may lose text by accident.
        is_meant = not added and (draft.force or draft.source == live_source(ports))
        return MaterialDraft(source=save_material(ports.blobs, new), force=is_meant)

    publish(ports, start, changed)
    sweep_material(ports)


def confirm(ports: Ports, start: Start, run: str) -> None:
    """Publish what that run refused. The consent covers only the version whose consequences the instructor saw."""

    def confirmed(draft: MaterialDraft) -> MaterialDraft:
        report = last_report(ports, notes=False)
        if report is None or (report.run, report.source) != (run, draft.source):
            raise RequestError("Someone has changed the book since you were asked. Read the new message first.")
        return draft.model_copy(update=dict.fromkeys(overrides_asked(report), True))

    publish(ports, start, confirmed)


def discard(ports: Ports, start: Start) -> None:
    """Forget the changes that are not live."""
    publish(ports, start, lambda _: MaterialDraft(source=live_source(ports)))


def roll_back(ports: Ports, start: Start) -> None:
    """Publish the previous edition's material again. Unlike swapping the editions, this keeps today's notes."""

    def previous(_: MaterialDraft) -> MaterialDraft:
        pointer = read_pointer(ports.state)
        if pointer is None or pointer.previous is None or not is_material(pointer.previous.source):
            raise RequestError("There is no earlier version to go back to.")
        return MaterialDraft(source=pointer.previous.source, force=True)

    publish(ports, start, previous)


def publish(ports: Ports, start: Start, edit: Callable[[MaterialDraft], MaterialDraft] | None = None) -> None:
    """The run that begins last wins. If the draft changed meanwhile, that may be this one, so it starts another."""
    _require_editable(ports)
    if edit:
        change_draft(ports, edit)
    started = None
    while (draft := read_draft(ports)) != started and draft.source:
        start(Request(source=draft.source, book=book_of(ports), force=draft.force, reveal=draft.reveal))
        started = draft


def overrides_asked(report: Report) -> list[str]:
    """Which of `reveal` and `force` would let a refused publish through. The refusal's last line names them."""
    remedy = (report.error or "").rpartition("\n")[2].partition("If you mean it")[2]
    return [name for name in ("reveal", "force") if f"--{name}" in remedy]


def _without(files: dict[str, Upload], paths: tuple[str, ...]) -> Iterator[tuple[str, Upload]]:
    """Every archive is told of each path, since only a publish opens them. One that is uploaded again is whole."""
    for path, upload in files.items():
        if path not in paths:
            deleted = tuple(dict.fromkeys((*upload.deleted, *paths))) if is_archive(path) else ()
            yield path, upload.model_copy(update={"deleted": deleted})


def _require_editable(ports: Ports) -> None:
    if not is_editable(ports):
        raise RequestError("This book is published from a repository or a site. Make the change there.")


def _refuse_unpacked_export(paths: Iterable[str]) -> None:
    """Only in an archive is an export recognised. As loose files, its quizzes and unpublished pages would be read."""
    if any(path.rpartition("/")[2] in ("imsmanifest.xml", "moodle_backup.xml") for path in paths):
        raise RequestError("This is an LMS export that has been unpacked. Upload the .imscc file itself.")


def _require_a_page(ports: Ports, gone: set[str]) -> None:
    """The publish would fail too, but later, and with advice for a terminal."""
    if (live := live_edition(ports.state)) and read_draft(ports).source == live_source(ports):
        pages = {page.path for page in load_outline(ports.blobs, live).pages} - {NOTES_PATH}
        if all(path in gone or file_holding(path) in gone for path in pages):
            raise RequestError("A book needs one page that is not hidden. To close all of it, give each page a date.")


def _require_valid(asked: Change) -> None:
    details = BookConfig.model_validate(asked.details)
    try:
        parse_config(ConfigFile(name="", text=as_toml(details)))
    except SettingsError as error:
        raise RequestError(f"Nothing was saved: {str(error).partition(': ')[2]}") from None


def _require_storage(ports: Ports, size: int) -> None:
    if sum(ports.blobs.sizes(FILES).values()) + size > _MOST_STORED * ports.settings.max_upload_mb * MIB:
        raise RequestError("Too much has been uploaded to this book in one day. Try again tomorrow.")


def _require_room(ports: Ports, files: dict[str, Upload]) -> None:
    settings = ports.settings
    for path, upload in files.items():
        if upload.size > (most := settings.max_upload_mb if is_archive(path) else settings.max_file_mb) * MIB:
            raise RequestError(f"{path} is {upload.size / MIB:,.1f} MiB, and a file may be at most {most}. Split it.")
    if len(files) > _MOST_FILES:
        raise RequestError(f"A book may have {_MOST_FILES:,} files, and this makes {len(files):,}. Upload a zip.")
    if (total := sum(upload.size for upload in files.values())) > settings.max_upload_mb * MIB:
        raise RequestError(
            f"A book's files may come to {settings.max_upload_mb} MiB, and this makes {total / MIB:,.1f}. "
            "Delete some, or leave out what is not text."
        )
