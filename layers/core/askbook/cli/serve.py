"""`askbook serve`"""

from functools import partial
from pathlib import Path

import click

from askbook.api import server
from askbook.cli import common
from askbook.cli.common import echo, warn
from askbook.cli.ingest import ingest
from askbook.crawling.urls import is_url
from askbook.editions.books import book_of, book_to_publish, checked_id
from askbook.preview.book import Preview
from askbook.preview.following import Edits, republish
from askbook.preview.server import PreviewServer, without_source
from askbook.publishing.config import source_settings
from askbook.publishing.history import Report
from askbook.publishing.local_source import open_path
from askbook.settings import load_settings
from askbook.wiring import Wiring


@click.command
@click.argument("source", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--book", metavar="ID", help="The book to publish SOURCE as, and to ask. Default: ASKBOOK_BOOK.")
@common.config_option
@common.force_option
@common.reveal_option
@click.option("--watch/--no-watch", default=True, show_default=True, help="Publish SOURCE again when it is edited.")
def serve_command(
    source: str | None, host: str, port: int, book: str | None, config: str | None, watch: bool, **overrides: bool
) -> None:
    """Serve the API, and the book with the widget on it.

    SOURCE is published first, as by `ingest`, and shown at /. A folder or file is published again after each edit, and
    the open page reloads. Without SOURCE, / is the live edition's /chat. --reveal holds only for the first publish.
    """
    ports = Wiring(load_settings() if book is None else load_settings(book=checked_id(book)))
    if source is None or is_url(source):
        if source:
            ingest(source, ports, config=config, **overrides)
        server.run(ports, host, port, without_source, _announce)
        return

    def open_preview() -> Preview:
        files = open_path(source, ports.settings)
        return Preview(files, source_settings(files, ports.settings, config))

    def publish(base_url: str, reveal: bool = False) -> Report:
        return ingest(source, ports, config=config, base_url=base_url, force=overrides["force"], reveal=reveal)

    # Watching starts first, so that an edit made during the first publish is not missed.
    edits = Edits([Path(path) for path in (source, config) if path and watch], ports.settings.home)
    preview = open_preview()
    first = publish(preview.base_url, overrides["reveal"])
    preview.edition = first.edition
    pages = PreviewServer(preview, book_of(book_to_publish(ports)))
    with edits.handled_by(partial(republish, pages, open_preview, publish, first, overrides["force"], warn)):
        server.run(ports, host, port, pages, _announce)


def _announce(url: str) -> None:
    echo(f'Open {url}/ and press "Ask the book". Ctrl+C stops the server.')
