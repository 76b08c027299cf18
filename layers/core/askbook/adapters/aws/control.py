"""Starts the publishing flow on Step Functions, or asks the trigger to."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.errors import RequestError, Unavailable
from askbook.models.prompts import Json


class Control:
    def invoke(self, function: str, event: Json) -> None:
        with aws_errors("the trigger"):
            reply = self._lambda.invoke(FunctionName=function, Payload=json.dumps(event))
            result = json.load(reply["Payload"])
        if "FunctionError" in reply:
            kind = RequestError if result.get("errorType") == "RequestError" else Unavailable
            raise kind(f"The publish did not start: {result.get('errorMessage')}")

    def start_execution(self, state_machine: str, name: str, given: Json) -> None:
        # A retried call may find that its first attempt arrived.
        with aws_errors("the publishing flow"), suppress(self._client.exceptions.ExecutionAlreadyExists):
            self._client.start_execution(stateMachineArn=state_machine, name=name, input=json.dumps(given))

    @cached_property
    def _client(self) -> Any:
        return aws_client("stepfunctions", timeout=5, attempts=3)

    @cached_property
    def _lambda(self) -> Any:
        return aws_client("lambda", timeout=20)
