"""The commands that show and remove books: `status`, `books` and `remove`."""

import sys
from datetime import datetime

import click

from askbook.cli.common import book_option, echo, json_option, json_text, stack_option
from askbook.editions.books import choose_book, list_books
from askbook.models.editions import Edition
from askbook.publishing.history import Report
from askbook.publishing.overview import command_to_publish, overview
from askbook.publishing.removal import remove_book
from askbook.text.reporting import counted
from askbook.wiring import wiring_for

PAUSED = "Uploads and scheduled crawls are ignored until an `askbook ingest` or `askbook publish` succeeds."

_MARGIN = 14
_LISTED = {"title", "language", "site", "source", "pages", "chunks", "published_at"}


@click.command
@book_option
@stack_option
@json_option
def status_command(book: str | None, stack: str | None, as_json: bool) -> None:
    """Show the live and previous editions and the last publish."""
    found = overview(choose_book(wiring_for(stack), book))
    no_edition = f"none. Publish a book with {command_to_publish(stack, found.book)}."
    rows = {
        "Book:": None if found.book == "default" else found.book,
        "Live:": describe_edition(found.live) if found.live else no_edition,
        "Problem:": found.problem,
        "Previous:": describe_edition(found.previous) if found.previous else None,
        "Paused:": f"by a {'rollback' if found.live else 'removal'}. {PAUSED}" if found.paused else None,
        "Last publish:": _describe_run(found.last_publish) if found.last_publish else None,
        "Last rebuild:": _describe_run(found.last_rebuild) if found.last_rebuild else None,
    }
    lines = [label.ljust(_MARGIN) + text.replace("\n", "\n" + " " * _MARGIN) for label, text in rows.items() if text]
    echo(json_text(found) if as_json else "\n".join(lines))


def describe_edition(edition: Edition) -> str:
    return (
        f"{edition.id}, published {_when(edition.published_at)} from {edition.source}\n"
        f"{counted(edition.pages, 'page')}, {counted(edition.chunks, 'chunk')}, embedded with {edition.embedder}"
    )


def _describe_run(report: Report) -> str:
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
@stack_option
@json_option
def books_command(stack: str | None, as_json: bool) -> None:
    """List the books that have a live edition."""
    editions, rows, lines = list_books(wiring_for(stack)), [], []
    for book, live in editions.items():
        rows.append({"id": book, "edition": live.id, **live.model_dump(mode="json", include=_LISTED)})
        facts = f"{live.language}, {counted(live.pages, 'page')}, published {live.published_at.astimezone():%Y-%m-%d}"
        lines.append(f"{book:<{max(map(len, editions))}}  {live.title or live.source} ({facts})")
    text = "\n".join(lines) or f"There are no books. Publish one with {command_to_publish(stack)}."
    echo(json_text({"books": rows}) if as_json else text)


@click.command
@click.option("--book", metavar="ID", required=True, help="The book to remove.")
@stack_option
@click.option("--yes", is_flag=True, help="Do not ask first. Needed where there is no terminal to ask at.")
@json_option
def remove_command(book: str, stack: str | None, yes: bool, as_json: bool) -> None:
    """Remove a book with its editions and its question log.

    There is no rollback. Its source is left alone, and so are the other books.
    """
    if not book:
        raise click.UsageError("--book is blank. Give the id that `askbook books` shows.")
    ports = choose_book(wiring_for(stack), book)
    if not yes and not sys.stdin.isatty():
        raise click.UsageError(f"This removes the book {book} and its question log for good. Add --yes to go ahead.")
    if not yes:
        click.confirm(f"Remove the book {book}, its editions and its question log?", abort=True, err=True)
    remove_book(ports)
    echo(json_text({"removed": book}) if as_json else f"Removed the book {book}.")
