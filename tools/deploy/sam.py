"""Runs the SAM CLI."""

import shutil
import subprocess
from collections.abc import Mapping

import click

from askbook.errors import Rejected, SettingsError
from tools.aws.bundles import PYTHON_VERSION, ROOT
from tools.deploy.formation import Formation
from tools.deploy.parameters import largest_memory_within, with_github_provider
from tools.deploy.remedies import memory_cap_in, remedy_for


def require_tools(sam: str) -> None:
    if not shutil.which(sam):
        raise SettingsError(f"The SAM CLI is not at {sam}. Delete .venv-sam, and `make deploy` installs it again.")
    if subprocess.run(["make", "--silent", "-f", ROOT / "layers/Makefile", "python"], capture_output=True).returncode:
        raise SettingsError(
            f"The build needs Python {PYTHON_VERSION}. Run `.venv/bin/uv python install {PYTHON_VERSION}`."
        )


def build(sam: str) -> None:
    built = subprocess.run([sam, "build"], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if built.returncode:
        raise Rejected(
            f"{built.stdout}\nThe build failed. It downloads packages, so check the connection and the disk."
        )


def deploy(sam: str, stack: Formation, region: str, parameters: Mapping[str, str]) -> None:
    """Create or update the stack. If the account allows less memory than was asked for, try again with that."""
    failure = _attempt(sam, stack, region, parameters)
    if failure and (cap := memory_cap_in(failure)):
        size = largest_memory_within(cap)
        click.echo(f"This account allows a function only {cap} MB. Trying again with MemorySize={size}.")
        failure = _attempt(sam, stack, region, with_github_provider(parameters) | {"MemorySize": size})
    if failure:
        raise Rejected(f"The deploy failed.\n{failure}\n{remedy_for(failure)} Then run `make deploy` again.")


def _attempt(sam: str, stack: Formation, region: str, parameters: Mapping[str, str]) -> str | None:
    """Why it failed, if it did."""
    if stack.status() == "ROLLBACK_COMPLETE":  # What a failed first deploy leaves: empty, and closed to updates.
        stack.delete()
    earlier = stack.failures()
    command = [sam, "deploy", "--stack-name", stack.name, "--region", region, "--s3-prefix", stack.name]
    command += ["--no-confirm-changeset", "--no-fail-on-empty-changeset", "--no-progressbar", "--parameter-overrides"]
    command += [f'{name}="{value}"' for name, value in parameters.items()]
    printed = ""
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            click.echo(line, nl=False)
            printed += line
    if not process.returncode:
        return None
    # A failure before any resource is touched leaves no event, only SAM's last words.
    reasons = [reason for event, reason in stack.failures().items() if event not in earlier]
    return "\n".join(reasons) or printed.rpartition("Error: ")[2].strip()[-2000:] or "SAM gave no reason."
