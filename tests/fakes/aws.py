"""moto on loopback, with a table and a bucket like a stack's."""

import logging
import threading
import uuid
from contextlib import ExitStack
from unittest.mock import patch

import boto3
from moto import backends
from moto.dynamodb.responses import DynamoHandler
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, MotoRequestHandler, create_backend_app
from moto.s3.responses import S3Response
from werkzeug.serving import make_server

from tests.fakes.loopback import FakeService, Response

_CREDENTIALS = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}

# One for the process, since it builds each service's routes on first use.
MOTO = DomainDispatcherApplication(create_backend_app)
# moto would list its own folder again for every request.
backends.list_of_moto_modules = set(backends.list_of_moto_modules()).copy


def _one_at_a_time(handler, method, lock, delay=0.0):
    """A patch, since moto's conditional writes and its objects are not safe between threads."""
    original = getattr(handler, method)

    def locked(*arguments, **options):
        threading.Event().wait(delay)
        with lock:
            return original(*arguments, **options)

    return patch.object(handler, method, locked)


class FakeAws:
    """Use as `with FakeAws() as aws`. moto's data outlives its server, so each call makes stores with new names."""

    def __init__(self, dynamodb_delay=0.0):
        self._delay = dynamodb_delay
        self._stack = ExitStack()

    def __enter__(self):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._stack.enter_context(_one_at_a_time(DynamoHandler, "call_action", threading.Lock(), self._delay))
        s3_lock = threading.RLock()
        for method in ("_key_response", "_bucket_response"):
            self._stack.enter_context(_one_at_a_time(S3Response, method, s3_lock))
        server = make_server("127.0.0.1", 0, MOTO, threaded=True, request_handler=MotoRequestHandler)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self._stack.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.port}"
        return self

    def __exit__(self, *_):
        self._stack.close()

    @property
    def env(self):
        return {**_CREDENTIALS, "AWS_ENDPOINT_URL": self.url}

    def client(self, service):
        secret = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        return boto3.client(service, "us-east-1", endpoint_url=self.url, **secret)

    def new_stores(self):
        """The variables that choose a new, empty table and bucket."""
        name = f"askbook-{uuid.uuid4().hex}"
        self.client("s3").create_bucket(Bucket=name)
        self.client("dynamodb").create_table(
            TableName=name,
            BillingMode="PAY_PER_REQUEST",
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
            AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in ("pk", "sk")],
        )
        return {**self.env, "ASKBOOK_TABLE": name, "ASKBOOK_WORK_BUCKET": name}


class FailingAws(FakeService):
    """DynamoDB, SSM or Secrets Manager on a bad day: every call gets `code`, unless another fault is injected."""

    def __init__(self, code="InternalServerError", status=500, **options):
        super().__init__(**options)
        self._response = Response(status, {"__type": code, "message": "as arranged"})

    @property
    def env(self):
        return {**_CREDENTIALS, "AWS_ENDPOINT_URL": self.url}

    def respond(self, request):
        return self._response
