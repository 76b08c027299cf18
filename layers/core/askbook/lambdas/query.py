"""The Query function: the HTTP API."""

import os
from contextlib import suppress

from aws_lambda_powertools.utilities.typing import LambdaContext

from askbook.api.gateway import make_handler
from askbook.errors import SettingsError
from askbook.lambdas.runtime import ports, traced
from askbook.models.prompts import Json

_gateway = make_handler(ports)


@traced
def handler(event: Json, context: LambdaContext) -> Json:
    return _gateway(event, context)


def warm_up() -> None:
    """Do during init, which has more CPU than a request, what the first request would otherwise do."""
    # A wrong setting must not crash the start: each request then reports it, in a reply that the widget can show.
    with suppress(SettingsError):
        # The keys say which SDKs to import. A snapshot must not hold a key, so with SnapStart all are imported.
        ports().import_sdks(every=os.environ.get("AWS_LAMBDA_INITIALIZATION_TYPE") == "snap-start")
