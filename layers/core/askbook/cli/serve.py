"""`askbook serve`"""

import click

from askbook.cli.common import echo


@click.command("serve")
@click.argument("source", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes any free port.")
@click.option("--force", is_flag=True, help="Publish SOURCE even if pages or answers that are live would be lost.")
def command(source: str | None, host: str, port: int, force: bool) -> None:
    """Serve the API, and the book with the widget on it.

    SOURCE is published first, as by `ingest`, and shown at /. Without it, the live edition is served.
    """
    from askbook.api.server import run
    from askbook.cli.ingest import ingest, show_report
    from askbook.crawling.urls import is_url
    from askbook.preview.book import open_preview, without_book
    from askbook.publishing.sources import open_path
    from askbook.wiring import wiring_for

    ports = wiring_for(None)
    preview = None
    if source is not None:
        if not is_url(source):
            preview = open_preview(open_path(source, ports.settings), ports.settings)
        show_report(ingest(source, preview.base_url if preview else None, force=force))
    run(ports, host, port, preview or without_book, _announce)


def _announce(url: str) -> None:
    echo(f'Open {url}/ and press "Ask the book". Ctrl+C stops the server.')
