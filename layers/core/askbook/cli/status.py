"""The commands that show and change what is live: `status`, `rollback`, `books` and `remove`."""

import sys
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

import click

from askbook.cli.common import book_option, echo, echo_json, json_option, reveal_option, stack_option
from askbook.text.reporting import counted

if TYPE_CHECKING:
    from askbook.models.editions import Edition
    from askbook.publishing.runs.history import Report
    from askbook.publishing.runs.job import Job

PAUSED = "Uploads and scheduled crawls are ignored until an `askbook ingest` or `askbook publish` succeeds."

_MARGIN = 14
_FIELDS = {"title", "language", "site", "source", "pages", "chunks", "published_at"}


@click.command
@book_option
@stack_option
@json_option
def status(book: str | None, stack: str | None, as_json: bool) -> None:
    """Show the live and previous editions and the last publish."""
    from askbook.editions.books import choose_book
    from askbook.publishing.overview import overview
    from askbook.wiring import wiring_for

    found = overview(choose_book(wiring_for(stack), book))
    if as_json:
        echo_json(found)
        return
    how = f"askbook publish FOLDER --stack {stack}" if stack else "askbook ingest SOURCE"
    is_named = found.book != "default"
    how += f" --book {found.book}" if is_named else ""
    rows = {
        "Book": found.book if is_named else None,
        "Live": describe_edition(found.live) if found.live else f"none. Publish a book with `{how}`.",
        "Problem": found.problem,
        "Previous": describe_edition(found.previous) if found.previous else None,
        "Paused": f"by a {'rollback' if found.live else 'removal'}. {PAUSED}" if found.paused else None,
        "Last publish": _describe_run(found.last_publish) if found.last_publish else None,
        "Last rebuild": _describe_run(found.last_rebuild) if found.last_rebuild else None,
    }
    for label, text in rows.items():
        if text:
            echo(f"{label + ':':<{_MARGIN}}" + text.replace("\n", "\n" + " " * _MARGIN))


def describe_edition(edition: "Edition") -> str:

    return (
        f"{edition.id}, published {_when(edition.published_at)} from {edition.source}\n"
        f"{counted(edition.pages, 'page')}, {counted(edition.chunks, 'chunk')}, embedded with {edition.embedder}"
    )


def _describe_run(report: "Report") -> str:
    stage = f" in the {report.stage} stage" if report.stage else ""
    outcome = {
        "running": f"not finished: it is running{stage}, or was killed there",
        "failed": f"failed{stage}, and changed nothing\n{report.error}",
        "superseded": "stopped by a newer publish or a rollback",
        "unchanged": "the book was unchanged",
    }.get(report.status, f"{report.status} {report.edition} ({report.embedded:,} embedded, {report.reused:,} reused)")
    # Nobody watches an upload or a scheduled crawl, so this is where its warnings are seen.
    changes = [report.changes.summary()] if report.changes and report.status == "published" else []
    warnings = [f"Warning: {warning}" for warning in report.warnings]
    return "\n".join([f"started {_when(report.started_at)} from {report.source}", outcome, *changes, *warnings])


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S %Z}"


@click.command
@book_option
@stack_option
@reveal_option
@json_option
def rollback(book: str | None, stack: str | None, reveal: bool, as_json: bool) -> None:
    """Make the previous edition live.

    The two editions change places, so a second rollback undoes the first. Automatic publishing pauses, so that the
    next crawl cannot bring the text back. The instructor's notes stay as they are now.
    """
    from askbook.cli.progress import showing_progress
    from askbook.editions.books import choose_book
    from askbook.editions.pointer import read_pointer
    from askbook.publishing import rebuild
    from askbook.publishing.runs.job import Job
    from askbook.wiring import wiring_for

    with showing_progress() as tell:
        job = Job(choose_book(wiring_for(stack), book), tell=tell)
        pointer = rebuild.rollback(job, reveal)
        _restore_notes(job, stack)
        pointer = read_pointer(job.ports.state) or pointer
    if as_json:
        echo_json(pointer.model_dump(mode="json", include={"live", "previous", "paused"}))
    elif pointer.live:
        echo(f"Rolled back to edition {describe_edition(pointer.live)}")
        if stack:
            echo(PAUSED)


def _restore_notes(job: "Job", stack: str | None) -> None:
    """An older edition lacks the notes written since, and has those that were withdrawn."""
    from askbook.errors import AskbookError
    from askbook.publishing.local_run import finish
    from askbook.publishing.runs.run import Request
    from askbook.publishing.runs.start import begin_asked
    from askbook.teaching.notes import publish_notes
    from askbook.teaching.source import MaterialFiles
    from askbook.wiring import open_stack

    def start(request: Request) -> None:
        if stack:
            open_stack(stack).invoke_trigger({"publish": request.model_dump()})
        elif run := begin_asked(job.ports, request):
            finish(job, run, partial(MaterialFiles, job.ports))

    try:
        publish_notes(job.ports, start)
    except AskbookError as error:
        echo(f"Warning: students have that edition's older notes until /teach is next opened. {error}", err=True)


@click.command
@stack_option
@json_option
def books(stack: str | None, as_json: bool) -> None:
    """List the books that have a live edition."""
    from askbook.editions.books import list_books
    from askbook.wiring import wiring_for

    editions = list_books(wiring_for(stack))
    if as_json:
        rows = [
            {"id": b, "edition": live.id, **live.model_dump(mode="json", include=_FIELDS)}
            for b, live in editions.items()
        ]
        echo_json({"books": rows})
        return
    if not editions:
        how = f"askbook publish FOLDER --stack {stack}" if stack else "askbook ingest SOURCE"
        echo(f"There are no books. Publish one with `{how}`.")
    for book, live in editions.items():
        facts = f"{live.language}, {counted(live.pages, 'page')}, published {live.published_at.astimezone():%Y-%m-%d}"
        echo(f"{book:<{max(map(len, editions))}}  {live.title or live.source} ({facts})")


@click.command
@click.option("--book", metavar="ID", required=True, help="The book to remove.")
@stack_option
@click.option("--yes", is_flag=True, help="Do not ask first. Needed where there is no terminal to ask at.")
@json_option
def remove(book: str, stack: str | None, yes: bool, as_json: bool) -> None:
    """Remove a book with its editions and its question log.

    There is no rollback. Its source is left alone, and so are the other books.
    """
    from askbook.editions.books import choose_book
    from askbook.publishing.removal import remove_book
    from askbook.wiring import wiring_for

    if not book:
        raise click.UsageError("--book is blank. Give the id that `askbook books` shows.")
    ports = choose_book(wiring_for(stack), book)
    if not yes and not sys.stdin.isatty():
        raise click.UsageError(f"This removes the book {book} and its question log for good. Add --yes to go ahead.")
    if not yes:
        click.confirm(f"Remove the book {book}, its editions and its question log?", abort=True, err=True)
    remove_book(ports)
    if as_json:
        echo_json({"removed": book})
    else:
        echo(f"Removed the book {book}.")
