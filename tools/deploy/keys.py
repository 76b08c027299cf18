"""Finds the keys, tries each with one very small call, and stores the new ones. No key is ever shown."""

import os
from collections.abc import Mapping
from urllib.parse import urlsplit

import click

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.doctor import checks
from askbook.doctor.examination import Examination, Finding
from askbook.errors import SettingsError
from askbook.settings import Settings, load_settings, variable_name
from askbook.settings.serving import is_loopback
from askbook.wiring import Wiring
from askbook.wiring.stores import key_fields
from tools.aws.template import Template
from tools.deploy.terminal import ask

FREE_TEXTS_A_DAY = 1000
FREE_TEXTS_A_MINUTE = 100

_GEMINI = (
    "One Gemini key is enough: https://aistudio.google.com/apikey\n"
    f"A free key embeds {FREE_TEXTS_A_MINUTE} chunks of a book a minute, and {FREE_TEXTS_A_DAY:,} a day.\n"
    "It allows about 500 model calls a day. Most questions take two and a few up to five, so fewer than 250\n"
    "get written answers, and later ones get quotes. Google may use what a free key sends to improve its products.\n"
    "Its terms forbid sites that under-18s are likely to use, and require the paid tier for readers in the EEA,\n"
    "the UK and Switzerland. docs/deploy.md has the other providers."
)
_READ_KEY = (
    "The function that answers readers should not hold a key that can write to Qdrant. Make a read-only key there, and "
    "set QDRANT_READ_API_KEY to it."
)
_OR_SHARE = "Or, to let that function read QDRANT_API_KEY, add PARAMETERS='QdrantReadOnly=false'."


def choose_keys(stack: str, parameters: Mapping[str, str]) -> dict[str, str]:
    """The keys to store, by setting: those of this shell, and one that is asked for if the stack would have none."""
    new = {field: value for field in key_fields() if (value := os.environ.get(variable_name(field), "").strip())}
    if new.get("access_code", "").startswith("eyJ"):  # A reader's token, for calling the stack, and not a class code.
        del new["access_code"]
    needs_none = parameters.get("SecretArn") or parameters.get("OpenAiEmbedModel")
    if not (needs_none or _has_embedding_key(ports_for(stack, parameters, new))):
        click.echo(_GEMINI)
        new["gemini_api_key"] = ask("Gemini API key (not shown)", "GEMINI_API_KEY", hidden=True)
    if is_loopback(urlsplit(new.get("qdrant_url", "")).hostname or "") and "AWS_ENDPOINT_URL" not in os.environ:
        raise SettingsError("QDRANT_URL is on this machine, which AWS cannot reach. Unset it: no server is needed.")
    return new


def try_keys(ports: Wiring, new: Mapping[str, str]) -> None:
    """Stop unless every key works, and is where only those who need it can read it."""
    settings, examination = ports.settings, Examination(ports, None)
    for_the_secret = new.keys() - ({"qdrant_api_key"} if settings.write_secrets else set())
    if (settings.secrets or "").startswith("arn:") and for_the_secret:
        names = ", ".join(sorted(map(variable_name, for_the_secret)))
        raise SettingsError(f"The stack reads a secret. Put {names} there, and unset it.")
    url = ports.secret("qdrant_url")
    if url and settings.write_secrets:
        if not ports.secret("qdrant_read_api_key"):
            raise SettingsError(f"{_READ_KEY} {_OR_SHARE}")
        if (found := examination.run("qdrant key", checks.qdrant_write_key, ports)).status != "ok":
            raise SettingsError(f"{found.detail} {_OR_SHARE}")
    for found in examination.key_findings():
        _report(found)
    if url:
        # Only the server is tried, since a new stack has no bucket yet to look for other indexes in.
        _report(examination.run("index", checks.index, Wiring(settings.model_copy(update={"qdrant_url": url}))))


def store_keys(path: str, keys: Mapping[str, str]) -> None:
    ssm = aws_client("ssm", timeout=10, attempts=5)
    for field, value in keys.items():
        variable = variable_name(field)
        with aws_errors(f"the parameter {path}/{variable}"):
            ssm.put_parameter(Name=f"{path}/{variable}", Value=value, Type="SecureString", Overwrite=True)
        click.echo(f"Stored {variable} in {path}.")


def ports_for(stack: str, parameters: Mapping[str, str], new: Mapping[str, str]) -> Wiring:
    """The models and sign-in that the query function will have, once the `new` keys are stored."""
    variables = Template(stack, **parameters).properties("QueryFunction")["Environment"]["Variables"]
    fields = {variable_name(field): field for field in Settings.model_fields}
    given = {fields[name]: value for name, value in variables.items() if name in fields and value}
    return Wiring(load_settings(**given, **new))


def _has_embedding_key(ports: Wiring) -> bool:
    return bool(ports.secret("gemini_api_key") or ports.secret("cohere_api_key"))


def _report(found: Finding) -> None:
    if found.status == "failed":
        raise SettingsError(f"{found.detail} To replace a key, set its variable and run `make deploy` again.")
    click.echo(f"{found.part}: {found.detail}")
