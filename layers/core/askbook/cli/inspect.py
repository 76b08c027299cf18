"""`askbook inspect`"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from textwrap import indent
from typing import TYPE_CHECKING

import click

from askbook.cli.common import base_url_option, echo, echo_json, json_option
from askbook.cli.ingest import config_option
from askbook.text.reporting import counted

if TYPE_CHECKING:
    from askbook.models.book import Skipped
    from askbook.publishing.inspection import Inspection

_LINES_FOR_A_REASON = 15


@click.command("inspect")
@click.argument("source")
@base_url_option
@config_option
@click.option("--full", is_flag=True, help="Print every chunk, and name every skipped file.")
@json_option
def command(source: str, base_url: str | None, config: str | None, full: bool, as_json: bool) -> None:
    """Show what would be indexed, what is skipped, and why.

    SOURCE is as for `ingest`. Nothing is embedded or stored.
    """
    from askbook.cli.progress import showing_progress
    from askbook.publishing.inspection import inspect
    from askbook.reading.summary import held_back_lines, left_out_lines
    from askbook.wiring import wiring_for

    with showing_progress() as tell:
        found = inspect(source, wiring_for(None), base_url, tell, config)
    for warning in found.book.warnings:
        echo(f"Warning: {warning}", err=True)
    if as_json:
        chunks = [chunk.passage().model_dump(mode="json") for chunk in found.chunks]
        skipped = [file.model_dump(mode="json") for file in found.book.skipped]
        left_out = [part.model_dump(mode="json") for part in found.book.left_out]
        echo_json({"chunks": chunks, "skipped": skipped, "left_out": left_out, "warnings": found.book.warnings})
        return
    kept = list({chunk.path for chunk in found.chunks})
    (_show_chunks if full else _show_pages)(found)
    _show_skipped("Skipped", [file for file in found.book.skipped if not (file.failed or file.held_back)], kept, full)
    _show_skipped("Could not be read", [file for file in found.book.skipped if file.failed], kept, full=True)
    for lines in (left_out_lines(found.book.left_out, full=True), held_back_lines(found.book.skipped)):
        if text := "\n".join(lines):
            echo(f"\n{text}")
    echo(
        f"\n{counted(len(kept), 'page')} and {counted(len(found.chunks), 'chunk')} would be indexed; "
        f"{counted(len(found.book.skipped), 'file')} would not."
    )
    if not full:
        echo("Add --full to read the chunks.")


def _show_pages(found: "Inspection") -> None:

    chunks = Counter(chunk.path for chunk in found.chunks)
    echo("Kept, in reading order:")
    for page in found.book.pages:
        place = ", ".join(number for number in page.place if number not in page.title)
        echo(f"  {page.title}{f' ({place})' if place else ''}")
        link = "" if page.url.endswith(page.path) and page.path.startswith("/") else f"{page.path} -> "
        echo(f"      {link}{page.url}, {counted(chunks[page.path], 'chunk')}")


def _show_chunks(found: "Inspection") -> None:
    for chunk in found.chunks:
        echo(f"{chunk.label}\n{chunk.path} -> {chunk.url}\n{indent(chunk.text, '    ')}\n")


def _show_skipped(heading: str, files: Sequence["Skipped"], kept: Sequence[str], full: bool) -> None:
    by_reason: defaultdict[str, list[str]] = defaultdict(list)
    for file in files:
        by_reason[file.reason].append(file.path)
    if by_reason:
        echo(f"\n{heading}:")
    for reason, paths in by_reason.items():
        lines = paths if full else _folded(paths, kept)
        if not full and len(lines) > _LINES_FOR_A_REASON + 1:
            lines = [*lines[:_LINES_FOR_A_REASON], "and more; --full names them all"]
        echo(f"  {reason[:1].upper()}{reason[1:]}")
        echo(indent("\n".join(lines), "      "))


def _folded(paths: Sequence[str], kept: Sequence[str]) -> list[str]:
    """One line for a folder that is skipped whole, so that a hundred tag pages do not hide a missing chapter."""
    in_book = {folder for path in kept for folder in _folders(path)}
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        groups[next((folder for folder in _folders(path) if folder not in in_book), path)].append(path)
    return [
        line
        for folder, members in groups.items()
        for line in ([f"{folder} ({len(members):,} files)"] if len(members) > 3 else members)
    ]


def _folders(path: str) -> list[str]:
    return [path[: end + 1] for end, character in enumerate(path) if character == "/"]
