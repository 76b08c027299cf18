"""`askbook ask`"""

import click

from askbook.cli.common import Scope, book_option, echo_json, json_option, page_url_option, scope_options, stack_option

mode_option = click.option(
    "--mode",
    type=click.Choice(["direct", "agent"]),
    default="direct",
    show_default=True,
    help="`agent` lets the model search several times, and costs more.",
)


@click.command("ask")
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@mode_option
@click.option("--session", metavar="ID", help="Follow up on the answer that gave this `session_id`.")
@click.option("--selected-text", metavar="TEXT", help="Words of the book that the question is about.")
@click.option(
    "--task", type=click.Choice(["answer", "summary", "quiz", "hint"]), help="Default: read from the question."
)
@page_url_option
@book_option
@scope_options
@stack_option
@json_option
def command(
    question: tuple[str, ...],
    mode: str,
    session: str | None,
    selected_text: str | None,
    task: str | None,
    page_url: str | None,
    book: str | None,
    scope: Scope,
    stack: str | None,
    as_json: bool,
) -> None:
    """Answer one question from the book, with its sources."""
    from askbook.cli.display import show_answer
    from askbook.cli.target import assistant_for, from_arguments
    from askbook.serving.requests import AskRequest

    request = from_arguments(
        AskRequest,
        question=" ".join(question),
        session_id=session,
        selected_text=selected_text,
        page_url=page_url,
        mode=mode,
        task=task,
        book=book,
        scope=scope,
    )
    answer = assistant_for(stack).ask(request)
    (echo_json if as_json else show_answer)(answer)
