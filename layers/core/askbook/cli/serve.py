"""`askbook serve`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from askbook.cli.common import echo, force_option, reveal_option
from askbook.cli.ingest import config_option, ingest, show_report

if TYPE_CHECKING:
    from askbook.ports import Ports


@click.command("serve")
@click.argument("source", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--book", metavar="ID", help="The book to publish SOURCE as, and to ask. Default: ASKBOOK_BOOK.")
@config_option
@force_option
@reveal_option
@click.option("--watch/--no-watch", default=True, show_default=True, help="Publish SOURCE again when it is edited.")
def command(
    source: str | None,
    host: str,
    port: int,
    book: str | None,
    config: str | None,
    force: bool,
    reveal: bool,
    watch: bool,
) -> None:
    """Serve the API, and the book with the widget on it.

    SOURCE is published first, as by `ingest`, and shown at /. A folder or file is published again after each edit, and
    the open page reloads. Without SOURCE, / is the live edition's /chat. --reveal holds only for the first publish.
    """
    from askbook.api.server import run
    from askbook.crawling.urls import is_url
    from askbook.editions.books import checked_id
    from askbook.preview.server import without_source
    from askbook.settings import load_settings
    from askbook.wiring import Wiring

    ports = Wiring(load_settings() if book is None else load_settings(book=checked_id(book)))
    if source is not None and not is_url(source):
        _serve_files(ports, source, host, port, config, force, reveal, watch)
        return
    if source is not None:
        show_report(ingest(source, book=book, config=config, force=force, reveal=reveal))
    run(ports, host, port, without_source, _announce)


def _serve_files(
    ports: "Ports", source: str, host: str, port: int, config: str | None, force: bool, reveal: bool, watch: bool
) -> None:
    from askbook.api.server import run
    from askbook.cli.progress import showing_progress
    from askbook.editions.books import book_of, book_to_publish
    from askbook.evaluation.gate import check_edition
    from askbook.preview.book import Preview
    from askbook.preview.following import Edits, Republisher
    from askbook.preview.server import PreviewServer
    from askbook.publishing import pipeline
    from askbook.publishing.config import source_settings
    from askbook.publishing.local_source import open_path
    from askbook.publishing.runs.history import Report

    def open_preview() -> Preview:
        files = open_path(source, ports.settings)
        return Preview(files, source_settings(files, ports.settings, config))

    def publish(base_url: str, reveal: bool = False) -> Report:
        with showing_progress() as tell:
            report = pipeline.publish(
                source,
                ports,
                config=config,
                base_url=base_url,
                force=force,
                reveal=reveal,
                gate=check_edition,
                progress=tell,
            )
        show_report(report)
        return report

    watched = [Path(path) for path in (source, config) if path and watch]
    # Watching starts first, so that an edit made during the first publish is not missed.
    with Edits(watched, ports.settings.home, _warn) as edits:
        preview = open_preview()
        first = publish(preview.base_url, reveal)
        preview.edition = first.edition
        server = PreviewServer(preview, book_of(book_to_publish(ports)))
        edits.handle_with(Republisher(server, open_preview, publish, first, force, _warn))
        run(ports, host, port, server, _announce)


def _warn(text: str) -> None:
    echo(text, err=True)


def _announce(url: str) -> None:
    echo(f'Open {url}/ and press "Ask the book". Ctrl+C stops the server.')
