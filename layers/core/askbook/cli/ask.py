"""The commands that question a book: `ask`, `chat`, `search` and `mcp`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module, metadata
from typing import Any

import click

from askbook.cli import common
from askbook.cli.common import echo, json_text, warn
from askbook.cli.display import show_answer, show_passages
from askbook.cli.quiz import play
from askbook.cli.target import assistant_for, from_options
from askbook.errors import AskbookError, ReaderLimited, RequestError, ServiceError
from askbook.serving.requests import AskRequest, BookRequest, SearchRequest

_LEAVE = ("/quit", "/exit", "quit", "exit")


@click.command
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@common.mode_option
@click.option("--session", "session_id", metavar="ID", help="Follow up on the answer that gave this `session_id`.")
@click.option("--selected-text", metavar="TEXT", help="Words of the book that the question is about.")
@click.option("--task", type=click.Choice(["answer", "summary", "quiz", "hint"]), help="Default: as the question asks.")
@common.page_url_option
@common.target_options
@common.json_option
def ask_command(question: tuple[str, ...], stack: str | None, as_json: bool, **options: Any) -> None:
    """Answer one question from the book, with its sources."""
    request = from_options(AskRequest, question=" ".join(question), **options)
    answer = assistant_for(stack).ask(request)
    echo(json_text(answer)) if as_json else show_answer(answer)


@click.command
@common.mode_option
@common.target_options
def chat_command(stack: str | None, **options: Any) -> None:
    """Hold a conversation with the book, one question a line.

    Ctrl-C stops an answer; /new starts afresh; /quit or Ctrl-D leaves.
    """
    assistant = assistant_for(stack)
    assistant.health(from_options(BookRequest, book=options["book"]))
    warn("Ask about the book. /new starts afresh; /quit leaves.")
    session, failed = None, False
    for line in _lines():
        if line == "/new":
            session = None
            continue
        stop = threading.Event()
        try:
            request = from_options(AskRequest, question=line, session_id=session, **options)
            # With a listener the model's reply is streamed, so Ctrl-C stops the model too.
            answer = assistant.ask(request, listener=lambda event: None, cancelled=stop)
        except KeyboardInterrupt:
            stop.set()
            if not sys.stdin.isatty():
                raise
            warn("\nStopped.\n")
        except (click.UsageError, RequestError, ReaderLimited, ServiceError) as error:
            warn(f"Error: {error}")
            failed = True
        else:
            session = answer.session_id
            play(answer) if answer.quiz and sys.stdin.isatty() else show_answer(answer)
            echo()
    if failed and not sys.stdin.isatty():
        raise AskbookError("Some questions were not answered; the reasons are above.")


def _lines() -> Iterator[str]:
    prompt = "> " if sys.stdin.isatty() else ""
    if prompt:
        # Importing readline gives `input` editing and history, where the platform has it.
        with suppress(ImportError):
            import_module("readline")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input(prompt).strip()) not in _LEAVE:
            if line:
                yield line


@click.command
@click.argument("query", nargs=-1, required=True, metavar="QUERY")
@click.option("-k", "--k", type=click.IntRange(1, 20), default=5, show_default=True, help="How many passages.")
@common.page_url_option
@common.target_options
@common.json_option
def search_command(query: tuple[str, ...], stack: str | None, as_json: bool, **options: Any) -> None:
    """Show the passages that best match a query."""
    request = from_options(SearchRequest, query=" ".join(query), **options)
    result = assistant_for(stack).search(request)
    echo(json_text(result)) if as_json else show_passages(result)


@click.command
@common.book_option
@common.stack_option
def mcp_command(book: str | None, stack: str | None) -> None:
    """Serve the book to other agents, as an MCP server on stdio."""
    from askbook.api.mcp import make_server  # The MCP SDK is slow to import.

    assistant = assistant_for(stack)
    make_server(assistant.ask, assistant.search, book, metadata.version("askbook")).run("stdio")
