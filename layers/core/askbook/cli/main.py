"""The `askbook` command."""

import gc
from importlib import import_module
from typing import Any

import click

from askbook.cli.common import echo
from askbook.errors import AskbookError

# In the order that help lists them. Each is `command` in the module of the same name.
COMMANDS = (
    "ingest",
    "inspect",
    "ask",
    "chat",
    "quiz",
    "search",
    "serve",
    "status",
    "rollback",
    "books",
    "remove",
    "eval",
    "publish",
    "lti",
    "insights",
    "teach",
    "doctor",
    "mcp",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"askbook.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AskbookError as error:
            echo(f"Error: {error}", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, name="askbook", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="askbook")
def main() -> None:
    """Answer questions from a book, with each claim linked to the sentence it came from."""
    # Reading a book and importing the SDKs make many objects and little garbage, so the default wastes time.
    gc.set_threshold(50_000)
