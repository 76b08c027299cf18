"""The state graph. Neither cfn-lint nor moto notices a wrong name until it is reached."""

import json

import pytest

from askbook import errors
from askbook.publishing.steps import PASSING_FAULTS
from tools.aws.resources import definition_of
from tools.aws.template import Template

TEMPLATE = Template("book", AllowedOrigins="*")
MACHINE = json.loads(definition_of(TEMPLATE.properties("PublishFlow")))
BATCH = MACHINE["States"]["ReadBatches"]["ItemProcessor"]
STATES = MACHINE["States"] | BATCH["States"]
TASKS = {name: state for name, state in STATES.items() if state["Type"] == "Task"}
AWS_ERRORS = {
    "States.ALL",
    "Sandbox.Timedout",
    "Lambda.Unknown",
    "Lambda.ServiceException",
    "Lambda.AWSLambdaException",
    "Lambda.SdkClientException",
    "Lambda.TooManyRequestsException",
}


def successors(state):
    edges = [state, *state.get("Choices", ()), *state.get("Catch", ())]
    return {edge[key] for edge in edges for key in ("Next", "Default") if key in edge}


def reachable(states, start):
    seen, waiting = set(), [start]
    while waiting:
        seen.add(name := waiting.pop())
        waiting += successors(states[name]) - seen
    return seen


@pytest.mark.parametrize("graph", [MACHINE, BATCH], ids=["machine", "batch"])
def test_every_state_is_reached_and_can_reach_an_end(graph):
    states = graph["States"]
    ends = {name for name, state in states.items() if state.get("End") or state["Type"] in ("Succeed", "Fail")}
    assert reachable(states, graph["StartAt"]) == states.keys()
    assert all(reachable(states, name) & ends for name in states)


def test_every_error_name_exists():
    rules = [rule for state in STATES.values() for rule in state.get("Retry", []) + state.get("Catch", [])]
    ours = {name for rule in rules for name in rule["ErrorEquals"]} - AWS_ERRORS
    assert ours == {"Superseded", *(fault.__name__ for fault in PASSING_FAULTS)}
    assert all(issubclass(getattr(errors, name), errors.AskbookError) for name in ours)


def test_no_passing_fault_of_publishing_hides_behind_another_name():
    # Step Functions matches a class's name, and knows nothing of its parents.
    subclasses = [kind for fault in PASSING_FAULTS for kind in fault.__subclasses__()]
    assert [kind for kind in subclasses if not kind.__module__.startswith(("askbook.serving", "tests."))] == []


def test_every_task_retries_alike_and_every_stage_records_its_failure():
    assert all(task["Retry"] == TASKS["Clean"]["Retry"] for task in TASKS.values())
    for name in ("Clean", "ReadBatches", "Chunk", "Embed", "Upsert"):
        assert [(rule["ErrorEquals"], rule["Next"]) for rule in STATES[name]["Catch"]] == [
            (["Superseded"], "Superseded"),
            (["States.ALL"], "RecordFailure"),
        ]
