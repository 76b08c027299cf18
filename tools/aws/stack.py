"""The whole stack on loopback: the template's resources in moto, its functions as processes, and fake providers."""

import socket
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askbook.settings import variable_name
from askbook.wiring.stores import key_fields
from tests.fakes.cohere import FakeCohere
from tests.fakes.gemini import FakeGemini
from tests.fakes.qdrant import FakeQdrant
from tools.aws.artifacts import from_source
from tools.aws.cloud import Cloud
from tools.aws.functions import Code, Function, Result
from tools.aws.gateway import ORIGIN, http_event
from tools.aws.resources import create_resources
from tools.aws.template import REGION, Template, Tree

_KEYS = {variable_name(field) for field in key_fields()}


@dataclass(frozen=True)
class LocalStack:
    template: Template
    cloud: Cloud
    functions: Mapping[str, Function]
    cohere: Any
    gemini: Any
    qdrant: Any

    def upload(self, key: str, data: bytes) -> None:
        self.cloud.client("s3").put_object(Bucket=self.template.name("SourceBucket"), Key=key, Body=data)

    def store_keys(self, variables: Mapping[str, str]) -> None:
        for name in variables.keys() & _KEYS:
            path = f"{self.template.outputs['KeysPath']}/{name}"
            self.cloud.client("ssm").put_parameter(
                Name=path, Value=variables[name], Type="SecureString", Overwrite=True
            )

    def fire(self, schedule: str) -> None:
        """Do what a scheduled rule does when its time comes."""
        for target in self.template.properties(schedule)["Targets"]:
            self.cloud.client("sqs").send_message(QueueUrl=self.queue(target["Arn"]), MessageBody=target["Input"])

    def deliver(self, batch_size: int | None = None) -> list[Result]:
        """Do what the event source mapping does, until the queue is empty."""
        mapping, sqs = self.template.properties("QueueToTrigger"), self.cloud.client("sqs")
        url, results = self.queue(mapping["EventSourceArn"]), []
        while records := self._receive(url, batch_size or mapping["BatchSize"]):
            results.append(result := self.functions["TriggerFunction"].invoke({"Records": records}))
            if not result.failed:
                kept = {failure["itemIdentifier"] for failure in result.payload["batchItemFailures"]}
                for record in (record for record in records if record["messageId"] not in kept):
                    sqs.delete_message(QueueUrl=url, ReceiptHandle=record["receiptHandle"])
        return results

    def executions(self) -> list[Tree]:
        """Oldest first."""
        pages = self.cloud.client("stepfunctions").get_paginator("list_executions")
        found = pages.paginate(stateMachineArn=self.template.arn("PublishFlow")).build_full_result()["executions"]
        return sorted(found, key=lambda execution: execution["startDate"])

    def settle(self, timeout: float = 180) -> Tree:
        """Deliver what is queued, wait for every execution to end, and return the newest."""
        self.deliver()
        deadline = time.monotonic() + timeout
        while any(execution["status"] == "RUNNING" for execution in self.executions()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The state machine is still running after {timeout} s.")
            time.sleep(0.3)
        return self.executions()[-1]

    def history(self, execution: Tree) -> list[Tree]:
        pages = self.cloud.client("stepfunctions").get_paginator("get_execution_history")
        return list(pages.paginate(executionArn=execution["executionArn"]).build_full_result()["events"])

    def request(self, method: str, path: str, body: Tree | None = None, headers: Tree | None = None) -> Tree:
        """The query function's reply to what the gateway would send it."""
        result = self.functions["QueryFunction"].invoke(http_event(method, path, body, headers))
        if result.failed:
            raise RuntimeError(f"The query function failed: {result.payload}")
        return dict(result.payload)

    def logs(self) -> str:
        return "".join(f"---- {name}\n{function.log.read_text()}" for name, function in self.functions.items())

    def queue(self, arn: str) -> str:
        return str(self.cloud.client("sqs").get_queue_url(QueueName=arn.rpartition(":")[2])["QueueUrl"])

    def _receive(self, url: str, most: int) -> list[Tree]:
        messages: list[Tree] = []
        while room := min(10, most - len(messages)):
            reply = self.cloud.client("sqs").receive_message(
                QueueUrl=url, MaxNumberOfMessages=room, AttributeNames=["All"]
            )
            if not reply.get("Messages"):
                break
            messages += reply["Messages"]
        return [{key[0].lower() + key[1:]: value for key, value in message.items()} for message in messages]


@contextmanager
def local_stack(
    code: Callable[[Template, str], Code] = from_source,
    variables: Mapping[str, str] | None = None,
    first_port: int | None = None,
    keep_requests: bool = True,
    keys: Collection[str] = ("COHERE_API_KEY", "GEMINI_API_KEY", "QDRANT_URL"),
    **parameters: str,
) -> Iterator[LocalStack]:
    """`variables` are added to each function's, and `keys` are the ones stored.

    From `first_port`, four are taken: AWS, Cohere, Gemini and Qdrant.
    """
    template = Template("askbook-local", **{"AllowedOrigins": ORIGIN, **parameters})
    ports = range(first_port, first_port + 4) if first_port else [0] * 4
    functions: dict[str, Function] = {}
    cloud = Cloud(template, functions)
    with ExitStack() as running:
        logs = Path(running.enter_context(tempfile.TemporaryDirectory()))
        running.enter_context(cloud.serving(ports[0]))
        kinds: list[Any] = [FakeCohere, FakeGemini, FakeQdrant]
        fakes = [
            running.enter_context(kind(port=port, keep_requests=keep_requests))
            for kind, port in zip(kinds, ports[1:], strict=True)
        ]
        stack = LocalStack(template, cloud, functions, *fakes)
        create_resources(template, cloud, template.outputs | {"ApiUrl": cloud.url})
        provided = {name: value for fake in fakes for name, value in fake.env.items()}
        stack.store_keys({name: provided[name] for name in keys})
        endpoints = {name: value for name, value in provided.items() if name not in _KEYS}
        shared = endpoints | _aws_variables(cloud, running) | dict(variables or {})
        for logical, properties in template.of_type("AWS::Serverless::Function").items():
            own = properties["Environment"]["Variables"] | shared | {"AWS_ACCESS_KEY_ID": logical}
            functions[logical] = Function(logical, code(template, logical), own, properties["Timeout"], logs / logical)
            running.callback(functions[logical].stop)
        yield stack


def _aws_variables(cloud: Cloud, running: ExitStack) -> dict[str, str]:
    traces = running.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    traces.bind(("127.0.0.1", 0))
    return {
        "AWS_ENDPOINT_URL": cloud.url,
        "AWS_REGION": REGION,
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_XRAY_DAEMON_ADDRESS": f"127.0.0.1:{traces.getsockname()[1]}",
    }
