"""`askbook rollback`"""

from functools import partial

import click

from askbook.cli.common import book_option, echo, json_option, json_text, reveal_option, stack_option, warn
from askbook.cli.progress import showing_progress
from askbook.cli.status import PAUSED, describe_edition
from askbook.editions.books import choose_book
from askbook.editions.pointer import read_pointer
from askbook.errors import AskbookError
from askbook.publishing.pipeline import finish
from askbook.publishing.rebuild import rollback
from askbook.publishing.run import Job, Request
from askbook.publishing.start import begin_asked
from askbook.teaching.notes import publish_notes
from askbook.teaching.source import MaterialFiles
from askbook.wiring import wiring_and_stack


@click.command
@book_option
@stack_option
@reveal_option
@json_option
def rollback_command(book: str | None, stack: str | None, reveal: bool, as_json: bool) -> None:
    """Make the previous edition live.

    The two editions change places, so a second rollback undoes the first. Automatic publishing pauses, so that the
    next crawl cannot bring the text back. The instructor's notes stay as they are now.
    """
    ports, deployed = wiring_and_stack(stack)

    def start(job: Job, request: Request) -> None:
        if deployed:
            deployed.invoke_trigger({"publish": request.model_dump()})
        elif run := begin_asked(job.ports, request):
            finish(job, run, partial(MaterialFiles, job.ports))

    with showing_progress() as tell:
        job = Job(choose_book(ports, book), tell=tell)
        pointer = rollback(job, reveal)
        try:
            # An older edition lacks the notes written since, and has those that were withdrawn.
            publish_notes(job.ports, partial(start, job))
        except AskbookError as error:
            warn(f"Warning: students have that edition's older notes until /teach is next opened. {error}")
    pointer = read_pointer(job.ports.state) or pointer
    if as_json:
        echo(json_text(pointer.model_dump(mode="json", include={"live", "previous", "paused"})))
    elif pointer.live:
        echo(f"Rolled back to edition {describe_edition(pointer.live)}" + (f"\n{PAUSED}" if stack else ""))
