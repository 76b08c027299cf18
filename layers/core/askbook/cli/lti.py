"""`askbook lti`"""

import click

from askbook.cli.common import echo, echo_json, json_option, stack_option


def _text(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """Values are pasted from an LMS's pages, often with a space."""
    if value is not None and not value.strip():
        raise click.BadParameter("it is blank")
    return value and value.strip()


def _address(context: click.Context, option: click.Parameter, value: str) -> str:
    from askbook.settings.serving import secure_url

    try:
        return secure_url(value.strip(), "it")
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.group("lti")
def command() -> None:
    """Let an LMS such as Canvas or Moodle sign its students in.

    A change takes effect at the next launch, with no restart.
    """


@command.command("add")
@click.option("--issuer", metavar="URL", required=True, callback=_address, help="The LMS's issuer, or platform id.")
@click.option("--client-id", metavar="ID", required=True, callback=_text, help="The id that the LMS gave askbook.")
@click.option("--deployment", metavar="ID", required=True, callback=_text, help="The deployment id.")
@click.option("--auth-url", metavar="URL", required=True, callback=_address, help="Where the LMS authenticates.")
@click.option("--keys-url", metavar="URL", required=True, callback=_address, help="The LMS's public keys.")
@stack_option
@json_option
def add(issuer: str, stack: str | None, as_json: bool, **others: str) -> None:
    """Register an LMS, or correct its addresses."""
    from askbook.lti.registry import Platform, add_platform
    from askbook.wiring import wiring_for

    platform = Platform(issuer=issuer.rstrip("/"), **others)
    add_platform(wiring_for(stack).state, platform)
    if as_json:
        echo_json(platform)
    else:
        echo(f"Registered {_describe(*platform.identity)}. An instructor can now open askbook from a course.")


@command.command("list")
@stack_option
@json_option
def list_(stack: str | None, as_json: bool) -> None:
    """List the LMSs, and the courses with their books."""
    from askbook.lti.registry import find_platforms, link_of, list_courses
    from askbook.wiring import wiring_for

    state = wiring_for(stack).state
    platforms = find_platforms(state)
    courses = [(course, link_of(state, course.id)) for course in list_courses(state)]
    if as_json:
        rows = [course.model_dump(exclude={"format"}) | link.model_dump(exclude={"format"}) for course, link in courses]
        echo_json({"platforms": [dict(platform) for platform in platforms], "courses": rows})
        return
    if not platforms:
        echo("No LMS is registered. `askbook lti add` registers one.")
    for platform in platforms:
        echo(f"{_describe(*platform.identity)}\n  auth: {platform.auth_url}\n  keys: {platform.keys_url}")
    for course, link in courses:
        book = "its own book" if link.book == course.id else f"linked to {link.book}"
        echo(f"{course.id}  {course.title or '(no title)'}: {book}{'' if link.teach else ', to read only'}")


@command.command("remove")
@click.option("--issuer", metavar="URL", callback=_text, help="Give enough of these three to name one LMS.")
@click.option("--client-id", metavar="ID", callback=_text)
@click.option("--deployment", metavar="ID", callback=_text)
@stack_option
@json_option
def remove(issuer: str | None, client_id: str | None, deployment: str | None, stack: str | None, as_json: bool) -> None:
    """Stop taking launches from an LMS. Its courses' books stay."""
    from askbook.lti.registry import find_platforms, remove_platform
    from askbook.wiring import wiring_for

    if not (issuer or client_id or deployment):
        raise click.UsageError("Name the LMS with --issuer, --client-id or --deployment. See `askbook lti list`.")
    state = wiring_for(stack).state
    found = find_platforms(state, issuer, client_id, deployment)
    if len(found) != 1:
        raise click.ClickException(f"That matches {len(found)} registrations, not one. See `askbook lti list`.")
    remove_platform(state, found[0])
    if as_json:
        echo_json({"removed": dict(found[0])})
    else:
        echo(f"Removed {_describe(*found[0].identity)}.")


@command.command("link")
@click.argument("course")
@click.option("--book", metavar="ID", required=True, callback=_text, help="The book that its launches open.")
@click.option("--teach", is_flag=True, help="Let its instructors change that book and see all its readers' questions.")
@stack_option
def link(course: str, book: str, teach: bool, stack: str | None) -> None:
    """Give a course an existing book in place of its own.

    COURSE is an id from `askbook lti list`.
    """
    from askbook.editions.books import choose_book
    from askbook.lti.registry import Link, set_link
    from askbook.wiring import wiring_for

    ports = wiring_for(stack)
    choose_book(ports, book)  # Raises if there is no such book.
    set_link(ports.state, course, Link(book=book, teach=teach))
    echo(f"{course} now opens the book {book}. Its instructors can {'teach' if teach else 'only read'} it.")
    if not (ports.secret("access_code") or ports.secret("token_secret") or ports.settings.token_issuer):
        echo("Sign-in is off, so the link does not close a book that anyone can read. ASKBOOK_ACCESS_CODE does.")


@command.command("unlink")
@click.argument("course")
@stack_option
def unlink(course: str, stack: str | None) -> None:
    """Give a course its own book back."""
    from askbook.lti.registry import set_link
    from askbook.wiring import wiring_for

    set_link(wiring_for(stack).state, course, None)
    echo(f"{course} now opens its own book.")


def _describe(issuer: str, client_id: str, deployment: str) -> str:
    return f"{issuer}, client id {client_id}, deployment {deployment}"
