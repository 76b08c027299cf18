"""template.yaml with its parameters, conditions and references worked out, as CloudFormation would."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml

from tools.aws.bundles import ROOT

ACCOUNT = "123456789012"
REGION = "us-east-1"

Tree = dict[str, Any]

_SOURCE = ROOT / "template.yaml"
_NO_VALUE = object()
_ARNS = {
    "AWS::S3::Bucket": "arn:aws:s3:::{name}",
    "AWS::DynamoDB::Table": "arn:aws:dynamodb:{place}:table/{name}",
    "AWS::SQS::Queue": "arn:aws:sqs:{place}:{name}",
    "AWS::Events::Rule": "arn:aws:events:{place}:rule/{name}",
    "AWS::Serverless::Function": "arn:aws:lambda:{place}:function:{name}",
    "AWS::Serverless::StateMachine": "arn:aws:states:{place}:stateMachine:{name}",
}


class _Loader(yaml.CSafeLoader):
    """Reads `!Ref x` as {"Ref": x}, and so on."""


def _long_form(loader: _Loader, tag: str, node: yaml.Node) -> Tree:
    value = loader.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else node.value
    return {tag if tag in ("Ref", "Condition") else f"Fn::{tag}": value}


_Loader.add_multi_constructor("!", _long_form)


def read_yaml(text: str) -> Tree:
    tree: Tree = yaml.load(text, _Loader)
    return tree


class Template:
    """Parameters that CloudFormation would refuse raise ValueError."""

    def __init__(self, stack: str, **parameters: str) -> None:
        self.stack = stack
        self.source = _source()
        self.parameters = _checked_parameters(parameters)
        self._values: Tree = self.parameters | {
            "AWS::StackName": stack,
            "AWS::StackId": f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{stack}",
            "AWS::AccountId": ACCOUNT,
            "AWS::Region": REGION,
            "AWS::Partition": "aws",
            "AWS::URLSuffix": "amazonaws.com",
            "AWS::NoValue": _NO_VALUE,
        }
        for rule in self.source["Rules"].values():
            for assertion in rule["Assertions"]:
                if self.resolve(rule["RuleCondition"]) and not self.resolve(assertion["Assert"]):
                    raise ValueError(f"The parameter {assertion['AssertDescription']}.")
        self.resources: Tree = self._present("Resources")
        self.outputs = {key: self.resolve(output["Value"]) for key, output in self._present("Outputs").items()}

    def of_type(self, kind: str) -> dict[str, Tree]:
        """The properties of each resource of that type, by logical id."""
        return {logical: self.properties(logical) for logical, found in self.resources.items() if found["Type"] == kind}

    def properties(self, logical: str) -> Tree:
        resource = self.resources[logical]
        own: Tree = self.resolve(resource.get("Properties", {}))
        is_function = resource["Type"] == "AWS::Serverless::Function"
        return _as_lambda_has_it(_merged(self.resolve(self.source["Globals"]["Function"]), own)) if is_function else own

    def statements(self, logical: str) -> list[Tree]:
        """What the role of a function or state machine, or a role itself, allows."""
        policies = self.properties(logical)["Policies"]
        return [statement for policy in policies for statement in policy.get("PolicyDocument", policy)["Statement"]]

    def name(self, logical: str) -> str:
        """A layer goes by its logical id, which also names its folder in the build."""
        resource = self.resources[logical]
        if resource["Type"] == "AWS::Serverless::LayerVersion":
            return logical
        return str(self.resolve(resource.get("Properties", {}).get("Name", f"{self.stack}-{logical.lower()}")))

    def arn(self, logical: str) -> str:
        form = _ARNS.get(self.resources[logical]["Type"], "arn:aws:other:{place}:{name}")
        return form.format(place=f"{REGION}:{ACCOUNT}", name=self.name(logical))

    def resolve(self, node: Any) -> Any:
        if isinstance(node, list):
            return [value for value in map(self.resolve, node) if value is not _NO_VALUE]
        if not isinstance(node, dict):
            return node
        if len(node) == 1 and re.fullmatch(r"Ref|Condition|Fn::\w+", function := next(iter(node))):
            return self._call(function, node[function])
        return {key: self.resolve(value) for key, value in node.items()}

    def _call(self, function: str, given: Any) -> Any:
        match function:
            case "Ref" | "Fn::GetAtt":
                return self._lookup(given)
            case "Condition":
                return self.resolve(self.source["Conditions"][given])
            case "Fn::If":
                return self.resolve(given[1] if self._call("Condition", given[0]) else given[2])
            case "Fn::Sub":
                return substitute(given, {name: self._lookup(name) for name in re.findall(r"\$\{(.+?)\}", given)})
        values = self.resolve(given)
        return {
            "Fn::Equals": lambda: values[0] == values[1],
            "Fn::Not": lambda: not values[0],
            "Fn::And": lambda: all(values),
            "Fn::Or": lambda: any(values),
            "Fn::FindInMap": lambda: self.source["Mappings"][values[0]][values[1]][values[2]],
            "Fn::Split": lambda: values[1].split(values[0]),
        }[function]()  # type: ignore[no-untyped-call]

    def _lookup(self, reference: str) -> Any:
        if reference in self._values:
            return self._values[reference]
        logical, _, attribute = reference.partition(".")
        is_arn = attribute == "Arn" or self.resources[logical]["Type"] == "AWS::Serverless::StateMachine"
        return self.arn(logical) if is_arn else self.name(logical)

    def _present(self, section: str) -> Tree:
        return {
            name: entry
            for name, entry in self.source[section].items()
            if "Condition" not in entry or self._call("Condition", entry["Condition"])
        }


def substitute(text: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\$\{(.+?)\}", lambda found: values[found[1]], text)


@cache
def _source() -> Tree:
    return read_yaml(_SOURCE.read_text(encoding="utf-8"))


def declared_parameters() -> Tree:
    return dict(_source()["Parameters"])


def _checked_parameters(given: Mapping[str, str]) -> dict[str, str]:
    """Every parameter's value, given or by default."""
    declared = declared_parameters()
    for name, value in given.items():
        if name not in declared:
            raise ValueError(f"There is no parameter {name}. They are {', '.join(declared)}.")
        if rule := _broken_rule(declared[name], value):
            raise ValueError(f"The parameter {name} may not be {value!r}: it {rule}.")
    return {name: given[name] if name in given else str(entry["Default"]) for name, entry in declared.items()}


def _broken_rule(entry: Tree, value: str) -> str | None:
    allowed = list(map(str, entry.get("AllowedValues", [value])))
    if value not in allowed:
        return f"must be one of {', '.join(allowed)}"
    if entry["Type"] == "Number" and not (value.isdecimal() and int(value) >= entry.get("MinValue", 0)):
        return f"must be a whole number, at least {entry.get('MinValue', 0)}"
    if "MaxValue" in entry and int(value) > entry["MaxValue"]:
        return f"must be at most {entry['MaxValue']}"
    if not re.fullmatch(pattern := entry.get("AllowedPattern", ".*"), value):
        return str(entry.get("ConstraintDescription", f"must match {pattern}"))
    return None


def _as_lambda_has_it(function: Tree) -> Tree:
    variables = {name: str(value) for name, value in function["Environment"]["Variables"].items()}
    return function | {"MemorySize": int(function["MemorySize"]), "Environment": {"Variables": variables}}


def _merged(shared: Tree, own: Tree) -> Tree:
    """SAM's rule for Globals: maps merge, lists join, and a plain value replaces."""
    merged = shared | own
    for key in shared.keys() & own.keys():
        if isinstance(own[key], dict):
            merged[key] = _merged(shared[key], own[key])
        elif isinstance(own[key], list):
            merged[key] = shared[key] + own[key]
    return merged
