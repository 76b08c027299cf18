"""The AWS services around the stores: SSM for keys, and Step Functions for runs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

from askbook.errors import Rejected, SettingsError, Unavailable
from askbook.models.prompts import Json

_PASSING_CODES = {"Throttling", "ThrottlingException", "TooManyRequestsException", "RequestLimitExceeded"}


def client(service: str, timeout: float, attempts: int) -> Any:
    config = Config(connect_timeout=timeout, read_timeout=timeout, retries={"total_max_attempts": attempts})
    with translated(f"reach {service}"):
        return boto3.Session().client(service, config=config)


@contextmanager
def translated(doing: str) -> Iterator[None]:
    """Turn botocore's failures into ours. `doing` completes "Could not …"."""
    try:
        yield
    except NoCredentialsError:
        raise SettingsError("No AWS credentials were found. Run `aws configure`, or set AWS_PROFILE.") from None
    except NoRegionError:
        raise SettingsError("No AWS region is set. Set AWS_DEFAULT_REGION to the stack's region.") from None
    except ClientError as error:
        code, message = error.response["Error"].get("Code"), error.response["Error"].get("Message", "")
        if code in _PASSING_CODES or error.response["ResponseMetadata"].get("HTTPStatusCode", 0) >= 500:
            raise Unavailable(f"Could not {doing}: AWS answered {code}. Try again.") from None
        raise Rejected(
            f"Could not {doing}: {message.rstrip('.')} ({code}). Check the AWS profile, its region and its permissions."
        ) from None
    except BotoCoreError as error:
        raise Unavailable(f"Could not {doing}: {error}. Check the connection and the AWS profile.") from None


class Control:
    @cached_property
    def _ssm(self) -> Any:
        # A reader may be waiting.
        return client("ssm", timeout=2, attempts=2)

    @cached_property
    def _flows(self) -> Any:
        return client("stepfunctions", timeout=5, attempts=3)

    def read_keys(self, path: str, names: Sequence[str]) -> dict[str, str]:
        """Those of the keys that are stored under the path."""
        with translated(f"read the keys under {path}"):
            reply = self._ssm.get_parameters(Names=[f"{path}/{name}" for name in names], WithDecryption=True)
        return {found["Name"].rpartition("/")[2]: found["Value"].strip() for found in reply["Parameters"]}

    def start_execution(self, state_machine: str, name: str, given: Json) -> None:
        # A retried call may find that its first attempt arrived.
        with translated("start the publishing flow"), suppress(self._flows.exceptions.ExecutionAlreadyExists):
            self._flows.start_execution(stateMachineArn=state_machine, name=name, input=json.dumps(given))
