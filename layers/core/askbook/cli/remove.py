"""`askbook remove`"""

import sys

import click

from askbook.cli.common import echo, echo_json, json_option, stack_option


@click.command("remove")
@click.option("--book", metavar="ID", required=True, help="The book to remove.")
@stack_option
@click.option("--yes", is_flag=True, help="Do not ask first. Needed where there is no terminal to ask at.")
@json_option
def command(book: str, stack: str | None, yes: bool, as_json: bool) -> None:
    """Remove a book with its editions and its question log.

    There is no rollback. Its source is left alone, and so are the other books.
    """
    from askbook.editions.books import choose_book
    from askbook.publishing.removal import remove_book
    from askbook.wiring import wiring_for

    if not book:
        raise click.UsageError("--book is blank. Give the id that `askbook books` shows.")
    ports = choose_book(wiring_for(stack), book)
    if not yes and not sys.stdin.isatty():
        raise click.UsageError(f"This removes the book {book} and its question log for good. Add --yes to go ahead.")
    if not yes:
        click.confirm(f"Remove the book {book}, its editions and its question log?", abort=True, err=True)
    remove_book(ports)
    if as_json:
        echo_json({"removed": book})
    else:
        echo(f"Removed the book {book}.")
