"""The Trigger function: starts runs for the queue and for `askbook publish`, and records their failures."""

import uuid
from collections.abc import Sequence
from functools import cache, partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook import wiring
from askbook.editions.books import book_ids, book_of, for_book, list_books
from askbook.editions.pointer import live_edition, read_pointer
from askbook.errors import AskbookError, RequestError, SettingsError
from askbook.lambdas.notices import CheckDue, CrawlDue, Ended, Misplaced, Notice, SourceChanged, explain, read_notice
from askbook.lambdas.runtime import logger, observed, ports
from askbook.lambdas.sources import LOOSE_FILES, NAMED_BOOKS, is_synced, is_upload
from askbook.lambdas.stage import as_state, run_in
from askbook.models.editions import DEFAULT_BOOK
from askbook.models.prompts import Json
from askbook.ports import Ports
from askbook.publishing.runs.history import last_request, record_failure
from askbook.publishing.runs.run import Request, Run
from askbook.publishing.runs.start import TimedRequest, begin_asked, begin_newest, begin_scheduled
from askbook.teaching.material import is_material

_control = cache(wiring.aws_control)


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    if "publish" in event:
        return {"run": _publish(Request.model_validate(event["publish"]))}
    if "failure" in event:
        return _record(run_in(event), explain(event["failure"]["Error"], event["failure"].get("Cause") or ""))
    if "Records" in event:
        return _drain(event["Records"])
    raise RequestError("The stack does not know this request. Upgrade askbook to the stack's version.")


def _publish(request: Request) -> str | None:
    book = for_book(ports(), request.book)
    if is_upload(request.source) and not request.base_url:
        request = request.model_copy(update={"base_url": _upload_base_url(book)})
    if run := begin_asked(book, request):
        _start(book, run, quiet_seconds=0)
    return run.id if run else None


def _drain(messages: Sequence[Json]) -> Json:
    """An error makes SQS send the whole batch again, so an unreadable message is reported as failed by itself."""
    notices, unreadable = [], []
    for message in messages:
        try:
            notices.append(read_notice(message))
        except (ValueError, KeyError, TypeError) as error:
            logger.error("A message cannot be read.", message_id=message["messageId"], cause=repr(error))
            unreadable.append({"itemIdentifier": message["messageId"]})
    _act_on(notices)
    return {"batchItemFailures": unreadable}


def _act_on(notices: Sequence[Notice]) -> None:
    for notice in notices:
        if isinstance(notice, Ended):
            _record(notice.run, notice.cause)
    if misplaced := [notice.key for notice in notices if isinstance(notice, Misplaced)]:
        message = f"Files outside {LOOSE_FILES} and {NAMED_BOOKS}ID/ are not published."
        logger.warning(message, files=len(misplaced), example=misplaced[0])
    _start_each_book(notices)
    if CheckDue() in notices:
        for book in list_books(ports()):
            _execute(f"daily-check-{uuid.uuid4().hex}", {"book": book})


def _start_each_book(notices: Sequence[Notice]) -> None:
    """One book's failure is raised only after the others have had their turn."""
    uploads = [notice for notice in notices if isinstance(notice, SourceChanged)]
    crawled_at = max((notice.at for notice in notices if isinstance(notice, CrawlDue)), default=None)
    # Clearing away the files of a book that was removed must not bring it back.
    books = dict.fromkeys([*book_ids(ports()), *(upload.book for upload in uploads if not upload.is_deletion)])
    failure = None
    for book in books:
        try:
            _start_newest(for_book(ports(), book), [upload for upload in uploads if upload.book == book], crawled_at)
        except RequestError as error:
            logger.error("An upload is not published.", book=book, cause=str(error))
        except AskbookError as error:
            failure = error
    if failure:
        raise failure


def _start_newest(book: Ports, uploads: Sequence[SourceChanged], crawled_at: float | None) -> None:
    """Start at most one run for the book: for its newest upload, or else for its scheduled crawl."""
    run = _begin_upload(book, uploads) if uploads else None
    if run is None and crawled_at is not None:
        run = begin_scheduled(book, crawled_at, partial(_scheduled_crawl, book))
    if run:
        _start(book, run, book.settings.quiet_seconds if is_synced(run.request.source) else 0)


def _begin_upload(book: Ports, uploads: Sequence[SourceChanged]) -> Run | None:
    base_url = _upload_base_url(book)
    requests = [TimedRequest(Request(source=u.source, base_url=base_url), u.at, u.event) for u in uploads]
    run = begin_newest(book, requests)
    if run is None:
        about = {"book": book_of(book), "source": requests[-1].request.source}
        if (pointer := read_pointer(book.state)) and pointer.paused:
            logger.warning("Publishing is paused by a rollback. `askbook publish` ends the pause.", extra=about)
        else:
            logger.info("A newer request came before this one, which is ignored.", extra=about)
    return run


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
        _execute(run.id, as_state(run) | {"quiet_seconds": quiet_seconds})
    except AskbookError as error:
        record_failure(book, run, str(error))
        raise
    logger.info("run started", run=run.id, book=run.request.book, source=run.request.source)


def _execute(name: str, given: Json) -> None:
    state_machine = ports().settings.state_machine
    if state_machine is None:
        raise SettingsError("ASKBOOK_STATE_MACHINE is not set. Restore it in template.yaml and deploy.")
    _control().start_execution(state_machine, name, given)


def _record(run: Run, cause: str) -> Json:
    book = for_book(ports(), run.request.book)
    record_failure(book, run, cause)
    pointer = read_pointer(book.state)
    superseded = pointer is not None and pointer.ticket != run.ticket
    if not superseded:
        logger.error("run failed", run=run.id, cause=cause)
    return {"superseded": superseded}
