"""From an upload or a schedule to an answer, through the template's rules, the real ASL file and the real handlers."""

import json

import pytest

from tests.aws.books import book, pdf, site
from tests.aws.support import QUESTION, holding
from tools.aws.gateway import ORIGIN

GATE = {"askbook-questions.yaml": f"- question: {QUESTION}\n  contains: 3 A\n".encode()}


@pytest.fixture(scope="module")
def parameters():
    with site("4 A") as url:
        yield {"SiteUrl": url, "BaseUrl": f"{ORIGIN}/robots/"}


def sync(stack, files):
    for path, data in files.items():
        stack.upload(f"book/{path}", data)


def test_uploaded_files_are_answered_from_and_a_deleted_one_is_forgotten(stack, author):
    sync(stack, book("3 A"))
    assert stack.settle()["status"] == "SUCCEEDED"
    answer = author.ask()
    assert answer["status"] == "answered"
    assert answer["citations"][0]["quote"] == "The wrist fuse is rated 3 A."
    assert answer["citations"][0]["url"].startswith(f"{ORIGIN}/robots/wrist")
    assert stack.gemini.calls()

    stack.cloud.client("s3").delete_object(Bucket=stack.template.name("SourceBucket"), Key="book/wrist.md")
    assert stack.settle()["status"] == "SUCCEEDED"
    assert "3 A" not in json.dumps(author.ask())
    assert author.status()["live"]["pages"] == 2


def test_the_schedule_crawls_the_site_but_never_replaces_an_upload(stack, author, parameters):
    executions = len(stack.executions())
    stack.fire("CrawlRule")
    stack.deliver()
    assert len(stack.executions()) == executions, "the live book was uploaded"

    assert author.command("publish", parameters["SiteUrl"], "--force").exit_code == 0
    stack.fire("CrawlRule")
    assert stack.settle()["status"] == "SUCCEEDED"
    assert len(stack.executions()) == executions + 2
    answer = author.ask()
    assert (answer["status"], answer["citations"][0]["quote"]) == ("answered", "The wrist fuse is rated 4 A.")
    assert answer["citations"][0]["url"].startswith(parameters["SiteUrl"])


def test_a_zip_goes_live_even_if_its_key_arrives_encoded(stack, author):
    author.copy(book("5 A"), "My Book.ZIP")
    assert "5 A" in author.ask()["answer"]
    request = {"source": f"s3://{stack.template.name('SourceBucket')}/My+Book.ZIP"}
    stack.functions["TriggerFunction"].invoke({"publish": request})
    stack.settle()
    assert author.status()["last_publish"]["status"] == "unchanged"


def test_stages_that_near_their_deadline_resume(stack, author, monkeypatch, parameters):
    for name in ("CleanFunction", "EmbedFunction", "UpsertFunction"):
        monkeypatch.setattr(stack.functions[name], "timeout", 80)
    sections = "".join(f"## Bolt {n}\n\nBolt {n} takes {n} newton metres.\n\n" for n in range(260))
    embedded = len(stack.cohere.embedded)
    states = author.states(author.copy(book("6 A") | {"bolts.md": f"# Bolts\n\n{sections}"}))
    assert states.count("Embed") >= 3
    assert states.count("Upsert") >= 3
    paid = stack.cohere.embedded[embedded:]
    assert len(paid) == len(set(paid)) == author.status()["last_publish"]["embedded"] >= 260

    # The site lacks the bolts, which are most of the live text.
    stack.functions["TriggerFunction"].invoke({"publish": {"source": parameters["SiteUrl"], "force": True}})
    assert author.states(stack.settle()).count("Clean") >= 2
    assert author.status()["last_publish"]["status"] == "published"


def test_the_gate_keeps_back_an_edition_that_loses_an_answer(stack, author):
    assert author.copy(book("3 A") | GATE)["status"] == "SUCCEEDED"
    assert author.copy(book("7 A") | GATE)["status"] == "FAILED"
    assert QUESTION in author.command("status").stdout
    assert "3 A" in author.ask()["answer"]


def test_the_daily_check_rebuilds_a_lost_collection_without_embedding(stack, author):
    author.copy(book("8 A"))
    stack.fire("CheckRule")
    assert author.states(stack.settle()) == ["HasRun", "CheckCollection", "IsLost", "Done"]

    stack.qdrant.collections.clear()
    assert stack.request("POST", "/search", {"query": "fuse"})["statusCode"] == 503
    embed_calls = len(stack.cohere.calls("embed"))
    stack.fire("CheckRule")
    assert stack.settle()["status"] == "SUCCEEDED"
    assert len(stack.cohere.calls("embed")) == embed_calls
    assert "8 A" in author.ask()["answer"]
    assert '"Rebuilt"' in stack.functions["UpsertFunction"].log.read_text()


def test_a_session_idle_for_31_minutes_is_over_though_still_stored(stack, author):
    author.copy(book("3 A"))
    session = author.ask()["session_id"]
    item = {"TableName": stack.template.name("Table"), "Key": {"pk": {"S": "sessions"}, "sk": {"S": session}}}
    expiry = stack.template.properties("Table")["TimeToLiveSpecification"]["AttributeName"]

    def idle(minutes):
        change = {
            "UpdateExpression": f"ADD {expiry} :s",
            "ExpressionAttributeValues": {":s": {"N": str(-60 * minutes)}},
        }
        stack.cloud.client("dynamodb").update_item(**item, **change)

    idle(29)
    assert author.ask(session_id=session)["session_id"] == session
    idle(31)
    assert stack.request("GET", f"/sessions/{session}")["statusCode"] == 404
    assert author.ask(session_id=session)["session_id"] != session
    assert "Item" in stack.cloud.client("dynamodb").get_item(**item)


def test_the_dashboard_and_alarms_watch_metrics_that_are_emitted(stack, author):
    author.copy(book("9 A"))
    stack.qdrant.collections.clear()
    stack.fire("CheckRule")
    stack.settle()
    author.ask()
    lines = [json.loads(line) for line in stack.logs().splitlines() if line.startswith('{"_aws"')]
    emitted = {
        (group["Namespace"], metric["Name"], *dimensions, line["service"])
        for line in lines
        for group in line["_aws"]["CloudWatchMetrics"]
        for metric in group["Metrics"]
        for dimensions in group["Dimensions"]
    }
    alarm = stack.template.properties("SlowAnswersAlarm")
    watched = {(alarm["Namespace"], alarm["MetricName"], *alarm["Dimensions"][0].values())}
    for widget in json.loads(stack.template.properties("Dashboard")["DashboardBody"])["widgets"]:
        row = [None] * 4
        for short in widget["properties"].get("metrics", ()):
            row = [last if part == "." else part for last, part in zip(row, short, strict=False)]
            watched |= {tuple(row)} if row[0] == "askbook" else set()
    assert len(watched) > 10
    assert watched <= emitted


def test_60_files_in_three_batches_lead_to_one_build(stack, author):
    before = len(stack.executions())
    sync(stack, book("1 A", pages=30) | {f"img/{n}.png": b"" for n in range(30)})
    # However slow this machine is, the batches arrive within the quiet period.
    with holding(stack.functions["CleanFunction"]):
        stack.deliver(batch_size=20)
    waited = {event["type"]: event["timestamp"] for event in stack.history(stack.settle())}
    assert (waited["WaitStateExited"] - waited["WaitStateEntered"]).total_seconds() >= 1
    runs = [author.states(execution) for execution in stack.executions()[before:]]
    assert runs[:-1] == [["HasRun", "QuietPeriod", "Clean", "Superseded"]] * 2
    assert runs[-1].count("ReadBatch") == 2
    assert author.status()["live"]["pages"] == 30


def test_a_pdf_alone_is_a_book(stack, author):
    stack.upload("uploads/manual.pdf", pdf("The wrist fuse is rated 2 A, and it sits behind the cover of the hand."))
    stack.settle()
    assert "--force" in author.status()["last_publish"]["error"]
    request = {"source": f"s3://{stack.template.name('SourceBucket')}/uploads/manual.pdf", "force": True}
    stack.functions["TriggerFunction"].invoke({"publish": request})
    stack.settle()
    assert "manual.pdf#page=1" in author.ask()["citations"][0]["url"]
