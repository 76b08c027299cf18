"""An insights report as JSON, written a piece at a time."""

import json
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from askbook.insights.report import Insights, LoggedQuestion
from askbook.serving.question_log import LogEntry


def as_json(report: Insights, entries: Iterable[LogEntry]) -> Iterator[str]:
    """Each item of a list is one line."""
    yield "{"
    for name, value in report:
        if Insights.model_fields[name].exclude:
            continue
        yield f'\n  "{name}": '
        yield from _list(value) if isinstance(value, tuple) else [json.dumps(_plain(report, name))]
        yield ","
    yield '\n  "questions": '
    yield from _list(LoggedQuestion.of(entry, report) for entry in entries)
    yield "\n}\n"


def _plain(report: Insights, name: str) -> object:
    return report.model_dump(mode="json", include={name})[name]


def _list(items: Iterable[BaseModel | str]) -> Iterator[str]:
    yield "["
    for index, item in enumerate(items):
        yield f"{',' * bool(index)}\n    {json.dumps(item if isinstance(item, str) else item.model_dump(mode='json'))}"
    yield "\n  ]"
