"""Options and output that the commands share."""

import json
import re
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pydantic import BaseModel

Scope = dict[str, object] | None

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
stack_option = click.option("--stack", metavar="NAME", help="Use a deployed stack, not the local edition.")
book_option = click.option(
    "--book", metavar="ID", envvar="ASKBOOK_BOOK", help="Which book, if there are several. Default: ASKBOOK_BOOK."
)
page_url_option = click.option("--page-url", metavar="URL", help="Favour this page, and use its version and locale.")
base_url_option = click.option("--base-url", metavar="URL", help="The address of the book's site, for links.")
force_option = click.option("--force", is_flag=True, help="Publish even if live text or answers would be lost.")
reveal_option = click.option("--reveal", is_flag=True, help="Let readers see text that was hidden until now.")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def scope_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --within and --up-to, which the command gets as one argument, `scope`."""

    @click.option("--within", metavar="PAGE", multiple=True, help="Only this page or folder; may be repeated.")
    @click.option("--up-to", metavar="PAGE", help="Only the pages up to this one, in reading order.")
    @wraps(command)
    def with_scope(within: tuple[str, ...], up_to: str | None, **others: Any) -> None:
        command(scope={"within": within, "up_to": up_to} if within or up_to is not None else None, **others)

    return with_scope


def echo(text: str = "", err: bool = False) -> None:
    """Print text that may come from a book, a model or a reader, so that it cannot steer the terminal."""
    click.echo(_CONTROLS.sub("", text), err=err)


def echo_json(value: "BaseModel | dict[str, object]") -> None:
    click.echo(json.dumps(value if isinstance(value, dict) else value.model_dump(mode="json"), indent=2))
