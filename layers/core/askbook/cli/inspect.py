"""`askbook inspect`"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from textwrap import indent

import click

from askbook.cli.common import base_url_option, config_option, echo, json_option, json_text, warn
from askbook.cli.progress import showing_progress
from askbook.models.book import Skipped
from askbook.publishing.inspection import inspect
from askbook.publishing.stages.chunk import EditionDraft
from askbook.reading.summary import held_back_lines, left_out_lines
from askbook.text.reporting import counted
from askbook.wiring import wiring_for


@click.command
@click.argument("source")
@base_url_option
@config_option
@click.option("--full", is_flag=True, help="Print every chunk, and name every skipped file.")
@json_option
def inspect_command(source: str, base_url: str | None, config: str | None, full: bool, as_json: bool) -> None:
    """Show what would be indexed, what is skipped, and why.

    SOURCE is as for `ingest`. Nothing is embedded or stored.
    """
    with showing_progress() as tell:
        found = inspect(source, wiring_for(None), base_url, tell, config)
    book = found.book
    for warning in book.warnings:
        warn(f"Warning: {warning}")
    if as_json:
        unread = {"skipped": book.skipped, "left_out": book.left_out, "warnings": book.warnings}
        echo(json_text({"chunks": [chunk.passage() for chunk in found.chunks], **unread}))
        return
    kept = {chunk.path for chunk in found.chunks}
    paragraphs = (
        _chunks(found) if full else _pages(found),
        _by_reason("Skipped", [file for file in book.skipped if not (file.failed or file.held_back)], kept, full),
        _by_reason("Could not be read", [file for file in book.skipped if file.failed], kept, full=True),
        left_out_lines(book.left_out, full=True),
        held_back_lines(book.skipped),
    )
    echo("\n\n".join(filter(None, map("\n".join, paragraphs))))
    size = f"{counted(len(kept), 'page')} and {counted(len(found.chunks), 'chunk')}"
    echo(f"\n{size} would be indexed; {counted(len(book.skipped), 'file')} would not.")
    if not full:
        echo("Add --full to read the chunks.")


def _pages(found: EditionDraft) -> Iterator[str]:
    chunks = Counter(chunk.path for chunk in found.chunks)
    yield "Kept, in reading order:"
    for page in found.book.pages:
        place = ", ".join(number for number in page.place if number not in page.title)
        yield f"  {page.title}{f' ({place})' if place else ''}"
        link = "" if page.url.endswith(page.path) and page.path.startswith("/") else f"{page.path} -> "
        yield f"      {link}{page.url}, {counted(chunks[page.path], 'chunk')}"


def _chunks(found: EditionDraft) -> Iterator[str]:
    return (f"{chunk.label}\n{chunk.path} -> {chunk.url}\n{indent(chunk.text, '    ')}\n" for chunk in found.chunks)


def _by_reason(heading: str, files: Sequence[Skipped], kept: Collection[str], full: bool) -> Iterator[str]:
    by_reason = defaultdict(list)
    for file in files:
        by_reason[file.reason].append(file.path)
    if by_reason:
        yield f"{heading}:"
    for reason, paths in by_reason.items():
        yield f"  {reason[:1].upper()}{reason[1:]}"
        yield indent("\n".join(paths if full else _folded(paths, kept)), "      ")


def _folded(paths: Sequence[str], kept: Collection[str]) -> Iterator[str]:
    """One line for a folder that is skipped whole, so that a hundred tag pages do not hide a missing chapter."""
    in_book = {folder for path in kept for folder in _folders(path)}
    groups = defaultdict(list)
    for path in paths:
        groups[next((folder for folder in _folders(path) if folder not in in_book), path)].append(path)
    for folder, members in groups.items():
        yield from [f"{folder} ({len(members):,} files)"] if len(members) > 3 else members


def _folders(path: str) -> list[str]:
    return [path[: end + 1] for end, character in enumerate(path) if character == "/"]
