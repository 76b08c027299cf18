"""Options and output that the commands share."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from askbook.errors import AskbookError

FILE = click.Path(dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
stack_option = click.option("--stack", metavar="NAME", help="Use a deployed stack, not the local edition.")
book_option = click.option(
    "--book", metavar="ID", envvar="ASKBOOK_BOOK", help="Which book, if there are several. Default: ASKBOOK_BOOK."
)

new_book_option = click.option(
    "--book", metavar="ID", help="The id to publish it under. Default: ASKBOOK_BOOK, or else `default`."
)
config_option = click.option(
    "--config", metavar="FILE", help="The book's settings. Default: askbook.toml at the top of the source."
)
base_url_option = click.option("--base-url", metavar="URL", help="The address of the book's site, for links.")
force_option = click.option("--force", is_flag=True, help="Publish even if live text or answers would be lost.")
reveal_option = click.option("--reveal", is_flag=True, help="Let readers see text that was hidden until now.")

page_url_option = click.option("--page-url", metavar="URL", help="Favour this page, and use its version and locale.")
mode_option = click.option(
    "--mode",
    type=click.Choice(["direct", "agent"]),
    default="direct",
    show_default=True,
    help="`agent` lets the model search several times, and costs more.",
)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def target_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that say what is asked: which book, which part of it, and on which stack."""
    within = click.option("--within", metavar="PAGE", multiple=True, help="Only this page or folder; may be repeated.")
    up_to = click.option("--up-to", metavar="PAGE", help="Only the pages up to this one, in reading order.")
    return book_option(within(up_to(stack_option(command))))


def echo(text: str = "", err: bool = False) -> None:
    """Print text that may come from a book, a model or a reader, so that it cannot steer the terminal."""
    click.echo(_CONTROLS.sub("", text), err=err)


def warn(text: str) -> None:
    """Print to stderr, which leaves stdout to the command's result."""
    echo(text, err=True)


def json_text(value: object) -> str:
    """`value` may be, or hold, pydantic models."""
    return json.dumps(value, indent=2, default=lambda model: model.model_dump(mode="json"))


def write_file(path: Path, pieces: Iterable[str], make_folder: bool = False) -> None:
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(pieces)
    except OSError as error:
        raise AskbookError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
