"""Writes docs/cli.md and docs/settings.md from the code: `make references`."""

from collections.abc import Iterator
from pathlib import Path

import click
from pydantic.fields import FieldInfo

from askbook.cli.main import main
from askbook.settings import Settings, variable_name
from askbook.settings.base import Group

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = "<!-- Written by `make references`. Change the code, not this page. -->"


def cli_page() -> Iterator[str]:
    yield from (_GENERATED, "", "# Command line", "")
    yield "`askbook`, or `python -m askbook`. With `--json` a command prints only JSON on stdout; progress and logs go"
    yield "to stderr. The exit status is 0 when done (a refusal to answer is done), 1 on failure and 2 on wrong usage."
    root = click.Context(main, info_name="askbook", terminal_width=100, **main.context_settings)
    yield from _commands(main, root)


def _commands(group: click.Group, parent: click.Context, prefix: str = "") -> Iterator[str]:
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        assert command is not None
        context = click.Context(command, info_name=name, parent=parent)
        if isinstance(command, click.Group):
            yield from _commands(command, context, f"{name} ")
        else:
            yield from ("", f"## {prefix}{name}", "", "```text", command.get_help(context), "```")


def settings_page() -> Iterator[str]:
    yield from (_GENERATED, "", "# Settings", "")
    yield "Settings are environment variables, and an empty one counts as absent. Lists are separated by commas. In"
    yield "Python, pass the name in lower case and without `ASKBOOK_`: `askbook.Settings(chunk_tokens=150)`."
    for group in Settings.__bases__:
        assert issubclass(group, Group)
        yield from ("", f"## {group.__doc__}", "", "| Variable | Default | Effect |", "|---|---|---|")
        for name, field in group.model_fields.items():
            yield f"| `{variable_name(name)}` | {_default(field)} | {field.description} |"


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    if isinstance(value, tuple):
        value = ",".join(value)
    if isinstance(value, bool):
        value = str(value).lower()
    return "" if value in (None, "", {}) else f"`{value}`"


def pages() -> dict[Path, str]:
    return {DOCS / "cli.md": "\n".join(cli_page()) + "\n", DOCS / "settings.md": "\n".join(settings_page()) + "\n"}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
