"""Builds AWS clients, which do not retry unless asked to, and turns their failures into askbook's errors."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from botocore import exceptions
from botocore.config import Config
from botocore.session import Session

from askbook.errors import Rejected, SettingsError, Unavailable

_TRANSIENT_CODES = (
    "Throttl",
    "ProvisionedThroughput",
    "RequestLimit",
    "RequestTimeout",
    "SlowDown",
    "TooManyRequests",
    "TransactionConflict",
)
_CONCURRENCY_HINT = " A new account may run only 10 Lambda functions at once; ask for more in Service Quotas."
_NO_CONNECTION = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    exceptions.ChecksumError,
)
_session_lock = threading.Lock()  # Clients are thread safe; making them is not.


def aws_client(service: str, timeout: float, region: str | None = None, attempts: int = 1, **options: Any) -> Any:
    config = Config(
        connect_timeout=min(timeout, 3),
        read_timeout=timeout,
        retries={"total_max_attempts": attempts},
        max_pool_connections=32,
        tcp_keepalive=True,
        **options,
    )
    with _session_lock, aws_errors(service):
        # Use botocore, since boto3 is slow to import. But if the caller has imported boto3, use the session it set up.
        create = sys.modules["boto3"].client if "boto3" in sys.modules else _session().create_client
        # botocore reads only AWS_DEFAULT_REGION, though the AWS CLI and SAM prefer AWS_REGION.
        return create(service, region_name=region or os.environ.get("AWS_REGION"), config=config)


@cache
def _session() -> Session:
    return Session()


@contextmanager
def aws_errors(resource: str) -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        code = error.response.get("Error", {}).get("Code") or ""
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        if status >= 500 or code.startswith(_TRANSIENT_CODES):
            hint = _CONCURRENCY_HINT if code.startswith("TooManyRequests") else ""
            raise Unavailable(f"AWS cannot serve {resource} just now ({code}). Try again.{hint}") from error
        raise Rejected(
            f"AWS refused to use {resource}. {str(error).rstrip('.')}. "
            "Check its name, the region, and that your credentials are current and allow this."
        ) from error
    except _NO_CONNECTION as error:
        raise Unavailable(f"AWS did not answer for {resource}. Check the connection and try again.") from error
    except exceptions.BotoCoreError as error:
        raise SettingsError(
            f"Cannot use {resource}: {str(error).rstrip('.')}. "
            "Run `aws login` or `aws configure`, or set AWS_PROFILE and AWS_DEFAULT_REGION."
        ) from error
