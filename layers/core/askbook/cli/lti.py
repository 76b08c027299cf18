"""`askbook lti`"""

import click

from askbook.cli.common import echo, json_option, json_text, stack_option
from askbook.editions.books import choose_book
from askbook.lti import registry
from askbook.lti.registry import Link, Platform
from askbook.settings.serving import secure_url
from askbook.wiring import wiring_for


def _text(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """Values are pasted from an LMS's pages, often with a space."""
    if value is not None and not value.strip():
        raise click.BadParameter("it is blank")
    return value and value.strip()


def _address(context: click.Context, option: click.Parameter, value: str) -> str:
    try:
        return secure_url(value.strip(), "it")
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.group
def lti_command() -> None:
    """Let an LMS such as Canvas or Moodle sign its students in.

    A change takes effect at the next launch, with no restart.
    """


@lti_command.command("add")
@click.option("--issuer", metavar="URL", required=True, callback=_address, help="The LMS's issuer, or platform id.")
@click.option("--client-id", metavar="ID", required=True, callback=_text, help="The id that the LMS gave askbook.")
@click.option("--deployment", metavar="ID", required=True, callback=_text, help="The deployment id.")
@click.option("--auth-url", metavar="URL", required=True, callback=_address, help="Where the LMS authenticates.")
@click.option("--keys-url", metavar="URL", required=True, callback=_address, help="The LMS's public keys.")
@stack_option
@json_option
def add(issuer: str, stack: str | None, as_json: bool, **others: str) -> None:
    """Register an LMS, or correct its addresses."""
    platform = Platform(issuer=issuer.rstrip("/"), **others)
    registry.add_platform(wiring_for(stack).state, platform)
    text = f"Registered {_describe(platform)}. An instructor can now open askbook from a course."
    echo(json_text(platform) if as_json else text)


@lti_command.command("list")
@stack_option
@json_option
def list_(stack: str | None, as_json: bool) -> None:
    """List the LMSs, and the courses with their books."""
    state = wiring_for(stack).state
    platforms = registry.find_platforms(state)
    courses = [(course, registry.link_of(state, course.id)) for course in registry.list_courses(state)]
    if as_json:
        rows = [course.model_dump(exclude={"format"}) | link.model_dump(exclude={"format"}) for course, link in courses]
        echo(json_text({"platforms": platforms, "courses": rows}))
        return
    if not platforms:
        echo("No LMS is registered. `askbook lti add` registers one.")
    for platform in platforms:
        echo(f"{_describe(platform)}\n  auth: {platform.auth_url}\n  keys: {platform.keys_url}")
    for course, link in courses:
        book = "its own book" if link.book == course.id else f"linked to {link.book}"
        echo(f"{course.id}  {course.title or '(no title)'}: {book}{'' if link.teach else ', to read only'}")


@lti_command.command("remove")
@click.option("--issuer", metavar="URL", callback=_text, help="Give enough of these three to name one LMS.")
@click.option("--client-id", metavar="ID", callback=_text)
@click.option("--deployment", metavar="ID", callback=_text)
@stack_option
@json_option
def remove(issuer: str | None, client_id: str | None, deployment: str | None, stack: str | None, as_json: bool) -> None:
    """Stop taking launches from an LMS. Its courses' books stay."""
    if not (issuer or client_id or deployment):
        raise click.UsageError("Name the LMS with --issuer, --client-id or --deployment. See `askbook lti list`.")
    state = wiring_for(stack).state
    found = registry.find_platforms(state, issuer, client_id, deployment)
    if len(found) != 1:
        raise click.ClickException(f"That matches {len(found)} registrations, not one. See `askbook lti list`.")
    registry.remove_platform(state, found[0])
    echo(json_text({"removed": found[0]}) if as_json else f"Removed {_describe(found[0])}.")


@lti_command.command("link")
@click.argument("course")
@click.option("--book", metavar="ID", required=True, callback=_text, help="The book that its launches open.")
@click.option("--teach", is_flag=True, help="Let its instructors change that book and see all its readers' questions.")
@stack_option
def link(course: str, book: str, teach: bool, stack: str | None) -> None:
    """Give a course an existing book in place of its own.

    COURSE is an id from `askbook lti list`.
    """
    ports = wiring_for(stack)
    choose_book(ports, book)  # Raises if there is no such book.
    registry.set_link(ports.state, course, Link(book=book, teach=teach))
    echo(f"{course} now opens the book {book}. Its instructors can {'teach' if teach else 'only read'} it.")
    if not (ports.secret("access_code") or ports.secret("token_secret") or ports.settings.token_issuer):
        echo("Sign-in is off, so the link does not close a book that anyone can read. ASKBOOK_ACCESS_CODE does.")


@lti_command.command("unlink")
@click.argument("course")
@stack_option
def unlink(course: str, stack: str | None) -> None:
    """Give a course its own book back."""
    registry.set_link(wiring_for(stack).state, course, None)
    echo(f"{course} now opens its own book.")


def _describe(platform: Platform) -> str:
    return f"{platform.issuer}, client id {platform.client_id}, deployment {platform.deployment}"
