"""`askbook search`"""

import click

from askbook.cli.common import Scope, book_option, echo_json, json_option, page_url_option, scope_options, stack_option


@click.command("search")
@click.argument("query", nargs=-1, required=True, metavar="QUERY")
@click.option("-k", "--k", type=click.IntRange(1, 20), default=5, show_default=True, help="How many passages.")
@page_url_option
@book_option
@scope_options
@stack_option
@json_option
def command(
    query: tuple[str, ...],
    k: int,
    page_url: str | None,
    book: str | None,
    scope: Scope,
    stack: str | None,
    as_json: bool,
) -> None:
    """Show the passages that best match a query."""
    from askbook.cli.display import show_passages
    from askbook.cli.target import assistant_for, from_arguments
    from askbook.serving.requests import SearchRequest

    request = from_arguments(SearchRequest, query=" ".join(query), k=k, page_url=page_url, book=book, scope=scope)
    result = assistant_for(stack).search(request)
    (echo_json if as_json else show_passages)(result)
