"""The commands that publish a book: `ingest` on this machine, and `publish` to a stack."""

from typing import TYPE_CHECKING, Any

import click

from askbook.cli.common import base_url_option, echo, echo_json, force_option, json_option, reveal_option
from askbook.text.reporting import counted

if TYPE_CHECKING:
    from askbook.models.gate import GateReport
    from askbook.publishing.runs.history import Report

config_option = click.option(
    "--config", metavar="FILE", help="The book's settings. Default: askbook.toml at the top of the source."
)
publish_book_option = click.option(
    "--book", metavar="ID", help="The id to publish it under. Default: ASKBOOK_BOOK, or else `default`."
)


@click.command("ingest")
@click.argument("source")
@publish_book_option
@config_option
@base_url_option
@force_option
@reveal_option
@click.option("--check", is_flag=True, help="Build and check the new edition, but do not make it live.")
@json_option
def ingest_command(source: str, as_json: bool, **options: Any) -> None:
    """Publish a book as a new edition.

    SOURCE is the whole book: a folder, a file, a zip, or the URL of a site or its sitemap. Only text that has never
    been embedded is embedded, and readers keep the live edition until the new one has passed its checks.
    """
    show_report(ingest(source, **options), as_json)


def ingest(source: str, **options: Any) -> "Report":
    """Publish with the environment's settings, the quality gate and progress bars. `options` are the pipeline's."""
    from askbook.cli.progress import showing_progress
    from askbook.publishing.pipeline import publish
    from askbook.wiring import wiring_for

    with showing_progress() as tell:
        return publish(source, wiring_for(None), gate=_gate, progress=tell, **options)


def _gate(*arguments: Any) -> "GateReport | None":
    from askbook.evaluation.gate import check_edition  # Slow to import, and only a question file needs it.

    return check_edition(*arguments)


def show_report(report: "Report", as_json: bool = False) -> None:
    """Print how a run that succeeded ended."""
    from askbook.reading.summary import reading_summary

    _show_warnings(report)
    if as_json:
        echo_json(report)
        return
    size = f"{counted(report.pages, 'page')}, {counted(report.chunks, 'chunk')}"
    cost = f"{report.embedded:,} embedded, {report.reused:,} reused"
    edition = f"edition {report.edition}" + ("" if report.book == "default" else f" of {report.book}")
    if report.status == "unchanged":
        echo(f"The book is unchanged, so {edition} stays live: {size}.")
    elif report.status == "checked":
        echo(f"The checks passed, and nothing was published: {size} ({cost}).")
    else:
        echo(f"Published {edition}: {size} ({cost}).")
    if report.changes and report.status != "unchanged":
        echo(report.changes.summary())
    if report.gate:
        echo(report.gate.summary())
    for line in reading_summary(report.skipped, report.left_out):
        echo(line)


def _show_warnings(report: "Report") -> None:
    for warning in report.warnings:
        echo(f"Warning: {warning}", err=True)
    for file in report.skipped:
        if file.failed:
            echo(f"Warning: {file.path} could not be read: {file.reason}", err=True)


@click.command("publish")
@click.argument("folder")
@click.option("--stack", metavar="NAME", required=True, help="The deployed stack.")
@publish_book_option
@config_option
@base_url_option
@force_option
@reveal_option
@json_option
def publish_command(
    folder: str, stack: str, book: str | None, config: str | None, as_json: bool, **options: Any
) -> None:
    """Upload a book to a deployed stack, and follow the run to its end.

    FOLDER is the whole book: a folder, a file or a zip, or the URL of a site for the stack to crawl. The exit status
    is 1 unless that book is live at the end.
    """
    from askbook.cli.upload import publish_to
    from askbook.editions.books import checked_id
    from askbook.publishing.config import read_config_file
    from askbook.publishing.local_source import require_no_config_beside
    from askbook.publishing.runs.run import Request
    from askbook.settings import load_settings

    require_no_config_beside(folder, config)
    book = checked_id((load_settings().book or "default") if book is None else book)
    request = Request(source=folder, book=book, config=read_config_file(config), **options)
    show_report(publish_to(stack, request), as_json)
