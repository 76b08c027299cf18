"""From a clone to a working widget tag. Nothing is created until every check has passed."""

import math
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlencode

import click

from askbook.cli.main import main as askbook
from askbook.crawling.urls import is_url
from askbook.editions.books import list_books
from askbook.errors import AskbookError, Rejected, SettingsError, SourceError
from askbook.ports import Ports
from askbook.publishing.inspection import inspect
from askbook.wiring import open_stack, wiring_for
from tools.deploy import account, keys, sam
from tools.deploy.formation import Formation
from tools.deploy.parameters import choose_parameters
from tools.deploy.terminal import ask, step

_EXAMPLE = "examples/book"
# Trying the key and the first question use a little of the day's quota.
_TEXTS_FOR_CHECKS = 5
_NOT_DEPLOYED = (None, "REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE")


def deploy(name: str, sam_path: str, book: str | None, base_url: str | None, given: str, question: str | None) -> None:
    step("Checking")
    sam.require_tools(sam_path)
    region = account.sign_in()
    account.warn_of_low_concurrency()
    stack = Formation(name)
    is_new = _is_new(stack)
    click.echo(f"The stack {name} will be {'created' if is_new else 'updated'}.")
    book = _choose_book(book, is_new, has_live=not is_new and bool(list_books(wiring_for(name))))
    base_url = base_url or (book if is_new and book and is_url(book) else None)
    parameters = choose_parameters({} if is_new else stack.parameters(), given, base_url)
    new_keys = keys.choose_keys(name, parameters)
    if "QdrantReadOnly=" not in given and _gains_a_qdrant_key(keys.ports_for(name, parameters, {}), new_keys, is_new):
        parameters["QdrantReadOnly"] = "true"
    ports = keys.ports_for(name, parameters, new_keys)
    keys.try_keys(ports, new_keys)
    if book and ports.embedder.provider == "gemini":
        _tell_time_on_a_free_key(book, ports)

    step("Building")
    sam.build(sam_path)
    step("Deploying, which takes a few minutes")
    # The keys go first, so that no function ever runs without them.
    keys.store_keys(stack.keys_path, new_keys)
    sam.deploy(sam_path, stack, region, parameters)
    # The tag stays the same whatever becomes of this publish, so the author gets it in any case.
    try:
        if book:
            step("Publishing")
            _run(name, "publish", book)
        if _can_sign_in(ports):
            _ask_one_question(name, question)
        else:
            click.echo("No question was tried: that needs a reader's token, in ASKBOOK_ACCESS_CODE.")
    except AskbookError:
        _show_tag(name, f"{name} is deployed in {region}, but a step failed. Its tag for the book's pages is:")
        raise
    _show_tag(name, f"{name} is live in {region}. If the book has a site, paste this into its pages:")


def _is_new(stack: Formation) -> bool:
    stack.require_ours()
    status = stack.status()
    if status is None or status in _NOT_DEPLOYED:
        return True
    if status.endswith("IN_PROGRESS"):
        raise SettingsError(f"The stack {stack.name} is busy ({status}). Wait a few minutes, and try again.")
    if status == "UPDATE_ROLLBACK_FAILED":
        raise SettingsError(f"The stack {stack.name} is stuck. Choose Continue update rollback in its console page.")
    if status in ("CREATE_FAILED", "ROLLBACK_FAILED", "DELETE_FAILED"):
        raise SettingsError(f"The stack {stack.name} is broken ({status}). Run `make undeploy`, then deploy again.")
    return False


def _gains_a_qdrant_key(ports: Ports, new_keys: Mapping[str, str], is_new: bool) -> bool:
    """A stack that already answers with one key is left as it is, and `askbook doctor` warns of it."""
    is_given = "qdrant_api_key" in new_keys or "qdrant_read_api_key" in new_keys
    return is_given or (is_new and bool(ports.secret("qdrant_api_key")))


def _choose_book(book: str | None, is_new: bool, has_live: bool) -> str:
    """Empty keeps the live edition. After a first publish that failed there is none, so the book must be named."""
    hint, default = (" (Enter keeps the live one)", "") if has_live else ("", _EXAMPLE if is_new else None)
    book = book or ask(f"The book's folder, file or URL{hint}", "BOOK", default=default)
    if not book or is_url(book):
        return book
    path = Path(book.strip("'\"")).expanduser()  # A terminal quotes a path that is dragged into it.
    if not path.exists():
        raise SourceError(f"There is no {path}. Give BOOK= the book's folder, file or URL.")
    return str(path)


def _tell_time_on_a_free_key(book: str, ports: Ports) -> None:
    """Gemini does not say which tier a key is on, so this can only inform."""
    click.echo("Reading the book, to count its chunks.")
    chunks = len({chunk.document for chunk in inspect(book, ports).chunks})
    if chunks + _TEXTS_FOR_CHECKS <= keys.FREE_TEXTS_A_DAY:
        click.echo(f"It has {chunks:,}: about {math.ceil(chunks / keys.FREE_TEXTS_A_MINUTE)} min on a free Gemini key.")
        return
    days = math.ceil((chunks + _TEXTS_FOR_CHECKS) / keys.FREE_TEXTS_A_DAY)
    click.echo(
        f"Warning: it has {chunks:,}, and a free Gemini key embeds {keys.FREE_TEXTS_A_DAY:,} a day. On a free key a "
        f"first publish takes at least {days} days: publish once each day, and it goes on where it stopped. "
        "To finish today, turn on billing for the key. Chunks that were embedded before do not count."
    )


def _can_sign_in(ports: Ports) -> bool:
    """With only an OpenID Connect provider, the stack holds nothing from which the author could make a token."""
    own = os.environ.get("ASKBOOK_ACCESS_CODE") or ports.secret("access_code") or ports.secret("token_secret")
    return bool(own) or not ports.settings.token_issuer


def _ask_one_question(name: str, question: str | None) -> None:
    if not question:
        book = urlencode({"book": book}) if (book := os.environ.get("ASKBOOK_BOOK")) else ""
        outline = open_stack(name).call("GET", f"/outline?{book}".rstrip("?"))
        question = next(iter(outline["starters"]), None) or f"Summarise {outline['pages'][0]['title']}"
    step(f"Asking: {question}")
    _run(name, "ask", question)


def _run(name: str, command: str, argument: str) -> None:
    if askbook.main([command, "--stack", name, "--", argument], standalone_mode=False):
        again = shlex.join([".venv/bin/askbook", command, "--stack", name, argument])
        raise Rejected(
            f"`askbook {command}` failed, for the reason above. To go on, run `make deploy` again, or only:\n  {again}"
        )


def _show_tag(name: str, heading: str) -> None:
    outputs = open_stack(name).outputs
    tag, chat = outputs["WidgetTag"], outputs["ChatUrl"]
    if book := os.environ.get("ASKBOOK_BOOK"):
        tag = tag.replace(" defer", f' data-book="{book}" defer')
        chat += f"?book={book}"
    step(f"Readers can ask and read the book at {chat}")
    step(heading)
    click.echo(tag)
