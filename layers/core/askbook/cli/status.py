"""`askbook status`"""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from askbook.cli.common import book_option, echo, echo_json, json_option, stack_option

if TYPE_CHECKING:
    from askbook.models.editions import Edition
    from askbook.publishing.runs.history import Report

PAUSED = "Uploads and scheduled crawls are ignored until an `askbook ingest` or `askbook publish` succeeds."

_MARGIN = 14


@click.command("status")
@book_option
@stack_option
@json_option
def command(book: str | None, stack: str | None, as_json: bool) -> None:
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
    from askbook.evaluation.figures import counted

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
