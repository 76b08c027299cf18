"""What an HTTP request to AWS asks permission for, and whether a policy gives it. moto itself checks nothing."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from xml.etree import ElementTree

from werkzeug import Request

from tools.aws.template import ACCOUNT, REGION, Tree

_PLACE = f"{REGION}:{ACCOUNT}"
_OBJECT_ACTIONS = {"GET": "GetObject", "HEAD": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject"}


@dataclass(frozen=True)
class Call:
    """`group` is a DynamoDB item's partition key."""

    action: str
    resource: str
    group: str | None = None


def caller_of(request: Request) -> tuple[str, str]:
    """The access key and the service in the request's signature."""
    credential = request.args.get("X-Amz-Credential") or request.headers["Authorization"].partition("Credential=")[2]
    key, _, _, service, *_ = credential.split("/")
    return key, service


def calls_in(request: Request, service: str) -> list[Call]:
    if service == "s3":
        return _s3_calls(request)
    if service == "lambda":
        action = "InvokeFunction" if request.method == "POST" else "GetFunctionConfiguration"
        return [Call(f"lambda:{action}", f"arn:aws:lambda:{_PLACE}:function:{function_in(request)}")]
    if service == "cloudformation":
        stack = f"arn:aws:cloudformation:{_PLACE}:stack/{request.form['StackName']}"
        return [Call(f"cloudformation:{request.form['Action']}", stack)]
    action, body = f"{service}:{request.headers['X-Amz-Target'].partition('.')[2]}", json.loads(request.get_data())
    if service == "dynamodb":
        item = body.get("Key") or body.get("Item")
        group = item["pk"] if item else body.get("ExpressionAttributeValues", {}).get(":group", {"S": "*"})
        return [Call(action, f"arn:aws:dynamodb:{_PLACE}:table/{body['TableName']}", group["S"])]
    if service == "ssm":
        return [Call(action, f"arn:aws:ssm:{_PLACE}:parameter{body.get('Name')}")]
    return [Call(action, body.get("stateMachineArn") or body.get("SecretId", "*"))]


def function_in(request: Request) -> str:
    return request.path.split("/")[3].rpartition(":")[2]


def allows(statements: Iterable[Tree], call: Call) -> bool:
    return any(
        statement["Effect"] == "Allow"
        and _matches(call.action, statement["Action"])
        and _matches(call.resource, statement["Resource"])
        and ("Condition" not in statement or _matches(call.group or "", groups_of(statement)))
        for statement in statements
    )


def groups_of(statement: Tree) -> list[str]:
    return listed(statement["Condition"]["ForAllValues:StringLike"]["dynamodb:LeadingKeys"])


def listed(value: Any) -> list[str]:
    return value if isinstance(value, list) else [value]


def _matches(name: str, patterns: Any) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in listed(patterns))


def _s3_calls(request: Request) -> list[Call]:
    bucket, _, key = request.path[1:].partition("/")
    arn = f"arn:aws:s3:::{bucket}"
    if "delete" in request.args:
        keys = ElementTree.fromstring(request.get_data()).iterfind(".//{*}Key")
        return [Call("s3:DeleteObject", f"{arn}/{key.text}") for key in keys]
    if key:
        return [Call(f"s3:{_OBJECT_ACTIONS.get(request.method, request.method)}", f"{arn}/{key}")]
    return [Call("s3:ListBucket" if request.method == "GET" else f"s3:{request.method}", arn)]
