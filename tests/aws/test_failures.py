"""Whatever goes wrong in a run, the live edition stays and `askbook status` says why."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.aws.books import book, zipped
from tests.aws.support import holding
from tools.aws.functions import Result
from tools.aws.gateway import http_event


@pytest.fixture(scope="module")
def parameters():
    return {"DailyAnswers": "3"}


@pytest.fixture
def live(author):
    if author.status()["live"] is None:
        author.copy(book("3 A"))
    return author.status()["live"]


def assert_failed(author, live, stage, words):
    status = author.status()
    assert (status["last_publish"]["status"], status["last_publish"]["stage"]) == ("failed", stage)
    assert words in status["last_publish"]["error"]
    assert status["live"] == live
    assert f"failed in the {stage} stage" in author.command("status").stdout


def test_clean_fails_on_a_damaged_zip(stack, author, live):
    stack.upload("uploads/book.zip", b"PK not a zip")
    assert stack.settle()["status"] == "FAILED"
    assert_failed(author, live, "clean", "zip")


def test_a_batch_that_runs_out_of_memory_fails_the_run(stack, author, live, monkeypatch):
    clean = stack.functions["CleanFunction"]
    died, invoke = Result({"errorType": "Runtime.OutOfMemory", "errorMessage": "killed"}, failed=True), clean.invoke
    monkeypatch.setattr(clean, "invoke", lambda event: died if "batch" in event else invoke(event))
    assert author.copy(book("4 A"))["status"] == "FAILED"
    assert_failed(author, live, "clean", "MemorySize")


def test_chunk_refuses_a_book_that_lost_most_pages(author, live):
    assert author.copy(book("5 A", pages=1))["status"] == "FAILED"
    assert_failed(author, live, "chunk", "--force")


def test_embed_does_not_retry_a_bad_key(stack, author, live):
    stack.cohere.inject("bad_key")
    assert author.copy(book("6 A"))["status"] == "FAILED"
    assert stack.cloud.backoffs == []
    assert_failed(author, live, "embed", "COHERE_API_KEY")


def test_upsert_gives_up_after_five_retries(stack, author, live):
    stack.qdrant.inject("server_error", route="/points")
    assert author.copy(book("7 A"))["status"] == "FAILED"
    assert len(stack.cloud.backoffs) == 5
    stack.qdrant.heal()
    assert_failed(author, live, "upsert", "Qdrant")


def test_a_rate_limit_is_waited_out_for_minutes(stack, author, live):
    stack.cohere.inject("rate_minute", times=5)
    assert author.copy(book("8 A"))["status"] == "SUCCEEDED"
    assert sum(stack.cloud.backoffs) > 180
    assert author.status()["previous"] == live


def test_a_run_overtaken_while_embedding_stops_quietly(stack, author, live):
    with holding(stack.functions["EmbedFunction"], lambda event: "transcribe" not in event) as arrived:
        stack.upload("uploads/old.zip", zipped(book("10 A")))
        stack.deliver()
        assert arrived.wait(120)
        stack.upload("uploads/new.zip", zipped(book("11 A")))
        stack.deliver()
    stack.settle()
    older, newer = stack.executions()[-2:]
    assert (older["status"], author.states(older)[-2:]) == ("SUCCEEDED", ["Embed", "Superseded"])
    assert author.status()["live"]["id"] == newer["name"]


def test_a_run_that_is_stopped_from_outside_is_recorded(stack, author, live, monkeypatch):
    flows = stack.cloud.client("stepfunctions")
    # Neither stage nor recorder can run, so only the rule for ended executions can tell.
    trigger, crash = stack.functions["TriggerFunction"], Result({"errorType": "Crash"}, failed=True)
    invoke = trigger.invoke
    monkeypatch.setattr(stack.functions["ChunkFunction"], "invoke", lambda event: crash)
    monkeypatch.setattr(trigger, "invoke", lambda event: crash if "failure" in event else invoke(event))
    execution = flows.describe_execution(executionArn=author.copy(book("12 A"))["executionArn"])
    assert author.status()["last_publish"]["status"] == "running"

    detail = {"stateMachineArn": execution["stateMachineArn"], "status": "ABORTED", "input": execution["input"]}
    event = {"Source": "aws.states", "DetailType": "Step Functions Execution Status Change"}
    stack.cloud.client("events").put_events(Entries=[event | {"Detail": json.dumps(detail)}])
    stack.deliver()
    assert_failed(author, live, "clean", "stopped in Step Functions")


def test_the_daily_check_fails_when_the_cluster_is_gone(stack, live):
    stack.qdrant.inject("no_cluster")
    stack.fire("CheckRule")
    assert stack.settle()["status"] == "FAILED"


def test_an_unreadable_message_alone_becomes_a_dead_letter(stack, author, live):
    sqs, queue = stack.cloud.client("sqs"), stack.queue(stack.template.arn("Queue"))
    sqs.set_queue_attributes(QueueUrl=queue, Attributes={"VisibilityTimeout": "0"})
    sqs.send_message(QueueUrl=queue, MessageBody="not JSON")
    stack.deliver(batch_size=1)
    sqs.set_queue_attributes(QueueUrl=queue, Attributes={"VisibilityTimeout": "190"})
    dead = sqs.receive_message(QueueUrl=stack.queue(stack.template.arn("DeadLetters")))
    assert [message["Body"] for message in dead["Messages"]] == ["not JSON"]

    sqs.send_message(QueueUrl=queue, MessageBody="[]")
    assert author.copy(book("13 A"))["status"] == "SUCCEEDED"
    assert author.status()["previous"] == live


def test_the_daily_budget_holds_across_instances(stack, author, live):
    def ask(reader):
        event = http_event("POST", "/ask", {"question": f"What is the wrist fuse rated, reader {reader}?"})
        event["requestContext"]["http"]["sourceIp"] = f"192.0.2.{reader + 1}"  # No one address may spend it all.
        return json.loads(stack.functions["QueryFunction"].invoke(event).payload["body"])

    with ThreadPoolExecutor(2) as readers:
        answers = list(readers.map(ask, range(8)))
    assert len(stack.functions["QueryFunction"].workers) == 2
    assert len(stack.gemini.calls()) == 3 * 2, "a writer and a judge for each"
    outcomes = sorted((answer["status"], answer["degraded"][-1:]) for answer in answers)
    assert outcomes == [("answered", [])] * 3 + [("quoted", ["budget"])] * 5
