"""`askbook ingest`, and how any publish is reported."""

from typing import Any

import click

from askbook.cli import common
from askbook.cli.common import echo, json_text, warn
from askbook.cli.progress import showing_progress
from askbook.models.gate import GateReport
from askbook.ports import Ports
from askbook.publishing.history import Report
from askbook.publishing.pipeline import publish
from askbook.reading.summary import reading_summary
from askbook.text.reporting import counted
from askbook.wiring import wiring_for


@click.command
@click.argument("source")
@common.new_book_option
@common.config_option
@common.base_url_option
@common.force_option
@common.reveal_option
@click.option("--check", is_flag=True, help="Build and check the new edition, but do not make it live.")
@common.json_option
def ingest_command(source: str, **options: Any) -> None:
    """Publish a book as a new edition.

    SOURCE is the whole book: a folder, a file, a zip, or the URL of a site or its sitemap. Only text that has never
    been embedded is embedded, and readers keep the live edition until the new one has passed its checks.
    """
    ingest(source, wiring_for(None), **options)


def ingest(source: str, ports: Ports, as_json: bool = False, **options: Any) -> Report:
    """Publish with the quality gate and progress bars, and print the report. `options` are those of `publish`."""
    with showing_progress() as tell:
        report = publish(source, ports, gate=_gate, progress=tell, **options)
    show_report(report, as_json)
    return report


def _gate(*arguments: Any) -> GateReport | None:
    from askbook.evaluation.gate import check_edition  # Slow to import, and only a question file needs it.

    return check_edition(*arguments)


def show_report(report: Report, as_json: bool) -> None:
    """Print how a run that succeeded ended."""
    for warning in report.warnings:
        warn(f"Warning: {warning}")
    for file in report.skipped:
        if file.failed:
            warn(f"Warning: {file.path} could not be read: {file.reason}")
    echo(json_text(report) if as_json else _as_text(report))


def _as_text(report: Report) -> str:
    size = f"{counted(report.pages, 'page')}, {counted(report.chunks, 'chunk')}"
    cost = f"{report.embedded:,} embedded, {report.reused:,} reused"
    edition = f"edition {report.edition}" + ("" if report.book == "default" else f" of {report.book}")
    outcome = {
        "unchanged": f"The book is unchanged, so {edition} stays live: {size}.",
        "checked": f"The checks passed, and nothing was published: {size} ({cost}).",
    }.get(report.status, f"Published {edition}: {size} ({cost}).")
    checks = [report.gate] if report.status == "unchanged" else [report.changes, report.gate]
    summaries = [check.summary() for check in checks if check]
    return "\n".join([outcome, *summaries, *reading_summary(report.skipped, report.left_out)])
