"""The `askbook` command."""

import gc
from importlib import import_module
from typing import Any

import click

from askbook.cli.common import warn
from askbook.errors import AskbookError

# The module that defines each command, as `NAME_command`, and the command's line in `askbook --help`.
COMMANDS = {
    "ingest": ("ingest", "Publish a book as a new edition."),
    "inspect": ("inspect", "Show what would be indexed, what is skipped, and why."),
    "ask": ("ask", "Answer one question from the book, with its sources."),
    "chat": ("ask", "Hold a conversation with the book."),
    "quiz": ("quiz", "Take a quiz on the book, a chapter or a topic."),
    "search": ("ask", "Show the passages that best match a query."),
    "serve": ("serve", "Serve the API, and the book with the widget on it."),
    "status": ("status", "Show the live and previous editions and the last publish."),
    "rollback": ("rollback", "Make the previous edition live."),
    "books": ("status", "List the books that have a live edition."),
    "remove": ("status", "Remove a book with its editions and its question log."),
    "eval": ("eval", "Score the live edition on a question file."),
    "publish": ("publish", "Upload a book to a deployed stack."),
    "lti": ("lti", "Let an LMS such as Canvas or Moodle sign its students in."),
    "insights": ("insights", "Show what readers asked, and where the book fails them."),
    "teach": ("teach", "Print a link to the instructor's page."),
    "doctor": ("doctor", "Check the keys, models, stores and live edition."),
    "mcp": ("ask", "Serve the book to other agents, as an MCP server on stdio."),
}


class _Commands(click.Group):
    """Imports only the command that is run, since importing all of them takes seconds."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return vars(import_module(f"askbook.cli.{COMMANDS[name][0]}"))[f"{name}_command"] if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        # Reading a book and importing the SDKs make many objects and little garbage, so the default wastes time.
        gc.set_threshold(50_000)
        try:
            return super().invoke(ctx)
        except AskbookError as error:
            warn(f"Error: {error}")
            ctx.exit(1)


# Placeholders, from which click suggests the name of a mistyped command.
_NAMES = [click.Command(name) for name in COMMANDS]


@click.group("askbook", cls=_Commands, commands=_NAMES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="askbook")
def main() -> None:
    """Answer questions from a book, with each claim linked to the sentence it came from."""
