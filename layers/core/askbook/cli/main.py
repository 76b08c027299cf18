"""The `askbook` command."""

import gc
from typing import Any

import click

from askbook.cli import ask, doctor, eval, ingest, insights, inspect, lti, quiz, serve, status, teach
from askbook.cli.common import echo
from askbook.errors import AskbookError

COMMANDS = (
    ingest.ingest_command,
    inspect.command,
    ask.ask,
    ask.chat,
    quiz.command,
    ask.search,
    serve.command,
    status.status,
    status.rollback,
    status.books,
    status.remove,
    eval.command,
    ingest.publish_command,
    lti.command,
    insights.command,
    teach.command,
    doctor.command,
    ask.mcp,
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of COMMANDS, not of the alphabet."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AskbookError as error:
            echo(f"Error: {error}", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, name="askbook", commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="askbook")
def main() -> None:
    """Answer questions from a book, with each claim linked to the sentence it came from."""
    # Reading a book and importing the SDKs make many objects and little garbage, so the default wastes time.
    gc.set_threshold(50_000)
