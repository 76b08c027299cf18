"""`make invoke`: run one event through a built function under awslambdaric, with no Docker."""

import json
import sys
from pathlib import Path

import click

from tools.aws.artifacts import copy_build_for_this_machine, from_build
from tools.aws.samples import function_for, run_event, seed, succeeded
from tools.aws.stack import local_stack


@click.command()
@click.argument("event", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--function", default="", help="Such as QueryFunction or query. Absent: the start of the event's name.")
def main(event: Path, function: str) -> None:
    function = function_for(Path(function.removesuffix("Function")) if function else event)
    try:
        json.loads(event.read_bytes())
    except ValueError as error:
        raise click.UsageError(f"{event} is not JSON: {error}.") from None
    copy_build_for_this_machine()
    with local_stack(from_build, {"ASKBOOK_QUIET_SECONDS": "0"}) as stack:
        if function not in stack.functions:
            raise click.UsageError(f"There is no {function}. Set FUNCTION to one of {', '.join(stack.functions)}.")
        click.echo("Publishing the example book to a stack on this machine.", err=True)
        seed(stack)
        log = stack.functions[function].log
        earlier = log.stat().st_size
        result = run_event(stack, event, function)
        click.echo(log.read_bytes()[earlier:], err=True, nl=False)
        click.echo(json.dumps(result.payload, indent=2))
    sys.exit(not succeeded(result))


if __name__ == "__main__":
    main()
