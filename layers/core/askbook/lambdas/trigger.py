"""The Trigger function: starts runs for the queue and for `askbook publish`, and records their failures."""

import hashlib
import json
import uuid
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache, partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook import wiring
from askbook.editions.books import book_ids, book_of, for_book, list_books
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import AskbookError, RequestError, SettingsError
from askbook.lambdas.failures import explain, explain_end
from askbook.lambdas.runtime import logger, observed, ports
from askbook.lambdas.sources import LOOSE_FILES, NAMED_BOOKS, is_synced, is_upload, join_source, source_of
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.history import last_request, record_failure
from askbook.publishing.run import Request, Run, is_material
from askbook.publishing.start import TimedRequest, begin_asked, begin_newest, begin_scheduled

_control = cache(wiring.aws_control)


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    if "publish" in event:
        return {"run": _publish(Request.model_validate(event["publish"]))}
    if "failure" in event:
        return _record(event["run"], explain(event["failure"]["Error"], event["failure"].get("Cause") or ""))
    if "Records" in event:
        return _drain(event["Records"])
    raise RequestError("The stack does not know this request. Upgrade askbook to the stack's version.")


def _publish(request: Request) -> str | None:
    book = for_book(ports(), request.book)
    if run := begin_asked(book, request):
        _start(book, run, quiet_seconds=0)
    return run.id if run else None


def _drain(messages: Sequence[Json]) -> Json:
    """An error makes SQS send the whole batch again, so an unreadable message is reported as failed by itself."""
    books = book_ids(ports())
    uploads: dict[str, list[TimedRequest]] = defaultdict(list, {book: [] for book in books})
    crawled_at, unreadable = 0.0, []
    for message in messages:
        try:
            event, sent = json.loads(message["body"]), int(message["attributes"]["SentTimestamp"]) / 1000
            match event["detail-type"]:
                case "Object Created" | "Object Deleted":
                    if upload := _upload(event, sent, books):
                        uploads[upload.request.book].append(upload)
                case "Crawl":
                    crawled_at = max(crawled_at, sent)
                case "Check":
                    for book in list_books(ports()):
                        _execute(f"daily-check-{uuid.uuid4().hex}", {"book": book})
                case "Step Functions Execution Status Change":
                    if run := json.loads(event["detail"].get("input") or "{}").get("run"):
                        _record(run, explain_end(event["detail"]))
                case unknown:
                    raise ValueError(f"unknown detail-type {unknown!r}")
        except (ValueError, KeyError, TypeError) as error:
            logger.error("A message cannot be read.", message_id=message["messageId"], cause=repr(error))
            unreadable.append({"itemIdentifier": message["messageId"]})
    _start_each_book(uploads, crawled_at)
    return {"batchItemFailures": unreadable}


def _upload(event: Json, sent: float, books: Sequence[str]) -> TimedRequest | None:
    """The request to publish that an S3 event stands for, if it changes a book."""
    key, is_deletion = event["detail"]["object"]["key"], event["detail-type"] == "Object Deleted"
    book, source = source_of(key) or ("", "")
    if not (source or is_deletion or key.endswith("/")):
        logger.warning(f"Files outside {LOOSE_FILES} and {NAMED_BOOKS}ID/ are not published.", key=key)
    # Deleting a zip changes no book, and clearing away the files of a book that was removed must not bring it back.
    if not source or (is_deletion and not (source.endswith("/") and book in books)):
        return None
    request = Request(book=book, source=join_source(event["detail"]["bucket"]["name"], source))
    # S3 gives the time in whole seconds, so the queue's timestamp orders the events of one second.
    second = datetime.fromisoformat(event["time"]).timestamp()
    name = hashlib.sha256(json.dumps([is_deletion, event["detail"]["object"]], sort_keys=True).encode()).hexdigest()
    return TimedRequest(request, min(max(sent, second), second + 0.999), name[:16])


def _start_each_book(uploads: dict[str, list[TimedRequest]], crawled_at: float) -> None:
    """One book's failure is raised only after the others have had their turn."""
    failure = None
    for book, own in uploads.items():
        try:
            _start_newest(for_book(ports(), book), own, crawled_at)
        except RequestError as error:
            logger.error("An upload is not published.", book=book, cause=str(error))
        except AskbookError as error:
            failure = error
    if failure:
        raise failure


def _start_newest(book: Ports, uploads: Sequence[TimedRequest], crawled_at: float) -> None:
    """Start at most one run for the book: for its newest upload, or else for its scheduled crawl."""
    if uploads and (run := begin_newest(book, uploads)):
        # Each file of a sync starts a run, which waits so that only the last one reads the folder.
        _start(book, run, book.settings.quiet_seconds if is_synced(run.request.source) else 0)
    elif crawled_at and (run := begin_scheduled(book, crawled_at, partial(_scheduled_crawl, book))):
        _start(book, run, quiet_seconds=0)
    elif uploads and (pointer := read_pointer(book.state)) and pointer.paused:
        logger.warning("Publishing is paused by a rollback. `askbook publish` ends the pause.", book=book_of(book))
    elif uploads:
        logger.info("A newer request came before this one, which is ignored.", source=uploads[-1].request.source)


def _upload_base_url(book: Ports) -> str | None:
    """The stack's BaseUrl is that of the book `default`. Another book keeps the one that it was last given."""
    if book_of(book) == DEFAULT_BOOK:
        return book.settings.upload_base_url
    last = last_request(book)
    return last.base_url if last else None


def _scheduled_crawl(book: Ports) -> Request | None:
    """The stack's SiteUrl for the book `default`, and for another the site that it was last published from."""
    last = last_request(book)
    published = last or live_edition(book.state)
    if published and (is_upload(published.source) or is_material(published.source)):
        logger.info("A book that was last uploaded is not crawled.", book=book_of(book))
        return None
    if book_of(book) != DEFAULT_BOOK:
        return last
    site = book.settings.site_url
    config = last.config if last and last.source == site else None
    return Request(source=site, config=config) if site else None


def _start(book: Ports, run: Run, quiet_seconds: int) -> None:
    try:
        if is_upload(run.request.source) and not run.request.base_url:
            run = run.but(request=run.request.model_copy(update={"base_url": _upload_base_url(book)}))
        _execute(run.id, {"run": run.model_dump(mode="json"), "quiet_seconds": quiet_seconds})
    except AskbookError as error:
        record_failure(book, run, str(error))
        raise
    logger.info("run started", run=run.id, book=run.request.book, source=run.request.source)


def _execute(name: str, given: Json) -> None:
    state_machine = ports().settings.state_machine
    if state_machine is None:
        raise SettingsError("ASKBOOK_STATE_MACHINE is not set. Restore it in template.yaml and deploy.")
    _control().start_execution(state_machine, name, given)


def _record(given: Json, cause: str) -> Json:
    run = Run.model_validate(given)
    if has_failed := record_failure(for_book(ports(), run.request.book), run, cause):
        logger.error("run failed", run=run.id, book=run.request.book, cause=cause)
    return {"superseded": not has_failed}
