"""A deployed stack, as the command line sees it."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import httpx
import jwt

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.adapters.aws.control import Control
from askbook.adapters.aws.secrets import SecretStore
from askbook.adapters.keys import ServiceKey
from askbook.errors import AskbookError, ReaderLimited, RequestError, SettingsError, Unavailable
from askbook.models.prompts import Json
from askbook.settings import Settings, load_settings, variable_name

_GATEWAY_TIMEOUT = 30
_ACCESS_CODE = variable_name("access_code")


class Stack:
    def __init__(self, name: str) -> None:
        self.name = name
        self._signs_in = bool(os.environ.get(_ACCESS_CODE))

    @cached_property
    def outputs(self) -> dict[str, str]:
        formation = aws_client("cloudformation", timeout=10, attempts=3)
        with aws_errors(f"the stack {self.name} in {formation.meta.region_name}"):
            stack = formation.describe_stacks(StackName=self.name)["Stacks"][0]
        outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}
        if not {"ApiUrl", "QueryFunction", "TriggerFunction"} <= outputs.keys():
            raise SettingsError(
                f"The stack {self.name} ({stack['StackStatus']}) is not a deployed askbook. "
                "Check the name, or wait for `sam deploy` to finish."
            )
        return outputs

    @property
    def api_url(self) -> str:
        return self.outputs["ApiUrl"]

    def settings(self) -> Settings:
        """What the query function runs with, whatever this shell has set."""
        with aws_errors(f"the query function of {self.name}"):
            client = aws_client("lambda", timeout=10, attempts=3)
            function = client.get_function_configuration(FunctionName=self.outputs["QueryFunction"])
        return _settings_from(function["Environment"]["Variables"])

    def invoke_trigger(self, event: Json) -> Json:
        return Control(timeout=70, attempts=3).invoke(self.outputs["TriggerFunction"], event)

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        """One request to the deployed API, signed in if that is asked for."""
        response = self._send(method, path, body)
        if response.status_code == 401 and not self._signs_in:
            self._signs_in = True
            response = self._send(method, path, body)
        if not response.is_success:
            raise _error_of(response, self.name)
        reply: Json = response.json() if response.content else {}
        return reply

    def _send(self, method: str, path: str, body: Json | None) -> httpx.Response:
        credential = self._credential() if self._signs_in else None
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        try:
            return self._http.request(method, path, json=body, headers=headers)
        except httpx.HTTPError as error:
            raise Unavailable(f"Could not reach {self.api_url}: {error}. Check the connection.") from None

    def _credential(self) -> str | None:
        """This shell's code or token, else the stack's own code, else a short-lived token signed with its secret."""
        if os.environ.get(_ACCESS_CODE):
            return ServiceKey(load_settings(), "access_code").get()
        code, secret = self._sign_in_keys
        if code.get() or not secret.get():
            return code.get()
        return jwt.encode({"sub": "askbook-cli", "exp": int(time.time()) + 60}, secret.require(), "HS256")

    @cached_property
    def _sign_in_keys(self) -> tuple[ServiceKey, ServiceKey]:
        settings = self.settings()
        store = SecretStore(settings.secrets) if settings.secrets else None
        return ServiceKey(settings, "access_code", store), ServiceKey(settings, "token_secret", store)

    @cached_property
    def _http(self) -> httpx.Client:
        return httpx.Client(base_url=self.api_url, timeout=_GATEWAY_TIMEOUT + 5)


def _settings_from(variables: Mapping[str, str]) -> Settings:
    # Every field is given, so that none falls back on this shell's environment.
    given = {name: field.get_default(call_default_factory=True) for name, field in Settings.model_fields.items()}
    for name, default in given.items():
        if value := variables.get(variable_name(name)):
            given[name] = json.loads(value) if isinstance(default, dict) else value
    return load_settings(**given)


def _error_of(response: httpx.Response, stack: str) -> AskbookError:
    # The gateway's own refusals are not in the API's shape.
    message = f"The API answered {response.status_code} {response.reason_phrase}."
    with suppress(ValueError, KeyError, TypeError):
        error = response.json()["error"]
        message = ": ".join(filter(None, [error["message"], error.get("detail")]))
    if response.status_code == 429:
        retry_after = response.headers.get("Retry-After", "")
        return ReaderLimited(message, int(retry_after) if retry_after.isdecimal() else 1)
    if response.status_code == 401:
        return RequestError(f"The stack {stack} asks readers to sign in. Set {_ACCESS_CODE} to a valid code or token.")
    if response.is_client_error:
        return RequestError(message)
    return Unavailable(f"{message.rstrip('.')}. `askbook doctor --stack {stack}` checks the whole stack.")
