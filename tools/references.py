"""Writes docs/cli.md and docs/settings.md from the code: `make references`."""

import inspect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic.fields import FieldInfo

from askbook.cli.main import main
from askbook.settings import Settings, variable_name
from askbook.settings.base import Group

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = "<!-- Written by `make references`. Change the code, not this page. -->"
# An option that this many commands take, with the same meaning, is described once.
_SHARED_BY = 3


def cli_page() -> Iterator[str]:
    commands = list(_commands(click.Context(main, info_name="askbook")))
    uses = Counter(option for context in commands for option in _options(context))
    shared = [option for option, count in uses.most_common() if count >= _SHARED_BY]
    yield from (_GENERATED, "", "# Command line", "")
    yield "Run `askbook COMMAND`, or `python -m askbook COMMAND`. Each takes `-h` or `--help`. Progress and logs go"
    yield "to stderr. The exit status is 0 when done (a refusal to answer is done), 1 on failure and 2 on wrong usage."
    yield from ("", "These options mean the same wherever a command's usage shows them:", "", *_described(shared))
    for context in commands:
        options = _options(context)
        own = [option for option in options if option not in shared]
        placeholder, *arguments = context.command.collect_usage_pieces(context)
        usage = [context.command_path, *([placeholder] if own else []), *arguments]
        usage += [f"[{option[0]}]" for option in options if option in shared]
        yield from ("", f"## {context.command_path.removeprefix('askbook ')}", "", f"`{' '.join(usage)}`", "")
        yield inspect.cleandoc(context.command.help or "").replace("\n\n", "\n")
        if own:
            yield from ("", *_described(own))


def _commands(context: click.Context) -> Iterator[click.Context]:
    group = context.command
    if not isinstance(group, click.Group):
        yield context
        return
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        assert command is not None
        yield from _commands(click.Context(command, info_name=name, parent=context))


def _options(context: click.Context) -> list[tuple[str, str]]:
    """The name and description of each."""
    options = (parameter for parameter in context.command.params if isinstance(parameter, click.Option))
    return [record for option in options if (record := option.get_help_record(context))]


def _described(options: list[tuple[str, str]]) -> Iterator[str]:
    for name, description in options:
        yield f"- `{name}`: {description}".removesuffix(": ")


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
