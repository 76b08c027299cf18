"""Starts the publishing flow on Step Functions, or asks the trigger to."""

import json
from contextlib import suppress
from functools import cache, partial

from askbook.adapters.aws.clients import aws_client, aws_errors
from askbook.errors import RequestError, Unavailable
from askbook.models.prompts import Json


class Control:
    """`timeout` and `attempts` are for calls to the trigger."""

    def __init__(self, timeout: float = 20, attempts: int = 1) -> None:
        self._client = cache(partial(aws_client, timeout=timeout, attempts=attempts))

    def invoke(self, function: str, event: Json) -> Json:
        with aws_errors("the trigger"):
            reply = self._client("lambda").invoke(FunctionName=function, Payload=json.dumps(event))
            result: Json = json.load(reply["Payload"])
        if "FunctionError" in reply:
            kind = RequestError if result.get("errorType") == "RequestError" else Unavailable
            raise kind(f"The publish did not start: {result.get('errorMessage')}")
        return result

    def start_execution(self, state_machine: str, name: str, given: Json) -> None:
        flows = self._client("stepfunctions", timeout=5, attempts=3)
        # A retried call may find that its first attempt arrived.
        with aws_errors("the publishing flow"), suppress(flows.exceptions.ExecutionAlreadyExists):
            flows.start_execution(stateMachineArn=state_machine, name=name, input=json.dumps(given))
