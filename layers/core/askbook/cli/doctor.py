"""`askbook doctor`"""

import click

from askbook.cli.common import echo, json_option, json_text, stack_option
from askbook.doctor.examination import examine


@click.command
@stack_option
@json_option
def doctor_command(stack: str | None, as_json: bool) -> None:
    """Check the keys, models, stores and live edition.

    Makes one very small call to each provider, changes nothing, and prints the remedy for each failure. Exits 1 if a
    part failed; a warning does not count.
    """
    findings = []
    for found in examine(stack):
        findings.append(found)
        if not as_json:
            margin = f"{'FAILED' if found.status == 'failed' else found.status:<9}{found.part:<14}"
            echo(margin + found.detail.replace("\n", "\n" + " " * len(margin)))
    failed = [found.part for found in findings if found.status == "failed"]
    verdict = f"\nFailed: {', '.join(failed)}." if failed else "\nReady to answer."
    echo(json_text({"healthy": not failed, "checks": findings}) if as_json else verdict)
    if failed:
        raise click.exceptions.Exit(1)
