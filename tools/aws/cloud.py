"""AWS on loopback: moto, behind a server that enforces the template's policies and stands in for Lambda.

A request with no signature goes to the query or the teach function, as it would through API Gateway.
"""

import io
import json
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import boto3
from botocore.config import Config
from moto.core.config import default_user_config
from moto.core.model_instances import reset_model_data
from moto.moto_api._internal.models import moto_api_backend
from moto.stepfunctions.parser.asl.component.common.retry import retrier_decl
from moto.stepfunctions.parser.asl.component.state.exec.state_task import lambda_eval_utils
from moto.stepfunctions.parser.asl.parse.asl_parser import AmazonStateLanguageParser
from moto.stepfunctions.parser.asl.parse.preprocessor import Preprocessor
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.fakes.aws import MOTO
from tools.aws import iam
from tools.aws.functions import Function
from tools.aws.gateway import through_gateway
from tools.aws.template import REGION, Template

# An access key is the logical id of a role's holder, or this.
OWNER = "owner"
_NEW_ACCOUNT_CONCURRENCY = 10
_parsed = cache(AmazonStateLanguageParser.parse)


def _program_of(definition: str) -> tuple[Any, Any]:
    """A program holds its execution's state, so only the syntax tree is shared."""
    _, tree = _parsed(definition)
    return Preprocessor().visit(tree), tree


class Cloud:
    """`calls` and `denied` hold who asked for what. A retry does not wait; `backoffs` holds how long it would."""

    url: str

    def __init__(self, template: Template, functions: Mapping[str, Function]) -> None:
        self.calls: set[tuple[str, iam.Call]] = set()
        self.denied: list[tuple[str, iam.Call]] = []
        self.backoffs: list[float] = []
        self.session = boto3.Session(OWNER, "secret", region_name=REGION)
        self._template = template
        self._functions = functions
        self._policies = {
            logical: template.statements(logical)
            for logical, resource in template.resources.items()
            if "Policies" in resource.get("Properties", {})
        }
        self._clients: dict[str, Any] = {}
        # moto's conditional writes are not atomic, and it lists a bucket without a lock.
        self._one_at_a_time = threading.Lock()

    @contextmanager
    def serving(self, port: int) -> Iterator[None]:
        # moto keeps its data for the whole process, so another fake may have left some.
        moto_api_backend.reset()
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        # It logs every error that a state catches, with the whole state.
        logging.getLogger("moto.stepfunctions").setLevel(logging.CRITICAL)
        server = make_server("127.0.0.1", port, Request.application(self._answer), threaded=True)
        self.url = f"http://127.0.0.1:{server.port}"
        with ExitStack() as stack:
            stack.enter_context(patch.dict(default_user_config["stepfunctions"], execute_state_machine=True))
            stack.enter_context(patch.object(retrier_decl, "time", SimpleNamespace(sleep=self.backoffs.append)))
            # moto would parse the definition again for each execution, and build a client for each task.
            stack.enter_context(patch.object(AmazonStateLanguageParser, "parse", _program_of))
            invoker = boto3.Session("PublishFlow", "secret", region_name=REGION).client(
                "lambda", endpoint_url=self.url, config=Config(read_timeout=900, retries={"total_max_attempts": 1})
            )
            stack.enter_context(patch.object(lambda_eval_utils, "boto_client_for", lambda *_, **__: invoker))
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            for end in (reset_model_data, moto_api_backend.reset, server.server_close, server.shutdown):
                stack.callback(end)
            yield

    def client(self, service: str) -> Any:
        """With the rights of the account's owner."""
        if service not in self._clients:
            self._clients[service] = self.session.client(service, endpoint_url=self.url)
        return self._clients[service]

    def _answer(self, request: Request) -> Any:
        body = request.get_data()
        if not (request.headers.get("Authorization", "").startswith("AWS4-") or "X-Amz-Signature" in request.args):
            function = "TeachFunction" if f"{request.path}/".startswith("/teach/") else "QueryFunction"
            return through_gateway(request, self._functions[function].invoke)
        holder, service = iam.caller_of(request)
        if holder != OWNER and not self._permits(holder, iam.calls_in(request, service)):
            return _denial(service)
        if service == "lambda":
            return self._lambda(request)
        # Under any other host name, moto would take the first label for a bucket.
        environ = request.environ | {"wsgi.input": io.BytesIO(body), "HTTP_HOST": self.url.removeprefix("http://")}
        with self._one_at_a_time:
            response = Response.from_app(MOTO, environ, buffered=True)
        if service == "s3" and response.status_code == 404 and holder != OWNER:
            # S3 admits that a key is missing only to those who may list the bucket.
            listing = iam.Call("s3:ListBucket", f"arn:aws:s3:::{request.path.split('/')[1]}")
            return response if self._permits(holder, [listing]) else _denial(service)
        return response

    def _permits(self, holder: str, calls: list[iam.Call]) -> bool:
        self.calls.update((holder, call) for call in calls)
        refused = [(holder, call) for call in calls if not iam.allows(self._policies.get(holder, ()), call)]
        self.denied += refused
        return not refused

    def _lambda(self, request: Request) -> Response:
        if "account-settings" in request.path:
            return Response(json.dumps({"AccountLimit": {"ConcurrentExecutions": _NEW_ACCOUNT_CONCURRENCY}}))
        functions = {self._template.name(logical): function for logical, function in self._functions.items()}
        function = functions[iam.function_in(request)]
        if request.method == "GET":
            return Response(json.dumps({"Environment": {"Variables": function.variables}}))
        result = function.invoke(json.loads(request.get_data()))
        return Response(
            json.dumps(result.payload), headers={"X-Amz-Function-Error": "Unhandled"} if result.failed else {}
        )


def _denial(service: str) -> Response:
    if service == "s3":
        return Response("<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>", 403)
    return Response(json.dumps({"__type": "AccessDeniedException", "message": "The policy does not allow it"}), 403)
