"""The commands that question a book: `ask`, `chat`, `search` and `mcp`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import click

from askbook.cli.common import (
    Scope,
    book_option,
    echo,
    echo_json,
    json_option,
    page_url_option,
    scope_options,
    stack_option,
)
from askbook.errors import AskbookError, ReaderLimited, RequestError, ServiceError

mode_option = click.option(
    "--mode",
    type=click.Choice(["direct", "agent"]),
    default="direct",
    show_default=True,
    help="`agent` lets the model search several times, and costs more.",
)
_LEAVE = ("/quit", "/exit", "quit", "exit")


@click.command
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@mode_option
@click.option("--session", metavar="ID", help="Follow up on the answer that gave this `session_id`.")
@click.option("--selected-text", metavar="TEXT", help="Words of the book that the question is about.")
@click.option(
    "--task", type=click.Choice(["answer", "summary", "quiz", "hint"]), help="Default: read from the question."
)
@page_url_option
@book_option
@scope_options
@stack_option
@json_option
def ask(
    question: tuple[str, ...],
    mode: str,
    session: str | None,
    selected_text: str | None,
    task: str | None,
    page_url: str | None,
    book: str | None,
    scope: Scope,
    stack: str | None,
    as_json: bool,
) -> None:
    """Answer one question from the book, with its sources."""
    from askbook.cli.display import show_answer
    from askbook.cli.target import assistant_for, from_arguments
    from askbook.serving.requests import AskRequest

    request = from_arguments(
        AskRequest,
        question=" ".join(question),
        session_id=session,
        selected_text=selected_text,
        page_url=page_url,
        mode=mode,
        task=task,
        book=book,
        scope=scope,
    )
    answer = assistant_for(stack).ask(request)
    (echo_json if as_json else show_answer)(answer)


@click.command
@mode_option
@book_option
@scope_options
@stack_option
def chat(mode: str, book: str | None, scope: Scope, stack: str | None) -> None:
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


@click.command
@click.argument("query", nargs=-1, required=True, metavar="QUERY")
@click.option("-k", "--k", type=click.IntRange(1, 20), default=5, show_default=True, help="How many passages.")
@page_url_option
@book_option
@scope_options
@stack_option
@json_option
def search(
    query: tuple[str, ...],
    k: int,
    page_url: str | None,
    book: str | None,
    scope: Scope,
    stack: str | None,
    as_json: bool,
) -> None:
    """Show the passages that best match a query."""
    from askbook.cli.display import show_passages
    from askbook.cli.target import assistant_for, from_arguments
    from askbook.serving.requests import SearchRequest

    request = from_arguments(SearchRequest, query=" ".join(query), k=k, page_url=page_url, book=book, scope=scope)
    result = assistant_for(stack).search(request)
    (echo_json if as_json else show_passages)(result)


@click.command
@book_option
@stack_option
def mcp(book: str | None, stack: str | None) -> None:
    """Serve the book to other agents, as an MCP server on stdio."""
    from importlib.metadata import version

    from askbook.api.mcp.tools import make_server
    from askbook.cli.target import assistant_for

    target = assistant_for(stack)
    make_server(target.ask, target.search, book, version("askbook")).run("stdio")
