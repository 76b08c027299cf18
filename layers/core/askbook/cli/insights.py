"""`askbook insights`"""

import sys
from pathlib import Path

import click

from askbook.cli.common import FILE, book_option, echo, json_option, stack_option, warn, write_file
from askbook.editions.books import choose_book
from askbook.insights.as_csv import as_csv
from askbook.insights.as_html import as_html
from askbook.insights.as_text import as_text
from askbook.insights.gather import gather_insights, open_log
from askbook.insights.report import as_json as json_of
from askbook.serving.question_log import last_server
from askbook.wiring import wiring_for


@click.command
@click.option("--days", type=click.IntRange(min=1), metavar="N", help="Only the last N days. Default: the whole log.")
@click.option("--html", "html_file", type=FILE, help="Write a report with charts to this file.")
@click.option("--csv", "csv_file", type=FILE, help="Write every list to this file, as one table.")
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
def insights_command(
    days: int | None,
    html_file: Path | None,
    csv_file: Path | None,
    recheck: int,
    book: str | None,
    stack: str | None,
    as_json: bool,
) -> None:
    """Show what confuses readers, what the book does not answer, and all that they asked."""
    ports = choose_book(wiring_for(stack), book)
    with open_log(ports, days) as log:
        report = gather_insights(ports, log, recheck)
        if as_json:
            sys.stdout.writelines(json_of(report, reversed(log)))
        else:
            echo("\n".join(as_text(report)))
        if html_file:
            write_file(html_file, as_html(report, reversed(log), last_server(ports.state)), make_folder=True)
            warn(f"Wrote {html_file}")
        if csv_file:
            write_file(csv_file, as_csv(report, reversed(log)), make_folder=True)
            warn(f"Wrote {csv_file}")
