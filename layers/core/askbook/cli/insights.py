"""`askbook insights`"""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from askbook.cli.common import book_option, echo, json_option, stack_option
from askbook.errors import AskbookError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("insights")
@click.option("--days", type=click.IntRange(min=1), metavar="N", help="Only the last N days. Default: the whole log.")
@click.option("--html", "html_file", type=_FILE, help="Write a report with charts to this file.")
@click.option("--csv", "csv_file", type=_FILE, help="Write every list to this file, as one table.")
@click.option(
    "--recheck",
    type=click.IntRange(min=0),
    default=50,
    show_default=True,
    metavar="N",
    help="Ask the live edition the N largest gaps again, to see which are filled.",
)
@book_option
@stack_option
@json_option
def command(
    days: int | None,
    html_file: Path | None,
    csv_file: Path | None,
    recheck: int,
    book: str | None,
    stack: str | None,
    as_json: bool,
) -> None:
    """Show what confuses readers, what the book does not answer, and all that they asked."""
    from askbook.editions.books import choose_book
    from askbook.insights.as_csv import as_csv
    from askbook.insights.as_html import as_html
    from askbook.insights.as_text import as_text
    from askbook.insights.gather import gather_insights, open_log
    from askbook.insights.report import as_json as json_of
    from askbook.serving.question_log import last_server
    from askbook.wiring import wiring_for

    ports = choose_book(wiring_for(stack), book)
    with open_log(ports, days) as log:
        report = gather_insights(ports, log, recheck)
        if as_json:
            sys.stdout.writelines(json_of(report, reversed(log)))
        else:
            echo(as_text(report))
        if html_file:
            _write(html_file, as_html(report, reversed(log), last_server(ports.state)))
        if csv_file:
            _write(csv_file, as_csv(report, reversed(log)))


def _write(path: Path, pieces: Iterable[str]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(pieces)
    except OSError as error:
        raise AskbookError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    echo(f"Wrote {path}", err=True)
