"""The files in events/, and the data that they expect to find."""

import json
from pathlib import Path

from tools.aws.bundles import ROOT
from tools.aws.functions import Result
from tools.aws.stack import LocalStack

EVENTS = ROOT / "events"

# As named in the events.
_EMBEDDER = "embed-english-v3.0"
_SESSION_ID = "5e551000-0000-4000-8000-000000000000"
_ANSWER_ID = "a115e400-0000-4000-8000-000000000000"
_SAMPLE_PAGE = b"# Sample\n\nThe stage events build this page as a dry run, so the live edition stays.\n"
# Its hash is the figure's name in the events.
_FIGURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><text y="50">Gear</text></svg>'
_STAGES_BEFORE_UPSERT = ("clean", "clean-batch", "chunk", "embed")


def sample_events() -> list[Path]:
    return sorted(EVENTS.glob("*.json"), key=lambda event: event.stem)


def function_for(event: Path) -> str:
    """An event's name starts with its function's."""
    return f"{event.stem.partition('-')[0].title()}Function"


def run_event(stack: LocalStack, event: Path, function: str | None = None, embedder: str = _EMBEDDER) -> Result:
    sent = json.loads(event.read_text(encoding="utf-8").replace(_EMBEDDER, embedder))
    return stack.functions[function or function_for(event)].invoke(sent)


def succeeded(result: Result) -> bool:
    return (
        not result.failed
        and result.payload.get("statusCode", 200) < 300
        and not result.payload.get("batchItemFailures")
    )


def publish_example(stack: LocalStack) -> None:
    for file in (ROOT / "examples/book").iterdir():
        stack.upload(f"book/{file.name}", file.read_bytes())
    if (execution := stack.settle())["status"] != "SUCCEEDED":
        raise RuntimeError(f"The example book was not published: {stack.history(execution)[-1]}\n{stack.logs()}")


def seed(stack: LocalStack) -> None:
    """Publish the example book, hold one conversation, and leave a run that any stage can take up."""
    stack.upload("sample/page.md", _SAMPLE_PAGE)
    stack.upload("book/gear.svg", _FIGURE)
    stack.upload("book/gear.md", b"# A gear\n\n![A drawing of one gear](gear.svg)\n")
    publish_example(stack)
    for name in _STAGES_BEFORE_UPSERT:
        _require(stack, name)
    answer = json.loads(_require(stack, "query-ask").payload["body"])
    _copy_record(stack, "sessions", answer["session_id"], _SESSION_ID)
    _copy_record(stack, "questions", answer["answer_id"], _ANSWER_ID)


def _require(stack: LocalStack, name: str) -> Result:
    result = run_event(stack, EVENTS / f"{name}.json")
    if not succeeded(result):
        raise RuntimeError(f"events/{name}.json failed: {result.payload}\n{stack.logs()}")
    return result


def _copy_record(stack: LocalStack, group: str, name: str, new_name: str) -> None:
    dynamodb, table = stack.cloud.client("dynamodb"), stack.template.name("Table")
    item = dynamodb.get_item(TableName=table, Key={"pk": {"S": group}, "sk": {"S": name}})["Item"]
    dynamodb.put_item(TableName=table, Item=json.loads(json.dumps(item).replace(name, new_name)))
