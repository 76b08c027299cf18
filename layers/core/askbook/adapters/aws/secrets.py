"""Keys kept in SSM Parameter Store or Secrets Manager, each under its variable's name."""

import json
from contextlib import suppress

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.errors import SettingsError


class SecretStore:
    """`name` is an SSM path or a secret's ARN. One key is read at a time, so a role can be allowed only some."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._is_secret = name.startswith("arn:")
        service, region = ("secretsmanager", name.split(":")[3]) if self._is_secret else ("ssm", None)
        self._client = aws_client(service, timeout=3, region=region)

    def read(self, variable: str) -> str | None:
        if self._is_secret:
            return self._from_secret(variable)
        name = f"{self.name.rstrip('/')}/{variable}"
        with aws_errors(f"the parameter {name}"), suppress(self._client.exceptions.ParameterNotFound):
            return str(self._client.get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"])
        return None

    def _from_secret(self, variable: str) -> str | None:
        with aws_errors(f"the secret {self.name}"):
            text = self._client.get_secret_value(SecretId=self.name).get("SecretString", "")
        with suppress(ValueError, AttributeError):  # Not chained: a JSON error holds the whole document.
            value = json.loads(text).get(variable)
            if value is None or isinstance(value, str):
                return value
        raise SettingsError(f'The secret {self.name} has the wrong form. Store JSON such as {{"{variable}": "…"}}.')
