"""`askbook chat`"""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import click

from askbook.cli.ask import mode_option
from askbook.cli.common import Scope, book_option, echo, scope_options, stack_option
from askbook.errors import AskbookError, ReaderLimited, RequestError, ServiceError

_LEAVE = ("/quit", "/exit", "quit", "exit")


@click.command("chat")
@mode_option
@book_option
@scope_options
@stack_option
def command(mode: str, book: str | None, scope: Scope, stack: str | None) -> None:
    """Hold a conversation with the book, one question a line.

    Ctrl-C stops an answer; /new starts afresh; /quit or Ctrl-D leaves.
    """
    from askbook.cli.display import LiveAnswer
    from askbook.cli.quiz import play
    from askbook.cli.target import assistant_for, from_arguments
    from askbook.serving.requests import AskRequest, BookRequest, checked

    assistant, fields = assistant_for(stack), {"mode": mode, "book": book, "scope": scope}
    health = assistant.health(from_arguments(BookRequest, book=book))
    echo(f"Ask about the book ({health.pages} pages). /new starts afresh; /quit leaves.", err=True)
    session, failed = None, False
    for line in _lines():
        if line == "/new":
            session = None
            continue
        shown, stop = LiveAnswer(), threading.Event()
        try:
            request = checked(AskRequest, question=line, session_id=session, **fields)
            answer = assistant.ask(request, listener=shown.listen, cancelled=stop)
        except KeyboardInterrupt:
            stop.set()
            if not sys.stdin.isatty():
                raise
            echo("\nStopped.\n", err=True)
            continue
        except (RequestError, ReaderLimited, ServiceError) as error:
            echo(f"Error: {error}", err=True)
            failed = True
            continue
        session = answer.session_id
        if answer.quiz and sys.stdin.isatty():
            play(answer)
        else:
            shown.finish(answer)
        echo()
    if failed and not sys.stdin.isatty():
        raise AskbookError("Some questions were not answered; the reasons are above.")


def _lines() -> Iterator[str]:
    prompt = "> " if sys.stdin.isatty() else ""
    if prompt:
        # Importing it gives `input` editing and history, where the platform has it.
        with suppress(ImportError):
            import_module("readline")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input(prompt).strip()) not in _LEAVE:
            if line:
                yield line
