"""What `askbook publish` does: zip a book, hand it to a stack, and wait."""

import io
import time
import uuid
from contextlib import suppress
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from askbook.cli.common import echo
from askbook.crawling.urls import is_url
from askbook.editions.books import for_book
from askbook.errors import PublishRefused, SettingsError, SourceError, Superseded
from askbook.lambdas.sources import EXPLICIT_UPLOADS, join_source, require_small_enough
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.figures import Origin
from askbook.ports import Ports
from askbook.publishing.local_source import open_path
from askbook.publishing.runs.history import Report, read_report
from askbook.publishing.runs.job import ignore
from askbook.publishing.runs.retries import with_retries
from askbook.publishing.runs.run import Request, Stage
from askbook.publishing.sources import require_book
from askbook.reading.figures.reducing import reduce_picture
from askbook.reading.sources.files import Files, is_needed
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB, is_media, is_picture
from askbook.settings import Settings
from askbook.wiring import Wiring, open_stack

# Raise it, here and in template.yaml, when an older stack would misread a request or publish what it should hide.
STACK_VERSION = 3
POLL_SECONDS = 2
# About what a file's name and headers take in a zip.
_ENTRY_BYTES = 400
_DOING = {"clean": "Reading", "chunk": "Chunking", "embed": "Embedding", "upsert": "Indexing and checking"}


def publish_to(stack_name: str, request: Request) -> Report:
    """Upload the book and wait for the run. Raises unless the book is live at the end."""
    stack = open_stack(stack_name)
    if int(stack.outputs.get("StackVersion", 0)) < STACK_VERSION:
        raise SettingsError(f"The stack {stack_name} runs an older askbook. Update it first, with `make deploy`.")
    ports = Wiring(stack.settings())
    if not is_url(request.source):
        source = join_source(stack.outputs["WorkBucket"], _upload(ports, request))
        request = request.model_copy(update={"source": source})
    run = stack.invoke_trigger({"publish": request.model_dump()})["run"]
    status = f"askbook status --stack {stack_name}" + (
        "" if request.book == DEFAULT_BOOK else f" --book {request.book}"
    )
    try:
        report = _follow(for_book(ports, request.book), run)
    except KeyboardInterrupt:
        echo(f"\nRun {run} goes on in AWS; `{status}` shows how it ends.", err=True)
        raise
    _require_live(report, status)
    return report


def _upload(ports: Wiring, request: Request) -> str:
    key = f"{EXPLICIT_UPLOADS}{uuid.uuid4().hex}/book.zip"
    files = open_path(request.source, ports.settings)
    require_book(files, request, ports.settings)
    data = _zipped(files, request, ports.settings)
    require_small_enough(f"The zip of {request.source}", len(data), ports.settings)
    echo(f"Uploading {len(data) / 1024:,.0f} KiB.", err=True)
    with_retries(partial(ports.blobs.put, key, data), ignore)
    return key


def _follow(ports: Ports, run: str) -> Report:
    shown = None
    while True:
        report = with_retries(partial(read_report, ports, run), ignore)
        assert report is not None, "every run is recorded as it begins"
        if report.status != "running":
            return report
        if report.stage and (doing := _doing(report, report.stage)) != shown:
            echo(shown := doing, err=True)
        time.sleep(POLL_SECONDS)


def _doing(report: Report, stage: Stage) -> str:
    if stage == "embed" and report.unembedded:
        return f"Embedding: {report.chunks - report.unembedded:,} of {report.chunks:,} chunks."
    return f"{_DOING[stage]}."


def _require_live(report: Report, status: str) -> None:
    if report.status == "superseded":
        raise Superseded(f"A newer publish or a rollback took over, so this book is not live. See `{status}`.")
    if report.status == "failed":
        raise PublishRefused(f"The book did not go live. {report.error}")


def _zipped(files: Files, request: Request, settings: Settings) -> bytes:
    unreadable = {file.path: file.reason for file in files.skipped if file.failed and is_needed(file.path)}
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for path in filter(is_needed, files.sizes):
            try:
                # The stack strips one folder that wraps a whole zip. Add one, or it might strip one of the book's.
                archive.writestr(f"book/{path}", files.read(path))
            except SourceError as error:
                unreadable[path] = str(error)
        pictures = _pictures(
            files, settings.max_upload_mb * MIB - data.tell() - _ENTRY_BYTES * len(files.sizes), settings
        )
        for path in files.sizes:
            if is_media(path):
                # Other media are sent empty. An `exclude` rule may name one, and must still match a file.
                archive.writestr(f"book/{path}", pictures.pop(path, b""), ZIP_STORED)
    # The stack never sees an unreadable file, so it would treat its pages as removed by the author.
    for path, reason in unreadable.items():
        if not request.force:
            raise SourceError(
                f"{path} cannot be uploaded: {reason}. Repair or remove it, or use --force to go without."
            )
        echo(f"Warning: {path} is left out: {reason}", err=True)
    return data.getvalue()


def _pictures(files: Files, room: int, settings: Settings) -> dict[str, bytes]:
    """As many as fit in `room` bytes. If not all do, they are reduced here instead of on the stack."""
    sizes = {path: size for path, size in files.sizes.items() if is_picture(path) and size <= MAX_PICTURE_MB * MIB}
    must_reduce, pictures = sum(sizes.values()) > room, {}
    for path in sorted(sizes, key=sizes.__getitem__):
        with suppress(SourceError):  # The stack names it as missing, if a page shows it.
            data = files.read(path)
            if must_reduce:
                data = min(data, reduce_picture(data, Origin(), settings.max_parser_mb) or data, key=len)
            if (room := room - len(data)) >= 0:
                pictures[path] = data
    if room < 0:
        echo(
            f"Warning: {len(sizes) - len(pictures):,} pictures do not fit in an upload, and are left out. "
            "Sync the files to the source bucket instead, or raise the stack's MemorySize.",
            err=True,
        )
    return pictures
