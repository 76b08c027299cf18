"""`askbook doctor`"""

import click

from askbook.cli.common import echo, echo_json, json_option, stack_option


@click.command("doctor")
@stack_option
@json_option
def command(stack: str | None, as_json: bool) -> None:
    """Check the keys, models, stores and live edition.

    Makes one very small call to each provider, changes nothing, and prints the remedy for each failure. Exits 1 if a
    part failed; a warning does not count.
    """
    from askbook.doctor.examination import examine

    findings = []
    for found in examine(stack):
        findings.append(found)
        if not as_json:
            margin = f"{'FAILED' if found.status == 'failed' else found.status:<9}{found.part:<14}"
            echo(margin + found.detail.replace("\n", "\n" + " " * len(margin)))
    failed = [found.part for found in findings if found.status == "failed"]
    if as_json:
        echo_json({"healthy": not failed, "checks": [found.model_dump() for found in findings]})
    else:
        echo(f"\nFailed: {', '.join(failed)}." if failed else "\nReady to answer.")
    if failed:
        raise click.exceptions.Exit(1)
