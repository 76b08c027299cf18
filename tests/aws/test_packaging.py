"""The lists that the build works from, and the files for running locally and from GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import botocore
import pytest
import yaml
from botocore.session import Session

from askbook.api.routes import ROUTES, routes_at
from tests.crawling.support import FakeSite
from tools.aws.artifacts import ENV_FILE, bundles_of, local_template
from tools.aws.bundles import PACKAGES, ROOT, folder_of, pins_of, shorten_aws_models
from tools.aws.imports import lacking
from tools.aws.local import forwarding
from tools.aws.samples import sample_events
from tools.aws.template import Template

TEMPLATE = Template("askbook-local", AllowedOrigins="*")
WITH_OPENAI = Template("askbook-local", AllowedOrigins="*", OpenAiEmbedModel="embed")
NOBODY = {"aws_access_key_id": "nobody", "aws_secret_access_key": "secret"}
FUNCTIONS = TEMPLATE.of_type("AWS::Serverless::Function")


def test_the_template_and_the_package_lists_agree():
    layers = WITH_OPENAI.of_type("AWS::Serverless::LayerVersion")
    folders = {
        name: ROOT / found.get("CodeUri", found.get("ContentUri")) for name, found in (FUNCTIONS | layers).items()
    }
    assert folders == {name: folder_of(name) for name in PACKAGES["bundles"]}
    for function in FUNCTIONS:
        assert FUNCTIONS[function]["Layers"] == PACKAGES["bundles"][function]["above"]
        bundles = bundles_of(WITH_OPENAI, function)
        assert all(set(PACKAGES["bundles"][bundle].get("above", ())) <= set(bundles) for bundle in bundles)


@pytest.mark.parametrize("bundle", PACKAGES["bundles"])
def test_lambda_gets_the_versions_that_are_tested(bundle):
    tested = {line.partition(" ")[0] for line in (ROOT / "constraints.txt").read_text().splitlines()}
    assert set(pins_of(bundle)) <= tested, "Run `make lock`."
    beneath = PACKAGES["bundles"][bundle].get("above", ())
    names = {pin.partition("==")[0] for each in (bundle, *beneath) for pin in pins_of(each)}
    assert {need.partition("[")[0] for need in PACKAGES["bundles"][bundle]["needs"]} <= names, "Run `make lock`."


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_function_has_everything_that_it_can_import(function):
    assert lacking(function, bundles_of(WITH_OPENAI, function)) == [], "Add it to layers/packages.toml."


def test_only_the_openai_adapter_needs_the_optional_layer_and_a_lazy_import_is_found():
    chains = [chain for function in FUNCTIONS for chain in lacking(function, bundles_of(TEMPLATE, function))]
    assert {chain.split(" -> ")[-2] for chain in chains} == {"askbook.adapters.providers.openai"}


def test_every_route_has_a_sample_event():
    events = [json.loads(file.read_text()) for file in sample_events() if file.name.startswith("query-")]
    requests = [event["requestContext"]["http"] for event in events]
    assert {routes_at(sent["path"])[sent["method"]][0] for sent in requests if sent["method"] != "HEAD"} == set(
        ROUTES.values()
    )


def test_the_env_file_gives_sam_local_what_it_cannot_work_out():
    shared = ENV_FILE["Parameters"]
    declared = local_template(TEMPLATE.source)["Globals"]["Function"]["Environment"]["Variables"]
    for name, function in FUNCTIONS.items():
        assert ENV_FILE[name] == {"AWS_ACCESS_KEY_ID": name}
        assert (shared | ENV_FILE[name]).keys() <= declared.keys()
        named = {key: value for key, value in function["Environment"]["Variables"].items() if TEMPLATE.stack in value}
        named.pop("POWERTOOLS_SERVICE_NAME")
        assert named.items() <= shared.items()


def test_a_forwarded_port_reaches_its_service():
    with FakeSite() as site, forwarding(("127.0.0.1", 0), int(site.url.rpartition(":")[2])) as port:
        site.pages["/"] = "x" * 200_000
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/")
        assert connection.getresponse().read() == b"x" * 200_000


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ({}, []),
        ({"force": "true", "base-url": "https://a.example/"}, ["--base-url", "https://a.example/", "--force"]),
        ({"reveal": "true"}, ["--reveal"]),
        ({"book": "arms", "config": "my.toml"}, ["--book", "arms", "--config", "my.toml"]),
    ],
)
def test_the_action_passes_its_inputs_to_publish(tmp_path, given, options):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: entry.get("default") for name, entry in action["inputs"].items()}
    inputs |= {"folder": "my build", "stack": "askbook-prod", "region": "eu-west-1", **given}
    step = action["runs"]["steps"][-1]
    variables = {name: inputs[re.fullmatch(r"\$\{\{ inputs\.(.+) }}", value)[1]] for name, value in step["env"].items()}
    program = tmp_path / "askbook/bin/askbook"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    program.chmod(0o755)
    variables |= {"RUNNER_TEMP": str(tmp_path), "PATH": os.defpath}
    printed = subprocess.check_output(["bash", "-ec", step["run"]], env=variables, text=True)
    assert printed.splitlines() == ["publish", "--stack", "askbook-prod", *options, "--", "my build"]


def test_the_example_workflow_gives_the_action_what_it_needs():
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    workflow = yaml.safe_load((ROOT / "examples/publish-book.yml").read_text())
    given = workflow["jobs"]["publish"]["steps"][-1]["with"].keys()
    assert {name for name, entry in inputs.items() if entry.get("required")} <= given <= inputs.keys()
    assert workflow["permissions"]["id-token"] == "write"


@pytest.mark.parametrize("region", ["us-east-1", "eu-central-2", "cn-north-1", "us-gov-west-1"])
def test_the_shortened_aws_models_lead_to_the_same_addresses_and_operations(region, shortened_models):
    whole, short = Session(), Session()
    short.get_component("data_loader").search_paths[:] = [str(shortened_models)]
    for service in PACKAGES["aws_services"]:
        expected, found = (each.create_client(service, region, **NOBODY).meta for each in (whole, short))
        assert (found.endpoint_url, found.partition) == (expected.endpoint_url, expected.partition)
        assert found.method_to_api_mapping == expected.method_to_api_mapping
        assert expected.service_model.operation_model(name := found.service_model.operation_names[0]).documentation
        assert not found.service_model.operation_model(name).documentation


@pytest.fixture(scope="module")
def shortened_models(tmp_path_factory):
    data, source = tmp_path_factory.mktemp("models"), Path(botocore.__file__).with_name("data")
    for service in PACKAGES["aws_services"]:
        shutil.copytree(source / service, data / service)
    for file in source.glob("*.json"):
        shutil.copy(file, data)
    shorten_aws_models(data)
    return data


def test_the_query_function_starts_without_what_a_plain_question_does_not_need():
    slow = "boto3", "numpy", "rapidfuzz", "tokenizers", "mcp", "py3langid", "askbook.answering.keyless"
    script = f"import sys, askbook.lambdas.query, askbook.adapters.aws.s3_blobs; print(*sys.modules.keys() & {slow})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
