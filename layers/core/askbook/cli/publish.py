"""`askbook publish`: zip a book, hand it to a stack, and wait."""

import io
import time
import uuid
from contextlib import suppress
from functools import partial
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import click

from askbook.cli import common
from askbook.cli.common import warn
from askbook.cli.ingest import show_report
from askbook.crawling.urls import is_url
from askbook.editions.books import checked_id, for_book
from askbook.errors import PublishRefused, SettingsError, SourceError, Superseded
from askbook.lambdas.sources import EXPLICIT_UPLOADS, join_source, require_small_enough
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.figures import Origin
from askbook.ports import Ports
from askbook.publishing.config import read_config_file, require_no_config_beside
from askbook.publishing.history import Report, read_report
from askbook.publishing.local_source import open_path
from askbook.publishing.run import Request, ignore
from askbook.publishing.stages.clean import require_book
from askbook.publishing.steps import with_retries
from askbook.reading.figures.reducing import reduce_picture
from askbook.reading.sources.files import Files, is_needed
from askbook.reading.sources.kinds import MAX_PICTURE_MB, MIB, is_media, is_picture
from askbook.settings import Settings, load_settings
from askbook.wiring import Wiring, open_stack

# Raise it, here and in template.yaml, when an older stack would misread a request or publish what it should hide.
STACK_VERSION = 3
POLL_SECONDS = 2
# About what a file's name and headers take in a zip.
_ENTRY_BYTES = 400
_DOING = {"clean": "Reading", "chunk": "Chunking", "embed": "Embedding", "upsert": "Indexing and checking"}


@click.command
@click.argument("folder")
@click.option("--stack", "stack_name", metavar="NAME", required=True, help="The deployed stack.")
@common.new_book_option
@common.config_option
@common.base_url_option
@common.force_option
@common.reveal_option
@common.json_option
def publish_command(
    folder: str, stack_name: str, book: str | None, config: str | None, as_json: bool, **options: Any
) -> None:
    """Upload a book to a deployed stack, and follow the run to its end.

    FOLDER is the whole book: a folder, a file or a zip, or the URL of a site for the stack to crawl. The exit status
    is 1 unless that book is live at the end.
    """
    require_no_config_beside(folder, config)
    book = checked_id((load_settings().book or DEFAULT_BOOK) if book is None else book)
    request = Request(source=folder, book=book, config=read_config_file(config), **options)
    stack = open_stack(stack_name)
    if int(stack.outputs.get("StackVersion", 0)) < STACK_VERSION:
        raise SettingsError(f"The stack {stack_name} runs an older askbook. Update it first, with `make deploy`.")
    ports = Wiring(stack.settings())
    if not is_url(folder):
        source = join_source(stack.outputs["WorkBucket"], _upload(ports, request))
        request = request.model_copy(update={"source": source})
    run = stack.invoke_trigger({"publish": request.model_dump()})["run"]
    status = f"askbook status --stack {stack_name}" + ("" if book == DEFAULT_BOOK else f" --book {book}")
    try:
        report = _follow(for_book(ports, book), run)
    except KeyboardInterrupt:
        warn(f"\nRun {run} goes on in AWS; `{status}` shows how it ends.")
        raise
    if report.status == "superseded":
        raise Superseded(f"A newer publish or a rollback took over, so this book is not live. See `{status}`.")
    if report.status == "failed":
        raise PublishRefused(f"The book did not go live. {report.error}")
    show_report(report, as_json)


def _upload(ports: Wiring, request: Request) -> str:
    key = f"{EXPLICIT_UPLOADS}{uuid.uuid4().hex}/book.zip"
    files = open_path(request.source, ports.settings)
    require_book(files, request, ports.settings)
    data = _zipped(files, request, ports.settings)
    require_small_enough(f"The zip of {request.source}", len(data), ports.settings)
    warn(f"Uploading {len(data) / 1024:,.0f} KiB.")
    with_retries(partial(ports.blobs.put, key, data), ignore)
    return key


def _follow(ports: Ports, run: str) -> Report:
    shown = None
    while True:
        report = with_retries(partial(read_report, ports, run), ignore)
        assert report is not None, "every run is recorded as it begins"
        if report.status != "running":
            return report
        doing = f"{_DOING[report.stage]}." if report.stage else None
        if report.stage == "embed" and report.unembedded:
            doing = f"Embedding: {report.chunks - report.unembedded:,} of {report.chunks:,} chunks."
        if doing and doing != shown:
            warn(shown := doing)
        time.sleep(POLL_SECONDS)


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
        room = settings.max_upload_mb * MIB - data.tell() - _ENTRY_BYTES * len(files.sizes)
        pictures = _pictures(files, room, settings)
        for path in filter(is_media, files.sizes):
            # Other media are sent empty. An `exclude` rule may name one, and must still match a file.
            archive.writestr(f"book/{path}", pictures.pop(path, b""), ZIP_STORED)
    # The stack never sees an unreadable file, so it would treat its pages as removed by the author.
    for path, reason in unreadable.items():
        if not request.force:
            raise SourceError(
                f"{path} cannot be uploaded: {reason}. Repair or remove it, or use --force to go without."
            )
        warn(f"Warning: {path} is left out: {reason}")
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
        warn(
            f"Warning: {len(sizes) - len(pictures):,} pictures do not fit in an upload, and are left out. "
            "Sync the files to the source bucket instead, or raise the stack's MemorySize."
        )
    return pictures
