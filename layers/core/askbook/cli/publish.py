"""`askbook publish`"""

from typing import Any

import click

from askbook.cli.common import base_url_option, force_option, json_option, reveal_option
from askbook.cli.ingest import config_option, publish_book_option, show_report


@click.command("publish")
@click.argument("folder")
@click.option("--stack", metavar="NAME", required=True, help="The deployed stack.")
@publish_book_option
@config_option
@base_url_option
@force_option
@reveal_option
@json_option
def command(folder: str, stack: str, book: str | None, config: str | None, as_json: bool, **options: Any) -> None:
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
