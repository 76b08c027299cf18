"""`askbook insights`"""

from pathlib import Path

import click

from askbook.cli.common import echo, echo_json, json_option, stack_option
from askbook.errors import AskbookError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("insights")
@click.option("--days", type=click.IntRange(min=1), metavar="N", help="Only the last N days. Default: the whole log.")
@click.option("--html", "html_file", type=_FILE, help="Write a report with charts to this file.")
@click.option("--csv", "csv_file", type=_FILE, help="Write every list to this file, as one table.")
@stack_option
@json_option
def command(days: int | None, html_file: Path | None, csv_file: Path | None, stack: str | None, as_json: bool) -> None:
    """Show what readers asked, and what the book did not answer."""
    from askbook.insights.as_csv import as_csv
    from askbook.insights.as_html import as_html
    from askbook.insights.as_text import as_text
    from askbook.insights.gather import gather_insights
    from askbook.wiring import wiring_for

    report = gather_insights(wiring_for(stack), days)
    if as_json:
        echo_json(report)
    else:
        echo(as_text(report))
    if html_file:
        _write(html_file, as_html(report).encode())
    if csv_file:
        # Excel takes a CSV for UTF-8 only if it has a byte order mark.
        _write(csv_file, as_csv(report).encode("utf-8-sig"))


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise AskbookError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    echo(f"Wrote {path}", err=True)
