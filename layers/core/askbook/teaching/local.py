"""How `askbook serve` runs a publish that the page asks for. On a stack, the state machine does."""

import logging
import threading
from functools import cache, partial

from askbook.editions.books import for_book
from askbook.errors import AskbookError
from askbook.evaluation.gate import check_edition
from askbook.ports import Ports
from askbook.publishing.pipeline import finish
from askbook.publishing.run import Job, Request, Run
from askbook.publishing.start import begin_asked
from askbook.teaching.source import MaterialFiles


def start(ports: Ports, request: Request) -> None:
    book = for_book(ports, request.book)
    if run := begin_asked(book, request):
        threading.Thread(target=_finish, args=(book, run), daemon=True).start()


def _finish(book: Ports, run: Run) -> None:
    try:
        finish(Job(book, gate=check_edition), run, cache(partial(MaterialFiles, book)))
    except AskbookError as error:
        # The run's record has the cause, and the page shows it.
        logging.getLogger(__name__).info("Run %s did not go live. %s", run.id, error)
