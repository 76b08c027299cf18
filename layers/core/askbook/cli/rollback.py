"""`askbook rollback`"""

import click

from askbook.cli.common import book_option, echo, echo_json, json_option, reveal_option, stack_option
from askbook.cli.status import PAUSED, describe_edition


@click.command("rollback")
@book_option
@stack_option
@reveal_option
@json_option
def command(book: str | None, stack: str | None, reveal: bool, as_json: bool) -> None:
    """Make the previous edition live.

    The two editions change places, so a second rollback undoes the first. Automatic publishing pauses, so that the
    next crawl cannot bring the text back.
    """
    from askbook.cli.progress import showing_progress
    from askbook.editions.books import choose_book
    from askbook.publishing.rebuild import rollback
    from askbook.publishing.runs.job import Job
    from askbook.wiring import wiring_for

    with showing_progress() as tell:
        pointer = rollback(Job(choose_book(wiring_for(stack), book), tell=tell), reveal)
    if as_json:
        echo_json(pointer.model_dump(mode="json", include={"live", "previous", "paused"}))
    elif pointer.live:
        echo(f"Rolled back to edition {describe_edition(pointer.live)}")
        if stack:
            echo(PAUSED)
