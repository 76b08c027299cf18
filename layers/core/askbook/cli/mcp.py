"""`askbook mcp`"""

import click

from askbook.cli.common import stack_option


@click.command("mcp")
@stack_option
def command(stack: str | None) -> None:
    """Serve the book to other agents, as an MCP server on stdio."""
    from askbook.cli.mcp_server import make_server
    from askbook.cli.target import assistant_for

    make_server(assistant_for(stack)).run("stdio")
