"""The things that a reader can ask for. Each is a module, with its own evidence and prompt."""

from importlib import import_module
from typing import Any, cast

from askbook.answering.toolkit import Task


def task_named(name: str) -> Task[Any]:
    """Imported on first use, so that a cold start loads only the task that is asked for."""
    return cast(Task[Any], import_module(f"askbook.answering.tasks.{name}"))
