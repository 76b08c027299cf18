"""What `askbook publish` does: zip a book, hand it to a stack, and wait."""

import io
import time
import uuid
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

from askbook.cli.common import echo
from askbook.crawling.urls import is_url
from askbook.editions.books import for_book
from askbook.errors import PublishRefused, SettingsError, SourceError, Superseded
from askbook.lambdas.sources import EXPLICIT_UPLOADS, join_source, require_small_enough
from askbook.models.editions import DEFAULT_BOOK
from askbook.ports import Ports
from askbook.publishing.local_source import open_path
from askbook.publishing.runs.history import Report, read_report
from askbook.publishing.runs.job import ignore
from askbook.publishing.runs.retries import with_retries
from askbook.publishing.runs.run import Request, Stage
from askbook.publishing.sources import require_book
from askbook.reading.sources.files import Files, is_needed
from askbook.reading.sources.kinds import is_media
from askbook.wiring import Wiring, open_stack

# Raise it, here and in template.yaml, when an older stack would misread a request or publish what it should hide.
STACK_VERSION = 3
POLL_SECONDS = 2
_DOING = {"clean": "Reading", "chunk": "Chunking", "embed": "Embedding", "upsert": "Indexing and checking"}


def publish_to(stack_name: str, request: Request) -> Report:
    """Return only if the book is live."""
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
    data = _zipped(files, request)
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


def _zipped(files: Files, request: Request) -> bytes:
    unreadable = {file.path: file.reason for file in files.skipped if file.failed and is_needed(file.path)}
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for path in files.sizes:
            if is_media(path):
                # Its name alone, since a rule that matches no file stops the publish.
                archive.writestr(f"book/{path}", b"")
        for path in filter(is_needed, files.sizes):
            try:
                # The stack drops a folder that wraps the whole zip. Add one, or it might drop the book's own.
                archive.writestr(f"book/{path}", files.read(path))
            except SourceError as error:
                unreadable[path] = str(error)
    # The stack never sees an unreadable file, so it would treat its pages as removed by the author.
    for path, reason in unreadable.items():
        if not request.force:
            raise SourceError(
                f"{path} cannot be uploaded: {reason}. Repair or remove it, or use --force to go without."
            )
        echo(f"Warning: {path} is left out: {reason}", err=True)
    return data.getvalue()
