"""Runs a handler against the Runtime API, for source code on any system. awslambdaric works only on Linux."""

import gc
import json
import os
import sys
import time
import traceback
from dataclasses import dataclass
from http.client import HTTPConnection
from importlib import import_module


@dataclass(frozen=True)
class Context:
    aws_request_id: str
    deadline: int
    function_name: str = "local"
    invoked_function_arn: str = "local"
    memory_limit_in_mb: int = 0

    def get_remaining_time_in_millis(self) -> int:
        return self.deadline - int(time.time() * 1000)


def main(handler_name: str) -> None:
    module, _, name = handler_name.rpartition(".")
    gc.disable()  # Imports make no garbage.
    handler = getattr(import_module(module), name)
    gc.freeze()
    gc.enable()
    api = HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    while True:
        api.request("GET", "/2018-06-01/runtime/invocation/next")
        call = api.getresponse()
        context = Context(
            call.headers["Lambda-Runtime-Aws-Request-Id"], int(call.headers["Lambda-Runtime-Deadline-Ms"])
        )
        event = json.load(call)
        try:
            outcome, body = "response", json.dumps(handler(event, context))
        except Exception as error:
            traceback.print_exc()
            outcome, body = "error", json.dumps({"errorType": type(error).__name__, "errorMessage": str(error)})
        api.request("POST", f"/2018-06-01/runtime/invocation/{context.aws_request_id}/{outcome}", body)
        api.getresponse().read()


def after_fork(environment: dict[str, str], log: str) -> None:
    """Become the process that would have been started with this environment."""
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(environment["LAMBDA_TASK_ROOT"])
    sys.path.insert(0, environment["LAMBDA_TASK_ROOT"])
    sys.stdout = sys.stderr = open(log, "a", buffering=1, encoding="utf-8")  # noqa: PTH123, SIM115
    main("app.handler")


if __name__ == "__main__":
    main(sys.argv[1])
