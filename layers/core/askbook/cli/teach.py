"""`askbook teach`"""

import click

from askbook.cli.common import book_option, echo, stack_option, warn
from askbook.editions.books import book_of, book_to_publish, checked_id, choose_book
from askbook.serving.question_log import last_server
from askbook.serving.tokens import mint, signed_in_link, signing_key
from askbook.wiring import wiring_and_stack

_HOURS = 4


@click.command
@book_option
@stack_option
def teach_command(book: str | None, stack: str | None) -> None:
    """Print a link to the instructor's page.

    For four hours, whoever has the link can change the book and read its questions. With --book, the book may be a new
    one. Without --stack, `askbook serve` must be running.
    """
    ports, deployed = wiring_and_stack(stack)
    book = checked_id(book) if book else book_of(choose_book(ports))
    api = deployed.api_url if deployed else last_server(book_to_publish(ports, book).state, ports.state)
    token = mint(signing_key(ports.state), "askbook teach", _HOURS * 3600, books=[book], teaches=[book])
    echo(signed_in_link(f"{api}/teach", book, token))
    warn(f"The link works for {_HOURS} hours. Share it only with those who teach the book.")
