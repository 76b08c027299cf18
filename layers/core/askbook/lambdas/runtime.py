"""What the functions share: their ports, and Powertools' logger, tracer and metrics."""

from collections.abc import Callable
from functools import cache

from aws_lambda_powertools import Logger, Metrics, Tracer
from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.models.prompts import Json
from askbook.settings import load_settings
from askbook.wiring import Wiring

LambdaHandler = Callable[[Json, LambdaContext], Json]

logger = Logger()
metrics = Metrics()
tracer = Tracer(patch_modules=["botocore"])


@cache
def ports() -> Wiring:
    return Wiring(load_settings())


def traced(handle: LambdaHandler) -> LambdaHandler:
    # Replies hold readers' words, which must not outlive their session in a trace.
    handler: LambdaHandler = tracer.capture_lambda_handler(handle, capture_response=False)
    return handler


def observed(handle: LambdaHandler) -> LambdaHandler:
    """Trace the call, and name its request and function in each log line."""
    handler: LambdaHandler = logger.inject_lambda_context(traced(handle), clear_state=True)
    return handler
